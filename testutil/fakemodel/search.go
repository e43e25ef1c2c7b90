package fakemodel

import (
	"errors"
	"slices"
	"strings"
)

// Search is the web search that a request lets the provider make.
type Search struct {
	MaxUses          int
	Allowed, Blocked []string
	Location         Location
}

// Location is where a search is made from.
type Location struct{ City, Region, Country, Timezone string }

type location struct {
	Type string
	Location
}

func (r *Request) offerSearch(s Search, from *location) error {
	switch {
	case s.Allowed != nil && s.Blocked != nil:
		return errors.New("allowed_domains and blocked_domains exclude each other")
	case strings.Contains(strings.Join(slices.Concat(s.Allowed, s.Blocked), " "), "://"):
		return errors.New("a domain has a scheme")
	case from == nil:
	case from.Type != "approximate" || from.Country != "" && len(from.Country) != 2:
		return errors.New("user_location must be approximate, with a two-letter country")
	default:
		s.Location = from.Location
	}
	r.Search = &s
	return nil
}
