package console_test

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"strings"
	"testing"
	"time"

	"hubbub/hub/audit"
	"hubbub/store"
	"hubbub/testutil/fakemodel"
	"hubbub/testutil/harness"
)

const restart = `
name: Restart Web
description: Restarts a web server.
inputs: [{name: host, pattern: 'web-\d+'}]
steps: [{id: call, name: Restart it, action: http, with: {url: "http://target.test/restart/{{ inputs.host }}", method: POST}}]
report: Restarted {{ inputs.host }}.
`

const form = "/console/automations/restart"

func with(automation string) harness.Setup {
	return harness.Setup{Automations: map[string]string{"restart": automation}}
}

func TestOnlyAnApproverDecides(t *testing.T) {
	harness.Run(t, with(restart), func(t *testing.T, c *harness.Chat) {
		ben, cy, dan := signIn(t, c, "ben"), signIn(t, c, "cy"), signIn(t, c, "dan")
		ben.post(form, "value.host", "web-3").want(http.StatusOK, "awaiting approval", "your own request").without(">Approve<")
		ben.get("/console/approvals").want(http.StatusOK, "Nothing is waiting")
		ballot := cy.get("/console/approvals").want(http.StatusOK, "web-3").find(`action="(/console/runs/[^"]+)"`)

		ben.post(ballot, "decision", "approve").want(http.StatusForbidden, "your own request")
		dan.post(ballot, "decision", "approve").want(http.StatusForbidden, "not an approver")
		cy.get(ballot + "?decision=approve").want(http.StatusNotFound)
		cy.post(ballot).want(http.StatusBadRequest)
		cy.send(http.MethodPost, ballot, "decision=approve", "Content-Type", formType, "Sec-Fetch-Site", "cross-site").want(http.StatusForbidden, "another site")
		c.Target.WantCalls()

		run := cy.post(ballot, "decision", "approve").path
		cy.get(run).want(http.StatusOK, "Restarted web-3.", "Approved by cy").without("data-live")
		cy.post(ballot, "decision", "reject").want(http.StatusConflict, "Too late")
		c.Target.WantCalls("/restart/web-3")
	})
}

func TestEditAndReject(t *testing.T) {
	harness.Run(t, with(restart), func(t *testing.T, c *harness.Chat) {
		const editLink = `href="([^"]+/edit/[^"]+)"`
		ana, ben := signIn(t, c, "ana"), signIn(t, c, "ben")
		first := ana.post(form, "value.host", "web-1").find(editLink)
		second := ana.post(first, "value.host", "web-2").want(http.StatusOK, "awaiting approval").find(editLink)
		ben.post(first, "value.host", "web-1").want(http.StatusConflict, "replaced")
		ben.get(second).want(http.StatusOK, `value="web-2"`)
		ben.post(second, "value.host", "db-1").want(http.StatusBadRequest, `value="db-1"`, "aria-invalid")
		c.Target.WantCalls()
		ben.post(second, "value.host", "web-4").want(http.StatusOK, "ben changed host from web-2 to web-4")
		c.Target.WantCalls("/restart/web-4")

		run := ana.post(form, "value.host", "web-5").path
		ben.post(ben.get(run).find(`action="([^"]+/approvals/[^"]+)"`), "decision", "reject", "reason", "Not during the sale")
		ana.get(run).want(http.StatusOK, "cancelled", "Reason: Not during the sale")
	})
}

func TestEditingAStepKeepsWhatWasLeftAlone(t *testing.T) {
	const scale = `
name: Scale
steps:
  - id: call
    action: http
    approval: {}
    with: {url: "http://target.test/scale", method: POST, json: {count: 2, note: "\nTwo\nlines"}}
`
	harness.Run(t, with(scale), func(t *testing.T, c *harness.Chat) {
		run, ben := signIn(t, c, "ana").post(form).path, signIn(t, c, "ben")
		edit := ben.get(run).find(`href="([^"]+/edit/[^"]+)"`)
		rest := []string{"value.url", "http://target.test/scale", "value.method", "POST", "value.json.note", "\r\nTwo\r\nlines"}
		ben.post(edit, append(rest, "value.json.count", "many")...).want(http.StatusBadRequest, "must be a number")
		ben.post(edit, append(rest, "value.json.count", "3")...).want(http.StatusOK)
		c.Target.WantCalls(`/scale {"count":3,"note":"\nTwo\nlines"}`)
	})
}

