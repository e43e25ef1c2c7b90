package deliver

import (
	"cmp"
	"context"
	"strings"
	"time"

	"hubbub/bot"
	"hubbub/conversation"
	"hubbub/guardrails"
	"hubbub/hub/notice"
	"hubbub/hub/people"
	"hubbub/store"
)

// pendingNotice is a notice with how far its delivery has got.
type pendingNotice struct {
	notice.Notice
	Reached map[string]bool `json:"reached,omitempty"`
}

func (d *Deliverer) sendNotice(ctx context.Context, job store.Job) (time.Time, error) {
	tx, n := store.Begin(ctx, d.Hub.Store), pendingNotice{Reached: map[string]bool{}}
	if found, err := tx.Get(notice.Key(job.Key), &n); !found || err != nil {
		return time.Time{}, err
	}
	places, err := d.audience(ctx, n.Notice)
	if guardrails.IsType(err, guardrails.Configuration) {
		err = nil // no later try would find them either
	}
	for i := 0; i < len(places) && err == nil; i++ {
		m := bot.Outgoing{To: places[i], Card: conversation.Card{Text: n.Text}, Tag: job.Key, Repeat: job.Repeat}
		if n.Reached[m.To.String()] {
			continue
		}
		if err = d.Put(ctx, &conversation.Sent{}, m); settled(err, "notice", m) {
			n.Reached[m.To.String()], err = true, nil
		}
	}
	if tx.Put(notice.Key(job.Key), n); err == nil {
		tx.Delete(notice.Key(job.Key))
	}
	return time.Time{}, cmp.Or(tx.Commit(), err)
}

func (d *Deliverer) audience(ctx context.Context, n notice.Notice) (places []bot.Destination, err error) {
	if n.Channel != "" {
		places = append(places, bot.Destination{Channel: n.Channel})
	}
	if len(n.People) == 1 && d.Hub.People.Serves(n.People[0]) && strings.Contains(n.People[0], ":") && !strings.Contains(n.People[0], "@") {
		return append(places, bot.Destination{Account: n.People[0]}), nil // that very account, not its owner's first
	}
	roster, err := d.Hub.People.Roster(ctx, n.People, people.Recent)
	for i := 0; i < min(len(roster), maxCopies) && err == nil; i++ {
		var account string
		if account, err = d.Hub.People.Account(ctx, roster[i], guardrails.Platform(n.Channel)); account != "" && err == nil {
			places = append(places, bot.Destination{Account: account})
		}
	}
	return places, err
}
