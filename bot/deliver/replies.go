package deliver

import (
	"cmp"
	"context"
	"time"

	"hubbub/bot"
	"hubbub/conversation"
	"hubbub/store"
)

// sendReplies empties a thread's outbox, in order. An edit that has to wait
// holds up only the later edits, since new messages matter more.
func (d *Deliverer) sendReplies(ctx context.Context, job store.Job) (time.Time, error) {
	thread := conversation.Key(job.Key)
	waiting, err := d.Hub.Store.Scan(ctx, store.Range{Prefix: thread.Record("out", "")})
	if err != nil || len(waiting) == 0 {
		return time.Time{}, err
	}
	to := bot.Destination{Thread: thread}
	shared, err := d.exposed(ctx, to)
	if err != nil {
		return time.Time{}, err
	}
	var editErr error
	for _, record := range waiting {
		reply, sent, err := pendingReply(store.Begin(ctx, d.Hub.Store), thread, record)
		if err != nil {
			return time.Time{}, err
		}
		isEdit := sent.ID != ""
		if isEdit && editErr != nil {
			continue
		}
		if shared && !reply.Open {
			reply.Card = withheld
		}
		before, tx := sent, store.Begin(ctx, d.Hub.Store)
		m := bot.Outgoing{To: to, Card: reply.Card, Tag: reply.Slot, Repeat: job.Repeat, Since: record.Changed}
		err = d.update(ctx, &sent, m, func() error {
			defer tx.Reset()
			thread.SetSent(tx, reply.Slot, sent)
			return tx.Commit()
		})
		if settled(err, "post", m) {
			sent.At, err = cmp.Or(sent.At, time.Now()), nil
			tx.Delete(record.Key)
		}
		if sent != before {
			thread.SetSent(tx, reply.Slot, sent)
		}
		if err := tx.Commit(); err != nil {
			return time.Time{}, err
		}
		if err != nil && !isEdit {
			return time.Time{}, err
		}
		editErr = cmp.Or(editErr, err)
	}
	return time.Time{}, editErr
}

// followReplies keeps a run's first message behind what the assistant said before the run began.
func (s *showing) followReplies() error {
	const patience = time.Minute // a reply that is stuck must not keep a run from being heard of
	thread := s.Home.Thread
	if len(s.Sent) > 0 || thread == "" || time.Since(s.run.CreatedAt) > patience {
		return nil
	}
	waiting, err := s.Hub.Store.Scan(s.ctx, store.Range{Prefix: thread.Record("out", "")})
	if err != nil {
		return err
	}
	for _, record := range waiting {
		_, sent, err := pendingReply(s.reads, thread, record)
		if err != nil {
			return err
		}
		if sent.ID == "" && !record.Changed.After(s.run.CreatedAt) {
			return awaitOther(s.run.CreatedAt)
		}
	}
	return nil
}

// pendingReply reads a record of the outbox, and what its slot holds so far.
func pendingReply(tx *store.Tx, thread conversation.Key, record store.Record) (reply conversation.Reply, sent conversation.Sent, err error) {
	if err = record.Decode(&reply); err == nil {
		sent, err = thread.Sent(tx, reply.Slot)
	}
	return reply, sent, err
}
