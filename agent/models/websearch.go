package models

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"hubbub/agent/llm"
	"hubbub/agent/llm/provider"
	"hubbub/guardrails"
	"hubbub/hub/action"
	"hubbub/hub/data"
)

const (
	defaultSearches = 5
	maxSearches     = 100
)

var (
	domainPattern  = regexp.MustCompile(`^[a-z0-9_-]+(\.[a-z0-9_-]+)*(/[^\s?#*]*)?$`)
	countryPattern = regexp.MustCompile(`^([A-Z]{2})?$`)
)

// webSearch is a step's option of that name.
type webSearch struct {
	llm.WebSearch
	includeSources bool
	searcher       Searcher // nil where the provider searches by itself
}

// CheckWebSearch finds fault with a step's webSearch, passing over its holes.
func CheckWebSearch(written any) error {
	_, err := parseWebSearch(Known(written))
	return err
}

// planSearch prefers the provider's own search, where that can do all that is asked.
func (s *Set) planSearch(written any, config provider.Config) (*webSearch, error) {
	w, err := parseWebSearch(written)
	if err != nil {
		return nil, guardrails.Errorf(guardrails.Validation, "The step cannot use its values: %v.", err)
	}
	if w == nil {
		return nil, nil
	}
	switch err := config.CheckSearch(w.WebSearch); {
	case err == nil:
	case s.Searcher == nil:
		return nil, err
	case w.Location != llm.Location{}:
		return nil, guardrails.Errorf(guardrails.Configuration,
			"This search needs the searxng connection, which cannot honour webSearch.location. Remove it, or choose another provider.")
	default:
		w.searcher = s.Searcher
	}
	return w, nil
}

// parseWebSearch returns nil for no search.
func parseWebSearch(written any) (*webSearch, error) {
	if _, detailed := written.(map[string]any); !detailed {
		on, err := flag("webSearch", written)
		if err != nil {
			return nil, errors.New("webSearch must be true, false, or options such as {maxUses: 3}")
		}
		if !on {
			return nil, nil
		}
		written = nil
	}
	given, err := options("webSearch", written, "maxUses", "includeSources", "allowedDomains", "blockedDomains", "location")
	if err != nil {
		return nil, err
	}
	var w webSearch
	var faults [5]error
	w.MaxUses, faults[0] = Whole("webSearch.maxUses", given["maxUses"], defaultSearches, 1, maxSearches)
	w.includeSources, faults[1] = flag("webSearch.includeSources", given["includeSources"])
	w.AllowedDomains, faults[2] = parseDomains(given, "allowedDomains")
	w.BlockedDomains, faults[3] = parseDomains(given, "blockedDomains")
	w.Location, faults[4] = parseLocation(given["location"])
	if len(w.AllowedDomains) > 0 {
		w.BlockedDomains = nil
	}
	return &w, cmp.Or(faults[:]...)
}

func parseDomains(given data.Object, list string) (domains []string, err error) {
	for _, written := range (action.Call{With: given}).List(list) {
		host, path, _ := strings.Cut(strings.TrimSpace(written), "/")
		switch domain := strings.TrimRight(strings.ToLower(host)+"/"+path, "/"); {
		case domain == "":
		case !domainPattern.MatchString(domain):
			return nil, fmt.Errorf("webSearch.%s has %.80q: write a domain with no scheme, port or *, "+
				"as in example.com or docs.example.com/blog", list, written)
		default:
			domains = append(domains, domain)
		}
	}
	return domains, nil
}

func parseLocation(written any) (llm.Location, error) {
	given, err := options("webSearch.location", written, "city", "region", "country", "timezone")
	l := llm.Location{
		City: trimmed(given["city"]), Region: trimmed(given["region"]),
		Country: strings.ToUpper(trimmed(given["country"])), Timezone: trimmed(given["timezone"]),
	}
	if !countryPattern.MatchString(l.Country) {
		return l, fmt.Errorf("webSearch.location.country is %.40q: use its two-letter code, as in US", given["country"])
	}
	if _, unknown := time.LoadLocation(l.Timezone); unknown != nil || l.Timezone == "Local" {
		return l, fmt.Errorf("webSearch.location.timezone is %.40q: use its IANA name, as in Europe/Paris", l.Timezone)
	}
	return l, err
}

// admits reports whether the lists let a page through.
func (w *webSearch) admits(address string) bool {
	page, err := url.Parse(address)
	if err != nil {
		return false
	}
	host := strings.TrimSuffix(strings.ToLower(page.Hostname()), ".")
	covers := func(domain string) bool {
		if strings.Contains(domain, "/") {
			return strings.HasPrefix(host+page.Path+"/", domain+"/")
		}
		return strings.HasSuffix("."+host, "."+domain)
	}
	if len(w.AllowedDomains) > 0 {
		return slices.ContainsFunc(w.AllowedDomains, covers)
	}
	return !slices.ContainsFunc(w.BlockedDomains, covers)
}

// Sources is the output field of that name. It lists a page once.
func Sources(sources []llm.Source) []any {
	listed := []any{}
	for i, s := range llm.Distinct(sources) {
		details := map[string]any{}
		if s.Excerpt != "" {
			details["excerpt"] = s.Excerpt
		}
		listed = append(listed, map[string]any{
			"type": "source", "sourceType": "url", "id": fmt.Sprintf("source-%d", i+1),
			"url": s.URL, "title": s.Title, "providerMetadata": map[string]any{s.Via: details},
		})
	}
	return listed
}
