// Package catalog holds the automations and finds them.
package catalog

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"hubbub/hub/input"
	"hubbub/hub/search"
	"hubbub/hub/spec"
)

// Catalog is the automations of the files, and those that connections publish.
type Catalog struct {
	current atomic.Pointer[edition]

	mu       sync.Mutex
	bySource map[string][]*spec.Automation
}

// An edition is the catalog at one moment. It never changes.
type edition struct {
	all   []*spec.Automation
	byID  map[string]*spec.Automation
	named map[string][]*spec.Automation
	index *search.Index
	// replaced is closed when another edition takes its place.
	replaced chan struct{}
}

// Filter says which automations a search may return.
type Filter func(*spec.Automation) bool

// Everything is the Filter that hides nothing.
func Everything(*spec.Automation) bool { return true }

// Within narrows f to a workspace and a collection, where they are not empty.
func (f Filter) Within(workspace, collection string) Filter {
	return func(a *spec.Automation) bool {
		return (workspace == "" || strings.EqualFold(a.Workspace, workspace)) &&
			(collection == "" || strings.EqualFold(a.Collection, collection)) && f(a)
	}
}

// New returns a catalog of the files' automations.
func New(files []*spec.Automation) *Catalog {
	c := &Catalog{bySource: map[string][]*spec.Automation{}}
	c.Publish("", files)
	return c
}

// Publish replaces what a connection has in the catalog. A file keeps its id.
func (c *Catalog) Publish(connection string, automations []*spec.Automation) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.bySource[connection] = automations
	var all []*spec.Automation
	taken := map[string]bool{}
	for _, source := range slices.Sorted(maps.Keys(c.bySource)) {
		for _, a := range c.bySource[source] {
			if id := strings.ToLower(a.ID); !taken[id] {
				all, taken[id] = append(all, a), true
			}
		}
	}
	if old := c.current.Swap(index(all)); old != nil {
		close(old.replaced)
	}
}

// Changed returns a channel that the next Publish closes.
func (c *Catalog) Changed() <-chan struct{} { return c.current.Load().replaced }

func index(all []*spec.Automation) *edition {
	slices.SortFunc(all, func(a, b *spec.Automation) int { return strings.Compare(a.ID, b.ID) })
	c := &edition{all: all, byID: map[string]*spec.Automation{}, named: map[string][]*spec.Automation{}, replaced: make(chan struct{})}
	docs := make([]search.Document, len(all))
	for i, a := range all {
		c.byID[strings.ToLower(a.ID)] = a
		for _, name := range slices.Compact([]string{input.Fold(a.ID), input.Fold(a.Name)}) {
			c.named[name] = append(c.named[name], a)
		}
		docs[i] = search.Document{
			ID: a.ID, Name: a.Name, Description: a.Description, Workspace: a.Workspace,
			Collection: a.Collection, Tags: a.Tags, Examples: a.Examples,
		}
		for _, in := range a.Inputs {
			docs[i].Inputs = append(docs[i].Inputs, search.Input{Name: in.Name, Description: in.Description, Options: in.Options})
		}
	}
	c.index = search.NewIndex(docs)
	return c
}

// Get returns the automation with this id, or nil.
func (c *Catalog) Get(id string) *spec.Automation { return c.current.Load().byID[strings.ToLower(id)] }

// List returns the automations that pass, ordered by id.
func (c *Catalog) List(keep Filter) []*spec.Automation { return filtered(c.current.Load().all, keep) }

// Named returns the automation with this id, or else those with this name,
// whatever the case and separators.
func (c *Catalog) Named(name string, keep Filter) []*spec.Automation {
	if a := c.Get(name); a != nil && keep(a) {
		return []*spec.Automation{a}
	}
	return filtered(c.current.Load().named[input.Fold(name)], keep)
}

func filtered(all []*spec.Automation, keep Filter) (kept []*spec.Automation) {
	for _, a := range all {
		if keep(a) {
			kept = append(kept, a)
		}
	}
	return kept
}

// Matches is the answer to a search.
type Matches struct {
	Ranked []*spec.Automation
	// Close is how many of them are worth offering to a person.
	Close int
	// Certain is set if the first is the one that was meant.
	Certain bool
}

// Search ranks the automations for a request.
func (c *Catalog) Search(query string, limit int, keep Filter) Matches {
	e := c.current.Load()
	result := e.index.Search(query, limit, func(doc int) bool { return keep(e.all[doc]) })
	matches := Matches{Close: result.Close, Certain: result.Verdict == search.Certain}
	for _, hit := range result.Hits {
		matches.Ranked = append(matches.Ranked, e.all[hit.Doc])
	}
	return matches
}
