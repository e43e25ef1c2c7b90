package faults

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	"hubbub/testutil/pgtest"
)

var (
	seed    = flag.Uint64("seed", 1, "decides the tasks and the faults")
	tasks   = flag.Int("tasks", 300, "tasks on each store")
	kills   = flag.Int("kills", 8, "SIGKILLs on each store; every 40 bring one more of each larger fault")
	minutes = flag.Int("minutes", 1, "occurrences of each schedule in TestFailover, with a kill at each")
	// A task can queue at a lock behind many takeovers, or wait for a Stop button while 429s keep progress back.
	patience = flag.Duration("patience", 5*time.Minute, "how long a task may take before it counts as lost")
)

func TestFaults(t *testing.T) {
	t.Parallel()
	t.Run("bolt", func(t *testing.T) { weather(t, setting{nodes: 1, flaky: true}) })
	t.Run("socket", func(t *testing.T) { weather(t, setting{nodes: 1, flaky: true, socketMode: true}) })
	t.Run("postgres", func(t *testing.T) { weather(t, setting{nodes: 3, flaky: true, database: pgtest.NewServer(t)}) })
}

// A fault is injected so many times, spread over the tasks.
type fault struct {
	times  int
	inject func(*rand.Rand)
}

func weather(t *testing.T, s setting) {
	w := newWorld(t, s)
	faults, wanted := w.faults()

	// Each kind of fault keeps its own pace, so they overlap. The tasks wait for one that is behind.
	var injecting sync.WaitGroup
	random, due := dice("faults"), map[int][]chan struct{}{}
	cues := make([]chan struct{}, len(faults))
	for i, f := range faults {
		cues[i] = make(chan struct{})
		for n := range f.times {
			at := int((0.1 + 0.8*(float64(n)+random.Float64())/float64(f.times)) * float64(*tasks))
			due[at] = append(due[at], cues[i])
		}
		injecting.Go(func() {
			random := dice(fmt.Sprint("fault ", i))
			for range cues[i] {
				time.Sleep(upTo(random, 300*time.Millisecond))
				f.inject(random)
			}
		})
	}
	for n := range *tasks {
		for _, cue := range due[n] {
			cue <- struct{}{}
		}
		w.begin(mix[n%len(mix)])
	}
	for _, cue := range cues {
		close(cue)
	}
	injecting.Wait()
	w.finish(wanted...)
}

// faults also returns what the tally must show of them, and of the flaky services.
func (w *world) faults() (faults []fault, wanted []string) {
	few := max(*kills/40, 1)
	faults = []fault{
		{*kills, func(r *rand.Rand) { w.seize(r, func(n *node) { n.kill(0) }) }},
		{few, func(r *rand.Rand) { w.seize(r, func(n *node) { n.stall(shortStall) }) }},
	}
	wanted = []string{killed, stalled(shortStall), diskFull, sentAgain, sentTwice}
	for _, service := range []string{"Slack", "Teams", "model"} {
		for _, m := range mishaps {
			wanted = append(wanted, m.at(service))
		}
	}
	if w.database == nil {
		return append(faults, fault{few, func(r *rand.Rand) { w.seize(r, (*node).fillDisk) }}), wanted
	}
	database := newDatabase(w)
	return append(faults,
		fault{few, func(r *rand.Rand) { w.seize(r, func(n *node) { n.stall(longStall) }) }},
		fault{few, func(*rand.Rand) { database.fillDisk() }},
		fault{few, func(r *rand.Rand) { database.crash(upTo(r, 2*time.Second)) }},
	), append(wanted, stalled(longStall), databaseCrashed)
}
