package slack

import (
	"time"

	"github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/singleflight"
)

// memo holds Slack's latest answers. They end only by age, as an event that
// could end one early would reach just one node.
type memo[T any] struct {
	answers *lru.Cache[string, dated[T]]
	asking  singleflight.Group
}

type dated[T any] struct {
	value T
	at    time.Time
}

func newMemo[T any](size int) *memo[T] {
	answers, _ := lru.New[string, dated[T]](size) // fails only for a size below 1
	return &memo[T]{answers: answers}
}

// get returns an answer younger than age, or else asks, once for all who wait.
func (m *memo[T]) get(key string, age time.Duration, ask func() (T, error)) (T, error) {
	if known, ok := m.answers.Get(key); ok && time.Since(known.at) < age {
		return known.value, nil
	}
	value, err, _ := m.asking.Do(key, func() (any, error) {
		began := time.Now()
		value, err := ask()
		if err == nil {
			m.answers.Add(key, dated[T]{value, began})
		}
		return value, err
	})
	return value.(T), err
}
