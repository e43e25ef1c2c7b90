package mcpserver_test

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"strings"
	"testing"
	"time"

	"hubbub/hub/wire"
	"hubbub/testutil/harness"
)

func TestEachTokenOpensOnlyItsOwnDoor(t *testing.T) {
	play(t, func(r rig) {
		r.rpc("eve-mcp", "ping", "{}").Want(http.StatusOK)
		r.rpc("eve-token", "ping", "{}").Want(http.StatusUnauthorized, "mcpToken")
		r.rpc("", "ping", "{}").Want(http.StatusUnauthorized)
		r.Request(http.MethodGet, "/api/v2/runs", "", "Authorization", "Bearer eve-mcp").Want(http.StatusUnauthorized)
		r.Request(http.MethodGet, "/mcp", "", "Authorization", "Bearer eve-mcp").Want(http.StatusMethodNotAllowed)
	})
}

func TestARequestOverTheLimitIsRefusedUnread(t *testing.T) {
	play(t, func(r rig) {
		conn, err := r.Network.DialContext(r.t.Context(), "tcp", "localhost:80")
		if err != nil {
			r.t.Fatal(err)
		}
		defer conn.Close()
		fmt.Fprintf(conn, "POST /mcp HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer eve-mcp\r\nContent-Length: %d\r\n\r\n", wire.MaxBody+1)
		if answer, _ := io.ReadAll(conn); !strings.HasPrefix(string(answer), "HTTP/1.1 413") {
			r.t.Errorf("got %s", answer)
		}
		r.Wait(time.Second) // net/http lingers on a connection that it closes unread
	})
}

func TestTheToolsAndTheirHints(t *testing.T) {
	play(t, func(r rig) {
		type hints struct{ ReadOnlyHint, DestructiveHint bool }
		var answer struct {
			Result struct {
				Tools []struct {
					Name        string
					Annotations hints
				}
			}
		}
		r.rpc("eve-mcp", "tools/list", "{}").Into(&answer)
		got, reads := map[string]hints{}, hints{ReadOnlyHint: true}
		for _, tool := range answer.Result.Tools {
			got[tool.Name] = tool.Annotations
		}
		want := map[string]hints{
			"search_automations": reads, "get_automation": reads, "get_run": reads, "list_runs": reads,
			"run_automation": {DestructiveHint: true}, "control_run": {},
		}
		if !maps.Equal(got, want) {
			r.t.Errorf("got %v, want %v", got, want)
		}
	})
}

func TestPeopleFindAndReadOnlyWhatIsTheirs(t *testing.T) {
	play(t, func(r rig) {
		r.want("eve", "search_automations", `{"query": "how full are the disks"}`, `{"items":[{"description":"Shows how full`)
		r.want("eve", "search_automations", `{"query": "", "workspace": "INFRA"}`, "1 of 1")
		r.want("eve", "search_automations", `{"query": "payroll"}`, "Nothing fits", `{"items":[]}`)
		r.want("eve", "get_automation", `{"automation": "flush"}`, `"name":"shard"`)
		r.wantRefusal("eve", "get_automation", `{"automation": "payroll"}`, "There is no automation")
		r.wantRefusal("eve", "run_automation", `{"automation": "payroll"}`)

		run := r.start("eve", `{"automation": "watch"}`, "Watch is running")
		r.want("eve", "list_runs", `{}`, run.ID)
		r.want("eve", "list_runs", `{"status": "failed"}`, `{"items":[]}`)
		r.want("robot", "list_runs", `{}`, `{"items":[]}`)
		r.wantRefusal("robot", "get_run", about(run), "There is no run")
		r.wantRefusal("robot", "control_run", control(run, "stop"), "There is no run")
	})
}

func TestBadArgumentsStartNothing(t *testing.T) {
	play(t, func(r rig) {
		r.wantRefusal("eve", "run_automation", `{}`, "automation")
		r.wantRefusal("eve", "run_automation", `{"automation": "disk", "confirmed": true}`, "confirmed")
		r.wantRefusal("eve", "control_run", `{"run": "x", "action": "approve"}`, "action")
		r.wantRefusal("eve", "run_automation", `{"automation": "login", "inputs": {"Password": "hunter-two"}}`, "password is a secret")
		missing := r.wantRefusal("eve", "run_automation", `{"automation": "flush"}`, "shard is missing")
		if !strings.Contains(string(missing.StructuredContent), `"errorType":"VALIDATION_ERROR"`) {
			r.t.Errorf("the error has no type: %s", missing.StructuredContent)
		}
		r.want("eve", "list_runs", `{}`, `{"items":[]}`)
		if log := r.API("ben", "GET /audit", "").Want(http.StatusOK, "password is a secret"); strings.Contains(log.Body, "hunter-two") {
			r.t.Errorf("the secret is in %s", log.Body)
		}
	})
}

