package postgres

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"

	"hubbub/store"
)

// A ticket is a River job that tells one node to try for a job of ours. Each kind has its own queue.
type ticket struct {
	Job int64 `json:"job"`
}

func (ticket) Kind() string { return "hubbub" }

func (s *Store) startRiver(ctx context.Context) (err error) {
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(s.redeem))
	s.river, err = river.NewClient(riverpgxv5.New(s.riverPool), &river.Config{
		Workers: workers,
		// River does not start without a queue. Work adds the real ones.
		Queues:        map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: 1, FetchPollInterval: time.Hour}},
		FetchCooldown: time.Millisecond, FetchPollInterval: 100 * time.Millisecond,
		JobTimeout:                  -1, // the lease does its job
		CompletedJobRetentionPeriod: time.Second,
		Logger:                      slog.New(newRiverLog()),
	})
	if err != nil {
		return err
	}
	return s.river.Start(context.WithoutCancel(ctx))
}

// A worker is one call of Work.
type worker struct {
	ctx     context.Context
	kind    string
	handler store.Handler
	calls   sync.WaitGroup
}

// Work implements store.Store. The limit is this node's own.
func (s *Store) Work(ctx context.Context, kind string, limit int, h store.Handler) error {
	w := &worker{ctx: ctx, kind: kind, handler: h}
	s.workers.Store(kind, w)
	if err := s.river.Queues().Add(kind, river.QueueConfig{MaxWorkers: limit}); err != nil {
		return err
	}
	<-ctx.Done()
	defer w.calls.Wait()
	return s.river.Queues().Remove(context.WithoutCancel(ctx), kind)
}

// redeem holds River's slot while the job runs, but not through a shutdown:
// River stops one queue at a time, and a long step would keep the others fetching.
func (s *Store) redeem(_ context.Context, t *river.Job[ticket]) error {
	found, _ := s.workers.Load(t.Queue)
	w, done := found.(*worker), make(chan struct{})
	w.calls.Go(func() {
		defer close(done)
		if err := s.call(w, t.Args.Job, t.ID); err != nil && w.ctx.Err() == nil && !errors.Is(err, store.ErrFenced) {
			slog.Warn("a job could not be taken, and will be offered again", "kind", w.kind, "error", err)
		}
	})
	select {
	case <-done:
	case <-w.ctx.Done():
	}
	return nil
}

// call runs a job if it is still free and due.
func (s *Store) call(w *worker, id, ticket int64) error {
	lease := s.lease.Load()
	var key []byte
	var calls int
	err := persist(w.ctx, lease, func(ctx context.Context) error {
		return s.pool.QueryRow(ctx, `SELECT key, calls FROM hubbub_claim($1, $2, $3)`, lease.Epoch, id, ticket).Scan(&key, &calls)
	})
	if errors.Is(err, pgx.ErrNoRows) {
		return nil
	} else if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(lease.Context())
	defer cancel()
	defer context.AfterFunc(w.ctx, cancel)()
	woken := store.NewBell()
	s.running.Store(id, woken)
	again, failed := w.handler.Call(ctx, w.kind, store.Job{Key: string(key), Repeat: calls > 1, Woken: woken}, calls-1)
	s.running.CompareAndDelete(id, woken)

	// The job is this node's until the release gets through, or the lease ends.
	for failures := 1; ; failures++ {
		err := persist(lease.Context(), lease, func(ctx context.Context) error {
			_, err := s.pool.Exec(ctx, `SELECT hubbub_release($1, $2, $3, $4, $5)`, lease.Epoch, id, ticket, delayUntil(again), failed)
			return err
		})
		if err == nil || lease.Err() != nil || w.ctx.Err() != nil {
			return err
		}
		time.Sleep(min(store.Backoff(failures), time.Second))
	}
}

// delayUntil returns nil for never.
func delayUntil(t time.Time) *time.Duration {
	if t.IsZero() {
		return nil
	}
	return new(time.Until(t))
}
