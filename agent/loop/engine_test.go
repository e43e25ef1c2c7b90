package loop_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"hubbub/agent/llm"
	"hubbub/agent/llm/provider"
	"hubbub/agent/loop"
	"hubbub/agent/models"
	"hubbub/guardrails"
	"hubbub/hub/action"
	"hubbub/hub/audit"
	"hubbub/hub/catalog"
	"hubbub/hub/data"
	"hubbub/hub/engine"
	"hubbub/hub/gate"
	"hubbub/hub/people"
	"hubbub/hub/run"
	"hubbub/hub/spec"
	"hubbub/store"
	"hubbub/store/bolt"
	"hubbub/testutil/fakemodel"
)

// A plant is the real engine, store and model client around an agent that makes
// so many calls. It is also the tool, the model's server and the chat platform,
// which all cost next to nothing.
type plant struct {
	store.Store
	people.Source
	tb           testing.TB
	engine       *engine.Engine
	providerType string
	calls        int
	risk         action.Risk

	// beforeCommit can fail the nth commit.
	beforeCommit func(n int64) error
	// afterCommit can do harm once the nth is on disk.
	afterCommit func(n int64)
	lease       atomic.Pointer[store.Lease]
	moved       chan struct{}

	effects, requests, commits, reads, stored atomic.Int64
	toldOfFailure                             atomic.Bool
}

var ana = engine.Caller{ID: "slack:UANA", Via: "slack:UANA"}

func newPlant(tb testing.TB, providerType string, calls int, risk action.Risk) *plant {
	file, err := bolt.Open(filepath.Join(tb.TempDir(), "db"))
	must(tb, err)
	tb.Cleanup(func() { must(tb, file.Close()) })
	p := &plant{Store: file, tb: tb, providerType: providerType, calls: calls, risk: risk, moved: make(chan struct{}, 1)}
	config := provider.Config{Type: providerType, BaseURL: fakemodel.URL, APIKey: "key"}
	model, err := provider.New(config, &http.Client{Transport: p})
	must(tb, err)
	world := spec.World{Actions: action.Set{"probe": p, loop.Name: loop.New(&models.Set{
		Models: map[string]llm.Model{"main": model}, Configs: map[string]provider.Config{"main": config},
		DefaultProvider: "main", DefaultModel: "small", Store: p,
	})}}
	a, faults := spec.Parse(spec.Source{Path: "job.yaml", Text: []byte(`{name: Job, risk: read, steps: [{action: ai.agent,
		with: {goal: Go, tools: [probe], verify: false, maxSteps: 1000, maxIterations: 1000, conversationKey: "{{ run.id }}"}}]}`)}, "job.yaml", world)
	must(tb, faults.Err())
	masker := guardrails.NewMasker(secret)
	p.engine = engine.New(engine.Parts{
		Store: p, Catalog: catalog.New([]*spec.Automation{a}), World: world, Scratch: tb.TempDir(), Zone: time.UTC,
		Audit: audit.Log{Store: p, Masker: masker},
		Gate: &gate.Gate{
			People: people.New(people.Config{}, map[string]people.Source{"slack": p}), Masker: masker,
			Policies: map[string]guardrails.Policy{"default": {Limits: guardrails.Limits{ToolCalls: 2000}}},
		},
	})
	return p
}

// work takes a run to its end, with Ana confirming each call that waits.
func (p *plant) work() (r *run.Run) {
	ctx, stop := context.WithCancel(p.tb.Context())
	worked := make(chan error)
	go func() { worked <- p.engine.Work(ctx) }()
	defer func() { stop(); must(p.tb, <-worked) }()

	must(p.tb, store.Update(ctx, p.Store, func(tx *store.Tx) (err error) {
		r, err = p.engine.Start(tx, engine.Request{By: ana, Automation: "job"})
		return err
	}))
	for id := r.ID; !r.Status.Ended(); {
		<-p.moved
		must(p.tb, store.Update(ctx, p.Store, func(tx *store.Tx) (err error) {
			if r, err = run.Load(tx, id); err == nil && r.Pending() != nil {
				_, err = p.engine.Decide(tx, engine.Decision{By: ana, Run: id, Approval: r.Pending().ID, Approve: true})
			}
			return err
		}))
	}
	return r
}

