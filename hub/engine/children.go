package engine

import (
	"context"
	"fmt"
	"slices"
	"time"

	"hubbub/guardrails"
	"hubbub/hub/action"
	"hubbub/hub/audit"
	"hubbub/hub/data"
	"hubbub/hub/run"
	"hubbub/hub/spec"
	"hubbub/store"
)

// ChildAction is the name of Child, and the first part of an automation's name as a tool.
const ChildAction = spec.ChildAction

const maxDepth = 8

// Child is the action that runs another automation. It works only under the engine.
type Child struct{}

var childOutputs = []string{"report", "steps", "run"}

// Describe implements action.Action.
func (Child) Describe() action.Description {
	return action.Description{
		Params:  []action.Param{{Name: "id", Required: true, Pinned: true}, {Name: "inputs", Kind: action.Object}},
		Outputs: childOutputs, Gist: "report", Durable: true,
	}
}

// Run implements action.Action.
func (Child) Run(ctx context.Context, call action.Call) (action.Result, error) {
	h := call.Host.(*host)
	if a := h.Catalog.Get(call.Text("id")); a != nil && a.Risk != spec.Read && h.automation.Risk == spec.Read {
		return action.Result{}, guardrails.Errorf(guardrails.Configuration, "%s says risk: read, so it cannot run %s, which does not.", h.automation.Name, a.Name)
	}
	return h.runChild(ctx, call.Text("id"), call.Object("inputs"))
}

// childTool is an automation that an agent can call.
type childTool struct{ *spec.Automation }

func (t childTool) Describe() action.Description { return t.AsTool() }

func (t childTool) Run(ctx context.Context, call action.Call) (action.Result, error) {
	return call.Host.(*host).runChild(ctx, t.ID, call.With)
}

// A cancellation ends a parent as its child was ended.
type cancellation struct {
	reason  run.CancelReason
	failure *guardrails.Error
}

func (c cancellation) Error() string { return c.failure.Message }

// childRecord is the journal's entry for a step's, or a call's, one child.
type childRecord struct {
	Run string `json:"run"`
	// Try is the parent's try that last set it going.
	Try string `json:"try"`
}

// runChild starts the child and suspends, and on the next call collects its result.
func (h *host) runChild(ctx context.Context, id string, inputs data.Object) (result action.Result, err error) {
	err = h.Persist(func() (err error) {
		result, err = h.tendChild(ctx, id, inputs)
		return err
	})
	return result, err
}

func (h *host) tendChild(ctx context.Context, id string, inputs data.Object) (action.Result, error) {
	key, try := h.key(h.id, "child", ""), fmt.Sprint(h.run.Round(), ".", h.run.Current.Attempts)
	awaitChild := func(childID string, start suspension) (action.Result, error) {
		return action.Result{}, h.suspendFor(func(tx *store.Tx, r *run.Run) error {
			tx.Put(key, childRecord{childID, try})
			r.Current.Child = childID
			return start(tx, r)
		})
	}
	var record childRecord
	if found, err := h.reads().Get(key, &record); err != nil {
		return action.Result{}, err
	} else if !found {
		p, err := h.previewChild(ctx, h.run, h.automation, id, inputs)
		if err != nil {
			return action.Result{}, err
		}
		return awaitChild(p.run.ID, func(tx *store.Tx, parent *run.Run) error {
			child := *p.run
			entry := child.Entry(audit.Requested)
			entry.Who, entry.Where, entry.Values = child.Requester.ID, "run:"+parent.ID, child.Inputs
			h.Audit.Add(tx, entry)
			h.keepDefinition(tx, p.Automation)
			err := p.engine.keepSecrets(tx, &child)
			h.proceed(tx, &child, p.approval)
			return err
		})
	}
	child, a, err := h.root.Load(h.reads(), record.Run)
	switch {
	case err != nil:
		return action.Result{}, err
	case !child.Status.Ended():
		return awaitChild(child.ID, func(*store.Tx, *run.Run) error { return nil })
	case child.Status == run.Failed && record.Try != try && child.Obstacle() == "": // a retry goes on from the child's failed step
		return awaitChild(child.ID, func(tx *store.Tx, _ *run.Run) error {
			child, a, err := h.root.Load(tx, record.Run)
			if err != nil {
				return err
			}
			by := Caller{Person: child.Requester, Where: "run:" + h.id}
			entry := by.Sign(child.Entry(audit.Controlled))
			entry.Detail = string(Retry)
			return h.retry(tx, by, child, a, entry)
		})
	}
	return h.collect(child, a)
}

func (h *host) collect(child *run.Run, a *spec.Automation) (result action.Result, err error) {
	var journal []run.Step
	var report run.Report
	err = h.change(func(tx *store.Tx, r *run.Run) (err error) {
		r.Usage = r.Max(child.Usage)
		if journal, err = child.Steps(tx); err == nil {
			report, err = child.Report(tx)
		}
		return err
	})
	result.Output = data.Object{"run": child.ID, "report": report.Text, "steps": h.root.journalFacts(journal, a)}
	switch {
	case err != nil || child.Status == run.Completed:
		return result, err
	case child.Status == run.Failed:
		return result, guardrails.Errorf(child.Error.Type, "%s failed: %s", a.Name, child.Error.Message)
	case child.Error != nil:
		return result, cancellation{child.CancelReason, child.Error}
	}
	return result, cancellation{child.CancelReason, guardrails.Errorf(guardrails.Conflict, "%s was cancelled.", a.Name)}
}

// previewChild takes a child through its own gate, as the parent's requester and
// under the parent's policies too.
func (e *Engine) previewChild(ctx context.Context, parent *run.Run, a *spec.Automation, id string, inputs data.Object) (Preview, error) {
	lineage := &run.Lineage{Parent: parent.ID, Depth: 1, Policies: e.Gate.Covering(a)}
	if above := parent.Lineage; above != nil {
		lineage.Depth, lineage.Policies, lineage.Locks = above.Depth+1, slices.Concat(above.Policies, lineage.Policies), slices.Clip(above.Locks)
	}
	if parent.Lock != nil {
		lineage.Locks = append(lineage.Locks, parent.Lock.Digest)
	}
	if lineage.Depth > maxDepth {
		return Preview{}, guardrails.Errorf(guardrails.BudgetExceeded, "Automations can run one another only %d deep.", maxDepth)
	}
	p, err := e.preview(ctx, Request{
		By: Caller{Person: parent.Requester}, Automation: id, Inputs: inputs, Origin: parent.Origin,
		prepare: func(r *run.Run) {
			if r.Lineage = lineage; parent.Ending == nil { // cleanup has budgets of its own
				r.Usage = parent.Usage
			}
		},
	})
	if err == nil && !p.Complete() {
		err = invalidInputs(p.Automation, p.Missing, p.Problems)
	}
	if err == nil && !data.Equal(p.run.Inputs, p.run.Inputs.Masked(e.mask)) {
		err = guardrails.Errorf(guardrails.Configuration, "A secret would be recorded as an input of %s. Mark that input `secret: true`.", p.Automation.Name)
	}
	return p, err
}

// childIsBusy reports whether the run waits for a child that has not ended,
// which will wake it when it does.
func (s *stint) childIsBusy() bool {
	if s.run.Current.Child == "" {
		return false
	}
	child, err := run.Load(s.tx, s.run.Current.Child)
	if _, gone := guardrails.AsError(err); err != nil && !gone {
		s.again = time.Now().Add(time.Second)
		return true
	}
	return err == nil && !child.Status.Ended()
}
