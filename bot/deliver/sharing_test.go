package deliver_test

import (
	"strings"
	"testing"
	"time"

	"hubbub/testutil/fakeslack"
	"hubbub/testutil/harness"
)

func share(c *harness.Chat, channel string) {
	c.Slack().AddChannel(fakeslack.Channel{ID: channel, ExtShared: true})
	c.Wait(20 * time.Second)
}

func TestARunLeavesAChannelThatBecomesShared(t *testing.T) {
	inBothModes(t, restart, func(t *testing.T, c *harness.Chat) {
		c.Say("ana", request)
		card := c.Want("Approval needed")
		share(c, harness.SlackChannel)
		c.Click("ben", card, "Approve")
		direct := c.In(harness.Direct("ana"))
		direct.Want("Approved by Ben")
		direct.Want("Restarted web-3.")
		if c.WantClosed(card, "Another organisation"); strings.Contains(c.Now(card).Raw, "web-3") {
			t.Error("the channel still shows the values")
		}
		c.Target.WantCalls("/restart")
	})
}

func TestApproversAreAskedDirectlyOnceTheirChannelIsShared(t *testing.T) {
	for channel, setting := range map[string]string{harness.SlackChannel: "", "C0APPROVALS": `, channel: "slack:C0APPROVALS"`} {
		t.Run(channel, func(t *testing.T) {
			on(t, harness.Slack, restart+"approval: {by: [ben, cy], count: 2"+setting+"}", func(t *testing.T, c *harness.Chat) {
				c.Slack().AddChannel(fakeslack.Channel{ID: "C0APPROVALS"})
				if setting != "" {
					c = c.In(harness.Direct("ana"))
				}
				c.Say("ana", request)
				card := c.Want("Approval needed")
				if setting != "" {
					card = wantIn(t, c, channel, "Approval needed")
				}
				share(c, channel)
				c.Click("ben", card, "Approve")
				if c.WantClosed(card, "Another organisation"); setting == "" {
					c.In(harness.Direct("ana")).Want("Approval needed")
				}
				c.In(harness.Direct("ben")).Want("Approval needed")
				c.Click("cy", c.In(harness.Direct("cy")).Want("Approval needed"), "Approve")
				c.In(harness.Direct("ana")).Want("Restarted web-3.")
				c.Target.WantCalls("/restart")
			})
		})
	}
}

func TestAFormsValuesStayOutOfAChannelThatHasBecomeShared(t *testing.T) {
	inBothModes(t, restart+"risk: write", func(t *testing.T, c *harness.Chat) {
		c.Say("ana", "run job")
		question := c.Want("Which host?")
		share(c, harness.SlackChannel)
		c.Click("ana", question, "Fill in")
		c.Submit("ana", map[string]string{"host": "web-3"})
		c.Want("Another organisation")
		if c.WantClosed(question); strings.Contains(c.Transcript(), "web-3") {
			t.Error("the value shows")
		}
	})
}
