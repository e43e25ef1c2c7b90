package engine

import (
	"time"

	"hubbub/guardrails"
	"hubbub/hub/audit"
	"hubbub/hub/data"
	"hubbub/hub/input"
	"hubbub/hub/run"
	"hubbub/hub/spec"
	"hubbub/store"
)

// proceed queues the run, or parks it if it needs an approval.
func (e *Engine) proceed(tx *store.Tx, r *run.Run, approval *run.Approval) {
	if approval == nil {
		r.Status = run.Queued
		tx.Wake(run.AdvanceJob, r.ID, time.Now())
		r.SaveQueued(tx)
		return
	}
	r.Status, r.Approvals = run.AwaitingApproval, append(r.Approvals, *approval)
	entry := r.Entry(audit.ApprovalRequested)
	entry.Approval, entry.Step, entry.Values, entry.Detail = approval.ID, approval.Step, approval.Input, approval.Reason
	e.Audit.Add(tx, entry)
	tx.Wake(run.AdvanceJob, r.ID, approval.Due())
	r.Save(tx)
}

func (e *Engine) endStep(tx *store.Tx, r *run.Run, a *spec.Automation, status run.Status, output data.Object, failure *guardrails.Error) run.Step {
	step := run.Step{ID: a.Steps[r.Next].ID, Status: status, Output: output, Error: failure}
	entry := r.Entry(audit.StepEnded)
	entry.Step, entry.Detail = step.ID, string(status)
	if failure != nil {
		failure.Step = step.ID
		entry.Detail += ": " + string(failure.Type)
		if r.Ending != nil && !a.Steps[r.Next].ContinueOnFailure {
			e.reportUnclean(tx, r, a, failure)
		}
	}
	if r.Current.Attempts > 0 {
		e.Audit.Add(tx, entry)
	}
	r.EndStep(tx, step)
	return step
}

func (e *Engine) fail(tx *store.Tx, r *run.Run, a *spec.Automation, failure *guardrails.Error) {
	failure.Message = e.mask(failure.Message)
	r.Error = failure
	e.end(tx, r, a, run.Failed)
}

// cancel ends the run, and the step that it had reached if it had reached one.
func (e *Engine) cancel(tx *store.Tx, r *run.Run, a *spec.Automation, reason run.CancelReason) {
	if !r.Current.Began.IsZero() {
		e.endStep(tx, r, a, run.Cancelled, nil, nil)
	}
	if r.Ending != nil { // a cleanup step's agent was turned down, and the others are still owed
		r.Next = r.Journaled
		e.proceed(tx, r, nil)
		return
	}
	r.CancelReason = reason
	e.end(tx, r, a, run.Cancelled)
}

func (e *Engine) expire(tx *store.Tx, r *run.Run, a *spec.Automation) {
	approval := r.Pending()
	approval.State = run.Expired
	failure := guardrails.Errorf(guardrails.ApprovalTimeout, "Nobody decided within %s.", span(approval.ExpiresAt.Sub(approval.RequestedAt)))
	if approval.Step != "" {
		e.endStep(tx, r, a, run.Failed, nil, failure)
	}
	if r.Ending == nil {
		r.Error = failure
	}
	e.cancel(tx, r, a, run.ApprovalTimeout)
}

func (e *Engine) end(tx *store.Tx, r *run.Run, a *spec.Automation, status run.Status) {
	if r.Current, r.PauseBy = (run.Progress{}), ""; r.Touched && a.Main < len(a.Steps) && r.FollowUp == nil {
		e.beginCleanup(tx, r, a, status)
		return
	}
	r.Status, r.EndedAt = status, time.Now().UTC()
	entry := r.Entry(audit.RunEnded)
	if entry.Detail = string(status); status == run.Failed {
		entry.Detail += ": " + string(r.Error.Type)
	} else if status == run.Cancelled {
		entry.Detail += ": " + string(r.CancelReason)
	}
	if r.Lock != nil {
		tx.Wake(lockJob, r.Lock.Digest, time.Now())
	}
	if r.Lock = nil; r.HasSecrets {
		tx.Delete(secretsKey(r.ID))
	}
	e.Audit.Add(tx, entry)
	r.Save(tx)
	if r.Lineage != nil {
		tx.Wake(run.AdvanceJob, r.Lineage.Parent, time.Now())
	}
	if status != run.Failed && a.UsesScratch { // a retry needs the files of the steps before it
		e.dropFolder(tx, r.ID, e.Clustered)
	}
}

// span writes a duration to the second.
func span(d time.Duration) string { return input.FormatDuration(d.Round(time.Second)) }
