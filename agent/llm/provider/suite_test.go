package provider_test

import (
	"encoding/json"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"hubbub/agent/llm"
	"hubbub/agent/llm/provider"
	"hubbub/guardrails"
	"hubbub/testutil/fakemodel"
)

const key = "sk-test-0123456789"

// A rig is one provider joined to the fake.
type rig struct {
	*testing.T
	kind  string
	fake  *fakemodel.Server
	model llm.Model
}

// onEach runs a test against every provider, and fails it if the fake saw a violation.
func onEach(t *testing.T, test func(r rig)) {
	for _, kind := range []string{"compatible", "openai", "anthropic"} {
		t.Run(kind, func(t *testing.T) { on(t, kind, test) })
	}
}

func on(t *testing.T, kind string, test func(r rig)) {
	synctest.Test(t, func(t *testing.T) {
		r := rig{T: t, kind: kind, fake: fakemodel.New(key)}
		test(r.through(r.fake.Client()))
		same(t, r.fake.Violations(), nil)
		same(t, r.fake.Unused(), 0)
	})
}

func (r rig) through(client *http.Client) rig {
	var err error
	if r.model, err = provider.New(provider.Config{Type: r.kind, BaseURL: fakemodel.URL, APIKey: key}, client); err != nil {
		r.Fatal(err)
	}
	return r
}

func (r rig) complete(req llm.Request, answer fakemodel.Reply) llm.Reply {
	r.Helper()
	r.fake.Script(answer)
	reply, err := r.model.Complete(r.Context(), req)
	if err != nil {
		r.Fatal(err)
	}
	return reply
}

// fails wants an error of the kind that holds the words and not the key.
func (r rig) fails(req llm.Request, kind guardrails.ErrorType, words string) string {
	r.Helper()
	_, err := r.model.Complete(r.Context(), req)
	wantError(r.T, err, kind, words)
	return err.Error()
}

func wantError(t *testing.T, err error, kind guardrails.ErrorType, words string) {
	t.Helper()
	e, ok := guardrails.AsError(err)
	if !ok || e.Type != kind || !strings.Contains(e.Message, words) || strings.Contains(e.Message, key[:8]) {
		t.Fatalf("got %#v, want %s with %q and no key", err, kind, words)
	}
}

func (r rig) sent() fakemodel.Request {
	requests := r.fake.Requests()
	return requests[len(requests)-1]
}

func same[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("\n got %+v\nwant %+v", got, want)
	}
}

func ask(text string) llm.Request {
	return llm.Request{Model: "m", Messages: []llm.Message{{Role: llm.User, Text: text}}}
}

// answered continues req with a reply and a result for each call, by way of storage.
func (r rig) answered(req llm.Request, reply llm.Reply) llm.Request {
	r.Helper()
	history := append(slices.Clone(req.Messages), reply.Message)
	for _, c := range reply.Message.Calls {
		history = append(history, llm.Message{Role: llm.ToolResult, CallID: c.ID, Text: "ok"})
	}
	stored, err := json.Marshal(history)
	if err != nil {
		r.Fatal(err)
	}
	req.Messages = nil
	if err := json.Unmarshal(stored, &req.Messages); err != nil {
		r.Fatal(err)
	}
	return req
}

type transport func(*http.Request) (*http.Response, error)

func (f transport) RoundTrip(req *http.Request) (*http.Response, error) { return f(req) }
