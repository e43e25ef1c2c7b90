package hub_test

import (
	"maps"
	"net/http"
	"testing"
	"time"

	"hubbub/testutil/harness"
)

func TestAnApprovalIsDecidedOnceByAnApprover(t *testing.T) {
	play(t, job(hostInput, restart), "", func(r rig) {
		run := r.want(r.start(), awaiting, `"tool":"automation.job"`, `"input":{"host":"web-1"}`, `"reason":"It is destructive"`, `"expiresAt":"2000-01-02T`)
		r.approve("ana", run).Want(http.StatusForbidden, "your own request")
		r.approve("dan", run).Want(http.StatusForbidden, "not an approver")
		r.BreakStore(true)
		r.approve("ben", run).Want(http.StatusInternalServerError, "INTERNAL")
		r.BreakStore(false)
		r.want(run, awaiting)
		r.Target.WantCalls()

		r.Crash()
		r.approve("ben", run).Want(http.StatusOK)
		r.approve("cy", run).Want(http.StatusConflict, "CONFLICT", "approved by ben")
		r.Target.WantCalls("/restart/web-1")
	})
}

func TestRacingDecisionsRunOnce(t *testing.T) {
	play(t, job("", call("a")), "", func(r rig) {
		run := r.start()
		got := race(8, func(i int) harness.Reply {
			return r.Request(http.MethodPost, "/api/v2"+run.ApprovalPath(), `{"decision": "approve"}`, "Authorization", []string{"Bearer ben-token", "Bearer cy-token"}[i%2])
		})
		if !maps.Equal(got, map[int]int{200: 1, 409: 7}) {
			r.t.Errorf("the statuses are %v", got)
		}
		r.Target.WantCalls("/a")
	})
}

func TestNothingGoesOnWithoutConsent(t *testing.T) {
	for name, c := range map[string]struct {
		end  func(rig, harness.RunRef)
		want []string
	}{
		"reject": {
			func(r rig, run harness.RunRef) {
				r.API("ben", "POST "+run.ApprovalPath(), `{"decision": "reject", "reason": "not today"}`).Want(http.StatusOK)
			},
			[]string{`"cancelReason":"approval_rejected"`, "not today"},
		},
		"time out across a crash": {
			func(r rig, run harness.RunRef) {
				r.Wait(59 * time.Second)
				r.Crash()
				r.want(run, awaiting)
				r.Wait(time.Second)
			},
			[]string{`"cancelReason":"approval_timeout"`, errorType("APPROVAL_TIMEOUT"), step("snapshot", "failed")},
		},
		"withdraw": {func(r rig, run harness.RunRef) { r.control("ana", run, "stop") }, []string{stopped}},
	} {
		t.Run(name, func(t *testing.T) {
			play(t, job("", call("snapshot", "approval: {}", "continueOnFailure: true"), call("resize")), policy("maxWaitSeconds: 60"), func(r rig) {
				run := r.start()
				c.end(r, run)
				r.approve("cy", run).Want(http.StatusConflict)
				r.control("ana", run, "retry").Want(http.StatusConflict, "RUN_NOT_RESUMABLE")
				r.want(run, append(c.want, `"status":"cancelled","requester"`, `"pendingApproval":null`, step("resize", "skipped"))...)
			})
		})
	}
}

func TestWhatTakesApproval(t *testing.T) {
	const n = "inputs: [{name: n, type: number, default: 3}, {name: unset, type: number, required: false}]\n"
	rule := func(tool, outcome string) string {
		return policy("rules: [{tool: " + tool + ", outcome: " + outcome + "}]")
	}
	for _, c := range []struct {
		name, automation, config string
		asks                     bool
	}{
		{"write", job("risk: write", call("a")), "", false},
		{"destructive, allowed by default", job("", call("a")), policy("destructiveApprovalMode: allow"), false},
		{"destructive, allowed by another policy", job("policies: [lax]", call("a")), "policies: {lax: {destructiveApprovalMode: allow}}", true},
		{"destructive, with an allow rule", job("", call("a")), rule("'*'", "allow"), true},
		{"a true when", job(n+"risk: read\napproval: {when: inputs.n > 2}", call("a")), "", true},
		{"a false when", job(n+"risk: write\napproval: {when: inputs.n > 5}", call("a")), "", false},
		{"an unevaluable when", job(n+"risk: write\napproval: {when: inputs.unset > 5}", call("a")), "", true},
		{"a false when on a destructive job", job(n+"approval: {when: inputs.n > 5, self: true}", call("a")), "", true},
		{"a false when on its step", job(n, call("a", "approval: {when: inputs.n > 5}")), "", true},
		{"a false when under a rule", job(n+"risk: write", call("a", "approval: {when: inputs.n > 5, self: true}")), rule("http", "ask"), true},
		{"a rule's unevaluable when", job("risk: read", call("a")), rule("http, when: inputs.typo == 1", "ask"), true},
		{"a workspace's policy", job("risk: read\nworkspace: Infra", call("a")), "policies: {p: {appliesTo: {workspaces: [infra]}, rules: [{tool: http, outcome: ask}]}}", true},
		{"a person's policy", job("risk: read", call("a")), "policies: {p: {appliesTo: {people: [ana]}, rules: [{tool: http, outcome: ask}]}}", true},
		{"another person's policy", job("risk: read", call("a")), "policies: {p: {appliesTo: {people: [dan]}, rules: [{tool: http, outcome: ask}]}}", false},
	} {
		t.Run(c.name, func(t *testing.T) {
			play(t, c.automation, c.config, func(r rig) {
				if run := r.start(); c.asks {
					r.want(run, awaiting)
					r.approve("ana", run).Want(http.StatusForbidden, "your own request")
					r.Target.WantCalls()
					r.approve("ben", run).Want(http.StatusOK)
				}
				r.Target.WantCalls("/a")
			})
		})
	}
}

