package deliver

import (
	"cmp"
	"context"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"hubbub/bot"
	"hubbub/conversation"
)

// trusted is how long it is taken as known whether a channel is shared.
const trusted = 15 * time.Second

// withheld takes the place of a card in a channel that has become shared.
var withheld = conversation.Card{
	Text: "Another organisation can now read this channel, so I do not show this here. Runs report to their requesters directly, and you can write to me directly too.",
}

// sharing is what this node last learnt of which channels another organisation can read.
type sharing struct {
	known  sync.Map // a finding for each channel
	asking singleflight.Group
}

type finding struct {
	shared bool
	at     time.Time
}

// Heard notes what a message says of its channel, which spares a prompt answer the look-up.
func (d *Deliverer) Heard(m conversation.Message) {
	if m.Shared {
		d.sharing.known.Delete(m.Key.Channel()) // an adapter also says so when in doubt
	} else {
		d.sharing.known.Store(m.Key.Channel(), finding{at: time.Now()})
	}
}

// shared reports whether another organisation can read a channel.
func (d *Deliverer) shared(ctx context.Context, channel string) (bool, error) {
	if last, ok := d.sharing.known.Load(channel); ok && time.Since(last.(finding).at) < trusted {
		return last.(finding).shared, nil
	}
	platform, err := d.platform(channel)
	if err != nil {
		return false, err
	}
	shared, err, _ := d.sharing.asking.Do(channel, func() (any, error) {
		began := time.Now()
		shared, err := platform.Shared(ctx, channel)
		if err == nil {
			d.sharing.known.Store(channel, finding{shared, began})
		}
		return shared, err
	})
	return shared.(bool), err
}

// unfit reports whether a channel is shared, or out of reach.
func (d *Deliverer) unfit(ctx context.Context, channel string) (bool, error) {
	shared, err := d.shared(ctx, channel)
	if !settled(err, "post", bot.Outgoing{To: bot.Destination{Channel: channel}}) {
		return false, err
	}
	return shared || err != nil, nil
}

// exposed reports whether a place that was fit has become shared. If it is out
// of reach, the post will say so.
func (d *Deliverer) exposed(ctx context.Context, to bot.Destination) (bool, error) {
	channel := cmp.Or(to.Channel, to.Thread.Channel())
	if channel == "" {
		return false, nil
	}
	shared, err := d.shared(ctx, channel)
	return shared, unlessRefused(err)
}