// Work gives each job a lease of its own, as a shared store does.
func (p *plant) Work(ctx context.Context, kind string, limit int, handle store.Handler) error {
	return p.Store.Work(ctx, kind, limit, func(_ context.Context, job store.Job) (time.Time, error) {
		lease := store.NewLease(1, time.Now().Add(time.Hour))
		defer lease.End()
		p.lease.Store(lease)
		return handle(lease.Context(), job)
	})
}

func (p *plant) Get(ctx context.Context, key string) (store.Record, error) {
	p.reads.Add(1)
	return p.Store.Get(ctx, key)
}

func (p *plant) Commit(ctx context.Context, b *store.Batch) error {
	if err := store.LeaseOf(ctx).Err(); err != nil {
		return err
	}
	n := p.commits.Add(1)
	if p.beforeCommit != nil {
		if err := p.beforeCommit(n); err != nil {
			return err
		}
	}
	err, moved := p.Store.Commit(ctx, b), false
	if p.afterCommit != nil {
		p.afterCommit(n)
	}
	for key, value := range b.Writes {
		p.stored.Add(int64(len(key) + len(value)))
		moved = moved || value != nil && strings.HasPrefix(key, "runs/status/") && !strings.HasPrefix(key, string(run.ByStatus(run.Running)))
	}
	if moved {
		select {
		case p.moved <- struct{}{}:
		default:
		}
	}
	return err
}

func (*plant) Profile(context.Context, string) (people.Profile, error) {
	return people.Profile{Standing: guardrails.Member}, nil
}

func (p *plant) Describe() action.Description {
	return action.Description{Params: []action.Param{{Name: "n"}}, Risk: p.risk.Always}
}

func (p *plant) Run(ctx context.Context, _ action.Call) (action.Result, error) {
	if err := store.LeaseOf(ctx).Err(); err != nil {
		p.tb.Errorf("a call was made although %v", err)
	}
	p.effects.Add(1)
	return action.Result{Output: data.Object{"body": "<probed>" + strings.Repeat("all is well. ", 40)}}, nil
}

// answerForms holds each API's call, whose id and argument are a number, and its last word.
var answerForms = map[string][2]string{
	"compatible": {
		`{"choices":[{"message":{"tool_calls":[{"id":"c%d","function":{"name":"probe","arguments":"{\"n\":%[1]d}"}}]}}],"usage":{"prompt_tokens":1,"completion_tokens":1}}`,
		`{"choices":[{"message":{"content":"Done."}}],"usage":{"prompt_tokens":1,"completion_tokens":1}}`,
	},
	"openai": {
		`{"output":[{"type":"function_call","call_id":"c%d","name":"probe","arguments":"{\"n\":%[1]d}"}],"usage":{"input_tokens":1,"output_tokens":1}}`,
		`{"output":[{"type":"message","content":[{"type":"output_text","text":"Done."}]}],"usage":{"input_tokens":1,"output_tokens":1}}`,
	},
	"anthropic": {
		`{"content":[{"type":"tool_use","id":"c%d","name":"probe","input":{"n":%[1]d}}],"usage":{"input_tokens":1,"output_tokens":1}}`,
		`{"content":[{"type":"text","text":"Done."}],"usage":{"input_tokens":1,"output_tokens":1}}`,
	},
}

func (p *plant) RoundTrip(req *http.Request) (*http.Response, error) {
	p.requests.Add(1)
	body := make([]byte, req.ContentLength)
	if _, err := io.ReadFull(req.Body, body); err != nil {
		return nil, err
	}
	made := bytes.Count(body, []byte("<probed>"))
	if bytes.Contains(body, []byte("errorType")) {
		p.toldOfFailure.Store(true)
	}
	answer := answerForms[p.providerType][1]
	if made < p.calls {
		answer = fmt.Sprintf(answerForms[p.providerType][0], made)
	}
	return &http.Response{StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {"application/json"}}, Body: io.NopCloser(strings.NewReader(answer))}, nil
}
