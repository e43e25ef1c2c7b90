package bot_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"hubbub/testutil/fakeslack"
	"hubbub/testutil/faketeams"
	"hubbub/testutil/harness"
)

// ping is a read, so each message that is acted on calls the target at once.
var ping = harness.Setup{Automations: map[string]string{"ping": `
name: Ping
risk: read
inputs: [{name: host}]
steps: [{id: call, action: http, with: {url: "http://target.test/ping", json: {host: "{{ inputs.host }}"}}}]
`}}

const pingWeb3 = faketeams.Mention + " run ping host=web-3"

var sharedChannels = map[harness.Platform]string{harness.Slack: "slack:" + harness.SlackChannel, harness.Teams: "teams:" + harness.TeamsChannel}

// acrossPlatforms plays a request in Slack whose card also goes to Teams, and then the reverse.
func acrossPlatforms(t *testing.T, approvers, config string, prepare func(slack, teams *harness.Chat), play func(here, there *harness.Chat)) {
	for here, there := range map[harness.Platform]harness.Platform{harness.Slack: harness.Teams, harness.Teams: harness.Slack} {
		t.Run("asked in "+string(here), func(t *testing.T) {
			setup := with(restart + fmt.Sprintf("approval: {by: [%s], channel: %q}", approvers, sharedChannels[there]))
			setup.Config = config
			harness.Run(t, setup, func(_ *testing.T, c *harness.Chat) {
				prepare(c.On(harness.Slack), c.On(harness.Teams))
				play(c, c.On(there))
			}, here, there)
		})
	}
}

// twoAccounts gives Eve an account on each platform.
func twoAccounts(slackEmail, teamsEmail string) func(slack, teams *harness.Chat) {
	return func(slack, teams *harness.Chat) {
		slack.Slack().AddUser(fakeslack.User{ID: harness.SlackID("eve"), Name: "Eve", Email: slackEmail})
		teams.Teams().AddUser(faketeams.User{ID: harness.TeamsID("eve"), Name: "Eve", Email: teamsEmail})
	}
}

func onTeams(t *testing.T, setup harness.Setup, test func(*testing.T, *harness.Chat)) {
	harness.Run(t, setup, test, harness.Teams)
}

// writeInTeams sends Ana's text as it is, and moves the chat to where she wrote it.
func writeInTeams(t *testing.T, c *harness.Chat, channel, markup string) faketeams.Message {
	t.Helper()
	m, err := c.Teams().Say(harness.TeamsID("ana"), channel, c.Thread, markup)
	if err != nil {
		t.Fatal(err)
	}
	if channel == harness.TeamsChannel && c.Thread == "" {
		c.Thread = m.ID
	}
	c.Settle()
	return m
}

func TestOneRunAcrossPlatforms(t *testing.T) {
	acrossPlatforms(t, "ben, cy", "", twoAccounts("", ""), func(here, there *harness.Chat) {
		card := askToRestart(here)
		copied := there.Want("Approval needed", "host web-3", "Ana")
		here.Crash()
		there.Click("ben", copied, "Edit")
		there.Submit("ben", map[string]string{"host": "web-4"})
		here.Want("Restarted web-4.")
		here.WantClosed(card, "host web-4", "Approved by Ben")
		there.WantClosed(copied, "host web-4", "Approved by Ben")

		here.Click("cy", card, "Approve")
		here.WantNotice("cy", "already approved by Ben")
		here.Target.WantCalls("/restart/web-4")
	})
}

func TestTheOtherPlatformIsNoSecondDoor(t *testing.T) {
	slackID, teamsID := harness.SlackID("eve"), harness.TeamsID("eve")
	for name, tie := range map[string]struct {
		accounts        func(slack, teams *harness.Chat)
		people, refusal string
	}{
		"tied by config":         {twoAccounts("eve@example.com", "e.adler@example.org"), fmt.Sprintf("  eve: {slack: %s, teams: %s}", slackID, teamsID), "your own request"},
		"tied by email":          {twoAccounts("eve@example.com", "Eve@Example.com"), "", "your own request"},
		"not provably different": {twoAccounts("", "eve@example.com"), "", "cannot tell that Eve and Eve are different people"},
	} {
		t.Run(name, func(t *testing.T) {
			acrossPlatforms(t, fmt.Sprintf("ben, 'slack:%s', 'teams:%s'", slackID, teamsID), tie.people, tie.accounts, func(here, there *harness.Chat) {
				here.Say("eve", "run restart-web host=web-3")
				card, copied := here.Want("Approval needed"), there.Want("Approval needed")
				there.Click("eve", copied, "Approve")
				there.WantNotice("eve", tie.refusal)
				here.WantButtons(card, "Approve", "Edit", "Reject", "Withdraw")
				here.Target.WantCalls()

				here.Click("ben", card, "Approve")
				here.Want("Restarted web-3.")
				here.Target.WantCalls("/restart/web-3")
			})
		})
	}
}

