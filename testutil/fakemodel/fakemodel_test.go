package fakemodel_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"hubbub/testutil/fakemodel"
)

const (
	chat, responses, messages = "chat/completions", "responses", "messages"

	hi      = `{"role":"user","content":"hi"}`
	schema  = `{"type":"object","properties":{}}`
	useA    = `{"type":"tool_use","id":"a","name":"f","input":{}}`
	useB    = `{"type":"tool_use","id":"b","name":"f","input":{}}`
	resultA = `{"type":"tool_result","tool_use_id":"a","content":"ok"}`
	resultB = `{"type":"tool_result","tool_use_id":"b","content":"ok"}`
)

// valid holds a request for each API, with a call and its result, for the cases to spoil.
var valid = map[string]string{
	chat: `{"model":"m","max_tokens":16,"tools":[{"type":"function","function":{"name":"find","parameters":` + schema + `}}],"messages":[` + hi +
		`,{"role":"assistant","tool_calls":[{"id":"a","type":"function","function":{"name":"f","arguments":"{}"}}]}` +
		`,{"role":"tool","tool_call_id":"a","content":"ok"}]}`,
	responses: `{"model":"m","max_output_tokens":16,"tools":[{"type":"function","name":"find","parameters":` + schema + `}],"input":[` + hi +
		`,{"type":"function_call","call_id":"a","name":"f","arguments":"{}"}` +
		`,{"type":"function_call_output","call_id":"a","output":"ok"}]}`,
	messages: `{"model":"m","max_tokens":16,"tools":[{"name":"find","input_schema":` + schema + `}],"messages":[` + hi +
		`,{"role":"assistant","content":[` + useA + `,` + useB + `]},{"role":"user","content":[` + resultA + `,` + resultB + `]}]}`,
}

func post(fake *fakemodel.Server, api, body, withoutHeader string) int {
	req := httptest.NewRequest(http.MethodPost, "/v1/"+api, strings.NewReader(body))
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("Authorization", "Bearer key")
	req.Header.Set("Anthropic-Version", "2023-06-01")
	req.Header.Del(withoutHeader)
	recorder := httptest.NewRecorder()
	fake.ServeHTTP(recorder, req)
	return recorder.Code
}

func wantRefusal(t *testing.T, api, body, withoutHeader string, status int, why string) {
	t.Helper()
	fake := fakemodel.New("key")
	fake.Script(fakemodel.Say("hello"))
	got := post(fake, api, body, withoutHeader)
	if v := fake.Violations(); got != status || len(v) != 1 || !strings.Contains(v[0], why) || fake.Unused() != 1 {
		t.Errorf("%s: got %d %q, want %d %q and the script untouched", api, got, v, status, why)
	}
}

func TestOnlyScriptedRequestsAreAnswered(t *testing.T) {
	for api, body := range valid {
		fake := fakemodel.New("key")
		fake.Script(fakemodel.Say("hello"), fakemodel.Status(503))
		for _, want := range []int{200, 503, 400} {
			if got := post(fake, api, body, ""); got != want {
				t.Errorf("%s: got %d, want %d", api, got, want)
			}
		}
		if v := fake.Violations(); len(v) != 1 || !strings.Contains(v[0], "no reply is scripted") || len(fake.Requests()) != 3 {
			t.Errorf("%s: %d requests, violations %q", api, len(fake.Requests()), v)
		}
	}
}

func TestHeadersAndPath(t *testing.T) {
	for api, body := range valid {
		wantRefusal(t, api, body, "Authorization", 401, "API key")
		wantRefusal(t, api, body, "Content-Type", 400, "Content-Type")
		wantRefusal(t, "v1/"+api, body, "", 404, "no such endpoint")
	}
	wantRefusal(t, messages, valid[messages], "Anthropic-Version", 400, "anthropic-version")
}

func TestSpoiledBodies(t *testing.T) {
	for _, c := range []struct{ api, old, spoiled, why string }{
		{"", `{"model"`, `{{"model"`, "not JSON"},
		{"", `"model":"m",`, ``, "model is required"},
		{"", `"model"`, `"top_p":0,"model"`, "unknown field"},
		{"", `:16`, `:0`, "at least"},
		{"", `"find"`, `"tickets.find"`, "tool name"},
		{"", schema, `{"type":"array"}`, "schema"},
		{"", `"hi"`, `" "`, "empty"},
		{"", `"user"`, `"robot"`, "unknown role"},
		{"", `"name":"f"`, `"name":"f.g"`, "called name"},
		{chat, `"tool_call_id":"a"`, `"tool_call_id":"z"`, "no open call"},
		{chat, `{"role":"tool"`, hi + `,{"role":"tool"`, "has no result"},
		{chat, `"{}"`, `"{"`, "not a JSON object"},
		{chat, `"model"`, `"max_completion_tokens":1,"model"`, "exclude each other"},
		{responses, `"a","output"`, `"z","output"`, "no open call"},
		{responses, `:16`, `:15`, "at least 16"},
		{messages, `"max_tokens":16,`, ``, "max_tokens is required"},
		{messages, `,` + resultB, ``, "has no result"},
		{messages, useB, useA, "used twice"},
		{messages, `"id":"a"`, `"id":"f:0"`, "call id"},
		{messages, resultA + `,`, resultA + `]},{"role":"user","content":[`, "one user message"},
		{messages, resultA, `{"type":"text","text":"so"},` + resultA, "ahead of any text"},
	} {
		for api, body := range valid {
			if c.api == "" || c.api == api {
				wantRefusal(t, api, strings.Replace(body, c.old, c.spoiled, 1), "", 400, c.why)
			}
		}
	}
}
