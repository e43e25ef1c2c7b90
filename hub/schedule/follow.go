package schedule

import (
	"context"
	"log/slog"
	"strings"
	"time"

	"hubbub/hub/catalog"
	"hubbub/store"
)

// deployment is how long the nodes of a cluster may take to agree on a catalog.
const deployment = 10 * time.Minute

// A follower carries one node's catalog into the records. Catalogs have no order,
// so the latest news wins: a node speaks of an automation when it starts and when
// its own copy changes, and never merely because a record differs.
type follower struct {
	*Scheduler
	// seen holds each automation's definition as it was last carried over. It is nil at the start.
	seen map[string]string
	// held are the triggers of which this node started with the version that had just been
	// replaced. It is either an old node about to go, or a rollback, and only time tells.
	held map[string]bool
}

// followCatalog wakes every trigger at the start, and whenever the catalog has changed.
func (s *Scheduler) followCatalog(ctx context.Context) {
	f := follower{Scheduler: s}
	for failures := 0; ctx.Err() == nil; {
		changed := s.hub.Catalog.Changed()
		again, err := f.follow(ctx)
		if err == nil {
			failures = 0
		} else if failures++; ctx.Err() == nil {
			slog.Error("the schedules could not be brought up to date", "error", err)
			again = time.Now().Add(store.Backoff(failures))
		}
		var timer <-chan time.Time
		if !again.IsZero() {
			timer = time.After(time.Until(again))
		}
		select {
		case <-ctx.Done():
		case <-changed:
		case <-timer:
		}
	}
}

// follow returns when the first hold ends, if there is one.
func (f *follower) follow(ctx context.Context) (again time.Time, err error) {
	definitions, held := map[string]string{}, map[string]bool{}
	for _, a := range f.hub.Catalog.List(catalog.Everything) {
		definitions[strings.ToLower(a.ID)] = f.reachOf(a).definition
	}
	err = store.Update(ctx, f.hub.Store, func(tx *store.Tx) error {
		again = time.Time{}
		clear(held)
		records, err := f.records(tx)
		if err != nil {
			return err
		}
		for _, r := range records {
			id := strings.ToLower(r.Automation)
			until, err := f.carry(tx, r, f.seen != nil && f.seen[id] != definitions[id])
			if err != nil {
				return err
			}
			held[r.ID], again = !until.IsZero(), store.Earliest(again, until)
			tx.Wake(job, r.ID, time.Now())
		}
		return nil
	})
	if err == nil {
		f.seen, f.held = definitions, held
	}
	return again, err
}

// carry brings one record up to date if this node has news of it, or says until when that is held.
func (f *follower) carry(tx *store.Tx, r record, changed bool) (until time.Time, err error) {
	if !changed && f.seen != nil && !f.held[r.ID] || !r.Since.IsZero() && f.current(r).agreed() {
		return until, nil
	}
	stored, err := tx.Get(key(r.ID), &r) // a scan sets no condition
	if err != nil || !stored && !r.Since.IsZero() {
		return until, err
	}
	t := f.current(r)
	if !t.agreed() {
		if end := t.Since.Add(deployment); f.hub.Clustered && !changed && t.version == t.Former && time.Now().Before(end) {
			return end, nil
		}
		f.adopt(t)
	}
	tx.Put(key(t.ID), t.record)
	return until, nil
}
