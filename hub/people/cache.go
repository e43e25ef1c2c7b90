package people

import (
	"context"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/singleflight"
)

// Age is how old a platform's answer may be.
type Age time.Duration

const (
	// Recent serves for finding and requesting.
	Recent = Age(time.Minute)
	// Fresh serves for deciding, and for going on after a wait. It only lets a
	// burst of clicks share one look-up.
	Fresh = Age(time.Second)
)

const lookupTimeout = 10 * time.Second

// cache remembers answers, never failures.
type cache[T any] struct {
	answers *lru.Cache[string, answer[T]]
	asking  singleflight.Group
}

type answer[T any] struct {
	value T
	at    time.Time
}

func newCache[T any]() *cache[T] {
	answers, _ := lru.New[string, answer[T]](10_000) // fails only for a size below 1
	return &cache[T]{answers: answers}
}

func (c *cache[T]) get(ctx context.Context, key string, age Age, ask func(context.Context) (T, error)) (T, error) {
	if known, ok := c.answers.Get(key); ok && time.Since(known.at) < time.Duration(age) {
		return known.value, nil
	}
	value, err, _ := c.asking.Do(key, func() (any, error) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lookupTimeout) // others wait on it too
		defer cancel()
		value, err := ask(ctx)
		if err == nil {
			c.answers.Add(key, answer[T]{value, time.Now()})
		}
		return value, err
	})
	return value.(T), err
}
