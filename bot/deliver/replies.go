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
		var reply conversation.Reply
		if err := record.Decode(&reply); err != nil {
			return time.Time{}, err
		}
		sent, err := thread.Sent(store.Begin(ctx, d.Hub.Store), reply.Slot)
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
