package bot_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"hubbub/testutil/harness"
)

const restart = `
name: Restart Web
description: Restarts a web server.
owner: dan
inputs: [{name: host, pattern: 'web-\d+'}]
steps: [{id: call, name: Restart it, action: http, with: {url: "http://target.test/restart/{{ inputs.host }}", method: POST}}]
report: Restarted {{ inputs.host }}.
`

func with(automation string, config ...string) harness.Setup {
	return harness.Setup{Automations: map[string]string{"restart-web": automation}, Config: strings.Join(config, "\n")}
}

func askToRestart(c *harness.Chat) harness.Message {
	c.Say("ana", "run restart-web host=web-3")
	return c.Want("Approval needed: Restart Web", "run restart-web host=web-3", "host web-3")
}

func TestOnlyAnApproverDecidesAndOnlyOnce(t *testing.T) {
	harness.OnEachPlatform(t, with(restart), func(t *testing.T, c *harness.Chat) {
		card := askToRestart(c)
		c.WantButtons(card, "Approve", "Edit", "Reject", "Withdraw")
		c.Click("ana", card, "Approve")
		c.WantNotice("ana", "your own request")
		c.Click("dan", card, "Approve")
		c.WantNotice("dan", "not an approver")
		c.API("ben", "GET /audit", "").Want(http.StatusOK, `"event":"refused","who":"dan"`, `"event":"refused","who":"ana"`)
		c.Target.WantCalls()

		c.Crash()
		c.Click("ben", card, "Approve")
		c.Want("Restarted web-3.")
		c.Click("ben", card, "Approve")
		c.WantNotice("ben", "already approved by Ben")
		c.WantClosed(card, "Approved by Ben")
		c.Target.WantCalls("/restart/web-3")
	})
}

func TestApproverEditsThenApproves(t *testing.T) {
	harness.OnEachPlatform(t, with(restart), func(t *testing.T, c *harness.Chat) {
		card := askToRestart(c)
		c.Click("dan", card, "Edit")
		c.WantNotice("dan", "not an approver")
		c.Click("ben", card, "Edit")
		if faults := c.Submit("ben", map[string]string{"host": "db-1"}); faults["host"] == "" {
			t.Fatal("a value that breaks the pattern was accepted")
		}
		c.Submit("ben", map[string]string{"host": "web-4"})
		c.Want("Restarted web-4.", "Ben changed host from web-3 to web-4")
		c.WantClosed(card, "host web-4", "Approved by Ben")
		c.Target.WantCalls("/restart/web-4")
	})
}

func TestAnEditIsGatedAgain(t *testing.T) {
	policy := `policies: {default: {rules: [{tool: automation.restart-web, when: 'inputs.host == "web-1"', outcome: deny, reason: It is the primary}]}}`
	harness.OnEachPlatform(t, with(restart, policy), func(t *testing.T, c *harness.Chat) {
		card := askToRestart(c)
		c.Click("ben", card, "Edit")
		if faults := c.Submit("ben", map[string]string{"host": "web-1"}); !strings.Contains(faults["host"], "It is the primary") {
			t.Fatalf("got %v, want the policy's refusal", faults)
		}
		c.WantButtons(card, "Approve", "Edit", "Reject", "Withdraw")

		other := c.In("")
		other.Say("ana", "run restart-web host=web-1")
		other.WantButtons(other.Want("Policy denies Restart Web", "It is the primary"))
	})
}

func TestRequestersEditIsANewApproval(t *testing.T) {
	harness.OnEachPlatform(t, with(restart), func(t *testing.T, c *harness.Chat) {
		old := askToRestart(c)
		c.Click("ana", old, "Edit")
		c.Submit("ana", map[string]string{"host": "web-9"})
		card := c.Want("Approval needed", "Ana changed host from web-3 to web-9")
		c.WantClosed(old, "Replaced")

		c.Click("ben", old, "Approve")
		c.WantNotice("ben", "replaced")
		c.Target.WantCalls()
		c.Click("ben", card, "Approve")
		c.Want("Restarted web-9.")
		c.Target.WantCalls("/restart/web-9")
	})
}

