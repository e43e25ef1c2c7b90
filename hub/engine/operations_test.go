package engine_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"hubbub/store"
	"hubbub/testutil/harness"
)

// job is the one automation of a test. Each CALL(path) in it is a POST to the target.
func job(text string, config ...string) harness.Setup {
	text = strings.NewReplacer("CALL(", `action: http, with: {method: POST, url: "http://target.test/`, ")END", `"}`).Replace(text)
	return harness.Setup{Automations: map[string]string{"job": "name: Job\nowner: dan\n" + text}, Config: strings.Join(config, "\n")}
}

func startJob(c *harness.Chat, inputs string) harness.RunRef {
	return c.API("ana", "POST /runs", `{"automation": "job", "inputs": {`+inputs+`}}`).Want(http.StatusCreated).Run()
}

func wantRun(c *harness.Chat, run harness.RunRef, parts ...string) {
	c.API("ana", "GET "+run.Path(), "").Want(http.StatusOK, parts...)
}

const access = `
risk: write
steps:
  - {id: grant, CALL(grant)END}
  - {id: hold, action: wait, with: {for: 2h}}
  - {id: last, CALL(last)END}
onFailure:
  - {id: alarm, CALL(alarm)END}
finally:
  - {id: revoke, CALL(revoke/{{ run.status }})END}
  - {id: tidy, CALL(tidy)END}
`

func TestFinallyRunsHoweverARunEnds(t *testing.T) {
	for name, test := range map[string]struct {
		end    func(*harness.Chat, harness.RunRef)
		status string
		calls  []string
	}{
		"after a crash and completion": {func(c *harness.Chat, _ harness.RunRef) { c.Crash(); c.Wait(2 * time.Hour) },
			`"status":"completed"`, []string{"/last", "/revoke/completed", "/tidy"}},
		"after a stop": {func(c *harness.Chat, run harness.RunRef) { c.API("ana", "POST "+run.Path()+"/stop", "") },
			`"cancelReason":"stopped"`, []string{"/revoke/cancelled", "/tidy"}},
		"after a stop in mid-step": {func(c *harness.Chat, run harness.RunRef) {
			c.Target.Next(harness.Hang)
			c.Wait(2 * time.Hour)
			c.API("ana", "POST "+run.Path()+"/stop", "")
		}, `"cancelReason":"stopped"`, []string{"/last", "/revoke/cancelled", "/tidy"}},
		"after a crash in mid-step": {func(c *harness.Chat, _ harness.RunRef) {
			c.Target.Next(harness.Hang)
			c.Wait(2 * time.Hour)
			c.Crash()
		}, "OUTCOME_UNKNOWN", []string{"/last", "/alarm", "/revoke/failed", "/tidy"}},
		"after the requester has lost the right": {func(c *harness.Chat, _ harness.RunRef) {
			c.Setup = job(access + "allow: [cy]")
			c.Restart()
			c.Wait(2 * time.Hour)
		}, "FORBIDDEN", []string{"/alarm", "/revoke/failed", "/tidy"}},
	} {
		t.Run(name, func(t *testing.T) {
			harness.Run(t, job(access), func(_ *testing.T, c *harness.Chat) {
				run := startJob(c, "")
				c.Target.WantCalls("/grant")
				test.end(c, run)
				c.Settle()
				c.Target.WantCalls(test.calls...)
				wantRun(c, run, test.status, `{"id":"tidy","status":"completed"`)
			})
		})
	}
}

func TestNoCleanupForARunThatNeverStarted(t *testing.T) {
	harness.Run(t, job(strings.Replace(access, "write", "destructive", 1)), func(_ *testing.T, c *harness.Chat) {
		c.API("ben", "POST "+startJob(c, "").ApprovalPath(), `{"decision": "reject"}`).Want(http.StatusOK, `"status":"cancelled"`)
	})
}

func TestCleanupCannotBeStoppedAndItsFailureReachesTheOwner(t *testing.T) {
	harness.Run(t, job(access, "policies: {default: {toolTimeoutSeconds: 30}}"), func(_ *testing.T, c *harness.Chat) {
		run := startJob(c, "")
		c.Target.Next(harness.Hang)
		c.API("ana", "POST "+run.Path()+"/stop", "").Want(http.StatusOK)
		c.API("ana", "POST "+run.Path()+"/stop", "").Want(http.StatusConflict, "cleaning up")
		c.Wait(time.Minute)
		c.In(harness.Direct("dan")).Want("The cleanup of Job failed at “revoke”")
		c.Target.WantCalls("/grant", "/revoke/cancelled", "/tidy")
	}, harness.Slack)
}

