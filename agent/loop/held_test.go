package loop_test

import (
	"net/http"
	"testing"

	"hubbub/agent/loop"
	"hubbub/hub/action"
	"hubbub/hub/builtin"
	"hubbub/hub/engine"
	"hubbub/hub/spec"
	"hubbub/testutil/harness"
)

func TestAValueInASetURLStaysInItsPlace(t *testing.T) {
	setup := harness.Setup{Model: true, Automations: map[string]string{"look": `
name: Look
risk: read
inputs: [{name: page}]
steps:
  - action: ai.agent
    with: {goal: Read it, verify: false, tools: [{tool: http, set: {url: "http://target.test/pages/{{ inputs.page }}"}}]}`}}
	harness.Run(t, setup, func(t *testing.T, c *harness.Chat) {
		c.Model.Script(callTool("http", `{}`), say("Read."))
		c.API("ana", "POST /runs", `{"automation": "look", "inputs": {"page": "../admin?all=1"}}`).Want(http.StatusCreated)
		c.Target.WantCalls("/pages/..%2Fadmin%3Fall=1")
	})
}

func TestAFileIsCheckedForItsAgentsTools(t *testing.T) {
	world := spec.World{Actions: action.Set{loop.Name: loop.New(nil), "http": builtin.Actions(nil)["http"], engine.ChildAction: engine.Child{}}}
	read := func(tools string) (*spec.Automation, error) {
		a, faults := spec.Parse(spec.Source{Path: "a.yaml", Text: []byte(
			"{name: A, inputs: [{name: x}], steps: [{action: ai.agent, with: {goal: Go, tools: " + tools + "}}]}")}, "a.yaml", world)
		return a, faults.Err()
	}
	for _, tools := range []string{`[htpp]`, `htpp`, `[http, {tool: "tickets.*"}]`, `[automations.deploy]`} {
		if _, err := read(tools); err == nil {
			t.Errorf("%s passes", tools)
		} else {
			wantParts(t, err.Error(), "there is no tool")
		}
	}
	for tools, openHost := range map[string]bool{
		`[HTTP, "h*", automation.deploy, "automation.*", "{{ inputs.x }}"]`: false,
		`{tool: http, set: {url: "http://a.test/{{ inputs.x }}"}}`:          false,
		`[{tool: "h*", set: {url: "http://{{ inputs.x }}/a"}}]`:             true,
	} {
		a, err := read(tools)
		if must(t, err); a.Steps[0].OpenHost != openHost {
			t.Errorf("%s: free text decides the host: %t", tools, !openHost)
		}
	}
}
