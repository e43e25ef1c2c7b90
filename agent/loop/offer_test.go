package loop_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"hubbub/agent/loop"
	"hubbub/guardrails"
	"hubbub/hub/action"
	"hubbub/hub/data"
)

func TestWhichToolsAreOffered(t *testing.T) {
	onEachProvider(t, func(t *testing.T, newRig rigMaker) {
		for with, want := range map[string]string{
			``:                                      `null`,
			`tools: [http, http, "ht*"]`:            `["http"]`,
			`tools: ["ticket*"]`:                    `["tickets_create", "tickets_list", "tickets_list_2"]`,
			`tools: ["[as]*"]`:                      `["automation_deploy", "shell"]`,
			`tools: "[as]*", agentFileScopeRoot: .`: `["automation_deploy"]`,
			`tools: [{tool: http, set: {url: /a}}, {tool: http, set: {url: /b}}, http]`: `["http", "http_2"]`,
		} {
			r := newRig(t, "goal: Go, verify: false, "+with, say("Done."))
			r.run()
			wantJSON(t, lastRequest(r.model).Tools, want)
		}
	})
}

func TestTheModelNeitherSeesNorSetsTheAuthorsProperties(t *testing.T) {
	r := newRig(t, `goal: Go, verify: false, tools: [
		{tool: http, description: Pings it., set: {method: HEAD}, omit: [headers]}, "tickets.c*", {tool: "tickets.*", set: {project: OPS}}, automation.deploy]`,
		callTool("http", `{"url": "/a", "method": "DELETE", "METHOD": "PUT", "headers": {"X": "1"}, "allowHosts": ["b.test"]}`).
			CallTool("tickets_create", `{"title": "T", "Project": "HR"}`).CallTool("tickets_list", `{"project": "HR"}`).CallTool("automation_deploy", `{}`),
		say("Done."))
	steps := r.run()["steps"].([]any)

	var sent struct {
		Tools []struct{ Function data.Object }
	}
	must(t, json.Unmarshal(lastRequest(r.model).Body, &sent))
	wantJSON(t, sent.Tools[0].Function, `{"name": "http", "description": "Pings it.",
		"parameters": {"type": "object", "properties": {"url": {"type": "string", "description": "Where to."}}, "required": ["url"]}}`)
	wantJSON(t, sent.Tools[1].Function["parameters"],
		`{"type": "object", "properties": {"title": {"$ref": "#/$defs/t"}}, "required": ["title"], "$defs": {"t": {"type": "string"}}}`)

	var made []any
	for i, in := range r.made {
		made = append(made, []any{in.Tool, in.Chosen, in.Set, steps[i+1].(map[string]any)["toolCallType"]})
	}
	wantJSON(t, made, `[["http", {"url": "/a"}, {"method": "HEAD"}, "PIECE"], ["tickets.create", {"title": "T"}, {"project": "OPS"}, "MCP"],
		["tickets.list", {}, {}, "MCP"], ["automation.deploy", {}, {}, "FLOW"]]`)
}

func TestOtherSystemsSchemasSuitEveryAPI(t *testing.T) {
	onEachProvider(t, func(t *testing.T, newRig rigMaker) {
		r := newRig(t, "goal: Go, verify: false, tools: [{tool: api.find, set: {site: a}}]",
			callTool("api_find", `{"_top_2": 5, "_top": 1, "filter_id_": [7], "site": "b"}`), say("Done."))
		r.tools = []action.Tool{{Name: "api.find", Schema: json.RawMessage(`{
			"allOf": [{"$ref": "#/$defs/page"}, {"properties": {"site": {}}}], "oneOf": [{"properties": {"filter[id]": {"type": "array"}}}, {}],
			"$defs": {"page": {"properties": {"$top": {"type": "integer"}, "_top": {}}, "required": ["$top"]}}}`)}}
		r.run()
		wantJSON(t, []any{r.made[0].Chosen, r.made[0].Set}, `[{"$top": 5, "_top": 1, "filter[id]": [7]}, {"site": "a"}]`)
		wantParts(t, string(lastRequest(r.model).Body), `"required":["_top_2"]`, `{"items":{},"type":"array"}`)
	})
}