func TestARetryCleansUpAgain(t *testing.T) {
	harness.Run(t, job(access), func(_ *testing.T, c *harness.Chat) {
		c.Target.Next(harness.Answer(http.StatusBadGateway, ""))
		run := startJob(c, "")
		c.Target.WantCalls("/grant", "/alarm", "/revoke/failed", "/tidy")
		c.API("ana", "POST "+run.Path()+"/retry", "").Want(http.StatusOK)
		c.Wait(3 * time.Hour)
		c.Target.WantCalls("/grant", "/last", "/revoke/completed", "/tidy")
		wantRun(c, run, `"status":"completed"`, `{"id":"alarm","status":"skipped"`)
	})
}

func TestCleanupIsNoWayRoundARule(t *testing.T) {
	const tidying = "risk: write\nsteps: [{id: a, action: wait, with: {for: 1s}}]\nfinally: [{id: b, CALL(b)END}]"
	harness.Run(t, job(tidying, "policies: {default: {rules: [{tool: http, outcome: ask}]}}"), func(_ *testing.T, c *harness.Chat) {
		wantRun(c, startJob(c, ""), `"status":"awaiting_approval"`)
	})
	harness.Run(t, job(tidying, "policies: {default: {rules: [{tool: http, outcome: deny}]}}"), func(_ *testing.T, c *harness.Chat) {
		c.API("ana", "POST /runs", `{"automation": "job"}`).Want(http.StatusForbidden)
	})
}

func TestRunsWithOneLockTakeTurns(t *testing.T) {
	setup := job(`
risk: read
lock: db-{{ inputs.db }}
inputs: [{name: db}, {name: n}]
steps: [{id: a, CALL({{ inputs.n }})END}, {id: b, action: wait, with: {for: 1s}}]`)
	harness.Run(t, setup, func(_ *testing.T, c *harness.Chat) {
		startJob(c, `"db": "x", "n": "1"`)
		second := startJob(c, `"db": "x", "n": "2"`)
		c.Say("dan", "run job db=x n=3")
		status := c.Want("The lock db-x is held by ana's run of Job")
		startJob(c, `"db": "y", "n": "4"`)
		c.Target.WantCalls("/1", "/4")

		c.API("ana", "POST "+second.Path()+"/stop", "").Want(http.StatusOK)
		c.Crash()
		c.Wait(5 * time.Second)
		c.Want("Job finished")
		c.WantClosed(status)
		c.Target.WantCalls("/3")
	}, harness.Slack)
}

const following = `
risk: read
steps:
  - id: poll
    action: http
    with: {url: "http://target.test/build"}
    until: steps.poll.output.json.state == "done"
    every: 1m
    timeoutSeconds: 300
    progress: "The build is {{ steps.poll.output.json.state }}."
`

func TestUntilPollsDurablyAndShowsProgress(t *testing.T) {
	harness.Run(t, job(following), func(_ *testing.T, c *harness.Chat) {
		c.Target.Next(harness.Answer(http.StatusOK, `{"state": "queued"}`), harness.Answer(http.StatusOK, `{"state": "running"}`), harness.Answer(http.StatusOK, `{"state": "done"}`))
		c.Say("ana", "run job")
		c.Wait(time.Minute + 5*time.Second)
		c.Want("The build is running.")
		c.Crash()
		c.Wait(time.Minute)
		c.Want("Job finished")
		c.Target.WantCalls("/build", "/build", "/build")
	}, harness.Slack)
}

func TestUntilGivesUp(t *testing.T) {
	harness.Run(t, job(following), func(_ *testing.T, c *harness.Chat) {
		run := startJob(c, "")
		c.Wait(time.Hour)
		wantRun(c, run, "RUN_TIMEOUT", "still waiting")
		c.Target.WantCalls(strings.Fields(strings.Repeat("/build ", 6))...)
	})
}

const rolling = `
risk: write
inputs: [{name: hosts, multiple: true}]
report: "{{ len(steps.each.output.items) }} done"
steps:
  - {id: each, forEach: inputs.hosts, CALL({{ index }}/{{ item }})END`

func TestForEachGoesOnFromTheItemThatFailed(t *testing.T) {
	harness.Run(t, job(rolling+"}"), func(_ *testing.T, c *harness.Chat) {
		c.Target.Next(harness.Answer(http.StatusOK, ""), harness.Answer(http.StatusBadGateway, ""))
		run := startJob(c, `"hosts": ["a", "b", "c"]`)
		c.Target.WantCalls("/0/a", "/1/b")
		c.API("ana", "POST "+run.Path()+"/retry", "").Want(http.StatusOK)
		c.Target.WantCalls("/1/b", "/2/c")
		wantRun(c, run, `"report":"3 done"`)
	})
}

