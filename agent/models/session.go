// Package models is how a step reaches a model: within the run's budget, with
// secrets masked, with web search and with a memory. Every ai.* action uses it.
package models

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"hubbub/agent/llm"
	"hubbub/agent/llm/provider"
	"hubbub/guardrails"
	"hubbub/hub/action"
	"hubbub/hub/yamlfile"
	"hubbub/store"
)

// Set is the configured providers. Models and Configs have the same keys.
type Set struct {
	Models                        map[string]llm.Model
	Configs                       map[string]provider.Config
	DefaultProvider, DefaultModel string
	Searcher                      Searcher // may be nil
	Store                         store.Store
}

// Params choose the model, in every action that uses one.
var Params = []action.Param{
	{Name: "provider", AuthorOnly: true, About: "An entry under providers; by default the assistant's."},
	{Name: "model", AuthorOnly: true, About: "The model's name; by default the assistant's."},
}

// Sent is a conversation as it was masked and encoded, so that each message is only once.
type Sent struct {
	masked  llm.Memo[[]llm.Message]
	encoded llm.Memo[llm.Items]
}

// Session is one call's use of one model.
type Session struct {
	// Sent may be taken over from an earlier Session of the same call.
	Sent *Sent

	set    *Set
	call   action.Call
	model  llm.Model
	name   string
	prices provider.Prices
	search *webSearch // nil for none
}

// Open reads provider, model, webSearch, conversationKey and shareConversation from the call.
func (s *Set) Open(call action.Call) (*Session, error) {
	entry := cmp.Or(strings.TrimSpace(call.Text("provider")), s.DefaultProvider)
	name := cmp.Or(strings.TrimSpace(call.Text("model")), s.DefaultModel)
	model, known := s.Models[entry]
	switch {
	case entry == "" || name == "":
		return nil, guardrails.Errorf(guardrails.Configuration,
			"The step has no model to ask. Give it a provider and a model, or set them under assistant in hubbub.yaml.")
	case !known:
		return nil, guardrails.Errorf(guardrails.Configuration,
			"providers has no entry %q: %s", entry, yamlfile.Suggest(entry, slices.Collect(maps.Keys(s.Models))))
	}
	search, err := s.planSearch(call.With["webSearch"], s.Configs[entry])
	if err != nil {
		return nil, err
	}
	return &Session{Sent: new(Sent), set: s, call: call, model: model, name: name, prices: s.Configs[entry].Prices, search: search}, nil
}

// WantsSources reports whether the step asked for the sources of its web search.
func (s *Session) WantsSources() bool { return s.search != nil && s.search.includeSources }

// Complete asks the step's model, searching the web if the step says so. The reply's
// usage covers every request that this took, and it has sources only if they are wanted.
func (s *Session) Complete(ctx context.Context, r llm.Request) (llm.Reply, error) {
	ask := s.ask
	switch {
	case s.search == nil:
	case s.search.searcher != nil:
		ask = s.research
	default:
		r.WebSearch = &s.search.WebSearch
	}
	reply, err := ask(ctx, r)
	if reply.Sources = llm.Distinct(reply.Sources); !s.WantsSources() {
		reply.Sources = nil
	}
	return reply, err
}

// ask makes one request, and pays for it.
func (s *Session) ask(ctx context.Context, r llm.Request) (llm.Reply, error) {
	most, err := s.call.Host.Allowance()
	if err != nil {
		return llm.Reply{}, err
	}
	if most > 0 {
		r.MaxTokens = min(cmp.Or(r.MaxTokens, most), most)
	}
	r.Model, r.Encoded = s.name, &s.Sent.encoded
	reply, err := s.model.Complete(ctx, masker(s.call.Host.Mask).request(r, &s.Sent.masked))
	if err != nil {
		return llm.Reply{}, err
	}
	return reply, s.spend(reply.Usage)
}

// Paint asks the step's model for an image.
func (s *Session) Paint(ctx context.Context, prompt string, images []llm.File) (llm.File, error) {
	painter, ok := s.model.(llm.Painter)
	if !ok {
		return llm.File{}, guardrails.Errorf(guardrails.Configuration, "This provider makes no images. Give ai.image another.")
	}
	if _, err := s.call.Host.Allowance(); err != nil {
		return llm.File{}, err
	}
	mask := masker(s.call.Host.Mask)
	image, err := painter.Paint(ctx, llm.ImageRequest{Model: s.name, Prompt: mask(prompt), Images: mask.files(images)})
	if err != nil {
		return llm.File{}, err
	}
	return image.File, s.spend(image.Usage)
}

func (s *Session) spend(u llm.Usage) error { return s.call.Host.Spend(u.Total(), s.prices.Cost(u)) }
