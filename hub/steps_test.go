package hub_test

import (
	"maps"
	"net/http"
	"testing"
	"time"

	"hubbub/testutil/harness"
)

const write = "risk: write"

var (
	fine        = harness.Answer(http.StatusOK, "")
	unavailable = harness.Answer(http.StatusServiceUnavailable, "busy")
)

func after(d time.Duration) http.HandlerFunc {
	return func(_ http.ResponseWriter, r *http.Request) {
		select {
		case <-time.After(d):
		case <-r.Context().Done():
		}
	}
}

func TestIfAndContinueOnFailure(t *testing.T) {
	play(t, job(write,
		call("try", "continueOnFailure: true"),
		call("cheer", "if: steps.try.error == nil"),
		call("page", `if: 'steps.try.error.errorType == "UPSTREAM_TOOL_ERROR" && steps.cheer.output.body == nil'`),
		call("odd", "if: steps.page.output.body"),
		call("never"),
	), "", func(r rig) {
		r.Target.Next(unavailable)
		r.want(r.start(), failed, step("try", "failed"), step("cheer", "skipped"), step("page", "completed"),
			step("odd", "failed"), "must be true or false", step("never", "skipped"))
		r.Target.WantCalls("/try", "/page")
	})
}

func TestRetryOnFailureBacksOffAndGivesUp(t *testing.T) {
	play(t, job(write, call("a", "retryOnFailure: true")), "", func(r rig) {
		r.Target.Next(unavailable, unavailable, unavailable, unavailable)
		run := r.request().Run()
		for _, pause := range []time.Duration{time.Second, 2 * time.Second, 4 * time.Second} {
			r.Wait(pause / 2)
			r.Target.WantCalls("/a")
			r.Wait(pause / 2)
		}
		r.Wait(time.Hour)
		r.Target.WantCalls("/a")
		r.want(run, failed, `"errorType":"UPSTREAM_TOOL_ERROR","retryable":true`, `"step":"a"`, `"attempts":4`)

		r.Target.Next(harness.Answer(http.StatusBadRequest, "timeout, try again"))
		r.want(r.start(), failed, `"errorType":"VALIDATION_ERROR","retryable":false`)
		r.Target.WantCalls("/a")
	})
}

func TestAStepThatMayHaveTakenEffectRunsAgainOnlyIfThatIsSafe(t *testing.T) {
	for name, c := range map[string]struct {
		automation, want string
		calls            []string
	}{
		"write":          {job(write, call("a"), call("b")), errorType("OUTCOME_UNKNOWN"), []string{"/a", "/b"}},
		"retryOnFailure": {job(write, call("a"), call("b", "retryOnFailure: true")), errorType("OUTCOME_UNKNOWN"), []string{"/a", "/b"}},
		"idempotent":     {job(write, call("a"), call("b", "idempotent: true")), completed, []string{"/a", "/b", "/b"}},
		"read":           {job("risk: read", call("a"), call("b")), completed, []string{"/a", "/b", "/b"}},
	} {
		for cause, answer := range map[string]http.HandlerFunc{"a lost reply": harness.Drop, "a crash": harness.Hang} {
			t.Run(name+" after "+cause, func(t *testing.T) {
				play(t, c.automation, "", func(r rig) {
					r.Target.Next(fine, answer)
					run := r.start()
					r.Crash()
					r.Wait(time.Minute)
					r.want(run, c.want)
					r.Target.WantCalls(c.calls...)
				})
			})
		}
	}
}

func TestAResultOutlastsAFailingStoreAndAShutdown(t *testing.T) {
	play(t, job(write, call("a"), call("b"), call("c")), "", func(r rig) {
		r.Target.Next(after(time.Second), after(time.Minute))
		run := r.start()
		r.BreakStore(true)
		r.Wait(time.Minute)
		r.Target.WantCalls("/a")
		r.BreakStore(false)
		r.Wait(10 * time.Second)
		r.Target.WantCalls("/b")
		r.Restart()
		r.want(run, completed)
		r.Target.WantCalls("/c")
	})
}

func TestTimeLimits(t *testing.T) {
	for _, c := range []struct {
		name, automation, config string
		want                     string
		calls                    int
	}{
		{"the step's own", job(write, call("a", "timeoutSeconds: 5")), "", "timed out after 5s", 1},
		{"the policy's, if tighter", job(write, call("a", "timeoutSeconds: 60")), policy("toolTimeoutSeconds: 7"), errorType("OUTCOME_UNKNOWN"), 1},
		{"of a read", job("risk: read", call("a", "timeoutSeconds: 5")), "", errorType("UPSTREAM_TOOL_ERROR"), 1},
		{
			"the run's", job(write, call("a"), call("b", "continueOnFailure: true"), call("c")),
			policy("runTimeoutSeconds: 15"), errorType("RUN_TIMEOUT"), 2,
		},
		{"of a wait", job(write, nap("2m"), call("a")), policy("maxWaitSeconds: 60"), errorType("BUDGET_EXCEEDED"), 0},
	} {
		t.Run(c.name, func(t *testing.T) {
			play(t, c.automation, c.config, func(r rig) {
				r.Target.Next(after(10*time.Second), after(10*time.Second))
				run := r.start()
				r.Wait(time.Hour)
				r.want(run, failed, c.want)
				r.Target.WantCalls([]string{"/a", "/b"}[:c.calls]...)
			})
		})
	}
}

