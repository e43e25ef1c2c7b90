package inbox_test

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"hubbub/testutil/fakeslack"
	"hubbub/testutil/harness"
)

const mention = "<@" + fakeslack.BotUserID + "> "

var setup = harness.Setup{Automations: map[string]string{"probe": `
name: Probe
risk: read
inputs: [{name: host}]
steps: [{id: call, action: http, with: {url: "http://target.test/{{ inputs.host }}"}}]
report: "{{ inputs.host }} is up."`}}

func inBothModes(t *testing.T, test func(*testing.T, *harness.Chat)) {
	for _, mode := range []harness.Platform{harness.Slack, harness.SlackHTTP} {
		t.Run(string(mode), func(t *testing.T) { harness.Run(t, setup, test, mode) })
	}
}

func command(t *testing.T, c *harness.Chat, channel, text string) {
	t.Helper()
	if _, err := c.Slack().Command("UANA", channel, "/hubbub", text); err != nil {
		t.Fatal(err)
	}
	c.Settle()
}

func TestWhatIsNotStoredIsNotAcknowledged(t *testing.T) {
	inBothModes(t, func(t *testing.T, c *harness.Chat) {
		c.BreakStore(true)
		c.Slack().ExpectNoAck()
		m, err := c.Slack().Say("UANA", harness.SlackChannel, "", mention+"run probe host=web-3")
		if !errors.Is(err, fakeslack.ErrNoAck) && !strings.Contains(fmt.Sprint(err), http.StatusText(http.StatusServiceUnavailable)) {
			t.Fatalf("got %v, want no acknowledgement", err)
		}
		command(t, c, harness.SlackChannel, "run probe host=web-4")
		c.WantNotice("ana", "nothing was done")

		c.BreakStore(false)
		if err := c.Slack().Redeliver(m); err != nil {
			t.Fatal(err)
		}
		c.Settle()
		c.Want("web-3 is up.")
		c.Target.WantCalls("/web-3")
	})
}

func TestAcknowledgedMessagesSurviveACrashInOrder(t *testing.T) {
	inBothModes(t, func(_ *testing.T, c *harness.Chat) {
		c.Slack().Fail("users.info", 1000, "503")
		c.Say("ana", "run probe")
		c.Say("ana", "web-3")
		c.WantSilence()
		c.Slack().Fail("users.info", 0, "")
		c.Crash()
		c.Wait(5 * time.Second)
		c.Want("host")
		c.Want("web-3 is up.")
		c.Target.WantCalls("/web-3")
	})
}

func TestACommandThatOnlyAsksStaysPrivate(t *testing.T) {
	inBothModes(t, func(t *testing.T, c *harness.Chat) {
		for text, want := range map[string]string{"": "Tell me what you need", "help": "Tell me what you need", "list": "Probe"} {
			command(t, c, harness.SlackChannel, text)
			c.WantNotice("ana", want)
		}
	})
}

func TestACommandOpensOneThread(t *testing.T) {
	inBothModes(t, func(t *testing.T, c *harness.Chat) {
		c.Slack().LoseReply("chat.postMessage", 1)
		command(t, c, harness.SlackChannel, "run probe")
		c.Wait(time.Second)
		c.Want("Ana asked:", "run probe")
		c.Want("host")
		if _, err := c.Slack().Say("UANA", harness.SlackChannel, c.Thread, "web-3"); err != nil {
			t.Fatal(err)
		}
		c.Settle()
		c.Want("web-3 is up.")
		c.Target.WantCalls("/web-3")
	})
}

func TestACommandIsAnsweredDirectlyWhereItCannotBeInPlace(t *testing.T) {
	inBothModes(t, func(t *testing.T, c *harness.Chat) {
		direct := c.In(harness.Direct("ana"))
		for _, channel := range []fakeslack.Channel{
			{ID: "C0AWAY", WithoutBot: true}, {ID: "C0HIDDEN", WithoutBot: true, Private: true}, {ID: "C0SHARED", ExtShared: true},
		} {
			c.Slack().AddChannel(channel)
			command(t, c, channel.ID, "run probe host=web-3")
			direct.Want("You asked:", "run probe host=web-3")
			direct.Want("web-3 is up.")
			c.Target.WantCalls("/web-3")
		}
	})
}

func TestASharedChannelShowsNoValueOrResult(t *testing.T) {
	inBothModes(t, func(t *testing.T, c *harness.Chat) {
		c.Slack().AddChannel(fakeslack.Channel{ID: harness.SlackChannel, ExtShared: true})
		c.Say("ana", "run probe host=web-3")
		messages := c.Slack().Messages()
		for _, m := range messages {
			inChannel := m.Channel == harness.SlackChannel
			if c.In("").Want(); inChannel == strings.Contains(m.Raw, "web-3") || !inChannel && m.Channel != c.Slack().DM("UANA") {
				t.Errorf("%s has %q", m.Channel, m.Text)
			}
		}
		if len(messages) != 3 {
			t.Errorf("got %d messages, want a pointer, the request and the report", len(messages))
		}
		c.Target.WantCalls("/web-3")

		c.Slack().Fail("conversations.open", 1, "user_not_visible")
		c.Say("dan", "run probe host=web-4")
		c.Want("cannot write to you directly, so I did nothing")
	})
}
