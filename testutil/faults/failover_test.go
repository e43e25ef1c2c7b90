package faults

import (
	"fmt"
	"slices"
	"testing"
	"testing/fstest"
	"time"

	"hubbub/testutil/pgtest"
)

const (
	schedules = 8
	takeover  = 15 * time.Second
	// The load begins this long before each minute, when a node is killed, and goes on as long after.
	surge = 4 * time.Second
)

const everyMinute = `
name: Tick %[1]d
risk: write
schedule: {cron: "* * * * *", notify: failure}
steps:
  - id: tick
    idempotent: true
    action: http
    with: {url: "{{ secrets.TARGET }}/tick", method: POST, json: {task: tick-%[1]d, run: "{{ run.id }}"}}
`

// witness hangs in an idempotent step until well after the kill. The step's next call shows the takeover.
var witness = plan{automation: "drain", overREST: true, moves: []move{approves, {verb: stop, requester: true, after: 2*surge + takeover}}}

// TestFailover kills one of three busy nodes just as the schedules fire, and keeps it down until after the takeover.
func TestFailover(t *testing.T) {
	t.Parallel()
	ticks := fstest.MapFS{}
	for n := range schedules {
		ticks[fmt.Sprintf("automations/tick-%d.yaml", n)] = &fstest.MapFile{Data: fmt.Appendf(nil, everyMinute, n)}
	}
	w := newWorld(t, setting{nodes: 3, database: pgtest.NewServer(t), more: ticks})

	random, first := dice("failover"), time.Now().Add(surge).Truncate(time.Minute).Add(time.Minute)
	var occurrences []time.Time
	for n := range *minutes {
		minute := first.Add(time.Duration(n) * time.Minute)
		occurrences = append(occurrences, minute)
		w.sleep(time.Until(minute.Add(-surge)))
		k, at := w.begin(witness), minute.Add(upTo(random, 100*time.Millisecond))
		w.working.Go(func() { w.killRunnerOf(k, at) })
		for time.Now().Before(minute.Add(surge)) {
			w.begin(mix[len(w.tasks)%len(mix)])
			w.sleep(2 * taskGap)
		}
	}
	w.finish(killed)

	for n := range schedules {
		if got := firings(w.target.callsFor(fmt.Sprint("tick-", n)), occurrences); slices.Min(got) != 1 || slices.Max(got) != 1 {
			t.Errorf("schedule %d fired %v times at its occurrences, want once at each", n, got)
		}
	}
}

func (w *world) killRunnerOf(k *task, at time.Time) {
	var calls []call
	called := func(times int) bool {
		return w.await(*patience, func() bool { calls = w.target.callsFor(k.name); return len(calls) >= times })
	}
	if w.sleep(time.Until(at)); !called(1) {
		return // the judge finds it lost
	}
	at = time.Now()
	w.nodes[slices.IndexFunc(w.nodes, func(n *node) bool { return n.name == calls[0].Node })].kill(takeover + time.Second)
	if !called(2) || calls[1].step != "hang" || calls[1].at.Sub(at) > takeover {
		w.t.Errorf("no node took over within %v of the kill at %v: %+v", takeover, at, calls)
		return
	}
	w.t.Logf("%s took over from %s after %v", calls[1].Node, calls[0].Node, calls[1].at.Sub(at).Round(100*time.Millisecond))
}

// firings counts the runs that first reached the target in the minute of each occurrence.
func firings(calls []call, occurrences []time.Time) []int {
	counts, seen := make([]int, len(occurrences)), map[string]bool{}
	for _, c := range calls {
		if i := slices.IndexFunc(occurrences, c.at.Truncate(time.Minute).Equal); i >= 0 && !seen[c.Run] {
			counts[i]++
		}
		seen[c.Run] = true
	}
	return counts
}
