// Package engine is the life cycle of a run: starting, deciding, controlling and
// carrying out its steps. Each change is one transaction, with its audit entry
// and the jobs that follow from it.
package engine

import (
	"context"
	"fmt"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/errgroup"

	"hubbub/guardrails"
	"hubbub/hub/audit"
	"hubbub/hub/catalog"
	"hubbub/hub/data"
	"hubbub/hub/gate"
	"hubbub/hub/people"
	"hubbub/hub/run"
	"hubbub/hub/runfiles"
	"hubbub/hub/spec"
	"hubbub/store"
)

// maxActive is how many runs may be in a step at once. Waiting ones do not count.
const maxActive = 512

// Parts is what an Engine works with.
type Parts struct {
	Store   store.Store
	Catalog *catalog.Catalog
	World   spec.World
	Gate    *gate.Gate
	Audit   audit.Log
	Secrets map[string]string
	Vault   *Vault
	// Scratch is the folder that holds each run's own.
	Scratch string
	// Clustered is set if other nodes share the store, and so may take a run's next step.
	Clustered bool
	// AwaitConnection returns once a connection has listed its tools.
	AwaitConnection func(ctx context.Context, name string) error
	// Zone is the time zone of people whose platform gives none.
	Zone *time.Location
}

// Engine runs automations.
type Engine struct {
	Parts
	*caches
	folders *runfiles.Folders
	// known holds one run's secrets, in the copy of the engine that works on that run.
	known data.Object
}

type caches struct {
	retired *lru.Cache[string, *spec.Automation] // definitions that only runs still have
	written *lru.Cache[string, time.Time]        // when this process last stored each definition
	lists   sync.Map                             // listKey to its *recentList, for listingLife
	zones   sync.Map                             // name to *time.Location
}

// New returns an Engine. Runs advance only while Work is running.
func New(parts Parts) *Engine {
	retired, _ := lru.New[string, *spec.Automation](256) // fails only for a size below 1
	written, _ := lru.New[string, time.Time](4096)
	return &Engine{Parts: parts, caches: &caches{retired: retired, written: written}, folders: runfiles.New(parts.Store, parts.Scratch)}
}

// Work advances runs until ctx ends, and then lets the steps under way finish.
func (e *Engine) Work(ctx context.Context) error {
	var jobs errgroup.Group
	jobs.Go(func() error { return e.Store.Work(ctx, run.AdvanceJob, maxActive, e.advance) })
	jobs.Go(func() error { return e.Store.Work(ctx, lockJob, 16, e.handOn) })
	if e.Clustered {
		jobs.Go(func() error { return e.Store.Work(ctx, discardJob, 4, e.discard) })
		jobs.Go(func() error {
			e.sweepFolders(ctx)
			return nil
		})
	}
	return jobs.Wait()
}

// Load returns a run and the definition that it was requested with.
func (e *Engine) Load(tx *store.Tx, id string) (*run.Run, *spec.Automation, error) {
	r, err := run.Load(tx, id)
	if err != nil {
		return nil, nil, err
	}
	if a := e.Catalog.Get(r.Automation); a != nil && a.Digest == r.Definition {
		return r, a, nil
	}
	if a, ok := e.retired.Get(r.Definition); ok {
		return r, a, nil
	}
	var source spec.Source
	if _, err := tx.Get(definitionPrefix+r.Definition, &source); err != nil {
		return nil, nil, err
	}
	// Its faults can only be names that the config has since lost. Those are met,
	// and refused, where they are used.
	a, faults := spec.Parse(source, source.Path, e.World)
	if a == nil {
		return nil, nil, fmt.Errorf("read the definition of run %s: %w", id, faults)
	}
	e.retired.Add(r.Definition, a)
	return r, a, nil
}

// reenter passes the gate with today's rights and policy.
func (e *Engine) reenter(ctx context.Context, r *run.Run, a *spec.Automation, age people.Age) (*gate.Pass, error) {
	pass, err := e.Gate.Enter(ctx, r, a, age)
	current := e.Catalog.Get(r.Automation)
	if err != nil || current == nil || current == a {
		return pass, err
	}
	// The run keeps its steps, but neither keeps a right that has been taken away
	// nor escapes a policy that the automation has come under.
	today, err := e.Gate.Enter(ctx, r, current, age)
	if err != nil {
		return nil, err
	}
	pass.Policy = guardrails.Merge(pass.Policy, today.Policy)
	return pass, nil
}

// ZoneOf returns the time zone in which someone's dates are meant.
func (e *Engine) ZoneOf(p guardrails.Person) *time.Location {
	if zone, ok := e.zones.Load(p.Zone); ok {
		return zone.(*time.Location)
	}
	zone, err := time.LoadLocation(p.Zone)
	if err != nil || p.Zone == "" {
		zone = e.Zone
	}
	e.zones.Store(p.Zone, zone)
	return zone
}

func (e *Engine) mask(text string) string { return e.Gate.Masker.Text(text) }

// Caller is a recognised person, and the conversation or API that they act through.
type Caller struct {
	guardrails.Person
	Where string
}

// Sign puts the caller on an audit entry.
func (c Caller) Sign(entry audit.Entry) audit.Entry {
	entry.Who, entry.Via, entry.Where = c.ID, c.Via, c.Where
	return entry
}
