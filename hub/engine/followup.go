package engine

import (
	"slices"

	"hubbub/guardrails"
	"hubbub/hub/run"
	"hubbub/hub/spec"
	"hubbub/store"
)

// AgentStep returns the index of the run's last step that was an agent and ran, or -1.
func AgentStep(r *run.Run, a *spec.Automation) int {
	for i, step := range slices.Backward(a.Steps[:min(r.Next+1, a.Main)]) {
		if step.About.Fold != nil && !r.StartedAt.IsZero() {
			return i
		}
	}
	return -1
}

// FollowUp continues a completed run's agent with someone's reply. It is a new
// run, of that step alone, and passes the gate as any other does.
func (e *Engine) FollowUp(tx *store.Tx, by Caller, id string, origin run.Origin) (*run.Run, error) {
	earlier, a, err := e.Load(tx, id)
	if err != nil {
		return nil, err
	}
	step := AgentStep(earlier, a)
	request := Request{By: by, Automation: earlier.Automation, Inputs: earlier.Inputs, Origin: origin, prepare: func(r *run.Run) {
		r.Next, r.Journaled, r.FollowUp = step, step, &run.FollowUp{Run: earlier.ID, Step: step}
	}}
	permitted, err := e.MayControl(tx.Context(), by.Person, earlier, a)
	switch current := e.Catalog.Get(a.ID); {
	case err != nil:
	case !permitted:
		err = guardrails.Errorf(guardrails.Forbidden, "Only the requester, the automation's owner or an admin can continue this agent.")
	case step < 0 || earlier.Status != run.Completed || current == nil || current.Digest != a.Digest:
		err = guardrails.Errorf(guardrails.RunNotResumable, "That run cannot be continued, as it did not complete or %s has changed. Start it afresh.", a.Name)
	}
	if err != nil {
		return nil, e.Audit.Refusal(tx.Context(), e.requestEntry(request), err)
	}
	r, err := e.Start(tx, request)
	if err != nil {
		return nil, err
	}
	return r, r.CopySteps(tx, earlier)
}
