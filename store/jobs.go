package store

import (
	"cmp"
	"context"
	"log/slog"
	"time"
)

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
	// Woken receives when the job is woken for now during this call, on whichever node.
	// It lets a long call look at its records early; the next call comes anyway.
	Woken <-chan struct{}
}

// Handler brings whatever job.Key names up to date, and returns when to call it
// again, or the zero time if it is done. A job carries no payload and may be
// called early or twice: the records say what there is to do. After an error
// the job is called again, with back-off unless again says when.
type Handler func(ctx context.Context, job Job) (again time.Time, err error)

// Call is how a store calls h, for a job that has failed so many times in a row.
func (h Handler) Call(ctx context.Context, kind string, job Job, failures int) (again time.Time, failed bool) {
	again, err := h(ctx, job)
	if err == nil {
		return again, false
	}
	if ctx.Err() != nil { // cut short, so whoever comes next has no cause to wait
		return cmp.Or(again, time.Now()), true
	}
	slog.Warn("a job failed and will be tried again", "kind", kind, "key", job.Key, "error", err)
	return cmp.Or(again, time.Now().Add(Backoff(failures+1))), true
}

// MaxBackoff is the longest that Backoff gets.
const MaxBackoff = time.Minute

// Backoff is the pause before the next call of a job that keeps failing.
func Backoff(failures int) time.Duration {
	return min(250*time.Millisecond<<min(failures-1, 10), MaxBackoff)
}

// Earliest returns the earlier of two times, where the zero time means never.
func Earliest(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}

// A Bell wakes one listener, once however often it was rung meanwhile.
type Bell chan struct{}

// NewBell returns a Bell that has not been rung.
func NewBell() Bell { return make(Bell, 1) }

// Ring never waits.
func (b Bell) Ring() {
	select {
	case b <- struct{}{}:
	default:
	}
}
