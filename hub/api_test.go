package hub_test

import (
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"hubbub/store"
	"hubbub/testutil/harness"
)

const restart = `- {id: restart, action: http, with: {method: POST, url: 'http://target.test/restart/{{ inputs.host }}'}}`

const hostInput = "inputs: [{name: host, pattern: 'web-\\d', default: web-1}]\n"

// list follows `next` to the end of a list, and returns one field of each item.
func (r rig) list(person, path, field string) (values []string) {
	r.t.Helper()
	for cursor := ""; ; {
		var page struct {
			Items []map[string]any
			Next  string
		}
		r.API(person, "GET "+path+"&limit=2&cursor="+cursor, "").Want(http.StatusOK).Into(&page)
		for _, item := range page.Items {
			value, _ := item[field].(string)
			values = append(values, value)
		}
		if cursor = page.Next; cursor == "" {
			return values
		}
	}
}

func (r rig) wantList(person, path, field string, want ...string) {
	r.t.Helper()
	if got := r.list(person, path, field); !slices.Equal(got, want) {
		r.t.Errorf("%s finds %q at %s, want %q", person, got, path, want)
	}
}

func TestARunFromStartToReport(t *testing.T) {
	play(t, job(hostInput+"risk: write\nreport: '{{ inputs.host }} is {{ steps.restart.output.json.result }}'", restart), "", func(r rig) {
		r.want(r.start(`"host": "web-3"`), completed, `"automation":"job"`, `"inputs":{"host":"web-3"}`, step("restart", "completed"),
			`"pendingApproval":null`, `"cancelReason":null`, `"error":null`, `"report":"web-3 is ok"`)
		r.Target.WantCalls("/restart/web-3")
	})
}

func TestEveryCallNeedsAToken(t *testing.T) {
	play(t, job("", call("a")), "", func(r rig) {
		run := r.start()
		for _, call := range []string{
			"GET /automations", "GET /automations/job", "POST /runs", "GET /runs", "GET " + run.Path(), "POST " + run.ApprovalPath(),
			"POST " + run.Path() + "/stop", "GET /audit", "GET /elsewhere",
		} {
			method, path, _ := strings.Cut(call, " ")
			for _, header := range []string{"", "Bearer", "Bearer wrong", "Basic ben-token", "ben-token"} {
				r.Request(method, "/api/v2"+path, `{"decision": "approve"}`, "Authorization", header).Want(http.StatusUnauthorized, `{"error":{`)
			}
		}
		r.want(run, awaiting)
	})
}

func TestBadRequestsSayWhyAndChangeNothing(t *testing.T) {
	play(t, job("inputs: [{name: host, pattern: 'web-\\d'}]", restart), "", func(r rig) {
		run := r.start(`"host": "web-1"`)
		decide := "POST " + run.ApprovalPath()
		for _, c := range []struct {
			call, body string
			status     int
			want       string
		}{
			{"POST /runs", ``, 400, "one JSON object"},
			{"POST /runs", `[]`, 400, "cannot be a JSON array"},
			{"POST /runs", `null`, 400, "automation is required"},
			{"POST /runs", `{"automation": 7}`, 400, "automation cannot be a JSON number"},
			{"POST /runs", `{"automation": "job", "input": {}}`, 400, "unknown field"},
			{"POST /runs", `{"automation": "job", "inputs": []}`, 400, "an object"},
			{"POST /runs", `{"automation": "job"}`, 400, "host is missing"},
			{"POST /runs", `{"automation": "job", "inputs": {"host": "db-1"}}`, 400, "VALIDATION_ERROR"},
			{"POST /runs", `{"automation": "job", "inputs": {"host": "web-1", "hots": 1}}`, 400, "no input called"},
			{"POST /runs", `{"automation": "job", "channel": "#ops"}`, 400, "not a channel"},
			{"POST /runs", `{"automation": "job", "channel": "slack:C1"}`, 400, "not set up"},
			{"POST /runs", `{"automation": "other"}`, 404, "NOT_FOUND"},
			{"POST /runs", strings.Repeat(" ", 1<<20+1), 413, "over the limit"},
			{decide, `{}`, 400, "decision must be"},
			{decide, `{"decision": "approve", "modifiedInputs": {"host": "web-2"}}`, 400, "unknown field"},
			{decide, `{"decision": "approve"}}, "modifiedInput": {"host": "web-2"}}`, 400, "more after"},
			{decide, `{"decision": "reject", "modifiedInput": {"host": "web-2"}}`, 400, "goes with"},
			{"POST " + run.Path() + "/approvals/none", `{"decision": "approve"}`, 404, "no approval"},
			{"GET " + run.ApprovalPath() + "?decision=approve", `{"decision": "approve"}`, 404, "Check the method"},
			{"GET " + run.Path() + "/stop", ``, 404, "Check the method"},
			{"GET /runs/none", ``, 404, "no run"},
			{"POST /runs/none/stop", ``, 404, "no run"},
			{"GET /runs?status=done", ``, 400, "status must be"},
			{"GET /runs?limit=0", ``, 400, "limit must be"},
			{"GET /audit?limit=501", ``, 400, "limit must be"},
		} {
			r.API("ben", c.call, c.body).Want(c.status, c.want, `"retryable":false`)
		}
		r.wantList("ben", "/runs?", "status", "awaiting_approval")
	})
}

