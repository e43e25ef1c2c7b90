package engine_test

import (
	"context"
	"errors"
	"path/filepath"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"hubbub/guardrails"
	"hubbub/hub/action"
	"hubbub/hub/audit"
	"hubbub/hub/catalog"
	"hubbub/hub/engine"
	"hubbub/hub/gate"
	"hubbub/hub/people"
	"hubbub/hub/run"
	"hubbub/hub/spec"
	"hubbub/store"
	"hubbub/store/bolt"
)

// A bench is an engine that works only when told to, so that a test can act on a
// run that is still queued. It is also the run's one action and its chat platform.
type bench struct {
	people.Source
	t      *testing.T
	engine *engine.Engine
	ana    engine.Caller
	run    *run.Run

	calls    atomic.Int32
	panics   bool
	standing guardrails.Standing
	outage   error
}

func (*bench) Describe() action.Description { return action.Description{} }

func (b *bench) Run(context.Context, action.Call) (action.Result, error) {
	if b.calls.Add(1); b.panics {
		panic("a bug")
	}
	return action.Result{}, nil
}

func (b *bench) Profile(context.Context, string) (people.Profile, error) {
	return people.Profile{Standing: b.standing}, b.outage
}

func (b *bench) must(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

func (b *bench) update(change func(*store.Tx) (*run.Run, error)) {
	b.t.Helper()
	b.must(store.Update(b.t.Context(), b.engine.Store, func(tx *store.Tx) (err error) {
		b.run, err = change(tx)
		return err
	}))
}

func (b *bench) control(verb engine.Verb) {
	b.update(func(tx *store.Tx) (*run.Run, error) { return b.engine.Control(tx, b.ana, b.run.ID, verb) })
}

func (b *bench) work() {
	ctx, cancel := context.WithTimeout(b.t.Context(), time.Minute)
	defer cancel()
	b.must(b.engine.Work(ctx))
	b.update(func(tx *store.Tx) (*run.Run, error) { return run.Load(tx, b.run.ID) })
}

func (b *bench) failLookUps(minutes int) {
	b.outage = errors.New("timeout")
	for range minutes {
		b.work()
	}
}

func queue(t *testing.T) *bench {
	b := &bench{t: t, ana: engine.Caller{Person: guardrails.Person{ID: "slack:UANA", Via: "slack:UANA"}}}
	file, err := bolt.Open(filepath.Join(t.TempDir(), "db"))
	b.must(err)
	t.Cleanup(func() { b.must(file.Close()) })
	world, masker := spec.World{Actions: action.Set{"count": b}}, guardrails.NewMasker()
	a, faults := spec.Parse(spec.Source{Path: "job.yaml", Text: []byte("{name: Job, risk: write, steps: [{action: count}]}")}, "job.yaml", world)
	b.must(faults.Err())
	b.engine = engine.New(engine.Parts{
		Store: file, Catalog: catalog.New([]*spec.Automation{a}), World: world, Scratch: t.TempDir(), Zone: time.UTC,
		Gate:  &gate.Gate{People: people.New(people.Config{}, map[string]people.Source{"slack": b}), Masker: masker},
		Audit: audit.Log{Store: file, Masker: masker},
	})
	b.update(func(tx *store.Tx) (*run.Run, error) {
		return b.engine.Start(tx, engine.Request{By: b.ana, Automation: "job"})
	})
	return b
}

func TestBetweenQueueingAndTheFirstStep(t *testing.T) {
	for _, c := range []struct {
		name      string
		meanwhile func(*bench)
		status    run.Status
		failure   guardrails.ErrorType
		calls     int32
	}{
		{"nothing happens", func(*bench) {}, run.Completed, "", 1},
		{"stop", func(b *bench) { b.control(engine.Stop) }, run.Cancelled, "", 0},
		{"pause", func(b *bench) { b.control(engine.Pause) }, run.Paused, "", 0},
		{"the requester leaves", func(b *bench) { b.standing = guardrails.Departed }, run.Failed, guardrails.Forbidden, 0},
		{"the requester becomes a guest", func(b *bench) { b.standing = guardrails.Guest }, run.Failed, guardrails.Forbidden, 0},
		{"look-ups fail", func(b *bench) { b.failLookUps(1) }, run.Queued, "", 0},
		{"look-ups fail for a while", func(b *bench) { b.failLookUps(5); b.outage = nil }, run.Completed, "", 1},
		{"look-ups fail for long", func(b *bench) { b.failLookUps(10) }, run.Failed, guardrails.UpstreamTool, 0},
		{"the action gains a bug", func(b *bench) { b.panics = true }, run.Failed, guardrails.Internal, 1},
	} {
		t.Run(c.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				b := queue(t)
				time.Sleep(2 * time.Second)
				c.meanwhile(b)
				b.work()
				if b.run.Status != c.status || b.calls.Load() != c.calls || c.failure != "" && b.run.Error.Type != c.failure {
					t.Errorf("the run is %s (%v) after %d calls", b.run.Status, b.run.Error, b.calls.Load())
				}
			})
		})
	}
}
