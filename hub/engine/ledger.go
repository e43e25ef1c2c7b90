package engine

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"time"

	"hubbub/guardrails"
	"hubbub/hub/action"
	"hubbub/hub/run"
	"hubbub/store"
)

// A ledger is what a host has yet to commit. It tells of what has already
// happened, so it is held on to while the store is down.
type ledger struct {
	owed     []amendment
	batching bool
}

// An amendment changes the run as it stands, or its journal.
type amendment func(*store.Tx, *run.Run) error

func (h *host) Batch(work func() error) error {
	h.batching = true
	err := work()
	h.batching = false
	return cmp.Or(h.flush(), err)
}

func (h *host) Persist(work func() error) error {
	err := work()
	if !isOutage(err) {
		return err
	}
	slog.Error("a step waits for the store", "run", h.id, "error", err)
	return h.suspendUntil(time.Now().Add(firstPause))
}

// outagePause is the wait before the next try at saving what exists only in memory.
func outagePause(failures int) time.Duration { return min(store.Backoff(failures), 5*time.Second) }

// isOutage tells a failure of the store from an answer.
func isOutage(err error) bool {
	_, isVerdict := guardrails.AsError(err)
	_, isCancellation := errors.AsType[cancellation](err)
	return err != nil && !isVerdict && !isCancellation && !errors.Is(err, action.ErrSuspended) && !errors.Is(err, context.Canceled)
}

func (h *host) reads() *store.Tx { return store.Begin(store.Outlast(h.shutdown), h.Store) }

func (h *host) get(key string, value any) (found bool, err error) {
	err = h.Persist(func() (err error) {
		found, err = h.reads().Get(key, value)
		return err
	})
	return found, err
}

func (h *host) put(key string, value any) error {
	return h.write(func(tx *store.Tx, _ *run.Run) error {
		tx.Put(key, value)
		return nil
	})
}

// write records something that has happened: at once, or in a batch with its next commit.
func (h *host) write(a amendment) error {
	if h.owed = append(h.owed, a); h.batching {
		return nil
	}
	return h.flush()
}

// flush commits what is owed, however long the store takes to come back.
func (h *host) flush() error {
	for failures := 1; len(h.owed) > 0; failures++ {
		err := h.commit()
		if !isOutage(err) {
			return err
		}
		slog.Error("a step's progress could not be saved", "run", h.id, "error", err)
		select {
		case <-h.shutdown.Done():
			_ = h.suspendUntil(time.Now())
			return action.ErrUnsaved
		case <-time.After(outagePause(failures)):
		}
	}
	return nil
}

// change commits an amendment now, with all that is owed. One that fails is not kept.
func (h *host) change(a amendment) error { return h.Persist(func() error { return h.commit(a) }) }

func (h *host) commit(more ...amendment) error {
	return store.Update(store.Outlast(h.shutdown), h.Store, func(tx *store.Tx) error {
		r, err := run.Load(tx, h.id)
		if err != nil {
			return err
		}
		for _, amend := range append(h.owed, more...) {
			if err := amend(tx, r); err != nil {
				return err
			}
		}
		r.SaveProgress(tx)
		tx.AfterCommit(func() { h.run, h.owed = r, nil })
		return nil
	})
}
