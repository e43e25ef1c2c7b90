package faults

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"time"
)

// dice returns the seed's stream of numbers for one purpose, so that goroutines need not share one.
func dice(purpose string) *rand.Rand {
	return rand.New(rand.NewChaCha8(sha256.Sum256(fmt.Append(nil, *seed, purpose))))
}

func upTo(r *rand.Rand, most time.Duration) time.Duration {
	return time.Duration(r.Float64() * float64(most))
}

// A tally counts what really happened. Its keys are "heading: thing".
type tally struct {
	mu     sync.Mutex
	counts map[string]int
}

func (t *tally) add(key string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.counts[key]++
}

func (t *tally) count(key string) int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.counts[key]
}

func (t *tally) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	var text strings.Builder
	var last string
	for _, key := range slices.Sorted(maps.Keys(t.counts)) {
		heading, thing, _ := strings.Cut(key, ": ")
		lead := ","
		if heading != last {
			lead, last = fmt.Sprintf("\n%-9s", heading), heading
		}
		fmt.Fprintf(&text, "%s %s %d", lead, thing, t.counts[key])
	}
	return text.String()
}
