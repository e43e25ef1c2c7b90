package loop_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"hubbub/testutil/fakemodel"
	"hubbub/testutil/harness"
)

// withAgent is a bot whose automation `fix` is an agent, and then one more step.
func withAgent(with string, config ...string) harness.Setup {
	return harness.Setup{Model: true, Config: strings.Join(config, "\n"), Automations: map[string]string{"fix": `
name: Fix It
risk: read
steps:
  - {id: agent, action: ai.agent, continueOnFailure: true, with: {goal: Mend the site, verify: false, ` + with + `}}
  - {id: after, action: wait, with: {for: 0s}}
report: "{{ steps.agent.output.result }}{{ steps.agent.error?.errorType ?? '' }}"
`}}
}

func askToFix(c *harness.Chat, replies ...fakemodel.Reply) {
	c.Model.Script(replies...)
	c.Say("ana", "run fix")
}

func wantRun(c *harness.Chat, parts ...string) {
	c.API("ana", "GET "+c.LastRun().Path(), "").Want(http.StatusOK, parts...)
}

const restarter = `tools: [{tool: http, set: {method: POST, url: "http://target.test/restart"}}]`

var twoRestarts = callTool("http", `{"json": {"host": "web-1"}}`).CallTool("http", `{"json": {"host": "web-2"}}`)

func TestTwoDestructiveCallsOutliveCrashes(t *testing.T) {
	harness.OnEachPlatform(t, withAgent(restarter), func(t *testing.T, c *harness.Chat) {
		askToFix(c, twoRestarts, say("Both are back."))
		first := c.Want("Approval needed", "web-1", "http://target.test/restart")
		c.Crash()
		c.Click("ana", first, "Approve")
		c.WantNotice("ana", "your own request")
		c.Target.WantCalls()
		c.Click("ben", first, "Approve")
		c.Target.WantCalls(`/restart {"host":"web-1"}`)

		second := c.Want("Approval needed", "web-2")
		c.Crash()
		c.Click("cy", second, "Edit")
		c.Submit("cy", map[string]string{"json.host": "web-3"})
		c.Want("Both are back.")
		c.Target.WantCalls(`/restart {"host":"web-3"}`)

		told := toolResults(c.Model)
		wantJSON(t, []int{len(c.Model.Requests()), len(told)}, "[2, 2]")
		wantNone(t, told[0], "edited")
		wantParts(t, told[1], "A person edited", "web-3")
		wantNone(t, told[1], "target.test")
		wantRun(c, `"input":{"json":{"host":"web-3"}}`, `"toolsCalled":["http","http"]`)
	})
}

func TestRejectionCancelsTheRun(t *testing.T) {
	harness.Run(t, withAgent(restarter), func(t *testing.T, c *harness.Chat) {
		askToFix(c, twoRestarts)
		c.Click("ben", c.Want("Approval needed"), "Reject")
		c.Want("Ben rejected")
		wantRun(c, `"status":"cancelled"`, `"cancelReason":"approval_rejected"`)
	}, harness.Slack)
}

func TestTheAgentsOwnTimeLimitCancelsTheRun(t *testing.T) {
	harness.Run(t, withAgent(restarter+", maxWaitSeconds: 600"), func(t *testing.T, c *harness.Chat) {
		askToFix(c, twoRestarts)
		card := c.Want("Approval needed")
		c.Wait(9 * time.Minute)
		c.Want("Reminder")
		c.Crash()
		c.WantSilence()
		c.Wait(time.Minute)
		c.Want("Fix It")
		c.WantClosed(card)
		wantRun(c, `"cancelReason":"approval_timeout"`, "APPROVAL_TIMEOUT")
	}, harness.Slack)
}

func TestACrashDuringAWriteIsNotRepeated(t *testing.T) {
	harness.Run(t, withAgent(restarter), func(t *testing.T, c *harness.Chat) {
		askToFix(c, twoRestarts)
		c.Target.Next(harness.Hang)
		c.Click("ben", c.Want("Approval needed"), "Approve")
		c.Crash()
		c.Want("OUTCOME_UNKNOWN")
		c.Target.WantCalls(`/restart {"host":"web-1"}`)
	}, harness.Slack)
}

var fetchNews = callTool("http", `{"url": "http://target.test/news"}`)

func TestTheRequesterConfirmsAHostThatTheModelChose(t *testing.T) {
	harness.Run(t, withAgent("tools: [http]"), func(t *testing.T, c *harness.Chat) {
		askToFix(c, fetchNews, say("All is well."))
		card := c.Want("Please confirm", "http://target.test/news")
		c.Click("dan", card, "Run")
		c.WantNotice("dan")
		c.Target.WantCalls()
		c.Click("ana", card, "Run")
		c.Want("All is well.")
		c.Target.WantCalls("/news")
	}, harness.Slack)
}

func TestWhatLiftsAConfirmationLiftsNoApproval(t *testing.T) {
	for name, setup := range map[string]harness.Setup{
		"rule":       withAgent("tools: [http]", "policies: {default: {rules: [{tool: http, outcome: allow}]}}"),
		"allowHosts": withAgent("tools: [http], allowHosts: [target.test]"),
	} {
		t.Run(name, func(t *testing.T) {
			harness.Run(t, setup, func(t *testing.T, c *harness.Chat) {
				askToFix(c, fetchNews, callTool("http", `{"url": "http://target.test/news", "method": "DELETE"}`))
				c.Want("Approval needed", "DELETE")
				c.Target.WantCalls("/news")
			}, harness.Slack)
		})
	}
}

func TestAnAutomationAsATool(t *testing.T) {
	setup := withAgent(`tools: ["automation.*"]`)
	setup.Automations["wipe"] = `{name: Wipe, steps: [{id: call, action: http, with: {url: "http://target.test/wipe"}}]}`
	setup.Automations["bounce"] = `
name: Bounce
tool: true
inputs: [{name: host, pattern: 'web-\d'}]
steps: [{id: call, action: http, with: {url: "http://target.test/bounce/{{ inputs.host }}", method: POST}}]
report: Bounced {{ inputs.host }}.`
	harness.Run(t, setup, func(t *testing.T, c *harness.Chat) {
		askToFix(c, callTool("automation_bounce", `{"host": "db"}`), callTool("automation_bounce", `{"host": "web-1"}`), say("It is back."))
		card := c.Want("Approval needed: Bounce", "web-1")
		c.Crash()
		c.Click("ben", card, "Approve")
		c.Want("It is back.")
		c.Target.WantCalls("/bounce/web-1")

		told := toolResults(c.Model)
		wantParts(t, told[0], "Error: ", "VALIDATION_ERROR")
		wantParts(t, told[1], "Bounced web-1.")
		wantJSON(t, lastRequest(c.Model).Tools, `["automation_bounce"]`)
	}, harness.Slack)
}