func TestAVoteOnEachPlatformIsOneVote(t *testing.T) {
	setup := with(restart + fmt.Sprintf("approval: {by: [ben, cy], count: 2, channel: %q}", sharedChannels[harness.Teams]))
	harness.Run(t, setup, func(_ *testing.T, slack *harness.Chat) {
		card, teams := askToRestart(slack), slack.On(harness.Teams)
		copied := teams.Want("Approval needed")
		slack.Click("ben", card, "Approve")
		teams.Click("ben", copied, "Approve")
		teams.WantNotice("ben", "already approved")
		slack.Target.WantCalls()

		teams.Click("cy", copied, "Approve")
		slack.Want("Restarted web-3.")
		slack.WantClosed(card, "Approved by Ben and Cy")
		teams.WantClosed(copied, "Approved by Ben and Cy")
		slack.Target.WantCalls("/restart/web-3")
	}, harness.Slack, harness.Teams)
}

func TestAnEntraGroupApprovesAsItStandsAtTheClick(t *testing.T) {
	onCall, deputies := harness.TeamsID("on-call"), harness.TeamsID("deputies")
	onTeams(t, with(restart+"approval: {by: ['teams:@"+onCall+"']}"), func(_ *testing.T, c *harness.Chat) {
		c.Teams().AddGroup(faketeams.Group{ID: deputies, Members: []string{harness.TeamsID("dan")}})
		c.Teams().AddGroup(faketeams.Group{ID: onCall, Members: []string{harness.TeamsID("cy"), deputies}})
		card := askToRestart(c)
		c.Teams().AddGroup(faketeams.Group{ID: onCall, Members: []string{deputies}})
		c.Wait(time.Second)
		for _, person := range []string{"ben", "cy"} {
			c.Click(person, card, "Approve")
			c.WantNotice(person, "not an approver")
		}
		c.Target.WantCalls()
		c.Click("dan", card, "Approve")
		c.Want("Restarted web-3.")
		c.Target.WantCalls("/restart/web-3")
	})
}

func TestAnEntraGroupWithoutThePermissionNamesIt(t *testing.T) {
	onTeams(t, with(restart+"approval: {by: ['teams:@"+harness.TeamsID("on-call")+"']}"), func(_ *testing.T, c *harness.Chat) {
		c.Teams().GrantGraph()
		c.Say("ana", "run restart-web host=web-3")
		c.WantButtons(c.Want(faketeams.ReadGroups))
	})
}

func TestATeamsGuestRunsOnlyWhatNamesThem(t *testing.T) {
	setup := harness.Setup{Automations: map[string]string{"ping": ping.Automations["ping"], "restart-web": restart + "allow: [gil@partner.test]"}}
	for name, permissions := range map[string][]string{"with Graph": {faketeams.ReadUsers}, "without Graph": nil} {
		t.Run(name, func(t *testing.T) {
			onTeams(t, setup, func(_ *testing.T, c *harness.Chat) {
				c.Teams().GrantGraph(permissions...)
				c.Teams().AddUser(faketeams.User{ID: harness.TeamsID("gil"), Name: "Gil", Email: "gil@partner.test", Guest: true})
				c.Say("gil", "run ping host=web-3")
				c.Want("Guests and people from other organisations")
				c.Say("gil", "run restart-web host=web-3")
				c.Click("ben", c.Want("Approval needed"), "Approve")
				c.Want("Restarted web-3.")
				c.Target.WantCalls("/restart/web-3")
			})
		})
	}
}

func TestATeamsGuestApprovesOnlyIfNamed(t *testing.T) {
	onTeams(t, with(restart+"approval: {by: [ben, hal@partner.test]}"), func(_ *testing.T, c *harness.Chat) {
		for _, guest := range []string{"gil", "hal"} {
			c.Teams().AddUser(faketeams.User{ID: harness.TeamsID(guest), Email: guest + "@partner.test", Guest: true})
		}
		card := askToRestart(c)
		c.Click("gil", card, "Approve")
		c.WantNotice("gil", "not an approver")
		c.Target.WantCalls()
		c.Click("hal", card, "Approve")
		c.Want("Restarted web-3.")
		c.Target.WantCalls("/restart/web-3")
	})
}

