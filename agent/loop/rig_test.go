package loop_test

import (
	"context"
	"encoding/json"
	"path"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"go.yaml.in/yaml/v4"

	"hubbub/agent/llm"
	"hubbub/agent/llm/provider"
	"hubbub/agent/loop"
	"hubbub/agent/models"
	"hubbub/guardrails"
	"hubbub/hub/action"
	"hubbub/hub/data"
	"hubbub/store/bolt"
	"hubbub/testutil/fakemodel"
)

const secret = "s3cr3t-pager-key"

var (
	say      = fakemodel.Say
	callTool = fakemodel.CallTool
)

var toolbox = []action.Tool{
	{Name: "http", Summary: "Makes a request.", Params: []action.Param{
		{Name: "url", Kind: action.URL, Required: true, About: "Where to."}, {Name: "method"}, {Name: "headers", Kind: action.Object},
		{Name: "allowHosts", Kind: action.List, AuthorOnly: true},
	}},
	{Name: "email.send", Family: "email", Params: []action.Param{
		{Name: "connection", Required: true, AuthorOnly: true}, {Name: "to", Kind: action.List},
	}},
	{Name: "tickets.create", MCP: true, Schema: json.RawMessage(
		`{"type":"object","properties":{"project":{"type":"string"},"title":{"$ref":"#/$defs/t"}},"required":["project","title"],"$defs":{"t":{"type":"string"}}}`)},
	{Name: "tickets.list", MCP: true, Schema: json.RawMessage(`{"type":"object"}`)},
	{Name: "tickets_list"},
	{Name: "automation.deploy", Automation: true},
	{Name: "shell"},
	{Name: loop.Name},
}

// rig is a stand-in for the engine, with the fake model.
type rig struct {
	t      *testing.T
	model  *fakemodel.Server
	set    *models.Set
	agent  action.Action
	call   action.Call
	tools  []action.Tool
	answer func(action.Invocation) (action.Outcome, error)

	saved, earlier map[string][]byte
	outcomes       map[string]action.Outcome
	made           []action.Invocation
	published      []data.Object
	lines          []string // of every Publish
}

// A rigMaker makes a rig on one type of provider.
type rigMaker func(t *testing.T, with string, replies ...fakemodel.Reply) *rig

func onEachProvider(t *testing.T, test func(*testing.T, rigMaker)) {
	for _, providerType := range []string{"compatible", "openai", "anthropic"} {
		t.Run(providerType, func(t *testing.T) {
			test(t, func(t *testing.T, with string, replies ...fakemodel.Reply) *rig {
				return rigOn(t, providerType, with, replies...)
			})
		})
	}
}

func newRig(t *testing.T, with string, replies ...fakemodel.Reply) *rig {
	return rigOn(t, "compatible", with, replies...)
}

func rigOn(t *testing.T, providerType, with string, replies ...fakemodel.Reply) *rig {
	r := &rig{t: t, model: fakemodel.New("key"), tools: toolbox, saved: map[string][]byte{}, outcomes: map[string]action.Outcome{}}
	r.model.Script(replies...)
	config := provider.Config{Type: providerType, BaseURL: fakemodel.URL, APIKey: "key"}
	model, err := provider.New(config, r.model.Client())
	must(t, err)
	db, err := bolt.Open(filepath.Join(t.TempDir(), "hubbub.db"))
	must(t, err)
	r.set = &models.Set{
		Models: map[string]llm.Model{"main": model}, Configs: map[string]provider.Config{"main": config},
		DefaultProvider: "main", DefaultModel: "small", Store: db,
	}
	r.agent = loop.New(r.set)
	r.call = action.Call{With: parse(t, with), Dir: t.TempDir(), ID: "first", Requester: "ana", Host: r}
	r.answer = func(in action.Invocation) (action.Outcome, error) {
		return action.Outcome{Output: data.Object{"got": map[string]any(in.Chosen)}}, nil
	}
	t.Cleanup(func() {
		must(t, db.Close())
		if faults := r.model.Violations(); len(faults) > 0 || r.model.Unused() > 0 {
			t.Errorf("the model objects to %q, and has %d replies left", faults, r.model.Unused())
		}
	})
	return r
}

