package engine

import (
	"cmp"
	"time"

	"hubbub/guardrails"
	"hubbub/hub/action"
	"hubbub/hub/data"
	"hubbub/hub/run"
	"hubbub/store"
)

// host implements action.Host for one attempt at a step.
type host struct {
	*stint
	// run is as of the host's last commit, with what it has spent since.
	run    *run.Run
	policy guardrails.Policy
	call   action.Call
	// scope keeps apart the journals of each item, each poll, and each tool that an agent calls.
	scope string
	// suspend is what the run is to wait for, once the action has returned ErrSuspended.
	suspend *suspension
	ledger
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

func (h *host) Save(name string, value any) error { return h.put(h.key(h.id, "saved", name), value) }

func (h *host) Load(name string, value any) (bool, error) {
	return h.get(h.key(h.id, "saved", name), value)
}

func (h *host) Recall(name string, value any) (bool, error) {
	if h.run.FollowUp == nil {
		return false, nil
	}
	return h.get(h.key(h.run.FollowUp.Run, "saved", name), value)
}

func (h *host) Publish(n int, line string, entry data.Object) error {
	line, entry = h.mask(line), entry.Masked(h.mask)
	return h.write(func(tx *store.Tx, r *run.Run) error {
		r.Publish(tx, n, line, entry)
		return nil
	})
}

func (h *host) Mask(text string) string { return h.mask(text) }

func (h *host) Allowance() (int, error) {
	if err := h.flush(); err != nil { // a model can take minutes
		return 0, err
	}
	left := int(h.policy.Tokens) - h.run.Tokens
	return min(left, int(h.policy.TokensPerResponse)), h.policy.Afford(h.run.Tokens+1, h.run.Cost)
}

func (h *host) Spend(tokens int, cost float64) error {
	count := func(r *run.Run) { r.Tokens, r.Cost = r.Tokens+tokens, r.Cost+cost }
	h.run = new(*h.run)
	count(h.run)
	err := h.write(func(_ *store.Tx, r *run.Run) error {
		count(r)
		return nil
	})
	return cmp.Or(err, h.policy.Afford(h.run.Tokens, h.run.Cost))
}
