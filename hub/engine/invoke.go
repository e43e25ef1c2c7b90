package engine

import (
	"context"
	"errors"
	"maps"
	"strings"
	"time"

	"hubbub/guardrails"
	"hubbub/hub/action"
	"hubbub/hub/audit"
	"hubbub/hub/data"
	"hubbub/hub/people"
	"hubbub/hub/run"
	"hubbub/hub/spec"
	"hubbub/store"
)

// callRecord is the journal's entry for one call of an agent.
type callRecord struct {
	Began time.Time `json:"began,omitzero"`
	// InFlight is as in run.Progress, for the round given.
	InFlight bool            `json:"inFlight,omitempty"`
	Round    int             `json:"round,omitempty"`
	Until    time.Time       `json:"until,omitzero"`
	Outcome  *action.Outcome `json:"outcome,omitempty"`
}

// errDeclined marks what the model should hear of, rather than what ends the step.
type errDeclined struct{ failure *guardrails.Error }

func (e errDeclined) Error() string { return e.failure.Message }

func (e errDeclined) Unwrap() error { return e.failure }

func decline(err error) error {
	if failure, ok := guardrails.AsError(err); ok && !failure.Retryable && failure.Type != guardrails.BudgetExceeded {
		return errDeclined{failure}
	}
	return err
}

func (h *host) Invoke(ctx context.Context, chosen action.Invocation) (action.Outcome, error) {
	in := &invocation{Invocation: chosen}
	if _, err := h.get(h.key(h.id, "call", in.ID), &in.record); err != nil {
		return action.Outcome{}, err
	}
	if done := in.record.Outcome; done != nil {
		done.Replayed = true
		return *done, nil
	}
	earlier := in.record
	err := h.change(func(tx *store.Tx, r *run.Run) error {
		in.record = earlier
		return h.admit(tx, r, in)
	})
	if declined, ok := errors.AsType[errDeclined](err); ok {
		return h.settle(in, action.Result{}, declined.failure, audit.Refused)
	} else if err != nil {
		return action.Outcome{}, err
	}

	at := h.attemptAt(in)
	at.perform(ctx)
	switch failure := at.failure; {
	case at.suspended || !at.result.Until.IsZero() && failure == nil:
		in.record.InFlight, in.record.Until = false, at.result.Until
		if err := h.put(h.key(h.id, "call", in.ID), in.record); err != nil {
			return action.Outcome{}, err
		} else if at.suspended {
			return action.Outcome{}, action.ErrSuspended
		}
		return action.Outcome{}, h.suspendUntil(at.result.Until)
	case failure == nil:
	case ctx.Err() != nil:
		return action.Outcome{}, ctx.Err()
	case at.cancelled != "":
		return action.Outcome{}, cancellation{at.cancelled, failure}
	case failure.Type == guardrails.BudgetExceeded, failure.Type == guardrails.OutcomeUnknown && !in.repeatable():
		return action.Outcome{}, failure // a model would simply try again
	}
	return h.settle(in, at.result, at.failure, audit.ToolEnded)
}

// admit takes a call through the gate, and marks it as in flight.
func (h *host) admit(tx *store.Tx, r *run.Run, in *invocation) error {
	switch {
	case r.Halting() && r.StopBy != "":
		return context.Canceled
	case r.Halting() || h.shutdown.Err() != nil:
		return h.suspendUntil(time.Now())
	case time.Now().Before(in.record.Until):
		return h.suspendUntil(in.record.Until)
	case in.record.Began.IsZero() && r.Calls >= int(h.policy.ToolCalls):
		return guardrails.Errorf(guardrails.BudgetExceeded, "The run has made the %d calls that the policy's maxToolCalls allows.", h.policy.ToolCalls)
	}
	granted := r.GrantedCall(h.automation.Steps[r.Next].ID, h.scope+in.ID)
	tool, err := h.findTool(in.Tool)
	if err == nil {
		err = in.resolve(tool, granted)
	}
	if err != nil {
		return decline(err)
	}
	if in.record.InFlight && in.record.Round == r.Round() && !in.repeatable() {
		return guardrails.Errorf(guardrails.OutcomeUnknown, "hubbub went down while the agent's call of %s was running.", in.Tool)
	}
	approval, err := h.judgeCall(tx.Context(), r, h.automation, h.steps, run.Call{ID: h.scope + in.ID, Locked: in.Set.Names()}, in.Tool, in.risk(), in.with)
	if err != nil {
		return decline(err)
	}
	// The requester's own confirmation cannot stand for an approval.
	if approval != nil && (granted == nil || granted.Confirms && !approval.Confirms) {
		if in.MaxWait > 0 {
			approval.ExpiresAt = store.Earliest(approval.ExpiresAt, approval.RequestedAt.Add(in.MaxWait))
		}
		return h.suspendFor(func(tx *store.Tx, r *run.Run) error {
			h.proceed(tx, r, approval)
			return nil
		})
	}
	if in.record.Began.IsZero() || in.record.InFlight {
		h.Audit.Add(tx, h.callEntry(audit.ToolCalled, in, in.Tool))
	}
	if in.record.Began.IsZero() {
		in.record.Began = time.Now().UTC()
		r.Calls++
	}
	in.record.InFlight, in.record.Round = true, r.Round()
	tx.Put(h.key(h.id, "call", in.ID), in.record)
	return nil
}

