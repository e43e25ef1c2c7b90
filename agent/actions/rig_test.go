package actions_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"hubbub/agent/actions"
	"hubbub/agent/llm"
	"hubbub/agent/llm/provider"
	"hubbub/agent/models"
	"hubbub/guardrails"
	"hubbub/hub/action"
	"hubbub/hub/data"
	"hubbub/store/bolt"
	"hubbub/testutil/fakemodel"
)

const (
	secret = "hunter2-hunter2"
	png    = "\x89PNG\r\n\x1a\n\\u003c"
	jpeg   = "\xff\xd8\xff photo"
	pdf    = "%PDF-1.7 invoice"
)

var everyKind = []string{"compatible", "openai", "anthropic"}

type object = map[string]any

// host stands in for the engine.
type host struct {
	action.Host
	allowance, budget, tokens int
	cost                      float64
}

func (h *host) Mask(text string) string { return strings.ReplaceAll(text, secret, "[secret]") }

func (*host) Persist(work func() error) error { return work() }

func (h *host) Allowance() (int, error) { return h.allowance, h.Spend(0, 0) }

func (h *host) Spend(tokens int, cost float64) error {
	h.tokens, h.cost = h.tokens+tokens, h.cost+cost
	if h.tokens > h.budget {
		return guardrails.Errorf(guardrails.BudgetExceeded, "over budget")
	}
	return nil
}

// searcher stands in for a searxng connection.
type searcher struct {
	pages []string
	asked []string
	err   error
}

func (s *searcher) Search(_ context.Context, query string, domains []string) (results []models.SearchResult, _ error) {
	s.asked = append(s.asked, fmt.Sprint(query, domains))
	for _, page := range s.pages {
		results = append(results, models.SearchResult{URL: page, Title: "Title", Snippet: "Snippet"})
	}
	return results, s.err
}

// A rig is the actions on the strict fake, with one type of provider as the default.
type rig struct {
	*testing.T
	kind string
	fake *fakemodel.Server
	set  *models.Set
	host *host
	call action.Call // without an ID, each step gets its own
}

func on(t *testing.T, kinds []string, test func(r *rig)) {
	for _, kind := range kinds {
		t.Run(kind, func(t *testing.T) {
			r := &rig{T: t, kind: kind, fake: fakemodel.New("key"), host: &host{allowance: 4096, budget: 100_000}}
			r.call = action.Call{Workspace: "ops", Requester: "dana", Scratch: t.TempDir(), Host: r.host}
			records, err := bolt.Open(filepath.Join(t.TempDir(), "store"))
			r.must(err)
			defer records.Close()
			r.set = &models.Set{
				Models: map[string]llm.Model{}, Configs: map[string]provider.Config{}, DefaultProvider: kind, DefaultModel: "m", Store: records,
			}
			for _, name := range everyKind {
				r.set.Configs[name] = provider.Config{Type: name, BaseURL: fakemodel.URL, APIKey: "key", Prices: provider.Prices{Input: 2, Output: 10}}
				r.set.Models[name], err = provider.New(r.set.Configs[name], r.fake.Client())
				r.must(err)
			}
			test(r)
			r.same(r.fake.Violations(), []string(nil))
			r.same(r.fake.Unused(), 0)
		})
	}
}

// try checks the arguments and runs the action, as the engine does.
func (r *rig) try(name string, with object, replies ...fakemodel.Reply) (action.Result, error) {
	r.fake.Script(replies...)
	a, call := actions.New(r.set)[name], r.call
	if call.With = with; call.ID == "" {
		call.ID = fmt.Sprint("step-", len(r.fake.Requests()))
	}
	if check := a.Describe().Check; check != nil {
		r.must(check(with, false))
	}
	return a.Run(r.Context(), call)
}

func (r *rig) run(name string, with object, replies ...fakemodel.Reply) data.Object {
	r.Helper()
	result, err := r.try(name, with, replies...)
	r.must(err)
	return result.Output
}

// fails also wants no output, and no request beyond those that are scripted.
func (r *rig) fails(kind guardrails.ErrorType, words, name string, with object, replies ...fakemodel.Reply) (retryable bool) {
	r.Helper()
	result, err := r.try(name, with, replies...)
	failure, ok := guardrails.AsError(err)
	if !ok || failure.Type != kind || !strings.Contains(failure.Message, words) || result.Output != nil {
		r.Fatalf("got %v and %#v, want %s with %q", result.Output, err, kind, words)
	}
	return failure.Retryable
}

func (r *rig) sent() fakemodel.Request {
	requests := r.fake.Requests()
	return requests[len(requests)-1]
}

// said is the text of each message in the last request.
func (r *rig) said() (texts []string) {
	for _, m := range r.sent().Messages {
		texts = append(texts, m.Text)
	}
	return texts
}

func (r *rig) write(name, content string) string {
	path := filepath.Join(r.call.Scratch, name)
	r.must(os.WriteFile(path, []byte(content), 0o600))
	return path
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) same(got, want any) {
	r.Helper()
	if !reflect.DeepEqual(got, want) {
		r.Errorf("\n got %#v\nwant %#v", got, want)
	}
}

func (r *rig) holds(text, part string) {
	r.Helper()
	if !strings.Contains(text, part) {
		r.Errorf("%q is not in %s", part, text)
	}
}