func TestPeopleFindAndRunOnlyWhatTheyMay(t *testing.T) {
	play(t, job("risk: write\nallow: [ana, ci]", call("a")), "", func(r rig) {
		r.Setup.Automations["deploy"] = job("risk: write\nworkspace: infra\ndescription: Ships a release", call("ship"))
		r.Setup.Automations["backup"] = job("workspace: infra\ncollection: storage", call("copy"))
		r.Restart()
		r.wantList("ana", "/automations?", "id", "backup", "deploy", "job")
		r.wantList("ana", "/automations?workspace=Infra&collection=storage", "id", "backup")
		r.wantList("ana", "/automations?q=ship+the+release", "id", "deploy")
		r.wantList("dan", "/automations?", "id", "backup", "deploy")
		r.wantList("ci", "/automations?", "id", "deploy")
		r.API("ana", "GET /automations/job", "").Want(http.StatusOK, `"risk":"write"`)
		for _, person := range []string{"dan", "ben", "ci"} {
			r.API(person, "GET /automations/job", "").Want(http.StatusNotFound)
			r.API(person, "POST /runs", `{"automation": "job"}`).Want(http.StatusForbidden)
		}
		r.API("ci", "POST /runs", `{"automation": "deploy"}`).Want(http.StatusCreated)
		r.Target.WantCalls("/ship")
	})
}

func TestWhoMaySeeAndControlARun(t *testing.T) {
	for _, c := range []struct {
		name, keys, person string
		read, stop         int
	}{
		{"requester", "", "ana", 200, 200},
		{"admin", "approval: {by: [dan]}", "ben", 200, 200},
		{"owner", "owner: dan", "dan", 200, 200},
		{"approver", "approval: {by: [dan]}", "dan", 200, 403},
		{"bystander", "", "dan", 404, 403},
		{"confined owner and approver", "owner: ci\napproval: {by: [ci, dan]}", "ci", 404, 403},
	} {
		t.Run(c.name, func(t *testing.T) {
			play(t, job(c.keys, call("a")), "", func(r rig) {
				run := r.start()
				r.API(c.person, "GET "+run.Path(), "").Want(c.read)
				if listed := r.list(c.person, "/runs?", "id"); (listed != nil) != (c.read == http.StatusOK) {
					r.t.Errorf("the list holds %q", listed)
				}
				r.control(c.person, run, "stop").Want(c.stop)
			})
		})
	}
}

func TestAFormerOwnerLosesControl(t *testing.T) {
	play(t, job("owner: dan", call("a")), "", func(r rig) {
		run := r.start()
		r.Setup.Automations["job"] = job("owner: cy", call("a"))
		r.Restart()
		r.control("dan", run, "stop").Want(http.StatusForbidden)
	})
}

func TestRunsAreListedNewestFirst(t *testing.T) {
	play(t, job("", call("a")), "", func(r rig) {
		a, b, c := r.start(), r.start(), r.start()
		others := r.API("dan", "POST /runs", `{"automation": "job"}`).Run()
		r.control("ana", b, "stop")
		r.wantList("ben", "/runs?", "id", others.ID, c.ID, b.ID, a.ID)
		r.wantList("ana", "/runs?automation=Job", "id", c.ID, b.ID, a.ID)
		r.wantList("ana", "/runs?status=awaiting_approval", "id", c.ID, a.ID)
		r.wantList("ana", "/runs?status=cancelled&automation=job", "id", b.ID)
		r.API("ana", "GET /runs?automation=other", "").Want(http.StatusOK, `{"items":[],"next":null}`)
	})
}