// judgeCall is the gate for an agent's call, whether its values are the model's or an approver's.
func (e *Engine) judgeCall(ctx context.Context, r *run.Run, a *spec.Automation, steps map[string]any,
	call run.Call, tool string, risk action.Risk, with data.Object,
) (*run.Approval, error) {
	pass, err := e.reenter(ctx, r, a, people.Recent)
	if err != nil {
		return nil, err
	}
	if id, isChild := strings.CutPrefix(tool, ChildAction+"."); isChild {
		child, err := e.previewChild(ctx, r, a, id, with)
		if err != nil || child.NeedsApproval || risk == action.Destructive && pass.Policy.Destructive == guardrails.Allow {
			return nil, err // the child's own gate asks
		}
		if risk == action.Destructive {
			risk = action.Write // its approval comes at one of its steps
		}
	}
	return pass.Call(ctx, call, tool, risk, with, e.facts(r, a, steps))
}

func (h *host) attemptAt(in *invocation) *attempt {
	inner := *h
	inner.scope, inner.ledger = h.scope+in.ID+"/", ledger{}
	call := h.call
	call.With, call.ID, call.Scope, call.FollowUp, call.Host = maps.Clone(in.with), h.call.ID+"/"+in.ID, in.Scope, "", &inner
	call.Began, call.Resumed = in.record.Began, !in.record.Until.IsZero()
	call.OpenHost = in.openHost(h.call.OpenHost)
	if _, takes := in.about.Param("allowHosts"); takes {
		var hosts []any
		for _, allowed := range in.allowedHosts() {
			hosts = append(hosts, allowed)
		}
		call.With["allowHosts"] = hosts
	}
	inner.call = call
	limit := h.policy.ToolTimeout.Seconds()
	return &attempt{
		action: in.tool, call: call, limit: limit, suspend: h.suspend,
		late: guardrails.Errorf(guardrails.OutcomeUnknown, "The call of %s timed out after %s and was stopped.", in.Tool, span(limit)),
	}
}

func (h *host) callEntry(event audit.Event, in *invocation, detail string) audit.Entry {
	entry := h.run.Entry(event)
	entry.Who, entry.Step, entry.Detail = h.run.Requester.ID, h.automation.Steps[h.run.Next].ID, detail
	if event != audit.ToolEnded {
		entry.Values = abridged(in.with.Masked(h.mask))
	}
	return entry
}

// settle journals a call's outcome, so that it is never made again.
func (h *host) settle(in *invocation, result action.Result, failure *guardrails.Error, event audit.Event) (action.Outcome, error) {
	now := time.Now().UTC()
	outcome := action.Outcome{Output: result.Output.Masked(h.mask), Edited: in.edited, StartedAt: store.Earliest(in.record.Began, now), EndedAt: now}
	detail := in.Tool
	if failure != nil {
		result.Post = nil
		outcome.Failure = guardrails.Errorf(failure.Type, "%s", brief(h.mask(failure.Message)))
		if detail += ": " + string(failure.Type); event == audit.Refused {
			detail += ": " + outcome.Failure.Message
		}
	}
	return outcome, h.write(func(tx *store.Tx, r *run.Run) error {
		tx.Put(h.key(h.id, "call", in.ID), callRecord{Outcome: &outcome})
		h.Audit.Add(tx, h.callEntry(event, in, detail))
		return h.post(tx, r, result.Post)
	})
}