func TestATeamsFormSentAgainGivesOneRun(t *testing.T) {
	onTeams(t, with(restart), func(t *testing.T, c *harness.Chat) {
		submitTwice := func(person, host string) {
			view, _ := c.Teams().Modal(harness.TeamsID(person))
			for range 2 {
				if _, err := c.Teams().Submit(harness.TeamsID(person), view, map[string]string{"host": host}); err != nil {
					t.Fatal(err)
				}
				c.Settle()
				c.Restart()
			}
		}
		c.Say("ana", "run restart-web")
		c.Click("ana", c.Want("Which host?"), "Fill in")
		submitTwice("ana", "web-3")
		c.Click("ben", c.Want("Approval needed", "host web-3"), "Edit")
		submitTwice("ben", "web-4")
		c.Want("Restarted web-4.")
		c.Target.WantCalls("/restart/web-4")

		var runs struct{ Items []harness.RunRef }
		if c.API("ben", "GET /runs", "").Into(&runs); len(runs.Items) != 1 {
			t.Errorf("there are %d runs", len(runs.Items))
		}
	})
}

func TestAYesConfirmsOnlyItsOwnTeamsThread(t *testing.T) {
	onTeams(t, with(strings.Replace(restart, "owner: dan", "risk: write", 1)), func(t *testing.T, first *harness.Chat) {
		second := first.In("")
		first.Say("ana", "run restart-web host=web-111")
		answered := first.Want("web-111?")
		second.Say("ana", "run restart-web host=web-222")
		open := second.Want("web-222?")

		writeInTeams(t, first, harness.TeamsChannel, "<p>yes</p>")
		first.Want("Restarted web-111.")
		first.WantClosed(answered, "Confirmed by Ana")
		second.WantButtons(open, "Run", "Edit", "Cancel")
		first.Target.WantCalls("/restart/web-111")
	})
}

func TestTeamsMarkupReadsAsInADirectChat(t *testing.T) {
	onTeams(t, ping, func(t *testing.T, c *harness.Chat) {
		direct := c.In(harness.Direct("ana"))
		direct.Say("ana", "list pings")
		want := direct.Want("Ping").Text
		writeInTeams(t, c, harness.TeamsChannel, faketeams.Mention+"&nbsp;list pings")
		if got := c.Want().Text; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
		writeInTeams(t, c, harness.TeamsChannel, "<p>"+faketeams.Mention+`&nbsp;run ping host=<a href="http://db.example.test">db.example.test</a></p>`)
		c.Want("Ping finished")
		c.Target.WantCalls(`/ping {"host":"db.example.test"}`)
	})
}

func TestATeamsMessageCountsOnce(t *testing.T) {
	for name, again := range map[string]func(*harness.Chat, faketeams.Message) error{
		"redelivered":                func(c *harness.Chat, m faketeams.Message) error { return c.Teams().Redeliver(m) },
		"redelivered after a crash":  func(c *harness.Chat, m faketeams.Message) error { c.Crash(); return c.Teams().Redeliver(m) },
		"redelivered under a new id": func(c *harness.Chat, m faketeams.Message) error { return c.Teams().RedeliverUnderNewID(m) },
		"redelivered under a new id after a crash": func(c *harness.Chat, m faketeams.Message) error {
			c.Crash()
			return c.Teams().RedeliverUnderNewID(m)
		},
		"given a link preview": func(c *harness.Chat, m faketeams.Message) error { _, err := c.Teams().Edit(m, pingWeb3); return err },
		"edited": func(c *harness.Chat, m faketeams.Message) error {
			_, err := c.Teams().Edit(m, pingWeb3+"0")
			return err
		},
	} {
		t.Run(name, func(t *testing.T) {
			onTeams(t, ping, func(t *testing.T, c *harness.Chat) {
				m := writeInTeams(t, c, harness.TeamsChannel, pingWeb3)
				c.Want("Ping finished")
				if err := again(c, m); err != nil {
					t.Fatal(err)
				}
				c.WantSilence()
				c.Target.WantCalls(`/ping {"host":"web-3"}`)

				writeInTeams(t, c, harness.TeamsChannel, pingWeb3) // the same words, meant anew
				c.Want("Ping finished")
				c.Target.WantCalls(`/ping {"host":"web-3"}`)
			})
		})
	}
}

