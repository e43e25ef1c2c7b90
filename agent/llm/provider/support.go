package provider

import (
	"slices"
	"strings"

	"hubbub/agent/llm"
	"hubbub/guardrails"
)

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

func cannot(kind, option, mend string) error {
	return guardrails.Errorf(guardrails.Configuration, "A provider of type %s cannot honour %s. %s", kind, option, mend)
}
