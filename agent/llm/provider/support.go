package provider

import (
	"slices"
	"strings"

	"hubbub/agent/llm"
	"hubbub/guardrails"
)

// anthropicTemperature is the one at which its models always run.
const anthropicTemperature = 1

// CheckSearch fails, naming the option, if the provider's own search cannot do all that w asks.
func (c Config) CheckSearch(w llm.WebSearch) error {
	hasPath := func(domain string) bool { return strings.Contains(domain, "/") }
	const mend = "Choose another provider, or add a searxng connection."
	switch kind := c.resolved().Type; {
	case kind == "compatible":
		return cannot(kind, "webSearch", mend)
	case kind == "openai" && len(w.BlockedDomains) > 0:
		return cannot(kind, "webSearch.blockedDomains", mend)
	case kind == "openai" && slices.ContainsFunc(w.AllowedDomains, hasPath):
		return cannot(kind, "a path in webSearch.allowedDomains", mend)
	}
	return nil
}

// fit refuses the options that the provider is known not to honour, and takes out such defaults.
func (m *model) fit(r llm.Request) (llm.Request, error) {
	kind := m.config.Type
	if t := r.Temperature; t != nil {
		_, refusedBefore := m.fixedTemperature.Load(r.Model)
		switch {
		case kind == "anthropic" && t.Option != "" && t.Value != anthropicTemperature:
			return r, cannot(kind, t.Option, "Its models take no temperature: remove the option, or choose another provider.")
		case kind == "anthropic", refusedBefore && t.Option == "":
			r.Temperature = nil
		}
	}
	if kind == "compatible" && hasFile(r, func(f llm.File) bool { return f.MediaType == llm.PDF }) {
		return r, cannot(kind, "a PDF in files", "Give the pages as images or text, or choose a provider of type openai or anthropic.")
	}
	if r.WebSearch != nil {
		return r, m.config.CheckSearch(*r.WebSearch)
	}
	return r, nil
}

func hasFile(r llm.Request, such func(llm.File) bool) bool {
	return slices.ContainsFunc(r.Messages, func(m llm.Message) bool { return slices.ContainsFunc(m.Files, such) })
}

// blame names the option that a server objected to. What a single model supports shows in no other way.
func blame(r llm.Request, err error) error {
	var option string
	switch {
	case r.Temperature != nil && objectsTo(err, "temperature"):
		option = r.Temperature.Option
	case r.WebSearch != nil && objectsTo(err, "web_search", "web search", "filters", "max_tool_calls", "user_location"):
		option = "webSearch"
	case hasFile(r, func(llm.File) bool { return true }) && objectsTo(err, "image", "vision", "multimodal", "file", "pdf"):
		option = "files"
	default:
		return err
	}
	return guardrails.Errorf(guardrails.Configuration, "The model %s cannot honour %s as given. %v", r.Model, option, err)
}

// objectsTo reports whether err is a refused request, with one of the words in the server's explanation.
func objectsTo(err error, words ...string) bool {
	refusal, ok := guardrails.AsError(err)
	if !ok || refusal.Type != guardrails.Validation {
		return false
	}
	_, said, _ := strings.Cut(strings.ToLower(refusal.Message), " (")
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(said, word) })
}

func cannot(kind, option, mend string) error {
	return guardrails.Errorf(guardrails.Configuration, "A provider of type %s cannot honour %s. %s", kind, option, mend)
}