func TestForEachIsGatedAsAWhole(t *testing.T) {
	harness.Run(t, job(rolling+", approval: {}}"), func(_ *testing.T, c *harness.Chat) {
		startJob(c, `"hosts": ["a", "b"]`)
		run := c.LastRun()
		wantRun(c, run, `/0/a"`, `/1/b"`)
		c.API("ben", "POST "+run.ApprovalPath(), `{"decision": "approve"}`).Want(http.StatusOK)
		c.Target.WantCalls("/0/a", "/1/b")
	})
	for _, policy := range []string{"maxToolCalls: 2", `rules: [{tool: http, when: 'inputs.url endsWith "c"', outcome: deny}]`} {
		harness.Run(t, job(rolling+"}", "policies: {default: {"+policy+"}}"), func(_ *testing.T, c *harness.Chat) {
			wantRun(c, startJob(c, `"hosts": ["a", "b", "c"]`), `"status":"failed"`) // and no call was made
		})
	}
}

func TestSensitiveOutputReachesOnlyLaterStepsAndTheRequester(t *testing.T) {
	const password = "hunter2-hunter2"
	setup := job(`
risk: read
steps:
  - {id: mint, sensitive: true, CALL(mint)END}
  - {id: nap, action: wait, with: {for: 1s}}
  - {id: use, CALL(use/{{ steps.mint.output.json.password }})END}
  - {id: tell, action: chat.post, with: {private: true, text: "Yours is {{ steps.mint.output.json.password }}"}}
report: It is {{ steps.mint.output.json.password }}.`)
	harness.Run(t, setup, func(t *testing.T, c *harness.Chat) {
		inStore := func() bool {
			records, err := c.Store().Scan(t.Context(), store.Range{})
			for _, record := range records {
				if strings.Contains(string(record.Value), password) {
					return true
				}
			}
			return err != nil
		}
		c.Target.Next(harness.Answer(http.StatusOK, `{"password": "`+password+`"}`))
		c.Say("ana", "run job")
		c.Crash()
		waiting := inStore()
		c.Wait(time.Second)
		c.In(harness.Direct("ana")).Want("Yours is " + password)
		c.Want("It is ••••••.")
		c.Target.WantCalls("/mint", "/use/"+password)
		if waiting || inStore() {
			t.Error("the store holds the password in the clear")
		}
	}, harness.Slack)
}

func TestAnEditOfAStepIsHeldToItsInputsLimits(t *testing.T) {
	setup := job(`
risk: write
inputs: [{name: size, type: number, max: 100}]
steps: [{id: a, approval: {}, action: http, with: {url: "http://target.test/grow", json: {size: "{{ inputs.size }}"}}}]`,
		"policies: {default: {rules: [{tool: automation.job, when: inputs.size > 50, outcome: deny}]}}")
	harness.Run(t, setup, func(_ *testing.T, c *harness.Chat) {
		startJob(c, `"size": 5`)
		approve := func(size string) harness.Reply {
			return c.API("ben", "POST "+c.LastRun().ApprovalPath(), `{"decision": "approve", "modifiedInput": {"json": {"size": `+size+`}}}`)
		}
		approve("500").Want(http.StatusBadRequest)
		approve("60").Want(http.StatusForbidden, "Policy denies")
		approve("40").Want(http.StatusOK)
		c.Target.WantCalls(`/grow {"size":40}`)
	})
}

func TestARunThatWasRolledBackCannotGoOnFromTheMiddle(t *testing.T) {
	harness.Run(t, job(`
risk: write
steps: [{id: deploy, CALL(deploy)END}, {id: health, action: fail, with: {message: It is not healthy.}}]
onFailure: [{id: back, name: Roll back, CALL(rollback)END}]`), func(_ *testing.T, c *harness.Chat) {
		c.Say("ana", "run job")
		c.Click("ana", c.Want("Run Job?"), "Run")
		c.WantButtons(c.Want("It is not healthy.", "Cleaned up Roll back", "Ask for it afresh"))
		c.API("ana", "POST "+c.LastRun().Path()+"/retry", "").Want(http.StatusConflict, "RUN_NOT_RESUMABLE")
		c.Target.WantCalls("/deploy", "/rollback")
	}, harness.Slack)
}
