package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"time"

	"github.com/jackc/pgx/v5"

	"hubbub/store"
)

const (
	// leaseLife is how long the others wait for a silent node. It gives up its
	// own work a margin earlier, by its own clock.
	leaseLife = 10 * time.Second
	margin    = 2 * time.Second
	beat      = 500 * time.Millisecond
	reapEvery = time.Second
)

// Ready returns store.ErrFenced while the node has no lease.
func (s *Store) Ready() error { return s.lease.Load().Err() }

// leaseFor holds a job to the lease that it began under, even once the node has another.
func (s *Store) leaseFor(ctx context.Context) *store.Lease {
	return cmp.Or(store.LeaseOf(ctx), s.lease.Load())
}

func (s *Store) join(ctx context.Context) error {
	host, _ := os.Hostname() // only for whoever reads the table
	asked := time.Now()
	var epoch int64
	err := s.leasePool.QueryRow(ctx, `INSERT INTO hubbub_lease (holder, expires) VALUES ($1, clock_timestamp() + $2) RETURNING epoch`,
		fmt.Sprint(host, ", process ", os.Getpid()), leaseLife).Scan(&epoch)
	if err == nil {
		s.lease.Store(store.NewLease(epoch, asked.Add(leaseLife-margin)))
	}
	return err
}

// keepLease renews the lease, or takes a new one if it has ended.
func (s *Store) keepLease(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, (leaseLife-margin)/2) // leaves time to try a new connection
	defer cancel()
	lease := s.lease.Load()
	if lease.Err() != nil {
		err := s.join(ctx)
		if err == nil {
			slog.Warn("this node had lost its lease, and has joined again; the work that it had goes on elsewhere")
		}
		return err
	}
	asked := time.Now()
	var woken []int64
	err := s.leasePool.QueryRow(ctx, `
		UPDATE hubbub_lease SET expires = clock_timestamp() + $2 WHERE epoch = $1 AND expires > clock_timestamp()
		RETURNING ARRAY(SELECT id FROM hubbub_job WHERE epoch = $1 AND due <= now())`, lease.Epoch, leaseLife).Scan(&woken)
	if errors.Is(err, pgx.ErrNoRows) {
		lease.End()
		return nil
	} else if err != nil {
		return err
	}
	lease.Extend(asked.Add(leaseLife - margin))
	for _, id := range woken {
		if call, ok := s.running.Load(id); ok {
			call.(store.Bell).Ring()
		}
	}
	return nil
}

func (s *Store) reap(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, tryLimit)
	defer cancel()
	_, err := s.pool.Exec(ctx, `SELECT hubbub_reap()`)
	return err
}

// leave spares the others the wait. If it fails, the lease runs out by itself.
func (s *Store) leave(ctx context.Context) {
	lease := s.lease.Load()
	lease.End()
	if _, err := s.leasePool.Exec(ctx, `UPDATE hubbub_lease SET expires = '-infinity' WHERE epoch = $1`, lease.Epoch); err != nil {
		slog.Warn("the lease could not be handed back", "error", err)
	}
}

// every calls chore until ctx ends, and logs the first of a series of failures.
func every(ctx context.Context, period time.Duration, chore func(context.Context) error) {
	var failing error
	for ticks := time.Tick(period); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		err := chore(ctx)
		if err != nil && failing == nil && ctx.Err() == nil {
			slog.Error("the database does not answer", "error", err)
		}
		failing = err
	}
}