func TestRejectWithAReason(t *testing.T) {
	harness.OnEachPlatform(t, with(restart), func(t *testing.T, c *harness.Chat) {
		card := askToRestart(c)
		c.Click("ben", card, "Reject")
		report := c.Want("Ben rejected the request", "Nothing was run")
		c.Submit("ben", map[string]string{"Reason": "Not during the sale"})
		c.WantClosed(card, "Rejected by Ben", "Not during the sale")
		c.WantClosed(report, "Not during the sale")
		c.API("ana", "GET "+c.LastRun().Path(), "").Want(http.StatusOK, `"status":"cancelled"`, `"cancelReason":"approval_rejected"`)
	})
}

func TestRequesterWithdraws(t *testing.T) {
	harness.OnEachPlatform(t, with(strings.Replace(restart, "owner: dan", "", 1)), func(t *testing.T, c *harness.Chat) {
		card := askToRestart(c)
		c.Click("dan", card, "Withdraw")
		c.WantNotice("dan", "Only the requester")
		c.Click("ana", card, "Withdraw")
		c.Want("Ana withdrew the request")
		c.Click("ben", card, "Approve")
		c.WantNotice("ben", "withdrawn by Ana")
		c.WantClosed(card)
	})
}

func TestTwoApproversAndAnEditThatVoidsAVote(t *testing.T) {
	harness.OnEachPlatform(t, with(restart+"approval: {by: [ben, cy], count: 2}"), func(t *testing.T, c *harness.Chat) {
		first := askToRestart(c)
		c.Click("ben", first, "Approve")
		c.Click("ben", first, "Approve")
		c.WantNotice("ben", "already approved")
		c.Click("cy", first, "Edit")
		c.Submit("cy", map[string]string{"host": "web-5"})
		second := c.Want("Approval needed", "host web-5", "approved so far by Cy")
		c.WantClosed(first)
		c.Target.WantCalls()

		c.Click("ben", second, "Approve")
		c.Want("Restarted web-5.")
		c.WantClosed(second, "Approved by Cy and Ben")
		c.Target.WantCalls("/restart/web-5")
	})
}

const resize = `
name: Resize Disk
inputs: [{name: size, type: number}]
steps:
  - {id: plan, action: http, with: {url: "http://target.test/plan"}}
  - id: snapshot
    action: http
    approval: {show: "{{ steps.plan.output.body }}"}
    continueOnFailure: true
    with: {url: "http://target.test/snapshot", headers: {Authorization: "Bearer {{ secrets.KEY }}"}, json: {size: "{{ inputs.size }}"}}
  - {id: resize, action: http, with: {url: "http://target.test/resize"}}
`

func askToResize(c *harness.Chat) harness.Message {
	c.Target.Next(harness.Answer(http.StatusOK, "would grow 1 disk"))
	c.Say("ana", "run resize size=20")
	c.Click("ana", c.Want("Run Resize Disk with size 20?"), "Run")
	c.Target.WantCalls("/plan")
	return c.Want("Approval needed", "snapshot", "would grow 1 disk", "json.size 20")
}

func TestNothingGoesOnAfterATimeout(t *testing.T) {
	setup := harness.Setup{Automations: map[string]string{"resize": resize}, Config: "policies: {default: {maxWaitSeconds: 600}}"}
	harness.OnEachPlatform(t, setup, func(t *testing.T, c *harness.Chat) {
		card := askToResize(c)
		c.Wait(9 * time.Minute)
		c.Want("Reminder: Resize Disk is still waiting")
		c.Crash() // neither moves the deadline nor reminds again
		c.WantSilence()
		c.Wait(time.Minute)
		c.Want("timed out waiting for approval", "Nobody decided within 10m", "Already done plan")
		c.WantClosed(card, "Not decided in time")
		c.Click("ben", card, "Approve")
		c.WantNotice("ben", "Too late")
		c.API("ana", "GET "+c.LastRun().Path(), "").Want(http.StatusOK, `"cancelReason":"approval_timeout"`,
			`{"id":"snapshot","status":"failed","output":null,"error":{"errorType":"APPROVAL_TIMEOUT"`, `{"id":"resize","status":"skipped"`)
	})
}