func TestAnIdempotencyKeyStartsOneRun(t *testing.T) {
	play(t, job(hostInput+"risk: write", restart), "", func(r rig) {
		post := func(person, host string) harness.Reply {
			return r.Request(http.MethodPost, "/api/v2/runs", `{"automation": "job", "inputs": {"host": "`+host+`"}}`,
				"Authorization", "Bearer "+person+"-token", "Idempotency-Key", "k1")
		}
		if got := race(8, func(int) harness.Reply { return post("ana", "web-1") }); !maps.Equal(got, map[int]int{201: 8}) {
			r.t.Errorf("the statuses are %v", got)
		}
		r.Settle()
		r.Crash()
		post("ana", "web-1").Want(http.StatusCreated, r.LastRun().ID, completed)
		post("ana", "web-2").Want(http.StatusConflict, "another request")
		r.Target.WantCalls("/restart/web-1")
		post("dan", "web-2").Want(http.StatusCreated)
		r.Target.WantCalls("/restart/web-2")
	})
}

func TestTheAuditLogTellsWhoDidWhat(t *testing.T) {
	play(t, job(hostInput, restart), "", func(r rig) {
		run := r.start()
		r.approve("dan", run)
		r.edit("ben", run, `{"host": "web-2"}`)
		r.Target.WantCalls("/restart/web-2")
		r.wantList("cy", "/audit?", "event", "run_ended", "step_ended", "step_started", "approved", "edited", "refused", "approval_requested", "requested")
		r.API("cy", "GET /audit", "").Want(http.StatusOK, `"event":"refused","who":"dan"`,
			`"event":"approved","who":"ben","via":"token:ben","where":"rest","run":"`+run.ID, `"values":{"host":"web-1"}`, `"values":{"host":"web-2"}`)
		r.API("ana", "GET /audit", "").Want(http.StatusForbidden)
	})
}

func TestASecretReachesTheToolAndNothingElse(t *testing.T) {
	play(t, job("report: '{{ secrets.KEY }}'", `- {id: a, action: http, approval: {show: '{{ secrets.KEY }}'}, continueOnFailure: true,
   with: {url: 'http://target.test/?key={{ secrets.KEY }}'}}`), "", func(r rig) {
		r.Target.Next(harness.Answer(http.StatusUnauthorized, `{"`+harness.Secret+`": "bad key `+harness.Secret+`"}`))
		run := r.start()
		r.API("ben", "POST "+run.ApprovalPath(), `{"decision": "approve", "reason": "`+harness.Secret+`"}`).Want(http.StatusOK)
		r.Target.WantCalls("/?key=" + harness.Secret)
		r.want(run, completed, "bad key ••••••")

		seen := []string{r.API("ana", "POST /runs", `{"automation": "`+harness.Secret+`"}`).Body, r.Log.String()}
		records, err := r.Store().Scan(r.t.Context(), store.Range{})
		for _, record := range records {
			seen = append(seen, string(record.Value))
		}
		if all := strings.Join(seen, "\n"); err != nil || len(records) == 0 || strings.Contains(all, harness.Secret) {
			r.t.Errorf("%v; the secret is in:\n%s", err, all)
		}
	})
}

func TestRetentionForgetsOnlyEndedRuns(t *testing.T) {
	play(t, job("", call("a")), "retentionDays: 2\n"+policy("maxWaitSeconds: 999999"), func(r rig) {
		ended, waiting := r.start(), r.start()
		r.approve("ben", ended)
		r.Target.WantCalls("/a")
		r.Wait(47 * time.Hour)
		r.want(ended, completed)
		r.Wait(26 * time.Hour)
		r.API("ana", "GET "+ended.Path(), "").Want(http.StatusNotFound)
		r.API("ben", "GET /audit", "").Want(http.StatusOK, ended.ID)
		records, err := r.Store().Scan(r.t.Context(), store.Range{})
		if i := slices.IndexFunc(records, func(record store.Record) bool { return strings.Contains(record.Key, ended.ID) }); err != nil || i >= 0 {
			r.t.Errorf("%v; record %d of the run is left", err, i)
		}
		r.approve("ben", waiting).Want(http.StatusOK)
		r.Target.WantCalls("/a")
	})
}
