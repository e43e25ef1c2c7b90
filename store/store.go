// Package store keeps versioned records and timed jobs, and commits them
// together. It knows nothing of what they mean.
package store

import (
	"context"
	"errors"
	"fmt"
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

// Bounds returns the lowest key that r can hold, and the lowest above it.
func (r Range) Bounds() (from, to string) {
	from, to = r.Prefix, r.Prefix+"\xff" // keys are UTF-8, which has no such byte
	switch {
	case r.After == "":
		return from, to
	case r.Reverse:
		return from, min(to, r.After)
	}
	return max(from, r.After+"\x00"), to
}

// Batch is one atomic change.
type Batch struct {
	Expect map[string]int64  // the versions that keys must still have
	Writes map[string][]byte // nil deletes
	Counts []Count
	Wakes  []Wake
	// Hurry, unless it is nil, lets the commit wait a moment to share the sync of
	// another, and so not hold that one up. It waits no longer once Hurry receives.
	Hurry <-chan struct{}
}

// Count adds one to the decimal number at Key, and is a conflict if that would
// pass Ceiling. Unlike a read and a write, concurrent counts do not collide.
type Count struct {
	Key     string
	Ceiling int
}

// Check refuses a batch that no store can hold.
func (b *Batch) Check() error {
	const maxKey = 2048
	longest := 0
	for key := range b.Writes {
		longest = max(longest, len(key))
	}
	for _, count := range b.Counts {
		longest = max(longest, len(count.Key))
	}
	for _, wake := range b.Wakes {
		longest = max(longest, len(wake.Key))
	}
	if longest > maxKey {
		return fmt.Errorf("store: a key of %d bytes is over the limit of %d", longest, maxKey)
	}
	return nil
}

// NewerFormat is the refusal of a store that a later release has written.
func NewerFormat(found, known string) error {
	return fmt.Errorf("it has format %s and this release reads format %s: upgrade hubbub", found, known)
}