func TestPeopleSeeOnlyWhatIsTheirs(t *testing.T) {
	harness.Run(t, with(restart+"allow: [ana]\n"), func(t *testing.T, c *harness.Chat) {
		ana, dan := signIn(t, c, "ana"), signIn(t, c, "dan")
		run := ana.post(form, "value.host", "web-3").path
		for _, list := range []string{"/console/", "/console/?q=restarting+a+server", "/console/runs", "/console/runs?automation=restart+web&status=awaiting_approval&mine=on"} {
			ana.get(list).want(http.StatusOK, "Restart Web")
			dan.get(list).want(http.StatusOK).without("Restart Web", "web-3", "/console/audit")
		}
		ana.get("/console/runs?status=failed").want(http.StatusOK).without("web-3")
		for _, path := range []string{form, run, run + "/log"} {
			dan.get(path).want(http.StatusNotFound).without("Restart Web")
		}
		dan.post(form, "value.host", "web-3").want(http.StatusNotFound)
		dan.post(run, "verb", "stop").want(http.StatusForbidden)
		for _, path := range []string{"audit", "audit.csv", "audit.jsonl"} {
			dan.get("/console/"+path).want(http.StatusForbidden, "Only admins")
		}
	})
}

func TestAFormReadsEveryKindOfValueAndStartsOneRun(t *testing.T) {
	const kinds = `
name: Kinds
risk: write
inputs:
  - {name: count, type: number, max: 5}
  - {name: force, type: boolean, default: false}
  - {name: regions, type: choice, multiple: true, options: ["eu, west", us]}
  - {name: hosts, multiple: true}
  - {name: month, type: month}
  - {name: key, secret: true}
steps:
  - {id: call, action: http, with: {url: "http://target.test/", method: POST, json: "{{ inputs }}"}}
`
	harness.Run(t, with(kinds), func(t *testing.T, c *harness.Chat) {
		ana := signIn(t, c, "ana")
		key := ana.get(form).want(http.StatusOK, `type="password"`, `value="no" selected`).find(`name="key" value="(\w+)"`)
		values := []string{"key", key, "value.regions", "eu, west", "value.hosts", "a\r\nb", "value.month", "March 2026", "value.key", "hunter2-hunter2"}
		ana.post(form, append(values, "value.count", "9")...).want(http.StatusBadRequest, `value="9"`, "aria-invalid", `value="eu, west" checked`).without("hunter2")
		run := ana.post(form, append(values, "value.count", "3")...).want(http.StatusOK).path
		ana.post(form, append(values, "value.count", "3")...).without("hunter2")
		ana.post(form, append(values, "value.count", "4")...).want(http.StatusConflict, "already started a run")
		c.Target.WantCalls(`/ {"count":3,"force":false,"hosts":["a","b"],"key":"hunter2-hunter2","month":"2026-03","regions":["eu, west"]}`)
		ana.get(run).want(http.StatusOK, "March 2026").without("hunter2")
		signIn(t, c, "ben").get("/console/audit.jsonl").want(http.StatusOK, "2026-03").without("hunter2")
	})
}

func TestAFileIsUploaded(t *testing.T) {
	const count = `
name: Read
risk: read
inputs: [{name: sheet, type: file}]
steps: [{id: read, action: shell, with: {command: [cat, "{{ inputs.sheet }}"]}}]
`
	harness.Run(t, with(count), func(t *testing.T, c *harness.Chat) {
		var body strings.Builder
		parts := multipart.NewWriter(&body)
		file, err := parts.CreateFormFile("value.sheet", "q1.csv")
		must(t, err)
		_, err = io.WriteString(file, "north,12")
		must(t, errors.Join(err, parts.Close()))
		ana := signIn(t, c, "ana")
		ana.post(form).want(http.StatusBadRequest, "This needs a value.")
		run := ana.send(http.MethodPost, form, body.String(), "Content-Type", parts.FormDataContentType()).path
		ana.get(run).want(http.StatusOK, "north,12")
	})
}

