package schedule_test

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/sync/errgroup"

	"hubbub/guardrails"
	"hubbub/hub"
	"hubbub/hub/action"
	"hubbub/hub/audit"
	"hubbub/hub/catalog"
	"hubbub/hub/engine"
	"hubbub/hub/gate"
	"hubbub/hub/people"
	"hubbub/hub/run"
	"hubbub/hub/schedule"
	"hubbub/hub/spec"
	"hubbub/store"
	"hubbub/store/bolt"
)

// A cluster is one store, whose jobs go to its nodes in turn. The day is 1 January 2000.
type cluster struct {
	store.Store
	t     *testing.T
	calls atomic.Int32 // of the store

	mu    sync.Mutex
	nodes []*node
	turns map[string]int
}

// A node has a catalog of its own.
type node struct {
	*cluster
	hub      *hub.Hub
	handlers map[string]store.Handler
	stop     func()
}

type noop struct{}

func (noop) Describe() action.Description                            { return action.Description{} }
func (noop) Run(context.Context, action.Call) (action.Result, error) { return action.Result{}, nil }

var (
	noops = spec.World{Actions: action.Set{"noop": noop{}}}
	ana   = engine.Caller{ID: "ana", Via: "token:ana"}
)

func inACluster(t *testing.T, test func(*cluster)) {
	synctest.Test(t, func(t *testing.T) {
		file, err := bolt.Open(filepath.Join(t.TempDir(), "db"))
		c := &cluster{Store: file, t: t, turns: map[string]int{}}
		c.must(err)
		ctx, stop := context.WithCancel(t.Context())
		var work errgroup.Group
		for _, kind := range []string{"schedule", run.AdvanceJob} {
			work.Go(func() error {
				return file.Work(ctx, kind, 1, func(ctx context.Context, job store.Job) (time.Time, error) { return c.next(kind)(ctx, job) })
			})
		}
		defer func() {
			for len(c.nodes) > 0 {
				c.nodes[0].stop()
			}
			stop()
			c.must(errors.Join(work.Wait(), file.Close()))
		}()
		test(c)
	})
}

func (c *cluster) must(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}

func (c *cluster) next(kind string) store.Handler {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.turns[kind]++; len(c.nodes) > 0 {
		if handler := c.nodes[c.turns[kind]%len(c.nodes)].handlers[kind]; handler != nil {
			return handler
		}
	}
	return func(context.Context, store.Job) (time.Time, error) { return time.Now().Add(time.Second), nil }
}

func (c *cluster) Scan(ctx context.Context, r store.Range) ([]store.Record, error) {
	c.calls.Add(1)
	return c.Store.Scan(ctx, r)
}

func (c *cluster) Commit(ctx context.Context, b *store.Batch) error {
	c.calls.Add(1)
	return c.Store.Commit(ctx, b)
}

func (n *node) Work(ctx context.Context, kind string, _ int, h store.Handler) error {
	n.mu.Lock()
	n.handlers[kind] = h
	n.mu.Unlock()
	<-ctx.Done()
	return nil
}

const (
	noAutomation = "-"
	noSchedule   = ""
)

func (c *cluster) files(cron string) []*spec.Automation {
	text := "name: Job\nrisk: read\nsteps: [{action: noop}]\n"
	if cron == noAutomation {
		return nil
	} else if cron != noSchedule {
		text += "schedule: {cron: '" + cron + "'}"
	}
	a, faults := spec.Parse(spec.Source{Path: "job.yaml", Text: []byte(text)}, "job.yaml", noops)
	c.must(faults.Err())
	return []*spec.Automation{a}
}

func (c *cluster) start(cron string) *node {
	n, masker := &node{cluster: c, handlers: map[string]store.Handler{}}, guardrails.NewMasker()
	roster := people.Config{People: map[string]people.Entry{"ana": {Token: "ana-token"}}, Groups: map[string][]string{people.Admins: {"ana"}}}
	n.hub = hub.New(engine.Parts{
		Store: n, Catalog: catalog.New(c.files(cron)), World: noops, Zone: time.UTC, Clustered: true,
		Gate: &gate.Gate{People: people.New(roster, nil), Masker: masker}, Audit: audit.Log{Store: n, Masker: masker},
	})
	ctx, cancel := context.WithCancel(c.t.Context())
	var work errgroup.Group
	work.Go(func() error { return schedule.New(n.hub).Work(ctx) })
	work.Go(func() error { return n.hub.Work(ctx) })
	n.stop = func() {
		c.mu.Lock()
		c.nodes = slices.DeleteFunc(c.nodes, func(other *node) bool { return other == n })
		c.mu.Unlock()
		cancel()
		c.must(work.Wait())
	}
	synctest.Wait()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.nodes = append(c.nodes, n)
	return n
}

func (c *cluster) until(clock string) {
	at, err := time.Parse(time.DateTime, "2000-01-01 "+clock)
	c.must(err)
	time.Sleep(time.Until(at))
}

