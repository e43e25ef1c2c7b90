package teams

import (
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"hubbub/bot"
)

// sendLimits are Microsoft's, for one bot in one channel or chat. They are sliding windows,
// which a token bucket would either overrun or waste.
var sendLimits = []struct {
	sends  int
	window time.Duration
}{{7, time.Second}, {8, 2 * time.Second}, {60, 30 * time.Second}, {1800, time.Hour}}

// pace keeps to the limits without waiting.
type pace struct {
	mu     sync.Mutex
	places *lru.Cache[string, *sends]
}

type sends struct {
	times     []time.Time // in the last hour, oldest first
	heldUntil time.Time
}

func (p *pace) of(place string) *sends {
	s, ok := p.places.Get(place)
	if !ok {
		s = &sends{}
		p.places.Add(place, s)
	}
	return s
}

// take counts one send, provided that there is room for as many as are needed.
func (p *pace) take(place string, needed int) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	s, now := p.of(place), time.Now()
	until := s.heldUntil
	for _, limit := range sendLimits {
		if i := len(s.times) - limit.sends + needed - 1; i >= 0 && s.times[i].Add(limit.window).After(until) {
			until = s.times[i].Add(limit.window)
		}
	}
	if until.After(now) {
		return &bot.RateLimited{Until: until}
	}
	for len(s.times) > 0 && now.Sub(s.times[0]) >= time.Hour {
		s.times = s.times[1:]
	}
	s.times = append(s.times, now)
	return nil
}

// hold makes every thread of a place respect a Retry-After.
func (p *pace) hold(place string, until time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.of(place).heldUntil = until
}
