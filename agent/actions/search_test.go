package actions_test

import (
	"strings"
	"testing"

	"hubbub/guardrails"
	"hubbub/hub/data"
	"hubbub/testutil/fakemodel"
)

var (
	searchers = []string{"openai", "anthropic"}
	lookUp    = fakemodel.CallTool("web_search", `{"query":"rain"}`)
)

func news(webSearch any) object { return object{"prompt": "News?", "webSearch": webSearch} }

func source(id, url, title, via string, details object) object {
	return object{"type": "source", "sourceType": "url", "id": id, "url": url, "title": title, "providerMetadata": object{via: details}}
}

func TestTheProvidersOwnSearch(t *testing.T) {
	on(t, searchers, func(r *rig) {
		r.set.Searcher = &searcher{}
		cited := fakemodel.Say("Rain.").Citing("https://a.example/x", "A")
		r.run("ai.ask", news(false), fine)
		r.same(r.sent().Search == nil, true)

		r.same(r.run("ai.ask", news(true), cited), data.Object{"text": "Rain."})
		r.same(*r.sent().Search, fakemodel.Search{MaxUses: 5})
		r.same(r.sent().Tools, []string(nil))

		output := r.run("ai.ask", news(object{
			"maxUses": 2, "includeSources": true, "allowedDomains": []any{" A.example/"}, "blockedDomains": []any{"a.example"},
			"location": object{"city": "Lyon", "region": "Rhône", "country": "fr", "timezone": "Europe/Paris"},
		}), cited)
		r.same(*r.sent().Search, fakemodel.Search{
			MaxUses: 2, Allowed: []string{"a.example"},
			Location: fakemodel.Location{City: "Lyon", Region: "Rhône", Country: "FR", Timezone: "Europe/Paris"},
		})
		details := map[string]object{"openai": {}, "anthropic": {"excerpt": "Rain."}}[r.kind]
		r.same(output["sources"], []any{source("source-1", "https://a.example/x", "A", r.kind, details)})

		r.same(r.run("ai.ask", news(object{"includeSources": true}), fine)["sources"], []any{})
		r.fails(guardrails.Configuration, "cannot honour webSearch", "ai.ask", news(true), fakemodel.Unsupported("web_search"))
	})
}

func TestBlockedDomainsAndPaths(t *testing.T) {
	blocked, path := news(object{"blockedDomains": "b.example"}), news(object{"allowedDomains": "a.example/Blog"})
	on(t, []string{"anthropic"}, func(r *rig) {
		r.run("ai.ask", blocked, fine)
		r.same(r.sent().Search.Blocked, []string{"b.example"})
		r.run("ai.ask", path, fine)
		r.same(r.sent().Search.Allowed, []string{"a.example/Blog"})
	})
	on(t, []string{"openai"}, func(r *rig) {
		r.fails(guardrails.Configuration, "webSearch.blockedDomains", "ai.ask", blocked)
		r.fails(guardrails.Configuration, "a path in webSearch.allowedDomains", "ai.ask", path)
		r.set.Searcher = &searcher{pages: []string{"https://b.example/"}}
		r.run("ai.ask", blocked, lookUp.Thinking(), fine)
		r.same(r.sent().Search == nil, true)
		r.same(r.sent().Echoed, []string{"thinking"})
		r.same(r.said()[2], "Nothing was found.")
	})
}

func TestSearchThroughAConnection(t *testing.T) {
	on(t, []string{"compatible"}, func(r *rig) {
		r.fails(guardrails.Configuration, "cannot honour webSearch", "ai.ask", news(true))
		web := &searcher{pages: []string{"https://a.example/x"}}
		r.set.Searcher = web
		r.fails(guardrails.Configuration, "webSearch.location", "ai.ask", news(object{"location": object{"city": "Lyon"}}))

		output := r.run("ai.ask", news(object{"includeSources": true, "allowedDomains": "a.example"}), lookUp.Tokens(10, 1), fine.Tokens(20, 2))
		r.same(output, data.Object{"text": "Fine.", "sources": []any{
			source("source-1", "https://a.example/x", "Title", "searxng", object{"excerpt": "Snippet"}),
		}})
		r.same(web.asked, []string{"rain[a.example]"})
		r.same(r.said()[2], "Title\nhttps://a.example/x\nSnippet")
		r.same(r.host.tokens, 33)

		web.err = guardrails.Errorf(guardrails.UpstreamTool, "searxng is down")
		r.fails(guardrails.UpstreamTool, "searxng is down", "ai.ask", news(true), lookUp)
	})
}

func TestWhatADomainCovers(t *testing.T) {
	on(t, []string{"compatible"}, func(r *rig) {
		const all = "a.example WWW.A.example./x nota.example a.example/blog/1 a.example/blogs sub.a.example/blog"
		r.set.Searcher = &searcher{pages: strings.Fields("https://" + strings.ReplaceAll(all, " ", " https://"))}
		for want, lists := range map[string]object{
			all: {},
			"a.example WWW.A.example./x a.example/blog/1 a.example/blogs sub.a.example/blog": {"allowedDomains": "a.example"},
			"nota.example":     {"blockedDomains": "a.example"},
			"a.example/blog/1": {"allowedDomains": "a.example/blog", "blockedDomains": "a.example"},
		} {
			lists["includeSources"] = true
			var got []string
			for _, s := range r.run("ai.ask", news(lists), lookUp, fine)["sources"].([]any) {
				got = append(got, strings.TrimPrefix(s.(object)["url"].(string), "https://"))
			}
			r.same(strings.Join(got, " "), want)
			r.same(strings.Count(r.said()[2], "https://"), len(got))
		}
	})
}

func TestMaxUsesOfAConnection(t *testing.T) {
	on(t, []string{"compatible"}, func(r *rig) {
		web := &searcher{}
		r.set.Searcher = web
		r.run("ai.ask", news(true), lookUp, lookUp, lookUp, lookUp, lookUp.CallTool("web_search", `{"query":"sun"}`), fine)
		r.same(len(web.asked), 5)
		r.same(r.sent().Tools, []string(nil))
		r.holds(string(r.sent().Body), "No searches are left")

		r.fails(guardrails.UpstreamLLM, "webSearch.maxUses", "ai.ask", news(object{"maxUses": 1}), lookUp, lookUp, lookUp)
		r.same(len(web.asked), 6)
	})
}
