package engine_test

import (
	"net/http"
	"testing"
	"time"

	"hubbub/testutil/harness"
)

func family(childKeys, config string) harness.Setup {
	return harness.Setup{Config: config, Automations: map[string]string{
		"release": `
name: Release
workspace: infra
risk: write
steps:
  - {id: ship, action: automation, with: {id: ship, inputs: {version: "1.2"}}}
  - {id: announce, action: http, with: {url: "http://target.test/announce", json: "{{ steps.ship.output.steps.push.output.json }}"}}
report: "{{ steps.ship.output.report }}"`,
		"ship": childKeys + `
name: Ship
inputs: [{name: version}]
steps:
  - {id: build, action: http, with: {url: "http://target.test/build", method: POST}}
  - {id: push, action: http, with: {url: "http://target.test/push/{{ inputs.version }}", method: POST}}
report: Shipped {{ inputs.version }}.`,
	}}
}

func release(c *harness.Chat) {
	c.Say("ana", "run release")
	c.Click("ana", c.Want("Run Release?"), "Run")
}

func TestAChildPassesItsOwnGateAndRunsOnce(t *testing.T) {
	harness.OnEachPlatform(t, family("", ""), func(_ *testing.T, c *harness.Chat) {
		release(c)
		card := c.Want("Approval needed: Ship", "version 1.2")
		c.Click("ana", card, "Approve")
		c.WantNotice("ana", "your own request")
		c.Wait(3 * time.Second)
		status := c.Want("Release is running step 1 of 2")
		c.Crash()
		c.Target.WantCalls()

		c.Click("ben", card, "Approve")
		c.Want("Shipped 1.2.")
		c.WantClosed(status)
		c.Target.WantCalls("/build", "/push/1.2", `/announce {"result":"ok"}`)
	})
}

func TestARejectedChildCancelsItsParent(t *testing.T) {
	harness.Run(t, family("", ""), func(_ *testing.T, c *harness.Chat) {
		release(c)
		c.Click("ben", c.Want("Approval needed: Ship"), "Reject")
		c.Want("Release was rejected")
	}, harness.Slack)
}

func TestStoppingAParentStopsItsChild(t *testing.T) {
	harness.Run(t, family("risk: write", ""), func(_ *testing.T, c *harness.Chat) {
		c.Target.Next(harness.Hang)
		parent := c.API("ana", "POST /runs", `{"automation": "release"}`).Run()
		child := c.LastRun()
		c.API("ana", "POST "+parent.Path()+"/stop", "").Want(http.StatusOK, `"cancelReason":"stopped"`)
		c.API("ana", "GET "+child.Path(), "").Want(http.StatusOK, `"automation":"ship"`, `"cancelReason":"stopped"`)
		c.Target.WantCalls("/build")
	})
}

func TestRetryingAParentGoesOnInsideItsChild(t *testing.T) {
	harness.Run(t, family("risk: write", ""), func(_ *testing.T, c *harness.Chat) {
		c.Target.Next(harness.Answer(http.StatusOK, ""), harness.Answer(http.StatusBadGateway, ""))
		parent := c.API("ana", "POST /runs", `{"automation": "release"}`).Run()
		c.API("ana", "GET "+parent.Path(), "").Want(http.StatusOK, `"status":"failed"`, "Ship failed", "UPSTREAM_TOOL_ERROR")
		c.Target.WantCalls("/build", "/push/1.2")

		c.API("ana", "POST "+c.LastRun().Path()+"/retry", "").Want(http.StatusConflict, "RUN_NOT_RESUMABLE")
		c.API("ana", "POST "+parent.Path()+"/retry", "").Want(http.StatusOK)
		c.API("ana", "GET "+parent.Path(), "").Want(http.StatusOK, `"report":"Shipped 1.2."`)
		c.Target.WantCalls("/push/1.2", `/announce {"result":"ok"}`)
	})
}

func TestAChildIsRefused(t *testing.T) {
	for name, test := range map[string]struct{ childKeys, config, want string }{
		"by its allow list":       {"risk: write\nallow: [cy]", "", "not allowed to run Ship"},
		"by its parent's policy":  {"risk: write", "policies: {p: {appliesTo: {workspaces: [infra]}, rules: [{tool: automation.ship, outcome: deny}]}}", "Policy denies Ship"},
		"by their shared budgets": {"risk: write", "policies: {default: {maxToolCalls: 2}}", "BUDGET_EXCEEDED"},
	} {
		t.Run(name, func(t *testing.T) {
			harness.Run(t, family(test.childKeys, test.config), func(_ *testing.T, c *harness.Chat) {
				parent := c.API("ana", "POST /runs", `{"automation": "release"}`).Run()
				c.API("ana", "GET "+parent.Path(), "").Want(http.StatusOK, `"status":"failed"`, test.want)
			})
		})
	}
}