func TestWhatIsSureToBeRefusedNeverStarts(t *testing.T) {
	for _, c := range []struct {
		name, keys, config string
		status             int
		want               string
	}{
		{"destructive work denied", "", policy("destructiveApprovalMode: deny"), 403, "It is destructive"},
		{"the automation denied", "", policy("rules: [{tool: '*', outcome: allow}, {tool: automation.j*, outcome: deny, reason: Frozen}]"), 403, "Frozen"},
		{"a later step denied", "risk: write", policy("rules: [{tool: wait, outcome: deny}]"), 403, "denies wait"},
		{"too many steps", "risk: write", policy("maxToolCalls: 1"), 429, "BUDGET_EXCEEDED"},
		{"the requester is the only admin", "", "groups: {admins: [ana]}", 422, "Nobody can approve"},
		{"too few approvers", "approval: {count: 3}", "", 422, "Nobody can approve"},
		{"nobody to approve a later step", "risk: write", "groups: {}\n" + policy("rules: [{tool: wait, outcome: ask}]"), 422, "Nobody can approve"},
	} {
		t.Run(c.name, func(t *testing.T) {
			play(t, job(c.keys, call("a"), nap("1s")), c.config, func(r rig) {
				r.request().Want(c.status, c.want)
				r.wantList("ana", "/runs?", "id")
			})
		})
	}
}

func TestADeniedStepEndsTheRun(t *testing.T) {
	deny := policy(`rules: [{tool: http, when: 'inputs.url endsWith "/b"', outcome: deny}]`)
	play(t, job("risk: write", call("a"), call("b", "approval: {}", "continueOnFailure: true"), call("c")), deny, func(r rig) {
		r.want(r.start(), failed, errorType("FORBIDDEN"), step("b", "failed"), `"approvals":[]`)
		r.Target.WantCalls("/a")
	})
}

func TestSelfLetsTheRequesterBeOneOfSeveral(t *testing.T) {
	play(t, job("approval: {by: [ana, ana@example.com, dan], count: 2, self: true}", call("a")), "", func(r rig) {
		run := r.start()
		r.approve("ana", run).Want(http.StatusOK, awaiting)
		r.approve("ana", run).Want(http.StatusConflict, "already approved")
		r.approve("ben", run).Want(http.StatusForbidden)
		r.Target.WantCalls()
		r.approve("dan", run).Want(http.StatusOK)
		r.Target.WantCalls("/a")
	})
}

func TestAStepsApprovalStandsForTheStart(t *testing.T) {
	keys := "inputs: [{name: wanted, type: boolean, default: true}]"
	apply := call("apply", "if: inputs.wanted", "approval: {by: [dan], show: 'Plan: {{ steps.plan.output.json.result }}'}")
	play(t, job(keys, call("plan"), apply, call("tidy")), "", func(r rig) {
		run := r.want(r.start(), step("apply", "awaiting_approval"), `"show":"Plan: ok"`)
		r.Target.WantCalls("/plan")
		r.Target.Next(harness.Answer(http.StatusOK, ""), harness.Answer(http.StatusBadGateway, ""))
		r.approve("dan", run)
		r.Target.WantCalls("/apply", "/tidy")

		// A retry from a later step owes the approval again.
		r.control("ana", run, "retry").Want(http.StatusOK)
		run = r.want(run, step("tidy", "awaiting_approval"), `"by":["dan"]`)
		r.Target.WantCalls()
		r.approve("dan", run)
		r.Target.WantCalls("/tidy")

		// So does the step after it, if `if` passes it by.
		run = r.want(r.start(`"wanted": false`), step("apply", "skipped"), step("tidy", "awaiting_approval"))
		r.approve("ben", run).Want(http.StatusForbidden)
		r.Target.WantCalls("/plan")
	})
}

func TestRightsAndPolicyAreCheckedAgainAfterAWait(t *testing.T) {
	const frozen = "policies: {frozen: {rules: [{tool: http, outcome: deny}]}}"
	steps := []string{nap("1m"), call("a")}
	for _, c := range []struct {
		name, keys, config string
		want               []string
	}{
		{"the requester may no longer run it", "allow: [dan]", "", []string{failed, "ana is not allowed", step("nap", "failed")}},
		{"the voter is no longer an approver", "", "groups: {admins: [cy]}", []string{failed, "no longer an approver"}},
		{"the policy now denies it", "", policy("destructiveApprovalMode: deny"), []string{failed, "Policy denies"}},
		{"it now names a policy that denies it", "policies: [frozen]", frozen, []string{failed, "Policy denies"}},
		{"the policy now asks", "", policy("rules: [{tool: http, outcome: ask}]"), []string{awaiting}},
	} {
		t.Run(c.name, func(t *testing.T) {
			play(t, job("", steps...), "", func(r rig) {
				run := r.start()
				r.approve("ben", run).Want(http.StatusOK)
				r.Setup.Automations["job"], r.Setup.Config = job(c.keys, steps...), c.config
				r.Restart()
				r.Wait(time.Minute)
				r.want(run, c.want...)
			})
		})
	}
}

func TestARunKeepsItsDefinition(t *testing.T) {
	play(t, job("", call("old")), "", func(r rig) {
		first, second := r.start(), r.start()
		r.Setup.Automations["job"] = job("approval: {by: [dan]}", call("new"))
		r.Restart()
		r.approve("dan", first).Want(http.StatusForbidden)
		r.approve("ben", first)
		clear(r.Setup.Automations)
		r.Restart()
		r.approve("ben", second)
		r.Target.WantCalls("/old", "/old")
	})
}
