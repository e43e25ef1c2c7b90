package models_test

import (
	"context"
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"hubbub/agent/llm"
	"hubbub/agent/llm/provider"
	"hubbub/agent/models"
	"hubbub/hub/action"
	"hubbub/testutil/fakemodel"
)

const secret = "hunter2"

// surroundings stands in for the engine and for a searxng connection.
type surroundings struct{ action.Host }

func (surroundings) Mask(text string) string  { return strings.ReplaceAll(text, secret, "[secret]") }
func (surroundings) Allowance() (int, error)  { return 100, nil }
func (surroundings) Spend(int, float64) error { return nil }

func (surroundings) Search(_ context.Context, query string, _ []string) ([]models.SearchResult, error) {
	return []models.SearchResult{{URL: "https://a.example/", Title: "On " + query, Snippet: secret}}, nil
}

// twoRounds runs a tool loop by way of storage, and returns the first reply and the last request.
func twoRounds(t *testing.T, with object, script ...fakemodel.Reply) (llm.Reply, fakemodel.Request) {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	fake := fakemodel.New("")
	fake.Script(append(script, fakemodel.Say("Done."))...)
	config := provider.Config{Type: "compatible", BaseURL: fakemodel.URL}
	model, err := provider.New(config, fake.Client())
	must(err)
	set := models.Set{
		Models: map[string]llm.Model{"p": model}, Configs: map[string]provider.Config{"p": config},
		DefaultProvider: "p", DefaultModel: "m", Searcher: surroundings{},
	}
	session, err := set.Open(action.Call{With: with, Host: surroundings{}})
	must(err)
	request := llm.Request{Messages: []llm.Message{{Role: llm.User, Text: "Go."}}, Tools: []llm.Tool{{Name: "web_search", Description: secret}}}
	first, err := session.Complete(t.Context(), request)
	must(err)
	stored, err := json.Marshal(first.Message)
	must(err)
	var said llm.Message
	must(json.Unmarshal(stored, &said))
	request.Messages = append(request.Messages, said, llm.Message{Role: llm.ToolResult, CallID: said.Calls[0].ID, Text: secret})
	_, err = session.Complete(t.Context(), request)
	must(err)
	last := fake.Requests()[len(script)]
	if strings.Contains(string(last.Body), secret) || last.MaxTokens != 100 {
		t.Errorf("sent %s", last.Body)
	}
	return first, last
}

func TestSearchesAreHiddenFromTheCallerAndKeptForTheModel(t *testing.T) {
	first, last := twoRounds(t, object{"webSearch": true},
		fakemodel.CallTool("web_search_", `{}`).Tokens(10, 1),
		fakemodel.Say("Both.").CallTool("web_search", `{}`).CallTool("web_search_", `{"query":"rain"}`).Thinking().Tokens(20, 2))
	if calls := first.Message.Calls; len(calls) != 1 || calls[0].Name != "web_search" || first.Usage.Total() != 33 || first.Sources != nil {
		t.Errorf("the caller got %+v", first)
	}
	var said []string
	for _, m := range last.Messages {
		said = append(said, m.Text)
	}
	want := []string{"Go.", "", "Error: Give the words to search for as query.", "", "On rain\nhttps://a.example/\n[secret]", "Both.", "[secret]"}
	if !reflect.DeepEqual(said, want) {
		t.Errorf("the model saw %q", said)
	}
}

func TestAnEchoCannotCarryASecretPastTheMask(t *testing.T) {
	_, last := twoRounds(t, nil, fakemodel.CallTool("web_search", `{"key":"hunter\u0032"}`).Thinking())
	if got := last.Messages[1].Calls[0].Arguments; got != `{"key":"[secret]"}` {
		t.Errorf("sent %s", got)
	}
}
