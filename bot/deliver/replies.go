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
	if err != nil {
		return time.Time{}, err
	}
	var editErr error
	for _, record := range waiting {
		var reply conversation.Reply
		if err := record.Decode(&reply); err != nil {
			return time.Time{}, err
		}
		tx := store.Begin(ctx, d.Hub.Store)
		sent, err := thread.Sent(tx, reply.Slot)
		if err != nil {
			return time.Time{}, err
		}
		isEdit := sent.ID != ""
		if isEdit && editErr != nil {
			continue
		}
		before := sent
		m := bot.Outgoing{To: bot.Destination{Thread: thread}, Card: reply.Card, Tag: reply.Slot, Repeat: job.Repeat}
		if err = d.Put(ctx, &sent, m); settled(err, "post", m) {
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