func parse(t *testing.T, with string) data.Object {
	var object map[string]any
	must(t, yaml.Unmarshal([]byte("{"+with+"}"), &object))
	return object
}

func (r *rig) try() (data.Object, error) {
	result, err := r.agent.Run(r.t.Context(), r.call)
	return result.Output, err
}

func (r *rig) run() data.Object {
	r.t.Helper()
	output, err := r.try()
	must(r.t, err)
	return output
}

func (r *rig) fail(want guardrails.ErrorType, parts ...string) data.Object {
	r.t.Helper()
	output, err := r.try()
	if !guardrails.IsType(err, want) || output["status"] != "FAILED" {
		r.t.Fatalf("got %v and the status %v, want %s and FAILED", err, output["status"], want)
	}
	wantParts(r.t, err.Error(), parts...)
	return output
}

// next makes the rig that of another run.
func (r *rig) next(followUp string, replies ...fakemodel.Reply) {
	r.model.Script(replies...)
	r.call.FollowUp, r.call.ID = followUp, r.call.ID+"+"
	r.earlier, r.saved, r.outcomes, r.published = r.saved, map[string][]byte{}, map[string]action.Outcome{}, nil
}

func (r *rig) Tools(_ context.Context, glob string) (tools []action.Tool, err error) {
	for _, tool := range r.tools {
		if ok, _ := path.Match(glob, tool.Name); ok {
			tools = append(tools, tool)
		}
	}
	return tools, nil
}

func (r *rig) Invoke(_ context.Context, in action.Invocation) (action.Outcome, error) {
	if outcome, done := r.outcomes[in.ID]; done {
		outcome.Replayed = true
		return outcome, nil
	}
	outcome, err := r.answer(in)
	if err == nil {
		outcome.StartedAt = time.Date(2026, 3, 1, 9, 0, 0, 0, time.UTC)
		outcome.EndedAt = outcome.StartedAt.Add(time.Second)
		r.outcomes[in.ID], r.made = outcome, append(r.made, in)
	}
	return outcome, err
}

func (r *rig) Save(key string, value any) (err error) {
	r.saved[key], err = json.Marshal(value)
	return err
}

func (r *rig) Load(key string, value any) (bool, error)   { return load(r.saved[key], value) }
func (r *rig) Recall(key string, value any) (bool, error) { return load(r.earlier[key], value) }

func load(saved []byte, value any) (bool, error) {
	if saved == nil {
		return false, nil
	}
	return true, json.Unmarshal(saved, value)
}

func (r *rig) Publish(n int, line string, entry data.Object) error {
	if r.lines = append(r.lines, line); n == len(r.published) {
		r.published = append(r.published, nil)
	}
	r.published[n] = entry
	return nil
}

func (*rig) Batch(work func() error) error   { return work() }
func (*rig) Persist(work func() error) error { return work() }

func (*rig) Allowance() (int, error)  { return 8000, nil }
func (*rig) Spend(int, float64) error { return nil }
func (*rig) Mask(text string) string  { return strings.ReplaceAll(text, secret, "[secret]") }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantJSON(t *testing.T, got any, want string) {
	t.Helper()
	value, err := data.Decode([]byte(want))
	must(t, err)
	if !data.Equal(got, value) {
		t.Errorf("got  %s\nwant %s", data.JSON(got), data.JSON(value))
	}
}

// wantFields checks the fields that want names.
func wantFields(t *testing.T, output data.Object, want string) {
	t.Helper()
	for name, value := range parse(t, want) {
		if !data.Equal(output[name], value) {
			t.Errorf("%s is %.300s, want %s", name, data.JSON(output[name]), data.JSON(value))
		}
	}
}

func wantParts(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%.2000s\nlacks %q", text, part)
		}
	}
}

func wantNone(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%.2000s\nholds %q", text, part)
		}
	}
}

func lastRequest(model *fakemodel.Server) fakemodel.Request {
	requests := model.Requests()
	return requests[len(requests)-1]
}

func lastText(r fakemodel.Request) string { return r.Messages[len(r.Messages)-1].Text }

// toolResults returns what the model has been told of its calls.
func toolResults(model *fakemodel.Server) (results []string) {
	for _, m := range lastRequest(model).Messages {
		if m.Role == "tool" {
			results = append(results, m.Text)
		}
	}
	return results
}