func TestARunCatchesUpOnceTheStoreIsBack(t *testing.T) {
	setup := harness.Setup{Automations: map[string]string{"resize": resize}, Config: "policies: {default: {maxWaitSeconds: 600}}"}
	harness.OnEachPlatform(t, setup, func(_ *testing.T, c *harness.Chat) {
		askToResize(c)
		c.BreakStore(true)
		c.Wait(8*time.Minute + 10*time.Second)
		c.WantSilence()
		c.BreakStore(false)
		c.Wait(time.Minute)
		c.Want("Reminder: Resize Disk is still waiting")
	})
}

func TestASecretReachesTheToolAndNothingElse(t *testing.T) {
	harness.OnEachPlatform(t, harness.Setup{Automations: map[string]string{"resize": resize}}, func(t *testing.T, c *harness.Chat) {
		card := askToResize(c)
		c.Target.Next(harness.Answer(http.StatusOK, "fine"), harness.Answer(http.StatusOK, "you sent "+harness.Secret))
		c.Click("ben", card, "Edit")
		if form := c.Form("ben"); len(form) != 1 || form["json.size"] != "20" {
			t.Fatalf("the form offers %v, want the size alone", form)
		}
		c.Submit("ben", map[string]string{"json.size": "30"})
		c.Want("Resize Disk finished", "you sent ••••••")
		c.Target.WantCalls("/snapshot Bearer "+harness.Secret+` {"size":30}`, "/resize")

		shown := c.Transcript() + c.Log.String() + c.API("ben", "GET /audit", "").Body + c.API("ben", "GET "+c.LastRun().Path(), "").Body
		if strings.Contains(shown, harness.Secret) {
			t.Errorf("the secret shows in:\n%s", shown)
		}
	})
}

func TestDecidedOverRESTThenClickedInChat(t *testing.T) {
	harness.OnEachPlatform(t, with(restart), func(t *testing.T, c *harness.Chat) {
		card := askToRestart(c)
		approval := "POST " + c.LastRun().ApprovalPath()
		c.API("ana", approval, `{"decision": "approve"}`).Want(http.StatusForbidden, "your own request")
		c.API("cy", approval, `{"decision": "reject", "reason": "Wrong host"}`).Want(http.StatusOK)
		c.Want("cy rejected the request", "Wrong host")
		c.WantClosed(card, "Rejected by cy")
		c.Click("ben", card, "Approve")
		c.WantNotice("ben", "already rejected by cy")
	})
}

func TestTheCardDoesNotLieWhenTheStoreFails(t *testing.T) {
	harness.OnEachPlatform(t, with(restart), func(t *testing.T, c *harness.Chat) {
		card := askToRestart(c)
		c.BreakStore(true)
		c.Click("ben", card, "Approve")
		c.WantNotice("ben", "could not save")
		c.WantButtons(card, "Approve", "Edit", "Reject", "Withdraw")
		c.Target.WantCalls()

		c.BreakStore(false)
		c.Click("ben", card, "Approve")
		c.Want("Restarted web-3.")
		c.Target.WantCalls("/restart/web-3")
	})
}

func TestApproversWhoCannotSeeTheThreadGetTheCard(t *testing.T) {
	harness.OnEachPlatform(t, with(restart), func(t *testing.T, c *harness.Chat) {
		c = c.In(harness.Direct("ana"))
		own := askToRestart(c)
		bens := c.In(harness.Direct("ben")).Want("Approval needed", "host web-3")
		cys := c.In(harness.Direct("cy")).Want("Approval needed", "host web-3")
		c.Click("cy", cys, "Approve")
		c.Want("Restarted web-3.")
		for _, card := range []harness.Message{own, bens, cys} {
			c.WantClosed(card, "Approved by Cy")
		}
		c.Target.WantCalls("/restart/web-3")
	})
}

func TestWithNobodyToApproveTheRequestIsRefused(t *testing.T) {
	harness.OnEachPlatform(t, with(restart, "groups: {admins: [ana]}"), func(t *testing.T, c *harness.Chat) {
		c.Say("ana", "run restart-web host=web-3")
		c.WantButtons(c.Want("Nobody can approve Restart Web"))
	})
}
