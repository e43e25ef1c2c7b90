// Package postgres is the shared store: any number of nodes on one PostgreSQL
// database, with River to carry jobs to them.
package postgres

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"

	"hubbub/store"
)

// Store implements store.Store.
type Store struct {
	// The lease has a pool to itself, so that no load can keep it from being renewed.
	pool, leasePool, riverPool *pgxpool.Pool
	river                      *river.Client[pgx.Tx]

	lease   atomic.Pointer[store.Lease]
	slots   chan *slot
	workers sync.Map // kind to *worker
	running sync.Map // job id to the chan that tells its call of a wake

	stopKeeping context.CancelFunc
	keeping     sync.WaitGroup
}

// Open joins the cluster at url, and sets up or upgrades its tables if need be.
func Open(ctx context.Context, url string) (*Store, error) {
	config, err := parse(url)
	if err != nil {
		return nil, err
	}
	s := &Store{slots: newSlots(int(config.MaxConns))}
	if err := s.open(ctx, config); err != nil {
		s.closePools()
		return nil, fmt.Errorf("open the store %s: %w", name(config), err)
	}
	return s, nil
}

// Try reports whether the database at url can be used. Unlike Open, it leaves it fit for Import.
func Try(ctx context.Context, url string) error {
	config, err := parse(url)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	conn, err := pgx.ConnectConfig(ctx, config.ConnConfig)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	var hasSchema bool
	if err = conn.QueryRow(ctx, `SELECT current_schema() IS NOT NULL`).Scan(&hasSchema); err == nil && !hasSchema {
		err = errors.New("search_path names no schema that this user can use: make one with CREATE SCHEMA")
	}
	return err
}

func (s *Store) open(ctx context.Context, config *pgxpool.Config) (err error) {
	if s.pool, err = connect(ctx, config, config.MaxConns, synced); err != nil {
		return err
	}
	if s.leasePool, err = connect(ctx, config, 1, synced); err != nil {
		return err
	}
	if s.riverPool, err = connect(ctx, config, riverConns, unsynced); err != nil {
		return err
	}
	if err := prepare(ctx, s.pool); err != nil {
		return err
	}
	if err := s.join(ctx); err != nil {
		return err
	}
	if err := s.startRiver(ctx); err != nil {
		return err
	}
	ctx, s.stopKeeping = context.WithCancel(context.WithoutCancel(ctx))
	s.keeping.Go(func() { every(ctx, beat, s.keepLease) })
	s.keeping.Go(func() { every(ctx, reapEvery, s.reap) })
	return nil
}

// Close leaves the cluster. Calls of Work must have returned.
func (s *Store) Close() error {
	defer s.closePools()
	s.stopKeeping()
	s.keeping.Wait()
	ctx, cancel := context.WithTimeout(context.Background(), leaseLife)
	defer cancel()
	s.leave(ctx)
	return s.river.Stop(ctx)
}

func (s *Store) closePools() {
	for _, pool := range []*pgxpool.Pool{s.pool, s.leasePool, s.riverPool} {
		if pool != nil {
			pool.Close()
		}
	}
}

// Get implements store.Store.
func (s *Store) Get(ctx context.Context, key string) (store.Record, error) {
	record := store.Record{Key: key}
	err := persist(ctx, s.leaseFor(ctx), func(ctx context.Context) error {
		return s.pool.QueryRow(ctx, `SELECT value, version, changed FROM hubbub_record WHERE key = $1`, []byte(key)).
			Scan(&record.Value, &record.Version, &record.Changed)
	})
	if errors.Is(err, pgx.ErrNoRows) {
		err = nil
	}
	return record, err
}

// Scan implements store.Store.
func (s *Store) Scan(ctx context.Context, r store.Range) (records []store.Record, err error) {
	query := `SELECT key, value, version, changed FROM hubbub_record WHERE key >= $1 AND key < $2 ORDER BY key`
	if r.Reverse {
		query += ` DESC`
	}
	from, to := r.Bounds()
	err = persist(ctx, s.leaseFor(ctx), func(ctx context.Context) (err error) {
		rows, _ := s.pool.Query(ctx, query+` LIMIT nullif($3::bigint, 0)`, []byte(from), []byte(to), r.Limit) // the rows have the error
		records, err = pgx.CollectRows(rows, func(row pgx.CollectableRow) (record store.Record, err error) {
			var key []byte
			err = row.Scan(&key, &record.Value, &record.Version, &record.Changed)
			record.Key = string(key)
			return record, err
		})
		return err
	})
	return records, err
}