func TestOptionsAreListedLive(t *testing.T) {
	const pick = `
name: Pick
risk: write
inputs:
  - {name: site}
  - {name: host, type: choice, optionsFrom: {action: http, with: {url: "http://target.test/hosts/{{ inputs.site }}"}}}
steps: [{id: call, action: http, with: {url: "http://target.test/restart/{{ inputs.host }}"}}]
`
	harness.Run(t, with(pick), func(t *testing.T, c *harness.Chat) {
		ana := signIn(t, c, "ana")
		ana.get(form).want(http.StatusOK, "Update the options")
		c.Target.Next(harness.Answer(http.StatusOK, `["web-1", "web-2"]`))
		ana.post(form, "value.site", "oslo", "update", "").want(http.StatusOK, `<option value="web-2"`)
		ana.post(form, "value.site", "oslo", "value.host", "web-9").want(http.StatusBadRequest)
		ana.post(form, "value.site", "oslo", "value.host", "web-2").want(http.StatusOK, "Timeline")
		c.Target.WantCalls("/hosts/oslo", "/restart/web-2")
	})
}

func TestARunIsControlledAndItsOutputStaysText(t *testing.T) {
	const slow = `
name: Slow
risk: write
steps:
  - {id: fetch, action: http, with: {url: "http://target.test/fetch"}}
  - {id: rest, action: wait, with: {for: 1h}}
`
	harness.Run(t, with(slow), func(t *testing.T, c *harness.Chat) {
		ana, long := signIn(t, c, "ana"), "the start "+strings.Repeat("x", 20_000)+"<script>alert(1)</script> "
		c.Target.Next(harness.Answer(http.StatusBadRequest, "no"), harness.Answer(http.StatusOK, long+harness.Secret))
		run := ana.post(form).path
		ana.get(run).want(http.StatusOK, "What to do next", `value="retry"`).without(`value="stop"`)
		ana.post(run, "verb", "retry")
		ana.get(run).want(http.StatusOK, "data-live", "&lt;script&gt;alert(1)").without("<script>alert", "the start x", harness.Secret)
		log := ana.get(run+"/log?step=fetch").want(http.StatusOK, long).without(harness.Secret, "=== rest")
		if !strings.HasPrefix(log.header.Get("Content-Type"), "text/plain") || !strings.HasPrefix(log.header.Get("Content-Disposition"), "attachment") {
			t.Error("the log came with", log.header)
		}
		ana.post(run, "verb", "pause").want(http.StatusOK, "was paused by ana")
		ana.post(run, "verb", "restart").want(http.StatusBadRequest)
		ana.post(run, "verb", "resume").want(http.StatusOK).without("was paused")
		ana.post(run, "verb", "stop").want(http.StatusOK, "ana stopped it")
		c.Target.WantCalls("/fetch", "/fetch")
	})
}

func TestRunsArePaged(t *testing.T) {
	harness.Run(t, with(restart), func(t *testing.T, c *harness.Chat) {
		for n := range 51 {
			c.API("ana", "POST /runs", fmt.Sprintf(`{"automation": "restart", "inputs": {"host": "web-%d"}}`, 100+n)).Want(http.StatusCreated)
		}
		ana := signIn(t, c, "ana")
		next := ana.get("/console/runs?mine=on").want(http.StatusOK, "web-150", "web-101").without("web-100").find(`rel="next" href="([^"]+)"`)
		ana.get(next).want(http.StatusOK, "web-100", "checked").without("web-101", "Next page")
	})
}

func TestSchedulesArePausedAndResumed(t *testing.T) {
	const nightly = `
name: Nightly
risk: read
owner: ana
schedule: {cron: "0 3 * * *"}
steps: [{id: call, action: http, with: {url: "http://target.test/check"}}]
`
	harness.Run(t, with(nightly), func(t *testing.T, c *harness.Chat) {
		const schedules = "/console/schedules"
		ana := signIn(t, c, "ana")
		id := ana.get(schedules).want(http.StatusOK, "Nightly", "03:00:00").find(`name="id" value="([^"]+)"`)
		signIn(t, c, "dan").post(schedules, "id", id, "verb", "pause").want(http.StatusForbidden)
		ana.post(schedules, "id", id, "verb", "pause").want(http.StatusOK, "Resume")
		c.Wait(4 * time.Hour)
		c.Target.WantCalls()
		ana.post(schedules, "id", id, "verb", "arm").want(http.StatusOK, "armed")
		c.Wait(24 * time.Hour)
		c.Target.WantCalls("/check")
	})
}

