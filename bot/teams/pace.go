package teams

import (
	"context"
	"log/slog"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"hubbub/bot"
	"hubbub/store"
)

// sendLimits are Microsoft's, for one bot in one channel or chat. They are sliding windows,
// which a token bucket would either overrun or waste.
var sendLimits = []struct {
	sends  int
	window time.Duration
}{{7, time.Second}, {8, 2 * time.Second}, {60, 30 * time.Second}, {1800, time.Hour}}

// pace keeps to the limits without waiting. Each node counts its own sends, as
// a shared count would cost a commit for each. A Retry-After binds them all.
type pace struct {
	store store.Store
	mu    sync.Mutex
	sends *lru.Cache[string, []time.Time] // to each place in the last hour, oldest first
}

func heldKey(place string) string { return keptKey("held", place) }

// take counts one send, provided that there is room for as many as are needed.
func (p *pace) take(ctx context.Context, place string, needed int) error {
	until, _, err := load[time.Time](ctx, p.store, heldKey(place))
	if err != nil {
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	times, _ := p.sends.Get(place)
	for _, limit := range sendLimits {
		if i := len(times) - limit.sends + needed - 1; i >= 0 && times[i].Add(limit.window).After(until) {
			until = times[i].Add(limit.window)
		}
	}
	now := time.Now()
	if until.After(now) {
		return &bot.RateLimited{Until: now.Add(until.Sub(now))}
	}
	for len(times) > 0 && now.Sub(times[0]) >= time.Hour {
		times = times[1:]
	}
	p.sends.Add(place, append(times, now))
	return nil
}

// hold makes every thread of a place respect a Retry-After.
func (p *pace) hold(ctx context.Context, place string, until time.Time) {
	err := update(ctx, p.store, heldKey(place), func(held *time.Time) {
		if until.After(*held) {
			*held = until
		}
	})
	if err != nil {
		slog.Warn("could not store a Retry-After from Teams", "error", err)
	}
}
