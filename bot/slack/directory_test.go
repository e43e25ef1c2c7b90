package slack_test

import (
	"testing"
	"time"

	"hubbub/testutil/fakeslack"
	"hubbub/testutil/harness"
)

var visitors = []fakeslack.User{
	{ID: "UGUS", Name: "Gus", Guest: true},
	{ID: "UOLA", Name: "Ola", External: true, Email: "ben@example.com"}, // an admin's address, which proves nothing
}

func TestVisitorsNeitherRunNorApprove(t *testing.T) {
	inBothModes(t, automations, func(_ *testing.T, c *harness.Chat) {
		c.Say("ana", "run restart-web host=web-3")
		card := c.Want("Approval needed")
		for i, person := range []string{"gus", "ola"} {
			c.Slack().AddUser(visitors[i])
			c.Click(person, card, "Approve")
			c.WantNotice(person)
			own := c.In("")
			own.Say(person, "run notify text=hi")
			own.Want("only what names them")
		}
		c.WantButtons(card, "Approve", "Edit", "Reject", "Withdraw")
	})
}

func TestNamedVisitorsRunAndApprove(t *testing.T) {
	setup := harness.Setup{Automations: map[string]string{"restart-web": automations.Automations["restart-web"] + `
allow: ["slack:UGUS", "slack:UOLA"]
approval: {by: ["slack:UGUS", "slack:UOLA"]}`}}
	inBothModes(t, setup, func(_ *testing.T, c *harness.Chat) {
		for _, visitor := range visitors {
			c.Slack().AddUser(visitor)
		}
		for _, pair := range [][2]string{{"gus", "ola"}, {"ola", "gus"}} {
			thread := c.In("")
			thread.Say(pair[0], "run restart-web host=web-3")
			thread.Click(pair[1], thread.Want("Approval needed"), "Approve")
			thread.Want("Restarted web-3.")
			c.Target.WantCalls("/restart/web-3")
		}
	})
}

func TestAUserGroupApprovesAsItStandsAtTheClick(t *testing.T) {
	setup := automations
	setup.Config = `groups: {admins: ["slack:@OnCall"]}`
	inBothModes(t, setup, func(_ *testing.T, c *harness.Chat) {
		c.Slack().AddGroup(fakeslack.Group{ID: "S1", Handle: "oncall", Members: []string{"UBEN", "UCY"}})
		c.Say("ana", "run restart-web host=web-3")
		card := c.Want("Approval needed", "@Ben @Cy")

		c.Slack().AddGroup(fakeslack.Group{ID: "S1", Handle: "oncall", Members: []string{"UCY", "UDAN"}})
		c.Wait(2 * time.Second)
		c.Click("ben", card, "Approve")
		c.WantNotice("ben", "not an approver")

		c.Wait(2 * time.Second)
		c.Slack().Fail("usergroups.list", 1, "503")
		c.Slack().ExpectNoAck()
		_ = c.Slack().Click("UDAN", c.Slack().Messages()[0], "Approve")
		c.Settle()
		c.WantNotice("dan", "could not look up")
		c.Target.WantCalls()

		c.Click("dan", card, "Approve")
		c.Want("Restarted web-3.")
		c.Target.WantCalls("/restart/web-3")
	})
}

func TestABurstOfApprovalsStaysWithinTheLimitOnGroupLookUps(t *testing.T) {
	setup := harness.Setup{
		Automations: map[string]string{"nap": "name: Nap\nsteps: [{action: wait, with: {for: 1s}}]"},
		Config:      `groups: {admins: [ben], oncall: ["slack:@oncall"]}`,
	}
	setup.Automations["nap"] += "\napproval: {by: [oncall, ben]}"
	harness.Run(t, setup, func(t *testing.T, c *harness.Chat) {
		c.Slack().AddGroup(fakeslack.Group{ID: "S1", Handle: "oncall", Members: []string{harness.SlackID("cy")}})
		for range 40 {
			thread := c.In("")
			thread.Say("ana", "run nap")
			thread.Click("cy", thread.Want("Approval needed"), "Approve")
			c.Wait(1300 * time.Millisecond)
			thread.Want("Nap finished")
		}
		if calls := c.Slack().Calls("usergroups.list"); calls > 20 {
			t.Errorf("%d look-ups in a minute, want 20 at most", calls)
		}
	}, harness.Slack)
}
