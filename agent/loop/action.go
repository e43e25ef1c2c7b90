// Package loop is the ai.agent action: think, act, observe, repeat, then verify.
//
// It is written as a replay. A model's reply is journalled before it is acted
// on, and the engine journals each tool call, so a step that is run again after
// a wait or a crash takes the same path, at no cost, to where it left off.
// A process that still knows where an agent waited replays only from there.
package loop

import (
	"context"
	"errors"
	"maps"
	"slices"

	lru "github.com/hashicorp/golang-lru/v2"

	"hubbub/agent/models"
	"hubbub/guardrails"
	"hubbub/hub/action"
	"hubbub/hub/data"
	"hubbub/store"
)

// Name is what automations call the action.
const Name = "ai.agent"

// maxParked bounds the memory that waiting agents take. The others are replayed from their start.
const maxParked = 32

type agentAction struct {
	models *models.Set
	parked *lru.Cache[string, parked]
}

// parked is an agent that waits for a call.
type parked struct {
	course
	sent *models.Sent
}

// New returns the action.
func New(set *models.Set) action.Action {
	waiting, _ := lru.New[string, parked](maxParked) // fails only for a size below 1
	return agentAction{set, waiting}
}

func (agentAction) Describe() action.Description {
	return action.Description{
		Summary: "Works towards a goal with the tools that it is given.",
		Family:  "ai",
		Params:  slices.Concat(params, models.Params),
		Risk:    action.Read.Always, // each of its calls is rated by itself
		Scratch: true,
		Durable: true,
		Fold:    fold,
		Outputs: view(nil).Names(),
		Gist:    "result",
		Check: func(with data.Object, written bool) error {
			_, err := parseOptions(with, written)
			return err
		},
	}
}

func (act agentAction) Run(ctx context.Context, call action.Call) (action.Result, error) {
	a := &agent{call: call}
	if err := a.prepare(act.models); err != nil {
		return action.Result{Output: a.output(err)}, err
	}
	// A journal only grows, so this is a true beginning of it even if another node has gone on since.
	key := store.Key(call.ID, call.Text("provider"), call.Text("model"))
	if earlier, ok := act.parked.Peek(key); ok && act.parked.Remove(key) {
		a.course, a.worker.Sent = earlier.course, earlier.sent
	}
	err := call.Host.Batch(func() error { return a.run(ctx) })
	if !errors.Is(err, action.ErrSuspended) {
		return action.Result{Output: a.output(err)}, err
	}
	if a.calls != nil && !errors.Is(err, action.ErrUnsaved) {
		act.parked.Add(key, parked{a.course, a.worker.Sent})
	}
	return action.Result{}, err
}

func (a *agent) prepare(set *models.Set) (err error) {
	if a.options, err = parseOptions(a.call.With, false); err != nil {
		return guardrails.Errorf(guardrails.Validation, "The step cannot use its values: %v.", err)
	}
	if a.scope, err = findScope(a.call); err != nil {
		return err
	}
	if a.worker, err = set.Open(a.call); err != nil {
		return err
	}
	offline := a.call
	offline.With = maps.Clone(a.call.With)
	delete(offline.With, "webSearch")
	a.reviewer, err = set.Open(offline)
	return err
}

func (a *agent) output(failure error) data.Object {
	output := view(a.record.entries)
	output["status"], output["sources"] = completed, models.Sources(a.sources)
	output["iterations"], output["tokensUsed"] = a.used.iterations, a.used.tokens
	if failure != nil {
		output["status"] = failed
	}
	if a.stopped != (stop{}) {
		output["limitReached"], output["limit"] = true, a.stopped.name
	}
	if a.structured != nil {
		output["structuredOutput"] = map[string]any(a.structured)
	}
	return output
}
