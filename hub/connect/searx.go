package connect

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"strings"

	"hubbub/guardrails"
	"hubbub/hub/builtin"
	"hubbub/hub/connect/remote"
	"hubbub/hub/data"
)

// Searx is a SearXNG server.
type Searx struct {
	address string
	web     *remote.Web
}

// SearchResult is a page that a search found.
type SearchResult struct {
	URL     string `json:"url"`
	Title   string `json:"title"`
	Snippet string `json:"content"`
}

func newSearx(config Config, dial builtin.Dial) *Searx {
	return &Searx{strings.TrimSuffix(strings.TrimRight(config.URL, "/"), "/search") + "/search", remote.NewWeb(config.Auth, dial)}
}

// Search returns the first page of results. Domains, if any, are asked for with
// `site:`, which not every engine obeys: the caller decides which results count.
func (s *Searx) Search(ctx context.Context, query string, domains []string) ([]SearchResult, error) {
	if len(domains) > 0 {
		query += " site:" + strings.Join(domains, " OR site:")
	}
	output, err := s.web.Do(ctx, remote.Request{URL: s.address + "?" + url.Values{"q": {query}, "format": {"json"}}.Encode()})
	if output["status"] == http.StatusForbidden {
		return nil, guardrails.Errorf(guardrails.Configuration, "SearXNG refused the search. Add json to search.formats in its settings.yml, and check the connection's auth.")
	}
	if err != nil {
		return nil, err
	}
	var page struct{ Results []SearchResult }
	if json.Unmarshal([]byte(data.Text(output["body"])), &page) != nil || page.Results == nil {
		return nil, guardrails.Errorf(guardrails.Configuration, "The searxng connection did not answer with search results. Check its url.")
	}
	return page.Results, nil
}
