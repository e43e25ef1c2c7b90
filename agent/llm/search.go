package llm

import (
	"encoding/json"
	"slices"
)

// WebSearch lets a model search the web while it writes one reply.
type WebSearch struct {
	MaxUses int
	// At most one of the lists is set. A domain covers its subdomains, unless it carries a path.
	AllowedDomains, BlockedDomains []string
	Location                       Location
}

// Location is roughly where a search is made from.
type Location struct {
	City     string `json:"city,omitempty"`
	Region   string `json:"region,omitempty"`
	Country  string `json:"country,omitempty"` // two capital letters
	Timezone string `json:"timezone,omitempty"`
}

// Approximate is the location as a vendor's user_location.
func (l Location) Approximate() json.RawMessage {
	encoded, _ := json.Marshal(struct { // strings always encode
		Type string `json:"type"`
		Location
	}{"approximate", l})
	return encoded
}

// Source is a page that a search found.
type Source struct {
	URL   string `json:"url"`
	Title string `json:"title,omitempty"`
	// Via is what found it: openai, anthropic or searxng.
	Via string `json:"via"`
	// Excerpt is the passage that the reply cites, or that the search showed.
	Excerpt string `json:"excerpt,omitempty"`
}

// Distinct keeps the first source for each page.
func Distinct(sources []Source) []Source {
	seen := map[string]bool{"": true}
	return slices.DeleteFunc(slices.Clone(sources), func(s Source) bool {
		known := seen[s.URL]
		seen[s.URL] = true
		return known
	})
}
