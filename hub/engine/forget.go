package engine

import (
	"context"
	"errors"
	"time"

	"hubbub/hub/run"
	"hubbub/store"
)

// Forget deletes the runs that ended before cutoff, and the uploads, unused
// definitions and idempotency keys that are as old. The audit log is kept.
func (e *Engine) Forget(ctx context.Context, cutoff time.Time) error {
	return errors.Join(
		store.Sweep(ctx, e.Store, string(run.All), cutoff, func(tx *store.Tx, record store.Record) error {
			r, err := run.Load(tx, store.LastPart(record.Key))
			if err != nil || !r.Status.Ended() || !r.EndedAt.Before(cutoff) {
				return err
			}
			e.dropFolder(tx, r.ID, e.Clustered && r.Status == run.Failed) // the others' went as they ended
			return r.Erase(tx)
		}),
		e.forgetDefinitions(ctx, cutoff),
		store.Sweep(ctx, e.Store, receiptPrefix, cutoff, store.Discard),
		store.Sweep(ctx, e.Store, uploadPrefix, cutoff, store.Discard),
	)
}
