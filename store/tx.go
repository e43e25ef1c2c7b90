package store

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"
)

// Tx gathers a Batch. It commits only if every record that it got is unchanged.
// Get sees the transaction's own writes; scans do not, and set no conditions.
type Tx struct {
	ctx   context.Context
	store Store
	batch Batch
	after []func()
	err   error
}

// Update commits what change does, and calls it again if another commit got
// there first. So change must have no effect outside the transaction.
func Update(ctx context.Context, s Store, change func(*Tx) error) error {
	for {
		tx := Begin(ctx, s)
		if err := change(tx); err != nil {
			return err
		}
		if err := tx.Commit(); !errors.Is(err, ErrConflict) {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
}

// Begin returns an empty transaction. One that only reads needs no ending.
func Begin(ctx context.Context, s Store) *Tx {
	return &Tx{ctx: ctx, store: s, batch: Batch{Expect: map[string]int64{}, Writes: map[string][]byte{}}}
}

// Reset forgets all that the transaction was to do.
func (tx *Tx) Reset() { *tx = *Begin(tx.ctx, tx.store) }

// Context returns the context that the transaction began with.
func (tx *Tx) Context() context.Context { return tx.ctx }

// Commit applies the transaction, or returns ErrConflict.
func (tx *Tx) Commit() error {
	if tx.err != nil || len(tx.batch.Writes)+len(tx.batch.Counts)+len(tx.batch.Wakes) == 0 {
		return tx.err
	}
	if err := tx.store.Commit(tx.ctx, &tx.batch); err != nil {
		return err
	}
	for _, f := range tx.after {
		f()
	}
	return nil
}

// Get decodes the JSON record at key into value, and reports whether there is one.
func (tx *Tx) Get(key string, value any) (bool, error) {
	data, written := tx.batch.Writes[key]
	if !written {
		record, err := tx.store.Get(tx.ctx, key)
		if err != nil {
			return false, err
		}
		if _, seen := tx.batch.Expect[key]; !seen {
			tx.batch.Expect[key] = record.Version
		}
		data = record.Value
	}
	if data == nil {
		return false, nil
	}
	return true, Record{Key: key, Value: data}.Decode(value)
}

// Scan returns the committed records in r.
func (tx *Tx) Scan(r Range) ([]Record, error) { return tx.store.Scan(tx.ctx, r) }

// Put writes value as JSON. If it cannot be encoded, Commit says so.
func (tx *Tx) Put(key string, value any) {
	data, err := json.Marshal(value)
	if err != nil {
		tx.err = fmt.Errorf("encode %s: %w", key, err)
	}
	tx.batch.Writes[key] = data
}

// Delete removes the record at key, if there is one.
func (tx *Tx) Delete(key string) { tx.batch.Writes[key] = nil }

// Count adds a Count to the transaction.
func (tx *Tx) Count(key string, ceiling int) {
	tx.batch.Counts = append(tx.batch.Counts, Count{key, ceiling})
}

// Wake adds a Wake to the transaction.
func (tx *Tx) Wake(kind, key string, at time.Time) {
	tx.batch.Wakes = append(tx.batch.Wakes, Wake{kind, key, at})
}

// Unhurried marks the last commit of a job's call, for which nobody waits unless the job is woken.
func (tx *Tx) Unhurried(job Job) { tx.batch.Hurry = job.Woken }

// AfterCommit calls f once the transaction is on disk.
func (tx *Tx) AfterCommit(f func()) { tx.after = append(tx.after, f) }

// Decode reads the record's JSON into value.
func (r Record) Decode(value any) error {
	if err := json.Unmarshal(r.Value, value); err != nil {
		return fmt.Errorf("decode %s: %w", r.Key, err)
	}
	return nil
}

// Values returns the decoded records in r.
func (tx *Tx) Values[T any](r Range) ([]T, error) {
	records, err := tx.Scan(r)
	values := make([]T, len(records))
	for i := 0; i < len(records) && err == nil; i++ {
		err = records[i].Decode(&values[i])
	}
	return values, err
}

// Sweep shows visit every record under prefix that has not changed since
// cutoff, and commits what it does, a page at a time.
func Sweep(ctx context.Context, s Store, prefix string, cutoff time.Time, visit func(*Tx, Record) error) error {
	page := Range{Prefix: prefix, Limit: 200}
	for ctx.Err() == nil {
		records, err := s.Scan(ctx, page)
		if err != nil || len(records) == 0 {
			return err
		}
		err = Update(ctx, s, func(tx *Tx) error {
			for _, record := range records {
				if !record.Changed.Before(cutoff) {
					continue
				}
				if err := visit(tx, record); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
		page.After = records[len(records)-1].Key
	}
	return ctx.Err()
}

// Discard is the visitor with which Sweep deletes what it finds.
func Discard(tx *Tx, record Record) error {
	tx.Delete(record.Key)
	return nil
}