func TestAReadAnswersInOneCallMaskedAndBounded(t *testing.T) {
	play(t, func(r rig) {
		r.Target.Next(harness.Answer(http.StatusOK, harness.Secret+strings.Repeat(" é", 30_000)))
		answer := r.want("eve", "run_automation", `{"automation": "disk"}`, "has completed", `"report":"Disks: ••••••`, `"truncated":true`, "cut from")
		for _, form := range []string{answer.text(), string(answer.StructuredContent)} {
			if len(form) > 40<<10 || strings.Contains(form, harness.Secret) {
				r.t.Errorf("a result of %d bytes is too long, or holds the secret", len(form))
			}
		}
		r.Target.WantCalls("/disk")
		r.API("ben", "GET /audit", "").Want(http.StatusOK, `"event":"requested","who":"eve","via":"mcp:eve","where":"mcp"`)
	})
}

func TestAWriteWaitsForItsRequester(t *testing.T) {
	play(t, func(r rig) {
		run := r.start("eve", `{"automation": "flush", "inputs": {"shard": 7}}`, "has not started", "waits for eve to confirm", `"confirmation":true`)
		chat := r.In(harness.Direct("dan"))
		card := chat.Want("Flush Cache", "7")
		r.API("ben", "POST "+run.ApprovalPath(), `{"decision": "approve"}`).Want(http.StatusForbidden)
		r.Target.WantCalls()
		chat.Click("dan", card, "Run")
		r.Target.WantCalls("/flush/7")
		r.want("eve", "get_run", about(run), "has completed", `"report":"Flushed."`)
		chat.Want("Flushed.")
		chat.WantClosed(card, "Flush Cache")
	}, harness.Slack)
}

func TestWithoutAChatAccountRESTConfirms(t *testing.T) {
	play(t, func(r rig) {
		run := r.start("robot", `{"automation": "flush", "inputs": {"shard": 7}}`, "robot, who has no chat account")
		r.wantRefusal("robot", "control_run", control(run, "stop"), "Nothing has changed", "no chat account")
		r.Request(http.MethodPost, "/api/v2"+run.ApprovalPath(), `{"decision": "approve"}`, "Authorization", "Bearer robot-mcp").Want(http.StatusUnauthorized)
		r.Target.WantCalls()
		r.API("robot", "POST "+run.ApprovalPath(), `{"decision": "approve"}`).Want(http.StatusOK)
		r.Target.WantCalls("/flush/7")
	})
}

func TestADestructiveRunWaitsForApprovers(t *testing.T) {
	play(t, func(r rig) {
		run := r.start("eve", `{"automation": "wipe"}`, "waits for approval by 1 of: admins", "No tool can")
		r.API("ben", "POST "+run.ApprovalPath(), `{"decision": "reject"}`).Want(http.StatusOK)
		r.want("eve", "get_run", about(run), "was cancelled: approval rejected")
		r.wantRefusal("eve", "control_run", control(run, "resume"), "because it is cancelled")
	})
}

func TestControlOnlyAsksThePerson(t *testing.T) {
	for _, platform := range []harness.Platform{harness.Slack, harness.Teams} {
		t.Run(string(platform), func(t *testing.T) {
			play(t, func(r rig) {
				run, chat := r.start("eve", `{"automation": "watch"}`), r.In(harness.Direct("dan"))
				r.want("eve", "control_run", control(run, "pause"), "Nothing has changed yet")
				chat.Want("holds your MCP token proposes to pause")
				question := chat.Want("Pause Watch")

				r.want("eve", "control_run", control(run, "pause"), `"status":"running"`)
				r.wantRefusal("eve", "control_run", control(run, "stop"), "another question open")
				chat.WantSilence()
				chat.Click("dan", question, "Pause")
				chat.Want("paused")

				r.want("eve", "control_run", control(run, "stop"), `"status":"paused"`)
				chat.Want("proposes to stop")
				chat.Want("Stop Watch")
				chat.Say("dan", "yes")
				chat.Want("stopped")
				r.want("eve", "get_run", about(run), `"cancelReason":"stopped"`)
			}, platform)
		})
	}
}

func TestLongListsOfOptionsAreCut(t *testing.T) {
	options := make([]string, 300)
	for i := range options {
		options[i] = fmt.Sprint("host-", i)
	}
	ping := "name: Ping\ninputs: [{name: host, type: choice, options: [" + strings.Join(options, ", ") + "]}]\nsteps: [{id: nap, action: wait, with: {for: 1s}}]"
	harness.Run(t, harness.Setup{Automations: map[string]string{"ping": ping}, Config: config}, func(t *testing.T, c *harness.Chat) {
		r := rig{c, t}
		r.want("eve", "search_automations", `{"query": "ping"}`, "Only 20 of the 300", `"host-19"]`)
		r.want("eve", "get_automation", `{"automation": "ping"}`, "Only 200 of the 300", `"host-199"]`)
	})
}
