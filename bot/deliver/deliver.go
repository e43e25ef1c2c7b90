// Package deliver brings each platform up to date with the store: the replies
// that wait in a thread's outbox, the current drawing of each run, and notices.
//
// No card may keep live buttons, whatever is lost between a post and its record.
// So where a message goes is stored before it is posted, a job that is repeated
// looks there for what it may have posted, and on a platform that cannot be
// searched a card gets its buttons only once its id is stored.
package deliver

import (
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"hubbub/bot"
	"hubbub/conversation"
	"hubbub/guardrails"
	"hubbub/hub"
	"hubbub/hub/notice"
	"hubbub/hub/run"
	"hubbub/store"
)

const workers = 128

// Deliverer posts and edits messages.
type Deliverer struct {
	Hub       *hub.Hub
	Platforms map[string]bot.Platform

	busy    atomic.Int32 // deliveries under way
	sharing sharing
}

// Work delivers until ctx ends.
func (d *Deliverer) Work(ctx context.Context) error {
	var jobs errgroup.Group
	jobs.Go(func() error { return d.Hub.Store.Work(ctx, conversation.ReplyJob, workers, d.patiently(d.sendReplies)) })
	jobs.Go(func() error { return d.Hub.Store.Work(ctx, run.ChangedJob, workers, d.patiently(d.showRun)) })
	jobs.Go(func() error { return d.Hub.Store.Work(ctx, notice.Job, workers, d.patiently(d.sendNotice)) })
	return jobs.Wait()
}

// Linger returns once deliveries have died down, or after a few seconds. What
// has not begun when Work then ends is sent after the next start.
func (d *Deliverer) Linger() {
	for range 50 {
		if time.Sleep(100 * time.Millisecond); d.busy.Load() == 0 {
			return
		}
	}
}

// patiently lets a delivery that has begun finish at shutdown, and puts a
// rate-limited one off until the platform allows it. A handler that meets
// another fault as well must return that one, so that the next call is a Repeat.
func (d *Deliverer) patiently(h store.Handler) store.Handler {
	return func(ctx context.Context, job store.Job) (time.Time, error) {
		d.busy.Add(1)
		defer d.busy.Add(-1)
		again, err := h(store.Outlast(ctx), job)
		if limited := rateLimit(err); limited != nil {
			if !job.Repeat {
				err = nil // nothing got through that the next call should look for
			}
			return store.Earliest(again, limited.Until), err
		}
		return again, err
	}
}

// awaitOther puts a delivery off for another, which has been under way since then.
func awaitOther(since time.Time) error {
	return &bot.RateLimited{Until: time.Now().Add(min(max(time.Since(since)/2, 20*time.Millisecond), 2*time.Second))}
}

func (d *Deliverer) platform(address string) (bot.Platform, error) {
	if p := d.Platforms[guardrails.Platform(address)]; p != nil {
		return p, nil
	}
	return nil, &bot.Refused{Reason: guardrails.Platform(address) + " is not set up"}
}

// settled reports whether there is no point in trying again, and logs a refusal.
func settled(err error, what string, m bot.Outgoing) bool {
	if refusal(err) != nil {
		slog.Error("a platform refused a delivery", "what", what, "to", m.To.String(), "reason", err)
		return true
	}
	return err == nil
}

func refusal(err error) *bot.Refused {
	refused, _ := errors.AsType[*bot.Refused](err)
	return refused
}

func unlessRefused(err error) error {
	if _, refused := errors.AsType[*bot.Refused](err); refused {
		return nil
	}
	return err
}

func rateLimit(err error) *bot.RateLimited {
	limited, _ := errors.AsType[*bot.RateLimited](err)
	return limited
}
