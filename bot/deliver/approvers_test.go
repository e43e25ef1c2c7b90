package deliver_test

import (
	"testing"
	"time"

	"hubbub/testutil/fakeslack"
	"hubbub/testutil/harness"
)

func TestApproversOutsideTheChannelGetCopies(t *testing.T) {
	inBothModes(t, restart, func(_ *testing.T, c *harness.Chat) {
		c.Slack().AddChannel(fakeslack.Channel{ID: harness.SlackChannel, Private: true, Members: []string{"UANA", "UDAN"}})
		c.Say("ana", request)
		cards := []harness.Message{c.Want("Approval needed")}
		for _, approver := range []string{"ben", "cy"} {
			cards = append(cards, c.In(harness.Direct(approver)).Want("Approval needed", "host web-3"))
		}
		c.Crash()
		c.Click("cy", cards[2], "Approve")
		c.Want("Restarted web-3.")
		for _, card := range cards {
			c.WantClosed(card, "Approved by Cy")
		}
		c.Target.WantCalls("/restart")
	})
}

func TestTheApprovalChannelGetsACopy(t *testing.T) {
	inBothModes(t, restart+`approval: {channel: "slack:C0APPROVALS"}`, func(t *testing.T, c *harness.Chat) {
		c.Slack().AddChannel(fakeslack.Channel{ID: "C0APPROVALS", Private: true, Members: []string{"UBEN", "UCY"}})
		c.Say("ana", request)
		card := c.Want("Approval needed")
		copied := wantIn(t, c, "C0APPROVALS", "Approval needed", "@Ben @Cy")
		c.API("ben", "POST "+c.LastRun().ApprovalPath(), `{"decision": "reject", "reason": "Not today"}`)
		c.Want("rejected")
		c.WantClosed(card, "Rejected by", "Not today")
		c.WantClosed(copied, "Rejected by", "Not today")
	})
}

func TestAnUnfitApprovalChannelGivesWayToDirectCopies(t *testing.T) {
	for name, channel := range map[string]fakeslack.Channel{
		"shared": {ID: "C0APPROVALS", ExtShared: true}, "uninvited": {ID: "C0APPROVALS", WithoutBot: true}, "missing": {ID: "C0OTHER"},
	} {
		t.Run(name, func(t *testing.T) {
			inBothModes(t, restart+`approval: {by: [ben], channel: "slack:C0APPROVALS"}`, func(_ *testing.T, c *harness.Chat) {
				c.Slack().AddChannel(channel)
				direct := c.In(harness.Direct("ana"))
				direct.Say("ana", request)
				direct.Want("Approval needed")
				c.In(harness.Direct("ben")).Want("Approval needed")
			})
		})
	}
}

func TestSomeoneWhoMayApproveThemselvesGetsOneCard(t *testing.T) {
	inBothModes(t, restart+"approval: {by: [ana], self: true}", func(_ *testing.T, c *harness.Chat) {
		direct := c.In(harness.Direct("ana"))
		direct.Say("ana", request)
		direct.Want("Approval needed")
		c.WantSilence()
	})
}

func TestAThreadThatOpensLateCausesNoCopies(t *testing.T) {
	inBothModes(t, restart, func(t *testing.T, c *harness.Chat) {
		c.Slack().RateLimit("chat.postMessage", 5*time.Second)
		startIn(t, c, harness.SlackChannel)
		c.Wait(time.Minute)
		c.Want("requested this run")
		c.Want("Approval needed")
		c.WantSilence()
	})
}
