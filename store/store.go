// Package store keeps versioned records and timed jobs, and commits them
// together. It knows nothing of what they mean.
package store

import (
	"context"
	"errors"
	"time"
)

// ErrConflict means that a commit's conditions no longer held. Nothing was written.
var ErrConflict = errors.New("store: a record changed since it was read")

// Store is whatever passes the suite in package storetest.
type Store interface {
	// Get returns the record at key. An absent one has version 0.
	Get(ctx context.Context, key string) (Record, error)
	// Scan returns records in the byte order of their keys.
	Scan(ctx context.Context, r Range) ([]Record, error)
	// Commit applies all of b or none of it, and returns once that is on disk.
	Commit(ctx context.Context, b *Batch) error
	// Work hands the due jobs of one kind to h, at most limit at a time and
	// never the same job twice at once. It returns after ctx has ended and
	// every call of h has. A call's context ends with ctx, or with its Lease.
	Work(ctx context.Context, kind string, limit int, h Handler) error
}

// Record is a stored value. No version is ever used twice for a key, even
// after a deletion.
type Record struct {
	Key     string
	Value   []byte
	Version int64
	Changed time.Time
}

// Range selects the keys with a prefix.
type Range struct {
	Prefix  string
	After   string // leaves out this key and those ahead of it in the scan's direction
	Reverse bool
	Limit   int // 0 for all
}

// Batch is one atomic change.
type Batch struct {
	Expect map[string]int64  // the versions that keys must still have
	Writes map[string][]byte // nil deletes
	Counts []Count
	Wakes  []Wake
}

// Count adds one to the decimal number at Key, and is a conflict if that would
// pass Ceiling. Unlike a read and a write, concurrent counts do not collide.
type Count struct {
	Key     string
	Ceiling int
}

// Wake asks that the job of this kind and key start no later than At, and after
// this commit. A job exists once however often it is woken, so a backlog of
// wakes collapses into one call.
type Wake struct {
	Kind, Key string
	At        time.Time
}

// Job is one call of a Handler.
type Job struct {
	Key string
	// Repeat is set when an earlier call may have done part of the work, and
	// then failed or died.
	Repeat bool
	// Woken receives when the job is woken during this call, on whichever node.
	// It lets a long call look at its records early; the next call comes anyway.
	Woken <-chan struct{}
}

// Handler brings whatever job.Key names up to date, and returns when to call it
// again, or the zero time if it is done. A job carries no payload and may be
// called early or twice: the records say what there is to do. After an error
// the job is called again, with back-off unless again says when.
type Handler func(ctx context.Context, job Job) (again time.Time, err error)

// Backoff is the pause before the next call of a job that keeps failing.
func Backoff(failures int) time.Duration {
	return min(250*time.Millisecond<<min(failures-1, 10), time.Minute)
}

// Earliest returns the earlier of two times, where the zero time means never.
func Earliest(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}
