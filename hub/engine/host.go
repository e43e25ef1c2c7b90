package engine

import (
	"context"
	"strings"
	"time"

	"hubbub/guardrails"
	"hubbub/hub/action"
	"hubbub/hub/data"
	"hubbub/hub/people"
	"hubbub/hub/run"
	"hubbub/hub/spec"
	"hubbub/store"
)

// host implements action.Host for one attempt at a step.
type host struct {
	*stint
	// run is as it stood when the attempt began. Changes go through change.
	run    *run.Run
	policy guardrails.Policy
	call   action.Call
	// scope keeps apart the journals of each item, each poll, and each tool that an agent calls.
	scope string
	// suspend is what the run is to wait for, once the action has returned ErrSuspended.
	suspend *suspension
}

// A suspension takes effect in the commit that ends the attempt, so nothing can
// answer before the run is waiting. If the run is being stopped or paused it is
// dropped, and comes up again when the step goes on.
type suspension func(tx *store.Tx, r *run.Run) error

func (h *host) suspendFor(s suspension) error {
	*h.suspend = s
	return action.ErrSuspended
}

func (h *host) suspendUntil(until time.Time) error {
	return h.suspendFor(func(_ *store.Tx, r *run.Run) error {
		r.Current.Until = until
		return nil
	})
}

func (h *host) key(runID, kind, name string) string {
	return run.JournalKey(runID, kind, h.run.Scope(), h.scope+name)
}

func (h *host) reads() *store.Tx { return store.Begin(store.Outlast(h.shutdown), h.Store) }

// change commits a change to the run as it stands now.
func (h *host) change(f func(*store.Tx, *run.Run) error) error {
	return store.Update(store.Outlast(h.shutdown), h.Store, func(tx *store.Tx) error {
		r, err := run.Load(tx, h.id)
		if err != nil {
			return err
		}
		if err := f(tx, r); err != nil {
			return err
		}
		r.SaveProgress(tx)
		return nil
	})
}

func (h *host) Save(name string, value any) error {
	tx := h.reads()
	tx.Put(h.key(h.id, "saved", name), value)
	return tx.Commit()
}

func (h *host) Load(name string, value any) (bool, error) {
	return h.reads().Get(h.key(h.id, "saved", name), value)
}

func (h *host) Recall(name string, value any) (bool, error) {
	if h.run.FollowUp == nil {
		return false, nil
	}
	return h.reads().Get(h.key(h.run.FollowUp.Run, "saved", name), value)
}

func (h *host) Publish(n int, line string, entry data.Object) error {
	return h.change(func(tx *store.Tx, r *run.Run) error {
		r.Publish(tx, n, h.mask(line), entry.Masked(h.mask))
		return nil
	})
}

func (h *host) Mask(text string) string { return h.mask(text) }

func (h *host) Allowance() (int, error) {
	r, err := run.Load(h.reads(), h.id)
	if err != nil {
		return 0, err
	}
	left := int(h.policy.Tokens) - r.Tokens
	return min(left, int(h.policy.TokensPerResponse)), h.policy.Afford(r.Tokens+1, r.Cost)
}

func (h *host) Spend(tokens int, cost float64) (over error) {
	err := h.change(func(_ *store.Tx, r *run.Run) error {
		r.Tokens, r.Cost = r.Tokens+tokens, r.Cost+cost
		over = h.policy.Afford(r.Tokens, r.Cost)
		return nil
	})
	if err != nil {
		return err
	}
	return over
}

func (h *host) Tools(ctx context.Context, glob string) (tools []action.Tool, err error) {
	wanted := guardrails.Rule{Tool: glob}
	family, _, _ := strings.Cut(glob, ".")
	if _, isConnection := h.World.Actions[family].(action.Source); isConnection {
		if err := h.AwaitConnection(ctx, family); err != nil {
			return nil, err
		}
	}
	for _, name := range h.World.Actions.Names() {
		// The step `automation` is no tool: it could run one that is not marked as such.
		if found, _ := h.World.Actions.Find(name); wanted.Names(name) && found != nil && name != ChildAction {
			tools = append(tools, action.Tool{Name: name, Description: found.Describe()})
		}
	}
	marked := false
	for _, a := range h.Catalog.List(func(a *spec.Automation) bool { return a.IsTool && wanted.Names(a.Tool()) }) {
		marked = true
		if ok, err := h.Gate.MayRun(ctx, h.run.Requester, a, people.Recent); err != nil {
			return nil, err
		} else if ok {
			tools = append(tools, action.Tool{Name: a.Tool(), Description: a.AsTool(), Automation: true})
		}
	}
	if tools == nil && !marked {
		hint := ""
		if family == ChildAction {
			hint = " An automation is one only if its file says `tool: true`."
		}
		return nil, guardrails.Errorf(guardrails.Configuration, "There is no tool %q.%s", glob, hint)
	}
	return tools, nil
}
