package hub

import (
	"context"
	"errors"
	"slices"
	"strings"

	"hubbub/guardrails"
	"hubbub/hub/catalog"
	"hubbub/hub/people"
	"hubbub/hub/run"
	"hubbub/hub/spec"
	"hubbub/store"
)

const (
	// maxExamined bounds the runs that one page reads, where no index can pick out the reader's.
	maxExamined = 2000
	// maxOwned is the most automations whose indexes are worth merging for their owner.
	maxOwned = 100
	// MaxAwaiting is the most runs that Awaiting returns.
	MaxAwaiting = 50
)

// Automations returns a page of those that pass, by id, and where the next page starts.
func (h *Hub) Automations(keep catalog.Filter, after string, limit int) (page []*spec.Automation, next string) {
	wanted := limit + 1
	page = h.Catalog.List(func(a *spec.Automation) bool {
		if wanted == 0 || a.ID <= after || !keep(a) {
			return false
		}
		wanted--
		return true
	})
	if len(page) > limit {
		return page[:limit], page[limit-1].ID
	}
	return page, ""
}

// Query selects runs. Its empty fields select everything.
type Query struct {
	Status     run.Status
	Automation string
	Requester  string
	After      string
	Limit      int
}

// Runs returns a page of the runs that someone may read, newest first, and
// where the next page starts. A short page is not the end; an empty next is.
func (h *Hub) Runs(ctx context.Context, who guardrails.Person, q Query) (views []View, next string, err error) {
	reader, unions := h.newReader(ctx, who), []run.Union{}
	if a := h.Catalog.Get(q.Automation); a != nil {
		q.Automation = a.ID // in whatever letter case it was given
	}
	if q.Automation != "" {
		unions = append(unions, run.Union{run.ByAutomation(q.Automation)})
	}
	if q.Requester != "" {
		unions = append(unions, run.Union{run.ByRequester(q.Requester)})
	}
	if q.Status != "" {
		withStatus, err := run.WithStatus(reader.tx, q.Status)
		if err != nil {
			return nil, "", err
		}
		unions = append(unions, withStatus)
	}
	if q.Requester != who.ID {
		if theirs, err := reader.concerns(q.Automation); err != nil {
			return nil, "", err
		} else if theirs != nil {
			unions = append(unions, theirs)
		}
	}
	return reader.page(unions, q.After, q.Limit, func(v View) bool { return q.Status == "" || q.Status == v.Status })
}

// Awaiting returns the newest runs that wait for someone's own vote.
func (h *Hub) Awaiting(ctx context.Context, who guardrails.Person) ([]View, error) {
	reader := h.newReader(ctx, who)
	theirs, err := run.AwaitingFrom(reader.tx, reader.isAmong)
	if err != nil {
		return nil, err
	}
	views, _, err := reader.page([]run.Union{theirs}, "", MaxAwaiting, func(v View) bool {
		return v.Pending() != nil && h.MayVote(ctx, who, v.Run, v.Pending()) == nil
	})
	return views, err
}

// A reader is someone who lists runs. The indexes only spare them the runs of
// others: Hub.Run judges each one that is shown.
type reader struct {
	*Hub
	tx    *store.Tx
	who   guardrails.Person
	among map[string]bool
}

func (h *Hub) newReader(ctx context.Context, who guardrails.Person) reader {
	return reader{h, store.Begin(ctx, h.Store), who, map[string]bool{}}
}

func (r reader) page(unions []run.Union, after string, limit int, wanted func(View) bool) (views []View, next string, err error) {
	examined := 0
	for id, err := range run.Select(r.tx, after, unions...) {
		if err != nil {
			return nil, "", err
		}
		if len(views) == limit || examined == maxExamined {
			return views, after, nil
		}
		view, err := r.Run(r.tx, r.who, id)
		if err == nil && wanted(view) {
			views = append(views, view)
		} else if _, refused := guardrails.AsError(err); err != nil && !refused { // a failed look-up hides that run, not the page
			return nil, "", err
		}
		after = id
		examined++
	}
	return views, "", nil
}

// concerns returns the runs that the reader requested, was asked to approve or
// owns. It returns nil if they may see too much else for that to help.
func (r reader) concerns(automation string) (run.Union, error) {
	// Only its runs know the owner of an automation that has been removed.
	if r.isNamed(people.Admins) || automation != "" && r.Catalog.Get(automation) == nil {
		return nil, nil
	}
	owned := r.Catalog.List(func(a *spec.Automation) bool { return (automation == "" || a.ID == automation) && r.isNamed(a.Owner) })
	if len(owned) > maxOwned {
		return nil, nil
	}
	waiting, err := run.AwaitingFrom(r.tx, r.isAmong)
	decided, also := run.OncePutTo(r.tx, r.isAmong)
	theirs := slices.Concat(waiting, decided)
	for _, a := range owned {
		theirs = append(theirs, run.ByAutomation(a.ID))
	}
	for _, id := range r.ids() {
		theirs = append(theirs, run.ByRequester(id))
	}
	return theirs, errors.Join(err, also)
}

// ids returns those that the reader may have made requests under. Without an entry
// in `people` they have one on each platform, which only their email ties together.
func (r reader) ids() []string {
	ids := append([]string{r.who.ID}, r.who.Accounts...)
	for _, platform := range []string{"slack", "teams"} {
		if !r.People.Serves(platform+":") || slices.ContainsFunc(ids, func(id string) bool { return strings.HasPrefix(id, platform+":") }) {
			continue
		}
		for _, email := range r.who.Emails {
			if account, err := r.People.Account(r.tx.Context(), email, platform); err == nil && account != "" {
				ids = append(ids, account)
			}
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

func (r reader) isAmong(names []string) bool { return slices.ContainsFunc(names, r.isNamed) }

// isNamed takes a failed look-up for a no, and does not try it again.
func (r reader) isNamed(name string) bool {
	named, asked := r.among[name]
	if !asked {
		named, _ = r.People.Among(r.tx.Context(), r.who, []string{name}, people.Recent)
		r.among[name] = named
	}
	return named
}
