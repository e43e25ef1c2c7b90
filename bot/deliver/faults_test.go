package deliver_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"hubbub/testutil/fakeslack"
	"hubbub/testutil/harness"
)

func TestARateLimitIsWaitedOut(t *testing.T) {
	inBothModes(t, restart, func(t *testing.T, c *harness.Chat) {
		c.Slack().RateLimit("chat.postMessage", 30*time.Second)
		c.Say("ana", "help")
		c.Wait(time.Second)
		c.Say("ana", "list")
		c.Wait(28 * time.Second)
		c.WantSilence()
		c.Wait(time.Second)
		c.Want("Tell me what you need")
		c.Want("What you can run")
		if calls := c.Slack().Calls("chat.postMessage"); calls != 3 {
			t.Errorf("%d calls, want one refused and two good", calls)
		}
	})
}

func TestARunsCardDoesNotOvertakeAnEarlierReply(t *testing.T) {
	inBothModes(t, restart, func(_ *testing.T, c *harness.Chat) {
		c.Slack().Fail("chat.postMessage", 1, "500")
		c.Slack().Fail("conversations.replies", 3, "500") // so that the reply is slow to find that it was not posted
		c.Say("ana", "help")
		c.Say("ana", request)
		c.Wait(time.Minute)
		c.Want("Tell me what you need")
		c.Want("Approval needed")
	})
}

func TestARunDoesNotWaitLongForAReplyThatIsStuck(t *testing.T) {
	inBothModes(t, restart, func(_ *testing.T, c *harness.Chat) {
		c.Slack().Fail("chat.postMessage", 1, "500")
		c.Slack().Fail("conversations.replies", 1000, "500")
		c.Say("ana", "help")
		c.Say("ana", request)
		c.Wait(2 * time.Minute)
		c.Want("Approval needed")
		c.WantSilence()
	})
}

func TestReportsDoNotWaitForEdits(t *testing.T) {
	inBothModes(t, restart, func(_ *testing.T, c *harness.Chat) {
		c.Say("ana", request)
		card := c.Want("Approval needed")
		c.Slack().RateLimit("chat.update", time.Minute)
		c.Click("ben", card, "Approve")
		c.Want("Restarted web-3.")
		c.Wait(time.Minute)
		c.WantClosed(card, "Approved by Ben")
		c.Target.WantCalls("/restart")
	})
}

func TestFailuresAndLostRepliesGiveNoSecondMessage(t *testing.T) {
	for name, trouble := range map[string]func(*harness.Chat){
		"500":            func(c *harness.Chat) { c.Slack().Fail("chat.postMessage", 3, "500") },
		"internal_error": func(c *harness.Chat) { c.Slack().Fail("chat.postMessage", 3, "internal_error") },
		"revoked token":  func(c *harness.Chat) { c.Slack().Fail("chat.postMessage", 3, "token_revoked") },
		"lost reply":     func(c *harness.Chat) { c.Slack().LoseReply("chat.postMessage", 1) },
		"lost edit":      func(c *harness.Chat) { c.Slack().LoseReply("chat.update", 1) },
		"lost reply, then a limit": func(c *harness.Chat) {
			c.Slack().LoseReply("chat.postMessage", 1)
			c.Slack().RateLimit("conversations.replies", 10*time.Second)
		},
	} {
		t.Run(name, func(t *testing.T) {
			inBothModes(t, restart, func(_ *testing.T, c *harness.Chat) {
				despite := func(act func(), want string) harness.Message {
					trouble(c)
					act()
					c.Wait(time.Minute)
					defer c.WantSilence()
					return c.Want(want)
				}
				despite(func() { c.Say("ana", "help") }, "Tell me what you need")
				card := despite(func() { c.Say("ana", request) }, "Approval needed")
				despite(func() { c.Click("ben", card, "Approve") }, "Restarted web-3.")
				c.WantClosed(card, "Approved by Ben")
				c.Target.WantCalls("/restart")
			})
		})
	}
}

func TestACrashAfterALostReplyGivesNoSecondCard(t *testing.T) {
	inBothModes(t, restart, func(_ *testing.T, c *harness.Chat) {
		c.Slack().LoseReply("chat.postMessage", 1)
		c.Say("ana", request)
		c.Crash()
		c.Wait(time.Minute)
		card := c.Want("Approval needed")
		c.Click("ana", card, "Withdraw")
		c.Want("withdrew")
		c.WantClosed(card, "Withdrawn by Ana")
	})
}

func TestACrowdOfRunsIsServedWithinSlacksLimits(t *testing.T) {
	const runs = 200
	for _, mode := range []harness.Platform{harness.Slack, harness.SlackHTTP} {
		t.Run(string(mode), func(t *testing.T) {
			setup := harness.Setup{Automations: map[string]string{"job": restart}, Config: "policies: {default: {maxRunsPerHour: 1000}}"}
			harness.Run(t, setup, func(t *testing.T, c *harness.Chat) {
				fake, hosts := c.Slack(), map[string]string{}
				fake.EnforceRateTiers()
				for i := range runs {
					m, err := fake.Say("UANA", harness.SlackChannel, "", fmt.Sprintf("<@%s> run job host=web-%d", fakeslack.BotUserID, i))
					if hosts[m.TS] = fmt.Sprint("web-", i); err != nil {
						t.Fatal(err)
					}
				}
				c.Wait(runs * time.Second)
				cards := fake.Messages()
				for _, card := range cards {
					if err := fake.Click("UBEN", card, "Approve"); err != nil {
						t.Fatal(err)
					}
				}
				c.Wait(5 * time.Minute)
				for range runs {
					c.WantClosed(c.In("").Want("Restart Web"), "Approved by Ben")
				}
				for range runs {
					if report := c.In("").Want("Restarted"); !strings.Contains(report.Text, hosts[report.Thread]+".") {
						t.Fatalf("%q is in the thread of %s", report.Text, hosts[report.Thread])
					}
				}
				c.Target.WantCalls(slices.Repeat([]string{"/restart"}, runs)...)
				// Each of the two bursts may meet the limit at full width once.
				if calls := fake.Calls("chat.postMessage"); calls > 5*runs {
					t.Errorf("%d calls for %d messages", calls, 2*runs)
				}
			}, mode)
		})
	}
}
