package console_test

import (
	"net/http"
	"testing"

	"hubbub/hub"
	"hubbub/testutil/harness"
)

func TestAnOldApprovalIsFoundBehindOtherPeoples(t *testing.T) {
	const step = "\nsteps: [{id: call, action: http, with: {method: POST, url: 'http://target.test/'}}]"
	setup := harness.Setup{Config: "policies: {default: {maxRunsPerHour: 1000}}", Automations: map[string]string{
		"rare": "name: Rare Job\napproval: {by: [cy]}" + step, "usual": "name: Usual Job\napproval: {by: [ben]}" + step,
	}}
	harness.Run(t, setup, func(t *testing.T, c *harness.Chat) {
		c.API("ana", "POST /runs", `{"automation": "rare"}`).Want(http.StatusCreated)
		for range 5 * hub.MaxAwaiting {
			c.API("ana", "POST /runs", `{"automation": "usual"}`).Want(http.StatusCreated)
		}
		signIn(t, c, "cy").get("/console/approvals").want(http.StatusOK, "Rare Job").without("Usual Job", "These are the newest")
		signIn(t, c, "ben").get("/console/approvals").want(http.StatusOK, "Usual Job", "These are the newest").without("Rare Job")
	})
}
