// Package inbox stores each message before it is acknowledged, and hands it to
// the assistant once and in its thread's order.
package inbox

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"time"

	"golang.org/x/sync/errgroup"

	"hubbub/agent/assistant"
	"hubbub/bot"
	"hubbub/bot/deliver"
	"hubbub/conversation"
	"hubbub/store"
)

const workers = 256

// A lane is a queue that each thread has. Its name is also its job's.
type lane string

const (
	ordinary lane = "message"
	// urgent is for "stop", which must not wait behind a model call.
	urgent lane = "urgent"
)

// Inbox implements bot.Sink.
type Inbox struct {
	Store     store.Store
	Assistant *assistant.Assistant
	Deliverer *deliver.Deliverer
}

// Accept implements bot.Sink.
func (in *Inbox) Accept(ctx context.Context, m conversation.Message) (*conversation.Card, error) {
	m.ReceivedAt, m.Text = time.Now(), in.Deliverer.Hub.Masker.Text(m.Text) // a secret must not reach the store
	if m.Command {
		if card := in.Assistant.Aside(ctx, m); card != nil {
			return new(in.Deliverer.Private(*card)), nil
		}
	} else {
		in.Deliverer.Heard(m)
	}
	return nil, store.Update(ctx, in.Store, func(tx *store.Tx) error {
		if !m.Addressed {
			if known, err := m.Key.Known(tx); !known || err != nil {
				return err
			}
		}
		if seen, err := tx.Get(m.Key.Record("seen", m.ID), new(bool)); seen || err != nil {
			return err
		}
		tx.Put(m.Key.Record("seen", m.ID), true)
		enqueue(tx, m)
		return nil
	})
}

func enqueue(tx *store.Tx, m conversation.Message) {
	lane := ordinary
	if assistant.IsUrgent(m.Text) {
		lane = urgent
	}
	tx.Put(m.Key.Record(string(lane), store.NewID()), m)
	tx.Wake(string(lane), string(m.Key), time.Now())
}

// Press implements bot.Sink. A click is never queued.
func (in *Inbox) Press(ctx context.Context, c conversation.Click) conversation.Response {
	return in.Assistant.Press(context.WithoutCancel(ctx), c)
}

// Home implements bot.Sink.
func (in *Inbox) Home(ctx context.Context, account string) ([]conversation.Card, error) {
	cards, err := in.Assistant.Home(ctx, account)
	for i, card := range cards {
		cards[i] = in.Deliverer.Private(card)
	}
	return cards, err
}

// Work handles messages until ctx ends.
func (in *Inbox) Work(ctx context.Context) error {
	var lanes errgroup.Group
	for _, l := range []lane{ordinary, urgent} {
		lanes.Go(func() error {
			return in.Store.Work(ctx, string(l), workers, func(ctx context.Context, job store.Job) (time.Time, error) {
				return in.drain(ctx, l, job)
			})
		})
	}
	return lanes.Wait()
}

func (in *Inbox) drain(ctx context.Context, l lane, job store.Job) (time.Time, error) {
	const page = 50
	waiting, err := in.Store.Scan(ctx, store.Range{Prefix: conversation.Key(job.Key).Record(string(l), ""), Limit: page})
	for i := 0; i < len(waiting) && err == nil; i++ {
		err = store.Update(ctx, in.Store, func(tx *store.Tx) error { return in.handle(tx, l, waiting[i].Key, job.Repeat) })
	}
	if later, ok := errors.AsType[*assistant.Postponed](err); ok {
		return later.Until, nil
	}
	if limited, ok := errors.AsType[*bot.RateLimited](err); ok {
		return limited.Until, err
	}
	if err == nil && len(waiting) == page {
		return time.Now(), nil
	}
	return time.Time{}, err
}

// handle takes a message off its queue in the same commit as all that comes of it.
func (in *Inbox) handle(tx *store.Tx, l lane, key string, repeat bool) (err error) {
	var m conversation.Message
	if found, err := tx.Get(key, &m); !found || err != nil {
		return err
	}
	defer func() {
		if fault := recover(); fault != nil { // or the message would take the bot down at every start
			slog.Error("a message made the assistant panic", "fault", fmt.Sprint(fault), "stack", string(debug.Stack()))
			tx.Reset()
			tx.Delete(key)
			m.Key.Say(tx, conversation.Card{Text: "I hit a fault of my own on that message, and did nothing. An admin will find it in my log."})
			err = nil
		}
	}()
	tx.Delete(key)
	if m.Command || m.Shared {
		return in.relocate(tx, m, repeat)
	}
	overtook := false
	if l == urgent {
		if overtook, err = dropOvertaken(tx, m); err != nil {
			return err
		}
	}
	return in.Assistant.Handle(tx, m, overtook)
}

// dropOvertaken voids the sender's earlier messages that "stop" has passed in
// the queue. One that is being handled then fails to commit.
func dropOvertaken(tx *store.Tx, stop conversation.Message) (dropped bool, err error) {
	waiting, err := tx.Scan(store.Range{Prefix: stop.Key.Record(string(ordinary), "")})
	for i := 0; i < len(waiting) && err == nil; i++ {
		var m conversation.Message
		if _, err = tx.Get(waiting[i].Key, &m); m.From == stop.From && !m.ReceivedAt.After(stop.ReceivedAt) {
			tx.Delete(waiting[i].Key)
			dropped = true
		}
	}
	return dropped, err
}