func TestBadCallsAreFailedResults(t *testing.T) {
	onEachProvider(t, func(t *testing.T, newRig rigMaker) {
		r := newRig(t, "goal: Go, tools: [http], verify: false",
			callTool("shell", `{"run": "true"}`).CallTool("http", `{"url": `).CallTool("http", `["/a"]`), say("Sorry."))
		wantFields(t, r.run(), "result: Sorry., toolsCalled: []")
		told := toolResults(r.model)
		wantParts(t, told[0], "Error: ", "No tool named")
		wantParts(t, told[1], "Error: ", "one JSON object")
		wantParts(t, told[2], "Error: ", "one JSON object")
		wantJSON(t, r.made, "null")
	})
}

func TestMistakesFailBeforeTheModelIsAsked(t *testing.T) {
	for with, want := range map[string]string{
		`tools: [{tool: http, set: {ulr: /a}}]`: `no property "ulr"`,
		`tools: [{tool: http, omit: [url]}]`:    "needs url",
		`tools: [email.send]`:                   "needs connection",
		`agentFileScopeRoot: nowhere`:           "not a folder",
		`provider: other`:                       `no entry "other"`,
	} {
		newRig(t, "goal: Go, "+with).fail(guardrails.Configuration, want)
	}

}

func TestTheLimitOnTools(t *testing.T) {
	onEachProvider(t, func(t *testing.T, newRig rigMaker) {
		for _, count := range []int{128, 129, 20_000} {
			r := newRig(t, `goal: Go, verify: false, tools: "api.*"`)
			r.tools = nil
			for i := range count {
				r.tools = append(r.tools, action.Tool{Name: fmt.Sprint("api.", i)})
			}
			if count > 128 {
				r.fail(guardrails.Configuration, "more than 128 tools")
				continue
			}
			r.model.Script(say("Done."))
			r.run()
			wantJSON(t, len(lastRequest(r.model).Tools), "128")
		}
	})
}

func TestCheck(t *testing.T) {
	check := loop.New(nil).Describe().Check
	for with, want := range map[string]string{
		`goal: " "`:                                               "goal is empty",
		`maxSteps: 0`:                                             "maxSteps must be a whole number",
		`maxIterations: many`:                                     "maxIterations must be",
		`tokenBudget: -1`:                                         "tokenBudget must be",
		`temperature: 3`:                                          "from 0 to 2",
		`webSearch: {maxUse: 1}`:                                  "maxUses",
		`structuredOutput: [{type: text}]`:                        "needs a name",
		`tools: [AI.Agent]`:                                       "cannot hold ai.agent",
		`tools: [shell], agentFileScopeRoot: .`:                   "shell could leave",
		`tools: [http, {set: {a: b}}]`:                            "entry 2 of tools, no tool is named",
		`tools: [{tool: http, sets: {}}]`:                         `"sets" is not known`,
		`tools: [{tool: http, set: [url]}]`:                       "set must be names with values",
		`tools: ["a["]`:                                           "neither a tool's name nor a pattern",
		`tools: [{tool: http, set: {url: /a}, omit: url}]`:        "both set and omit",
		`tools: [{tool: shell, set: {run: "ls {{ inputs.a }}"}}]`: "would run as code",
	} {
		wantParts(t, fmt.Sprint(check(parse(t, with), true)), want)
	}
	must(t, check(parse(t, `goal: "{{ a }}", maxSteps: "{{ a }}", temperature: "{{ a }}", structuredOutput: "{{ a }}",
		tools: ["{{ a[0] }}", {tool: http, set: "{{ a }}"}]`), true))
}