func TestARESTRunOpensATeamsThread(t *testing.T) {
	onTeams(t, with(restart), func(_ *testing.T, c *harness.Chat) {
		c.Restart() // the way to Teams is in the store
		c.API("ana", "POST /runs", fmt.Sprintf(`{"automation": "restart-web", "inputs": {"host": "web-3"}, "channel": %q}`, sharedChannels[harness.Teams])).Want(http.StatusCreated)
		c.Want("ana requested this run", "host web-3")
		card := c.Want("Approval needed", "host web-3", "@Ben")
		c.Say("ana", "status")
		c.Want("has not started")
		c.Restart()
		c.Click("ben", card, "Approve")
		c.Want("Restarted web-3.")
		c.WantClosed(card, "Approved by Ben")
		c.Target.WantCalls("/restart/web-3")
	})
}

func TestTeamsChatterGetsNoAnswer(t *testing.T) {
	const groupChat = "19:lunch@thread.v2"
	onTeams(t, ping, func(t *testing.T, c *harness.Chat) {
		c.Teams().AddChannel(faketeams.Channel{ID: groupChat})
		chatter := func(channel string) {
			for _, text := range []string{"anyone for lunch?", "yes", "no", "stop", "help", "status", "thanks", "run ping host=web-9", "<at>Ben</at> can you ping web-9?"} {
				writeInTeams(t, c.In(""), channel, text)
				c.WantSilence()
			}
		}
		chatter(harness.TeamsChannel)
		chatter(groupChat)
		c = c.In(groupChat)
		writeInTeams(t, c, groupChat, faketeams.Mention+" run ping")
		c.Want("Which host?", "@mention me")
		chatter(groupChat)
		writeInTeams(t, c, groupChat, faketeams.Mention+" web-3")
		c.Want("Ping finished")
		c.Target.WantCalls(`/ping {"host":"web-3"}`)
		chatter(groupChat)
	})
}

func TestLongOutputInTeamsIsAnExcerptAndAFile(t *testing.T) {
	output := strings.Repeat("<disk> \"ok\" 100% 数据\n", 13_000) + "the end"
	for name, thread := range map[string]string{"channel": "", "personal chat": harness.Direct("ana")} {
		t.Run(name, func(t *testing.T) {
			onTeams(t, ping, func(t *testing.T, c *harness.Chat) {
				c = c.In(thread)
				c.Target.Next(harness.Answer(http.StatusOK, output))
				c.Say("ana", "run ping host=web-3")
				c.Want("Ping finished", `<disk> "ok" 100% 数据`, "characters left out", "the end")
				if files := c.Files(); len(files) != 1 || !strings.Contains(string(files[0].Content), output) {
					t.Errorf("got %d files, want one with the whole output", len(files))
				}
				c.Target.WantCalls(`/ping {"host":"web-3"}`)
			})
		})
	}
}

func TestATeamsRunLeavesAChatThatAnOutsiderJoins(t *testing.T) {
	const groupChat = "19:lunch@thread.v2"
	onTeams(t, with(restart), func(t *testing.T, c *harness.Chat) {
		c.Teams().AddChannel(faketeams.Channel{ID: groupChat})
		c = c.In(groupChat)
		writeInTeams(t, c, groupChat, faketeams.Mention+" run restart-web host=web-3")
		card := c.Want("Approval needed")
		c.Teams().AddUser(faketeams.User{ID: harness.TeamsID("olga"), External: true})
		c.Teams().AddChannel(faketeams.Channel{ID: groupChat, Members: []string{harness.TeamsID("ana"), harness.TeamsID("ben"), harness.TeamsID("olga")}})
		if err := c.Teams().SendActivity(harness.TeamsID("ana"), groupChat, `{"type": "conversationUpdate"}`); err != nil {
			t.Fatal(err)
		}
		c.Wait(20 * time.Second)
		c.Click("ben", card, "Approve")
		direct := c.In(harness.Direct("ana"))
		direct.Want("Approved by Ben")
		direct.Want("Restarted web-3.")
		c.WantClosed(card, "Another organisation")
		c.Target.WantCalls("/restart/web-3")
	})
}
