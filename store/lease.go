package store

import (
	"context"
	"errors"
	"sync"
	"time"
)

// ErrFenced means that a node's lease has run out, and that another node may have its jobs.
var ErrFenced = errors.New("store: this node has lost touch with the database")

// A Lease is one node's right to run the jobs that it has taken from a shared
// store. It ends before any other node may take them, and never starts again.
// A nil Lease, which is that of a store with one holder, never ends.
type Lease struct {
	// Epoch is a number that no other lease of the store has had.
	Epoch int64

	ctx context.Context
	end context.CancelCauseFunc

	mu    sync.Mutex
	until time.Time
	timer *time.Timer
}

type leaseKey struct{}

// NewLease returns a lease that ends at until, unless it is extended before then.
func NewLease(epoch int64, until time.Time) *Lease {
	l := &Lease{Epoch: epoch, until: until}
	l.ctx, l.end = context.WithCancelCause(context.WithValue(context.Background(), leaseKey{}, l))
	l.timer = time.AfterFunc(time.Until(until), l.End)
	return l
}

// LeaseOf returns the lease under which a Handler was given ctx.
func LeaseOf(ctx context.Context) *Lease {
	l, _ := ctx.Value(leaseKey{}).(*Lease)
	return l
}

// Outlast returns a Handler's context for work that goes on through a shutdown.
// It still ends with the lease.
func Outlast(ctx context.Context) context.Context {
	if l := LeaseOf(ctx); l != nil {
		return l.ctx
	}
	return context.WithoutCancel(ctx)
}

// Context returns a context that carries the lease and ends with it.
func (l *Lease) Context() context.Context { return l.ctx }

// Until returns when the lease ends unless it is extended, or the zero time for never.
func (l *Lease) Until() time.Time {
	if l == nil {
		return time.Time{}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.until
}

// Err returns ErrFenced once the lease has ended. Ask just before an effect: it
// reads the clock, as a process that wakes from a stall runs on ahead of its timers.
func (l *Lease) Err() error {
	if l == nil {
		return nil
	}
	if !time.Now().Before(l.Until()) {
		l.End()
	}
	return context.Cause(l.ctx)
}

// Extend puts off the end of a lease that has not ended.
func (l *Lease) Extend(until time.Time) {
	if l.Err() != nil {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.until = until
	l.timer.Reset(time.Until(until))
}

// End ends the lease now.
func (l *Lease) End() { l.end(ErrFenced) }