// wantRuns checks the minute of every run so far, and that nothing was skipped.
func (c *cluster) wantRuns(want string) {
	c.t.Helper()
	runs, err := store.Begin(c.t.Context(), c.Store).Values[run.Run](store.Range{Prefix: string(run.All)})
	c.must(err)
	var minutes []string
	for _, r := range runs {
		minutes = append(minutes, r.CreatedAt.Format("04"))
	}
	if got := strings.Join(minutes, " "); got != want {
		c.t.Errorf("it ran at %q, want %q", got, want)
	}
	entries, err := audit.Log{Store: c.Store}.Page(c.t.Context(), "", 0)
	c.must(err)
	for _, entry := range entries {
		if entry.Event == "skipped" {
			c.t.Error(entry.Detail)
		}
	}
}

const everyOther, everyThird = "2-59/2 1 * * *", "3-59/3 1 * * *"

func TestNodesWithDifferentCatalogsFollowTheLatest(t *testing.T) {
	for name, deploy := range map[string]struct{ from, to, want string }{
		"unchanged":            {everyOther, everyOther, "02 04 06 08 10 12"},
		"another time":         {everyOther, everyThird, "02 03 06 09 12"},
		"a new schedule":       {noSchedule, everyThird, "03 06 09 12"},
		"a new automation":     {noAutomation, everyThird, "03 06 09 12"},
		"a removed schedule":   {everyOther, noSchedule, "02"},
		"a removed automation": {everyOther, noAutomation, "02"},
	} {
		t.Run(name, func(t *testing.T) {
			inACluster(t, func(c *cluster) {
				first, second := c.start(deploy.from), c.start(deploy.from)
				c.until("01:02:30")
				c.start(deploy.to)
				c.until("01:04:30")
				first.hub.Catalog.Publish("desk", nil) // no news of the schedule
				second.stop()
				second = c.start(deploy.from) // after a crash
				c.until("01:10:30")
				first.stop()
				second.stop()
				c.until("01:13:30")
				c.wantRuns(deploy.want)
			})
		})
	}
}

func TestARollbackTakesEffect(t *testing.T) {
	for name, want := range map[string]string{"by reloading": "02 04 06 08 10 12 14", "by restarting": "03 06 09 12 14"} {
		t.Run(name, func(t *testing.T) {
			inACluster(t, func(c *cluster) {
				c.until("01:00:20")
				c.start(everyOther).stop()
				c.until("01:00:30")
				n := c.start(everyThird)
				if c.until("01:01:00"); name == "by reloading" {
					n.hub.Catalog.Publish("", c.files(everyOther))
				} else {
					n.stop()
					c.start(everyOther)
				}
				c.until("01:15:30")
				c.wantRuns(want)
			})
		})
	}
}

func TestAPauseOutlastsANodeThatLacksTheSchedule(t *testing.T) {
	inACluster(t, func(c *cluster) {
		c.start(noAutomation)
		scheduler := schedule.New(c.start(everyOther).hub)
		entries, err := scheduler.List(c.t.Context(), ana.Person)
		c.must(err)
		c.must(store.Update(c.t.Context(), c, func(tx *store.Tx) error { return scheduler.Change(tx, ana, entries[0].ID, schedule.Pause) }))
		c.until("01:30:30")
		c.start(everyOther)
		c.until("01:40:30")
		c.wantRuns("")
	})
}

func TestAOneOffWaitsForANodeThatHasItsAutomation(t *testing.T) {
	inACluster(t, func(c *cluster) {
		c.start(noAutomation)
		c.start(noAutomation)
		scheduler := schedule.New(c.start(noSchedule).hub)
		for minutes := range time.Duration(3) {
			c.must(store.Update(c.t.Context(), c, func(tx *store.Tx) error {
				_, err := scheduler.Add(tx, engine.Request{By: ana, Automation: "job"}, schedule.Timing{At: time.Now().Add((minutes + 1) * time.Minute)})
				return err
			}))
		}
		c.until("01:10:00")
		c.wantRuns("01 02 03")
	})
}

func TestATakeoverMissesNothing(t *testing.T) {
	for cron, want := range map[string]string{everyOther: "02", "@every 10s": strings.Repeat("00 ", 5) + strings.Repeat("01 ", 6) + "02"} {
		inACluster(t, func(c *cluster) {
			c.until("01:00:00")
			n := c.start(cron)
			c.until("01:01:59")
			n.stop()
			c.until("01:02:14")
			c.start(cron)
			c.until("01:02:20")
			c.wantRuns(want)
		})
	}
}

func TestAnIdleSchedulerLeavesTheStoreAlone(t *testing.T) {
	inACluster(t, func(c *cluster) {
		c.start("@yearly")
		c.until("01:01:00")
		before := c.calls.Load()
		if c.until("23:00:00"); c.calls.Load() != before {
			t.Errorf("it made %d calls", c.calls.Load()-before)
		}
	})
}
