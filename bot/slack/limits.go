package slack

import (
	"context"
	"log/slog"
	"math/rand/v2"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"

	"hubbub/bot"
	"hubbub/store"
)

const (
	// width is how many calls of a method may be under way, and so meet a limit together.
	width = 32
	// caution is how long after a pause calls go one at a time, as all that waited wakes together.
	caution = time.Minute
	// headStart is how long after a pause progress leaves the method to the messages that waited.
	headStart = 10 * time.Second
	// progressPace leaves 20 of Slack's 50 edits a minute to those that take buttons away.
	progressPace, progressBurst = 2 * time.Second, 10

	pausesKey = "slack-pauses"
)

// limits is what is known of Slack's rate limits, which hold for each method.
type limits struct {
	methods sync.Map    // to *limit
	shared  store.Store // nil unless there are other nodes
}

type limit struct {
	calls    *semaphore.Weighted
	progress *rate.Limiter

	mu    sync.Mutex
	until time.Time // the end of the latest pause
}

func (ls *limits) of(method string) *limit {
	known, ok := ls.methods.Load(method)
	if !ok {
		known, _ = ls.methods.LoadOrStore(method, &limit{
			calls: semaphore.NewWeighted(width), progress: rate.NewLimiter(rate.Every(progressPace), progressBurst),
		})
	}
	return known.(*limit)
}

func (l *limit) pausedUntil() time.Time {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.until
}

func (l *limit) extend(until time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if until.After(l.until) {
		l.until = until
	}
}

// enter waits for a call's turn, and returns what it has taken of l.calls.
func (l *limit) enter(ctx context.Context) (taken int64, err error) {
	if taken = 1; time.Since(l.pausedUntil()) < caution {
		taken = width
	}
	if err := l.calls.Acquire(ctx, taken); err != nil {
		return 0, err
	}
	if until := l.pausedUntil(); time.Now().Before(until) {
		l.calls.Release(taken)
		return 0, &bot.RateLimited{Until: until}
	}
	return taken, nil
}

// admitProgress puts off a message that only shows progress, unless the method has room to spare.
func (l *limit) admitProgress() error {
	wait := time.Until(l.pausedUntil().Add(headStart))
	if wait <= 0 && l.progress.Allow() {
		return nil
	}
	// Scattered, so that each run gets its turn and they do not all come back at once.
	return &bot.RateLimited{Until: time.Now().Add(max(wait, progressPace) + rand.N(headStart))} //nolint:gosec // no secret
}

// pause records a 429, for the other nodes too.
func (ls *limits) pause(ctx context.Context, method string, wait time.Duration) error {
	limit, now := ls.of(method), time.Now()
	until := now.Add(wait)
	news := until.Sub(limit.pausedUntil()) > time.Second/2 // not so for calls that were under way together
	if limit.extend(until); news && ls.shared != nil {
		if err := ls.publish(ctx, method, until); err != nil {
			slog.Warn("the other nodes could not be told of a Slack rate limit", "error", err)
		}
	}
	return &bot.RateLimited{Until: until}
}

func (ls *limits) publish(ctx context.Context, method string, until time.Time) error {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	return store.Update(ctx, ls.shared, func(tx *store.Tx) error {
		pauses := map[string]time.Time{}
		_, err := tx.Get(pausesKey, &pauses)
		if err == nil && until.After(pauses[method]) {
			pauses[method] = until
			tx.Put(pausesKey, pauses)
		}
		return err
	})
}

// follow takes over the other nodes' pauses until ctx ends, so that no call has to read the store.
func (ls *limits) follow(ctx context.Context) {
	for ls.shared != nil {
		var pauses map[string]time.Time
		_, _ = store.Begin(ctx, ls.shared).Get(pausesKey, &pauses) // at worst, this node gets a 429 of its own
		for method, until := range pauses {
			ls.of(method).extend(until)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Second):
		}
	}
}

// SharePauses makes the nodes of a store honour each other's Retry-After. Call it before Listen.
func (a *Adapter) SharePauses(s store.Store) { a.limits.shared = s }
