package mcpserver_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"hubbub/testutil/harness"
)

// Eve holds an mcpToken and chats from Dan's accounts. The robot has no chat account.
var config = fmt.Sprintf(`  eve: {slack: %s, teams: %s, token: eve-token, mcpToken: eve-mcp}
  robot: {token: robot-token, mcpToken: robot-mcp}
`, harness.SlackID("dan"), harness.TeamsID("dan"))

var automations = map[string]string{
	"disk": `
name: Disk Usage
description: Shows how full the disks are.
workspace: infra
risk: read
steps: [{id: call, action: http, with: {url: "http://target.test/disk"}}]
report: "Disks: {{ steps.call.output.body }}"`,
	"flush": `
name: Flush Cache
risk: write
inputs: [{name: shard, type: number}]
steps: [{id: call, action: http, with: {method: POST, url: "http://target.test/flush/{{ inputs.shard }}"}}]
report: Flushed.`,
	"wipe": `
name: Wipe Disk
steps: [{id: call, action: http, with: {method: POST, url: "http://target.test/wipe"}}]`,
	"payroll": `
name: Payroll
risk: read
allow: [ana]
steps: [{id: call, action: http, with: {url: "http://target.test/payroll"}}]`,
	"watch": `
name: Watch
risk: read
steps: [{id: nap, action: wait, with: {for: 5h}}]`,
	"login": `
name: Log In
risk: read
inputs: [{name: password, secret: true}]
steps: [{id: call, action: http, with: {url: "http://target.test/login"}}]`,
}

type rig struct {
	*harness.Chat
	t *testing.T
}

func play(t *testing.T, test func(rig), platforms ...harness.Platform) {
	t.Helper()
	harness.Run(t, harness.Setup{Automations: automations, Config: config}, func(t *testing.T, c *harness.Chat) { test(rig{c, t}) }, platforms...)
}

func (r rig) rpc(token, method, params string) harness.Reply {
	r.t.Helper()
	defer r.Settle()
	return r.Request(http.MethodPost, "/mcp", fmt.Sprintf(`{"jsonrpc": "2.0", "id": 1, "method": %q, "params": %s}`, method, params),
		"Authorization", "Bearer "+token, "Content-Type", "application/json")
}

type result struct {
	IsError           bool
	Content           []struct{ Text string }
	StructuredContent json.RawMessage
}

func (r result) text() (all string) {
	for _, part := range r.Content {
		all += part.Text + "\n"
	}
	return all
}

// want calls a tool, and checks that it worked and that its text holds each of the parts.
func (r rig) want(person, tool, arguments string, parts ...string) result {
	r.t.Helper()
	return r.use(person, tool, arguments, false, parts)
}

func (r rig) wantRefusal(person, tool, arguments string, parts ...string) result {
	r.t.Helper()
	return r.use(person, tool, arguments, true, parts)
}

func (r rig) use(person, tool, arguments string, refused bool, parts []string) result {
	r.t.Helper()
	var answer struct{ Result result }
	r.rpc(person+"-mcp", "tools/call", fmt.Sprintf(`{"name": %q, "arguments": %s}`, tool, arguments)).Want(http.StatusOK, `"result"`).Into(&answer)
	text := answer.Result.text()
	if answer.Result.IsError != refused {
		r.t.Fatalf("%s %s: isError is %t: %s", tool, arguments, !refused, text)
	}
	for _, part := range parts {
		if !strings.Contains(text, part) {
			r.t.Fatalf("%s %s: %q is not in %s", tool, arguments, part, text)
		}
	}
	return answer.Result
}

func (r rig) start(person, arguments string, parts ...string) (run harness.RunRef) {
	r.t.Helper()
	if err := json.Unmarshal(r.want(person, "run_automation", arguments, parts...).StructuredContent, &run); err != nil {
		r.t.Fatal(err)
	}
	return run
}

func about(run harness.RunRef) string { return fmt.Sprintf(`{"run": %q}`, run.ID) }

func control(run harness.RunRef, verb string) string {
	return fmt.Sprintf(`{"run": %q, "action": %q}`, run.ID, verb)
}
