package engine

import (
	"context"
	"errors"
	"time"

	"hubbub/hub/run"
	"hubbub/store"
)

// Forget deletes the runs that ended before cutoff, and the uploads and
// idempotency keys that are as old. The audit log is kept.
func (e *Engine) Forget(ctx context.Context, cutoff time.Time) error {
	return errors.Join(
		store.Sweep(ctx, e.Store, string(run.All), cutoff, func(tx *store.Tx, record store.Record) error {
			r, err := run.Load(tx, store.LastPart(record.Key))
			if err != nil || !r.Status.Ended() || !r.EndedAt.Before(cutoff) {
				return err
			}
			tx.AfterCommit(func() { e.removeScratch(r.ID) })
			return r.Erase(tx)
		}),
		store.Sweep(ctx, e.Store, receiptPrefix, cutoff, store.Discard),
		store.Sweep(ctx, e.Store, uploadPrefix, cutoff, store.Discard),
	)
}
