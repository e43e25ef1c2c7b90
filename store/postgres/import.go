package postgres

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"hubbub/store"
)

// ErrInUse means that a database has records of hubbub's already.
var ErrInUse = errors.New("hubbub has used that database already")

// Import copies all the records of a store that is at rest, and its jobs, to the
// unused database at url. It is one transaction. It returns how many records there were.
func Import(ctx context.Context, url string, from store.Store, jobs []store.Wake) (records int, err error) {
	config, err := parse(url)
	if err != nil {
		return 0, err
	}
	pool, err := connect(ctx, config, 1, synced)
	if err != nil {
		return 0, err
	}
	defer pool.Close()
	if err = prepare(ctx, pool); err == nil {
		err = pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) (err error) {
			if records, err = importRecords(ctx, tx, from); err != nil {
				return err
			}
			return importJobs(ctx, tx, jobs)
		})
	}
	if err != nil {
		return 0, fmt.Errorf("copy to %s: %w", name(config), err)
	}
	return records, nil
}

func importRecords(ctx context.Context, tx pgx.Tx, from store.Store) (int, error) {
	if _, err := tx.Exec(ctx, `SET LOCAL idle_in_transaction_session_timeout = 0; LOCK hubbub_record`); err != nil {
		return 0, err
	}
	var used bool
	var version int64
	if err := tx.QueryRow(ctx, `SELECT EXISTS (SELECT FROM hubbub_record), nextval('hubbub_version')`).Scan(&used, &version); err != nil {
		return 0, err
	} else if used {
		return 0, ErrInUse
	}
	var page []store.Record
	next := store.Range{Limit: 32} // few, as one may be an uploaded file
	copied, err := tx.CopyFrom(ctx, pgx.Identifier{"hubbub_record"}, []string{"key", "value", "version", "changed"}, pgx.CopyFromFunc(func() (row []any, err error) {
		if len(page) == 0 {
			if page, err = from.Scan(ctx, next); len(page) == 0 {
				return nil, err
			}
		}
		record := page[0]
		page, next.After = page[1:], record.Key
		return []any{[]byte(record.Key), record.Value, version, record.Changed}, nil
	}))
	return int(copied), err
}

func importJobs(ctx context.Context, tx pgx.Tx, jobs []store.Wake) error {
	_, err := tx.CopyFrom(ctx, pgx.Identifier{"hubbub_job"}, []string{"kind", "key", "due", "calls"}, pgx.CopyFromSlice(len(jobs), func(i int) ([]any, error) {
		calls := 0
		if time.Until(jobs[i].At) <= store.MaxBackoff { // it may have been cut short, or have failed
			calls = 1
		}
		return []any{jobs[i].Kind, []byte(jobs[i].Key), jobs[i].At, calls}, nil
	}))
	if err == nil {
		_, err = tx.Exec(ctx, `SELECT hubbub_ticket(j) FROM hubbub_job j; ANALYZE hubbub_record, hubbub_job, river_job`)
	}
	return err
}
