package engine

import (
	"context"
	"errors"
	"time"

	"hubbub/hub/run"
	"hubbub/hub/spec"
	"hubbub/store"
)

const definitionPrefix = "definition/"

// A run begins within rewriteAfter of a write of its definition. So no node can
// be starting a run of one that is older, and none need be told of its deletion.
const (
	rewriteAfter = time.Hour
	clockSkew    = time.Hour
)

func (e *Engine) keepDefinition(tx *store.Tx, a *spec.Automation) {
	now := time.Now().Round(0) // by the wall clock, which counts the time that a machine sleeps
	if at, ok := e.written.Get(a.Digest); !ok || now.Sub(at) >= rewriteAfter {
		tx.Put(definitionPrefix+a.Digest, a.Source)
		tx.AfterCommit(func() { e.written.Add(a.Digest, now) })
	}
}

// forgetDefinitions deletes those that no run uses, and that none has begun with since cutoff.
func (e *Engine) forgetDefinitions(ctx context.Context, cutoff time.Time) error {
	used, err := e.definitionsUsedBefore(ctx, cutoff)
	if err != nil {
		return err
	}
	return store.Sweep(ctx, e.Store, definitionPrefix, cutoff.Add(-rewriteAfter-clockSkew), func(_ *store.Tx, record store.Record) error {
		if used[store.LastPart(record.Key)] {
			return nil
		}
		err := e.Store.Commit(ctx, &store.Batch{Expect: map[string]int64{record.Key: record.Version}, Writes: map[string][]byte{record.Key: nil}})
		if errors.Is(err, store.ErrConflict) {
			return nil // a run has just begun with it
		}
		return err
	})
}

// definitionsUsedBefore reads only the oldest runs, of which retention has left few.
func (e *Engine) definitionsUsedBefore(ctx context.Context, cutoff time.Time) (map[string]bool, error) {
	used := map[string]bool{}
	for page := (store.Range{Prefix: string(run.All), Limit: 200}); ; {
		runs, err := store.Begin(ctx, e.Store).Values[run.Run](page)
		if err != nil || len(runs) == 0 {
			return used, err
		}
		for _, r := range runs {
			used[r.Definition] = true
		}
		last := runs[len(runs)-1]
		if last.CreatedAt.After(cutoff) {
			return used, nil
		}
		page.After = page.Prefix + last.ID
	}
}