func TestTheAuditLogIsExportedWholeAndWithoutFormulas(t *testing.T) {
	harness.Run(t, with(restart), func(t *testing.T, c *harness.Chat) {
		const planted = 1100
		must(t, store.Update(t.Context(), c.Store(), func(tx *store.Tx) error {
			for range planted {
				id := store.NewID()
				tx.Put("audit/"+id, audit.Entry{ID: id, Event: audit.Rejected, Detail: " =1+1,\n\"two\""})
			}
			return nil
		}))
		ben := signIn(t, c, "ben")
		ben.get("/console/audit").want(http.StatusOK, "signed in", "Next page")
		rows, err := csv.NewReader(strings.NewReader(ben.get("/console/audit.csv").body)).ReadAll()
		must(t, err)
		if last := rows[len(rows)-1]; len(rows) != planted+2 || last[len(last)-1] != "' =1+1,\n\"two\"" {
			t.Errorf("%d rows, ending with %q", len(rows), last)
		}
		if lines := strings.Count(ben.get("/console/audit.jsonl").body, "\n"); lines != planted+1 {
			t.Error("JSON lines:", lines)
		}
	})
}

func TestWhatARunPostsIsShownUnlessItIsPrivate(t *testing.T) {
	const report = `
name: Report
risk: write
steps:
  - {id: write, action: file.write, with: {path: sales.csv, content: "north,12"}}
  - {id: share, action: chat.post, with: {text: The figures, files: [sales.csv]}}
  - {id: confide, action: chat.post, with: {text: Between us, private: true, files: [sales.csv]}}
`
	harness.Run(t, with(report), func(t *testing.T, c *harness.Chat) {
		run, ben := signIn(t, c, "ana").post(form).path, signIn(t, c, "ben")
		file := ben.get(run).want(http.StatusOK, "The figures").without("Between us").find(`href="([^"]+/files/[^"]+)"`)
		ben.get(file).want(http.StatusOK, "north,12")
		signIn(t, c, "dan").get(file).want(http.StatusNotFound)
		for _, other := range []string{"1/0", "0/1", "0/-1", "9/0", "x/y"} {
			ben.get(run + "/files/" + other).want(http.StatusNotFound)
		}
	})
}

func TestARequesterConfirmsWhatAModelProposed(t *testing.T) {
	setup := with(restart + "risk: write\n")
	setup.Config = "  eve: {token: eve-token, mcpToken: eve-mcp-token}"
	harness.Run(t, setup, func(t *testing.T, c *harness.Chat) {
		const call = `{"jsonrpc": "2.0", "id": 1, "method": "tools/call",
			"params": {"name": "run_automation", "arguments": {"automation": "restart", "inputs": {"host": "web-7"}}}}`
		c.Request(http.MethodPost, "/mcp", call, "Authorization", "Bearer eve-mcp-token",
			"Content-Type", "application/json", "Accept", "application/json, text/event-stream").Want(http.StatusOK, "confirm")
		newBrowser(t, c).post("/console/signin", "token", "eve-mcp-token").want(http.StatusUnauthorized)
		signIn(t, c, "ben").get("/console/approvals").want(http.StatusOK, "Nothing is waiting")
		eve := signIn(t, c, "eve")
		ballot := eve.get("/console/approvals").want(http.StatusOK, "Please confirm", "web-7", ">Run<").find(`action="(/console/runs/[^"]+)"`)
		c.Target.WantCalls()
		eve.post(ballot, "decision", "approve").want(http.StatusOK)
		c.Target.WantCalls("/restart/web-7")
	})
}

func TestAnAgentsCallsShowWhileItWorks(t *testing.T) {
	setup := with(`
name: Triage
risk: read
steps:
  - id: look
    action: ai.agent
    with: {goal: Find the fault, verify: false, tools: [{tool: http, set: {method: GET, url: "http://target.test/health"}}]}
`)
	setup.Model = true
	harness.Run(t, setup, func(t *testing.T, c *harness.Chat) {
		c.Model.Script(fakemodel.CallTool("http", "{}"), fakemodel.Say("The <b>cache</b> is full.").After(10*time.Second))
		ana := signIn(t, c, "ana")
		run := ana.post(form).path
		ana.get(run).want(http.StatusOK, "data-live", "Find the fault", `<code>http</code> <span class="badge completed">`).without("is full")
		c.Wait(10 * time.Second)
		ana.get(run).want(http.StatusOK, "The &lt;b&gt;cache&lt;/b&gt; is full.").without("<b>cache")
		ana.get(run+"/log").want(http.StatusOK, "--- call\nhttp\n", "is full")
		c.Target.WantCalls("/health")
	})
}
