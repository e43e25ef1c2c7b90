// Package deliver brings each platform up to date with the store: the replies
// that wait in a thread's outbox, and the current drawing of each run.
package deliver

import (
	"cmp"
	"context"
	"errors"
	"hash/fnv"
	"log/slog"
	"strconv"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/singleflight"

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

	busy    atomic.Int32       // deliveries under way
	opening singleflight.Group // by threadKey, so that runs which share one open one thread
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
// rate-limited one off until the platform allows it.
func (d *Deliverer) patiently(h store.Handler) store.Handler {
	return func(ctx context.Context, job store.Job) (time.Time, error) {
		d.busy.Add(1)
		defer d.busy.Add(-1)
		again, err := h(store.Outlast(ctx), job)
		if limited, ok := errors.AsType[*bot.RateLimited](err); ok {
			if !job.Repeat {
				err = nil // nothing got through that the next call should look for
			}
			return store.Earliest(again, limited.Until), err
		}
		return again, err
	}
}

func (d *Deliverer) platform(address string) (bot.Platform, error) {
	if p := d.Platforms[guardrails.Platform(address)]; p != nil {
		return p, nil
	}
	return nil, &bot.Refused{Reason: guardrails.Platform(address) + " is not set up"}
}

// Put makes a message show a card: it posts it the first time, and later edits
// it if the card has changed. It notes in sent how far it got, even on an error.
// Every card leaves through here, masked and fitted.
func (d *Deliverer) Put(ctx context.Context, sent *conversation.Sent, m bot.Outgoing) error {
	if sent.ID != "" {
		m.To = bot.Destination{Thread: sent.Thread}
	}
	platform, err := d.platform(m.To.String())
	if err = cmp.Or(err, store.LeaseOf(ctx).Err()); err != nil {
		return err
	}
	m.Card = m.Card.Masked(d.Hub.Masker.Text).Fitted()
	files, digest := m.Card.Files, digestOf(m.Card)
	m.Card.Files = nil
	if sent.ID == "" {
		began := time.Now()
		posted, err := platform.Post(ctx, m)
		if err != nil {
			return err
		}
		*sent = conversation.Sent{ID: posted.ID, Thread: posted.Thread, At: began, Digest: digest}
		if posted.Found {
			sent.At, sent.Digest = time.Unix(0, 0), "" // an earlier try's, in whatever state
		}
	}
	if sent.Digest != digest {
		if err := platform.Edit(ctx, sent.ID, m); !settled(err, "edit", m) {
			return err
		}
		sent.Digest = digest
	}
	for ; sent.Files < len(files); sent.Files++ {
		if err := platform.Upload(ctx, sent.Thread, files[sent.Files]); !settled(err, "upload", m) {
			return err
		}
	}
	return nil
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

// digestOf leaves out Notify, so that a change in a group edits nothing.
func digestOf(card conversation.Card) string {
	sum := fnv.New64a()
	sum.Write([]byte(card.Plain()))
	for _, button := range card.Buttons {
		sum.Write([]byte(button.Label + button.Ref))
	}
	return strconv.FormatUint(sum.Sum64(), 36)
}
