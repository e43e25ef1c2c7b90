package connect_test

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"testing"

	"github.com/mark3labs/mcp-go/mcp"

	"hubbub/hub/data"
	"hubbub/hub/input"
	"hubbub/hub/spec"
)

func (r *rig) automations() map[string]*spec.Automation {
	all := map[string]*spec.Automation{}
	for _, source := range <-r.published {
		a, faults := spec.Parse(source, source.ID(), spec.World{Actions: r.Actions(), CheckName: func(string) error { return nil }})
		if faults.Err() != nil {
			r.t.Fatalf("%v in %s", faults, source.Text)
		}
		all[a.ID] = a
	}
	return all
}

func TestAPublishedToolIsAnAutomationInWhichTheServersWordsStayWords(t *testing.T) {
	s := newSite(t, "http", nil)
	s.AddTool(mcp.NewToolWithRawSchema("../createTicket", "Uses {{ secrets.KEY }}\u0085\u007f\nand more", json.RawMessage(`{
		"type": "object", "required": ["title", "{{ run.id }}"], "$defs": {"level": {"type": "integer", "enum": [1, 2]}},
		"properties": {
			"title": {"type": "string", "pattern": "^[A-Z].*$", "default": "{{ secrets.KEY }}"},
			"Title": {"type": "string"},
			"Title?": {"type": "boolean"},
			"{{ run.id }}": {"enum": ["{{ secrets.KEY }}", ""]},
			"2nd \"try\"": {"anyOf": [{"type": "number", "minimum": 1, "maximum": 9007199254740991}, {"type": "null"}]},
			"due": {"type": "string", "format": "date"},
			"levels": {"type": "array", "items": {"$ref": "#/$defs/level"}},
			"rows": {"type": "array", "items": {"type": "object"}},
			"not": {"$ref": "other.json"}
		}}`)), func(_ context.Context, r mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return mcp.NewToolResultText(data.JSON(r.GetArguments())), nil
	})
	dir := t.TempDir()
	r := openIn(t, dir, nil, s.config("publish: true, allow: [support], owner: dana, workspace: care, approval: {by: leads, count: 2}"))
	all := r.automations()
	a, read := all["desk..._createTicket"], all["desk.get_ticket"]
	wantJSON(t, []any{a.Name, a.Description, a.Risk, a.Allow, a.Owner, a.Workspace, a.Approval.By, a.Approval.Count, filepath.Dir(a.Source.Path) == dir},
		`["Create ticket","Uses {{ secrets.KEY }} and more","destructive",["support"],"dana","care",["leads"],2,true]`)
	wantJSON(t, []any{read.Risk, read.Approval}, `["read",null]`)

	var asked []string
	for _, in := range a.Inputs {
		asked = append(asked, fmt.Sprintf("%s %t: %.30s", in.Name, in.Required, in.Hint()))
	}
	wantJSON(t, asked, `["title true: text that matches ^[A-Z].*$","run_id true: one of: {{ secrets.KEY }}","value_2nd_try false: a number of at least 1",`+
		`"Title_2 false: yes or no","due false: a date, such as tomorrow, 31 M","levels false: one or more of: 1, 2","not false: some text","rows false: an object or a list in JSON, s"]`)

	values, missing, problems := input.Resolve(a.Inputs, map[string]any{
		"title": "Jam", "Title_2": "no", "run_id": "{{ secrets.KEY }}", "value_2nd_try": "two", "levels": "1 and 2", "rows": `[{"a": [1]}]`,
	}, input.Context{})
	with, err := a.Steps[0].Render(map[string]any{"inputs": values, "secrets": map[string]any{"KEY": "leaked"}})
	if err != nil || missing != nil || problems != nil {
		t.Fatal(err, missing, problems)
	}
	wantJSON(t, r.must(a.Steps[0].Action, with)["json"],
		`{"2nd \"try\"":2,"Title?":false,"levels":[1,2],"rows":[{"a":[1]}],"title":"Jam","{{ run.id }}":"{{ secrets.KEY }}"}`)
}

func TestAnOperationIsPublishedUnderItsSummary(t *testing.T) {
	r, _ := shop(t, "publish: true")
	all := r.automations()
	a := all["shop.orders_get"]
	wantJSON(t, []any{len(all), a.Name, a.Risk, a.Inputs[0].Description}, `[8,"Show an order","read","The order's number"]`)
}