func TestWaitingIsNotCountedAsRunning(t *testing.T) {
	play(t, job("", nap("1h"), call("a")), policy("runTimeoutSeconds: 5, toolTimeoutSeconds: 5"), func(r rig) {
		run := r.start()
		r.Wait(time.Hour)
		r.approve("ben", run)
		r.Wait(59 * time.Minute)
		r.Crash()
		r.Target.WantCalls()
		r.Wait(time.Minute)
		r.want(run, completed)
		r.Target.WantCalls("/a")
	})
}

func TestAWaitEndsWhenItFirstSaid(t *testing.T) {
	play(t, job(write, `- {action: wait, with: {until: '{{ now() + duration("1h") }}'}}`), "", func(r rig) {
		run := r.want(r.start(), running)
		r.Wait(time.Hour)
		r.want(run, completed)
	})
}

func TestMaxToolCallsCountsTheStepsThatRun(t *testing.T) {
	play(t, job(write, call("skip", "if: false"), call("a"), call("b"), call("c", "if: true")), policy("maxToolCalls: 2"), func(r rig) {
		r.Target.Next(fine, unavailable)
		run := r.start()
		r.control("ana", run, "retry").Want(http.StatusOK)
		r.want(run, failed, errorType("BUDGET_EXCEEDED"), `"step":"c"`)
		r.Target.WantCalls("/a", "/b", "/b")
	})
}

func TestMaxRunsPerHourHoldsEachPersonEvenInABurst(t *testing.T) {
	play(t, job("", call("a")), policy("maxRunsPerHour: 3"), func(r rig) {
		got := race(8, func(int) harness.Reply {
			return r.Request(http.MethodPost, "/api/v2/runs", `{"automation": "job"}`, "Authorization", "Bearer ana-token")
		})
		if !maps.Equal(got, map[int]int{201: 3, 429: 5}) {
			r.t.Errorf("the statuses are %v", got)
		}
		r.API("dan", "POST /runs", `{"automation": "job"}`).Want(http.StatusCreated)
		r.Wait(59 * time.Minute)
		r.Crash()
		r.request().Want(http.StatusTooManyRequests, "BUDGET_EXCEEDED")
		r.Wait(2 * time.Minute)
		r.request().Want(http.StatusCreated)
	})
}

func TestStopEndsARunWhereverItIs(t *testing.T) {
	for name, c := range map[string]struct {
		first  string
		answer http.HandlerFunc
		calls  []string
	}{
		"in a step":   {call("nap", "idempotent: true", "continueOnFailure: true"), harness.Hang, []string{"/nap"}},
		"backing off": {call("nap", "retryOnFailure: true"), unavailable, []string{"/nap"}},
		"waiting":     {nap("1m"), fine, nil},
	} {
		t.Run(name, func(t *testing.T) {
			play(t, job(write, c.first, call("b")), "", func(r rig) {
				r.Target.Next(c.answer)
				run := r.want(r.start(), running)
				r.control("ana", run, "stop").Want(http.StatusOK)
				r.want(run, stopped, step("nap", "cancelled"), step("b", "skipped"))
				r.control("ana", run, "stop").Want(http.StatusConflict, "CONFLICT")
				r.Wait(time.Hour)
				r.Target.WantCalls(c.calls...)
			})
		})
	}
}

func TestPauseTakesEffectBetweenSteps(t *testing.T) {
	play(t, job(write, call("a"), nap("1m"), call("b")), "", func(r rig) {
		r.Target.Next(after(time.Minute))
		run := r.start()
		r.control("ana", run, "resume").Want(http.StatusConflict, "RUN_NOT_RESUMABLE")
		r.control("ana", run, "pause").Want(http.StatusOK, running)
		r.Wait(time.Hour)
		r.Crash()
		r.want(run, paused, step("a", "completed"), step("nap", "pending"))

		r.control("ana", run, "resume").Want(http.StatusOK)
		r.control("ana", run, "pause").Want(http.StatusOK, paused, step("nap", "running"))
		r.Wait(time.Hour)
		r.Target.WantCalls("/a")
		r.control("ana", run, "resume").Want(http.StatusOK)
		r.Target.WantCalls("/b")
		r.control("ana", run, "pause").Want(http.StatusConflict, "CONFLICT")
	})
}

func TestRetryGoesOnFromTheFailedStepThroughTheGate(t *testing.T) {
	play(t, job("", call("a"), `- {id: b, action: http, with: {url: 'http://target.test/b/{{ steps.a.output.body }}'}}`), "", func(r rig) {
		r.Target.Next(harness.Answer(http.StatusOK, "42"), harness.Drop)
		first := r.start()
		r.approve("ben", first)
		r.want(first, failed, errorType("OUTCOME_UNKNOWN"))
		r.Target.WantCalls("/a", "/b/42")

		r.Setup.Config = policy("destructiveApprovalMode: deny")
		r.Restart()
		r.control("ana", first, "retry").Want(http.StatusForbidden, "Policy denies")
		r.Setup.Config = ""
		r.Restart()
		r.control("dan", first, "retry").Want(http.StatusForbidden)
		second := r.control("ana", first, "retry").Want(http.StatusOK, awaiting, `"error":null`).Run()
		r.control("ana", first, "retry").Want(http.StatusConflict, "RUN_NOT_RESUMABLE")
		r.approve("ben", first).Want(http.StatusConflict)
		r.Target.WantCalls()
		r.approve("ben", second)
		r.want(second, completed)
		r.Target.WantCalls("/b/42")
	})
}
