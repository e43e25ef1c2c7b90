package slack_test

import (
	"slices"
	"strings"
	"testing"

	"hubbub/conversation"
	"hubbub/testutil/fakeslack"
	"hubbub/testutil/harness"
)

func TestAMessageIsHandledOnceHoweverOftenItComes(t *testing.T) {
	inBothModes(t, automations, func(t *testing.T, c *harness.Chat) {
		m := write(t, c, "UANA", mention+"run notify text=hi") // as message and as app_mention
		c.Want("Sent [hi]")
		must(t, c.Slack().Redeliver(m))
		c.WantSilence()
		c.Crash()
		must(t, c.Slack().Redeliver(m))
		c.WantSilence()
		c.Target.WantCalls("/notify")
	})
}

func TestEditsAndLinkPreviewsStartNothing(t *testing.T) {
	inBothModes(t, automations, func(t *testing.T, c *harness.Chat) {
		const request = mention + "run notify text=<https://shop.example.test>"
		asked, chatter := write(t, c, "UANA", request), write(t, c.In(""), "UANA", "lunch?")
		c.Want("Sent [https://shop.example.test]")
		for _, m := range []fakeslack.Message{asked, chatter} {
			for _, text := range []string{request, mention + "run notify text=other"} {
				_, err := c.Slack().Edit(m, text)
				must(t, err)
			}
		}
		c.WantSilence()
		c.Target.WantCalls("/notify")
	})
}

func TestMarkupIsReadAsItWasTyped(t *testing.T) {
	cases := [][2]string{
		{mention + "run notify text=<http://db.example.test|db.example.test>", "db.example.test"},
		{mention + "run notify text=<mailto:a@example.com|a@example.com>", "a@example.com"},
		{mention + "run notify text=<tel:5550100200|555-010-0200>", "555-010-0200"},
		{mention + "run notify text=<https://a.test/?x=1&amp;y=2|the page>", "https://a.test/?x=1&y=2"},
		{mention + "run notify text=<#C0OPS|ops>", "slack:C0OPS"},
		{mention + `run notify text="ask <@UBEN> or <!subteam^S1|@oncall>"`, "ask @slack:UBEN or @oncall"},
		{mention + `run notify text="a &lt;b&gt; &amp;amp; c"`, "a <b> &amp; c"},
		{mention + `run notify text="&lt;@UBEN&gt;"`, "<@UBEN>"},
		{mention + "run notify text=“disk is full”", "disk is full"},
		{mention + "run\u00a0notify\u00a0text=full", "full"},
		{mention + "`run notify text=full`", "full"},
		{mention + "```run notify text=full```", "full"},
		{"<@" + fakeslack.BotUserID + "|hubbub>:\u00a0Run Notify text=full", "full"},
		{"run notify text=full " + mention, "full"},
	}
	inBothModes(t, automations, func(t *testing.T, c *harness.Chat) {
		for _, typed := range cases {
			thread := c.In("")
			write(t, thread, "UANA", typed[0])
			thread.Want("Sent [" + typed[1] + "]")
			c.Target.WantCalls("/notify")
		}
	})
}

func TestOnlyItsOwnThreadsNeedNoMention(t *testing.T) {
	inBothModes(t, automations, func(t *testing.T, c *harness.Chat) {
		elsewhere := c.In("")
		write(t, elsewhere, "UANA", "run notify text=top")
		write(t, elsewhere, "UANA", "run notify text=reply")
		c.WantSilence()

		write(t, c, "UANA", mention+"run notify")
		c.Want("text")
		write(t, c, "UDAN", "is it lunch time yet?")
		c.WantSilence()
		write(t, c, "UANA", "disk is full")
		c.Want("Sent [disk is full]")
		write(t, c, "UANA", "<@UDAN> it went out")
		c.Target.WantCalls("/notify")
	})
}

func TestOtherBotsAreIgnored(t *testing.T) {
	inBothModes(t, automations, func(t *testing.T, c *harness.Chat) {
		c.Slack().AddUser(fakeslack.User{ID: "UROBOT", Name: "Robot", Bot: true})
		write(t, c, "UROBOT", mention+"run notify text=hi")
		c.WantSilence()
	})
}

func TestADirectChatIsThreadedOnlyIfThePersonThreadsIt(t *testing.T) {
	inBothModes(t, automations, func(t *testing.T, c *harness.Chat) {
		fake, direct, thread := c.Slack(), c.In(harness.Direct("ana")), ""
		for i := range 2 {
			m, err := fake.Say("UANA", fake.DM("UANA"), thread, "run notify text=hi")
			must(t, err)
			c.Settle()
			if direct.Want("Sent [hi]"); fake.Messages()[i].ThreadTS != thread {
				t.Fatalf("the answer is in thread %q, want %q", fake.Messages()[i].ThreadTS, thread)
			}
			thread = m.TS
		}
		c.Target.WantCalls("/notify", "/notify")
	})
}

func TestAnAttachedFileReachesTheRun(t *testing.T) {
	setup := harness.Setup{Automations: map[string]string{"show": `
name: Show
risk: read
inputs: [{name: list, type: file}]
steps: [{id: show, action: shell, with: {command: [cat, "{{ inputs.list }}"]}}]`}}
	inBothModes(t, setup, func(_ *testing.T, c *harness.Chat) {
		c.Say("ana", "run show", conversation.File{Name: "hosts.txt", Content: []byte("web-1 web-2")})
		c.Want("web-1 web-2")
	})
}

func TestUnknownEventsAreAcknowledged(t *testing.T) {
	inBothModes(t, automations, func(t *testing.T, c *harness.Chat) {
		for _, event := range []string{
			`{"type": "not_invented_yet"}`,
			`{"type": "user_change", "user": {"id": "UANA"}}`,
			`{"type": "channel_created", "channel": {"id": "C1"}, "text": {"a": 1}, "files": 3}`,
			`{"type": "message", "subtype": "channel_join", "user": "UANA", "channel": "C0OPS", "ts": "1.1", "text": "` + mention + `help"}`,
			`{"type": "app_mention", "text": "help"}`,
			`{"type": "app_home_opened", "user": "UANA", "tab": "messages"}`,
		} {
			must(t, c.Slack().SendEvent(event))
		}
		if c.WantSilence(); c.Slack().Calls("views.publish") > 0 {
			t.Error("Home was published for another tab")
		}
	})
}

func TestHomeShowsEachPersonWhatWaitsForThem(t *testing.T) {
	inBothModes(t, automations, func(t *testing.T, c *harness.Chat) {
		c.Say("ana", "run restart-web host=web-3")
		card := c.Want("Approval needed")
		open := func(user string) fakeslack.View {
			must(t, c.Slack().OpenHome(user))
			c.Settle()
			view, _ := c.Slack().Home(user)
			return view
		}
		if home := open("UDAN"); !strings.Contains(home.Text, "What you can run") || strings.Contains(home.Raw, "web-3") {
			t.Fatalf("a bystander's Home reads:\n%s", home.Text)
		}
		must(t, c.Slack().ClickView("UBEN", open("UBEN"), "Approve"))
		c.Settle()
		c.Want("Restarted web-3.")
		c.WantClosed(card, "Approved by Ben")
		if home, _ := c.Slack().Home("UBEN"); slices.Contains(home.Buttons, "Approve") {
			t.Error("Home still offers the approval")
		}
		c.Target.WantCalls("/restart/web-3")
	})
}
