package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"time"

	"hubbub/guardrails"
	"hubbub/hub/action"
	"hubbub/hub/data"
	"hubbub/hub/run"
	"hubbub/hub/spec"
	"hubbub/store"
)

// An attempt is one call of a step's action.
type attempt struct {
	action action.Action
	call   action.Call
	facts  map[string]any
	setUp  func(context.Context) error // or nil
	limit  time.Duration
	late   *guardrails.Error // what passing the limit means

	result  action.Result
	failure *guardrails.Error
	unsaved *guardrails.Error // why the run's files could not be stored afterwards
	took    time.Duration
	// suspend is filled in by the action's host, if it is suspended.
	suspend   *suspension
	suspended bool
	// cancelled is why a child of the step was cancelled, which cancels the run too.
	cancelled run.CancelReason
}

// prepare readies the next step's attempt, within the time that the run has left.
func (s *stint) prepare(step *spec.Step, with data.Object, policy guardrails.Policy) (*attempt, error) {
	r, a := s.run, s.automation
	runLate := guardrails.Errorf(guardrails.RunTimeout, "The run passed its time limit of %s.", span(policy.RunTimeout.Seconds()))
	next := &attempt{limit: policy.RunTimeout.Seconds() - r.Spent, late: runLate, suspend: new(suspension)}
	if r.Ending != nil {
		next.limit = policy.RunTimeout.Seconds() // cleanup must not lack the time that the run has used up
	}
	if next.limit <= 0 {
		return nil, runLate
	}
	if next.action, _ = s.World.Actions.Find(step.Action); next.action == nil {
		return nil, guardrails.Errorf(guardrails.Configuration, "The action %s is no longer available.", step.Action)
	}
	toolLimit := policy.ToolTimeout
	if step.About.Durable {
		toolLimit = 0 // it binds each of the step's own calls instead
	}
	if limit := toolLimit.Tighter(step.Timeout).Seconds(); limit > 0 && limit < next.limit {
		next.limit = limit
		next.late = guardrails.Errorf(guardrails.OutcomeUnknown, "The step timed out after %s and was stopped.", span(limit))
	}
	if r.Current.Began.IsZero() {
		r.Current.Began = time.Now().UTC()
	}
	if r.StartedAt.IsZero() {
		r.StartedAt = r.Current.Began
	}
	next.setUp = func(ctx context.Context) error {
		return errors.Join(s.vetConnection(ctx, a, step, with), s.prepareFolders(ctx, r, a))
	}
	pass := fmt.Sprint(r.Current.Item, ".", r.Current.Polls, "/")
	next.call = action.Call{
		With: with, Dir: s.homeOf(a), Scratch: s.folders.Path(r.ID), Began: r.Current.Began,
		Resumed:  !r.Current.Until.IsZero() && r.Current.LastError == "",
		OpenHost: step.OpenHost, MaxWait: policy.Wait.Seconds(), Zone: s.ZoneOf(r.Requester),
		ID: fmt.Sprint(r.ID, "/", r.Scope(), "/", pass), Workspace: a.Workspace, Requester: r.Requester.ID,
	}
	if r.FollowUp != nil {
		next.call.FollowUp = r.Origin.Text
	}
	h := &host{stint: s, run: r, policy: policy, scope: pass, suspend: next.suspend}
	next.call.Host = h
	h.call = next.call
	return next, nil
}

// vetConnection makes the checks that could not be made when the file was read,
// as the connection had not listed its tools by then.
func (e *Engine) vetConnection(ctx context.Context, a *spec.Automation, step *spec.Step, with data.Object) error {
	if !step.About.Open {
		return nil
	}
	if err := e.AwaitConnection(ctx, step.About.Family); err != nil {
		return err
	}
	tool, _ := e.World.Actions.Find(step.Action)
	if tool == nil {
		return guardrails.Errorf(guardrails.Configuration, "The connection %s has no tool %s.", step.About.Family, step.Action)
	}
	about := tool.Describe()
	if a.Contradicts(step.Action, about, with) {
		return guardrails.Errorf(guardrails.Configuration,
			"%s says risk: read, but %s is not known to be harmless. Raise its risk, or rate the tool in the connection's risk map.", a.Name, step.Action)
	}
	return about.Validate(with)
}

func (at *attempt) perform(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, at.limit)
	defer cancel()
	began := time.Now()
	defer func() {
		if at.took = time.Since(began); recover() != nil {
			slog.Error("an action panicked", "stack", string(debug.Stack()))
			at.failure = guardrails.Errorf(guardrails.Internal, "The step hit a fault in hubbub itself. The log has the details.")
		}
	}()
	var err error
	if at.setUp != nil {
		err = at.setUp(ctx)
	}
	if err = cmp.Or(err, store.LeaseOf(ctx).Err()); err == nil {
		err = at.run(ctx)
	}
	ended, childCancelled := errors.AsType[cancellation](err)
	switch failure, typed := guardrails.AsError(err); {
	case err == nil:
	case errors.Is(err, action.ErrSuspended):
		at.suspended = true
	case childCancelled:
		at.cancelled, at.failure = ended.reason, ended.failure
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		at.failure = at.late
	case typed:
		at.failure = failure
	default:
		at.failure = guardrails.Errorf(guardrails.Internal, "%v", err)
	}
	if at.unsaved != nil && at.failure != nil {
		at.failure = guardrails.Errorf(at.failure.Type, "%s %s", at.unsaved.Message, at.failure.Message)
	} else if at.unsaved != nil {
		at.failure, at.suspended = at.unsaved, false
	}
}
