package engine

import (
	"context"
	"log/slog"
	"time"

	"hubbub/guardrails"
	"hubbub/hub/audit"
	"hubbub/hub/data"
	"hubbub/hub/gate"
	"hubbub/hub/people"
	"hubbub/hub/run"
	"hubbub/hub/spec"
	"hubbub/store"
)

// A stint carries one run from a wait to its next wait or its end.
type stint struct {
	*Engine
	id       string
	shutdown context.Context
	steps    map[string]any // facts of the ended steps, read from the journal once

	// Set afresh by each turn.
	tx         *store.Tx
	run        *run.Run
	automation *spec.Automation
	next       *attempt
	again      time.Time
}

// advance alternates between one commit, which ends a step and begins the next,
// and that step's action.
func (e *Engine) advance(shutdown context.Context, job store.Job) (time.Time, error) {
	// Shutdown neither interrupts a step nor keeps its result from being saved.
	ctx := context.WithoutCancel(shutdown)
	interruptible, interrupt := context.WithCancel(ctx)
	defer interrupt()
	e.interrupts.Store(job.Key, interrupt)
	defer e.interrupts.Delete(job.Key)

	s := &stint{Engine: e, id: job.Key, shutdown: shutdown}
	var done *attempt
	for failures := 0; ; {
		err := store.Update(ctx, e.Store, func(tx *store.Tx) error { return s.turn(tx, done) })
		switch {
		case guardrails.IsType(err, guardrails.NotFound):
			return time.Time{}, nil
		case err != nil && done != nil && shutdown.Err() == nil:
			// The result exists only here, so hold on to it until the store is back.
			failures++
			slog.Error("a step's result could not be saved", "run", s.id, "error", err)
			time.Sleep(min(store.Backoff(failures), 5*time.Second))
		case err != nil || s.next == nil:
			return s.again, err
		default:
			done = s.next
			done.perform(interruptible)
		}
	}
}

// turn records the attempt that is done, if any, and works out what comes next.
func (s *stint) turn(tx *store.Tx, done *attempt) (err error) {
	s.tx, s.next, s.again = tx, nil, time.Time{}
	if s.run, s.automation, err = s.Load(tx, s.id); err != nil || s.run.Status.Ended() {
		return err
	}
	r := s.run
	if done == nil {
		if s.waits() {
			return nil
		}
		journal, err := r.Steps(tx)
		if err != nil {
			return err
		}
		s.steps = journalFacts(journal, s.automation)
	}
	if r.Current.InFlight {
		posts := r.Posts
		if err := s.conclude(done); err != nil || r.Status.Ended() {
			return s.refuse(err)
		}
		if r.SaveProgress(tx); r.Posts > posts {
			r.Save(tx)
		}
	}
	switch finished := r.Next == len(s.automation.Steps); {
	case finished:
		s.complete()
	case r.StopBy != "":
		s.cancel(tx, r, s.automation, run.Stopped)
	case r.PauseBy != "":
		r.Status = run.Paused
		r.Save(tx)
	case s.waits():
	case s.shutdown.Err() != nil:
		s.again = time.Now()
	default:
		err = s.goOn(done == nil)
	}
	return s.refuse(err)
}

// waits reports whether the run has nothing to do yet, and ends an approval
// whose time is up.
func (s *stint) waits() bool {
	switch approval := s.run.Pending(); {
	case approval != nil && time.Now().Before(approval.ExpiresAt):
		s.again = approval.ExpiresAt
	case approval != nil:
		s.expire(s.tx, s.run, s.automation)
	case s.run.Status == run.Paused, s.childIsBusy():
	case time.Now().Before(s.run.Current.Until):
		s.again = s.run.Current.Until
	default:
		return false
	}
	return true
}

// goOn takes the run through the gate to its next attempt, approval or end.
func (s *stint) goOn(afterWait bool) error {
	ctx, r, age := s.tx.Context(), s.run, people.Recent
	if afterWait && (len(r.Approvals) > 0 || time.Since(r.CreatedAt) > time.Duration(people.Fresh)) {
		age = people.Fresh
	}
	pass, err := s.reenter(ctx, r, s.automation, age)
	if err != nil {
		return err
	}
	facts := s.facts(r, s.automation, s.steps)
	if afterWait {
		if err := s.Gate.RecheckVoters(ctx, r); err != nil {
			return err
		}
		approval, err := pass.Start(ctx, facts)
		if err != nil {
			return err
		}
		if approval != nil && r.Granted("") == nil { // the policy has tightened since
			s.proceed(s.tx, r, approval)
			return nil
		}
	}
	for ; r.Next < len(s.automation.Steps); r.Next++ {
		if moved, err := s.begin(pass, facts); !moved || err != nil {
			return err
		}
	}
	s.complete()
	return nil
}

// begin starts the next step or asks for its approval. It reports true if the
// step is over already, without a call.
func (s *stint) begin(pass *gate.Pass, facts map[string]any) (over bool, err error) {
	r, step := s.run, &s.automation.Steps[s.run.Next]
	with, wanted, err := s.arguments(step, facts)
	if failure, ok := guardrails.AsError(err); ok && step.ContinueOnFailure {
		r.Noted++
		s.journal(run.Failed, nil, guardrails.Errorf(failure.Type, "%s", s.mask(failure.Message)))
		return true, nil
	} else if err != nil {
		return false, s.atStep(err)
	} else if !wanted {
		s.journal(run.Skipped, nil, nil)
		return true, nil
	}
	approval, err := pass.Step(s.tx.Context(), with, facts)
	if err != nil {
		return false, s.atStep(err)
	}
	if approval != nil && r.Granted(step.ID) == nil {
		s.proceed(s.tx, r, approval)
		return false, nil
	}
	if s.next, err = s.prepare(step, with, pass.Policy); err != nil {
		return false, s.atStep(err)
	}
	if !s.next.call.Resumed {
		r.Current.Attempts++
		entry := r.Entry(audit.StepStarted)
		entry.Who, entry.Step, entry.Values, entry.Detail = r.Requester.ID, step.ID, abridged(with.Masked(s.mask)), step.Action
		s.Audit.Add(s.tx, entry)
	}
	if r.Status == run.Queued {
		r.ResumedAt = time.Now().UTC()
	}
	r.Status, r.Current.InFlight, r.Current.Until, r.Current.LastError = run.Running, true, time.Time{}, ""
	r.Current.Child = ""
	r.SaveProgress(s.tx)
	return false, nil
}

// arguments renders a step's `with`, unless its `if` is false.
func (s *stint) arguments(step *spec.Step, facts map[string]any) (with data.Object, wanted bool, err error) {
	if s.run.FollowUp != nil && s.run.Next != s.run.FollowUp.Step {
		return nil, false, nil
	}
	if granted := s.run.Granted(step.ID); granted != nil {
		with, err = approvedArguments(step, granted.Input, facts)
		return with, true, err
	}
	if step.If != nil && s.run.Current.Began.IsZero() {
		if wanted, err = step.If.Holds(facts); err != nil {
			return nil, false, guardrails.Errorf(guardrails.Validation, "In if: %v.", err)
		} else if !wanted {
			return nil, false, nil
		}
	}
	with, err = step.Render(facts)
	return with, true, err
}

// atStep marks a refusal as the next step's.
func (s *stint) atStep(err error) error {
	if refusal, ok := guardrails.AsError(err); ok {
		return &guardrails.Error{Type: refusal.Type, Retryable: refusal.Retryable, Message: refusal.Message, Step: s.automation.Steps[s.run.Next].ID}
	}
	return err
}

// refuse fails the run for something that `continueOnFailure` cannot override.
// Any error but a verdict is passed on.
func (s *stint) refuse(err error) error {
	refusal, ok := guardrails.AsError(err)
	if !ok {
		return err
	}
	failure := *refusal
	failure.Message = s.mask(failure.Message)
	entry := s.run.Entry(audit.Refused)
	entry.Who, entry.Step, entry.Detail = s.run.Requester.ID, failure.Step, string(failure.Type)+": "+failure.Message
	s.Audit.Add(s.tx, entry)
	if failure.Step != "" || !s.run.Current.Began.IsZero() {
		s.journal(run.Failed, nil, &failure)
	}
	s.fail(s.tx, s.run, &failure)
	return nil
}

func (s *stint) journal(status run.Status, output data.Object, failure *guardrails.Error) {
	step := s.endStep(s.tx, s.run, s.automation, status, output, failure)
	s.steps[step.ID] = stepFacts(step, &s.automation.Steps[s.run.Next])
}

// complete ends a run whose steps are all over. A fault in its report changes
// nothing of what was done, so it cannot fail the run.
func (s *stint) complete() {
	a := s.automation
	wording := a.Report
	if s.run.FollowUp != nil {
		wording = nil // it speaks of steps that did not run this time
	}
	text, err := wording.Render(s.facts(s.run, a, s.steps))
	report := run.Report{Text: text}
	if err != nil {
		report.Text = a.Name + " finished, but its report could not be written: " + err.Error() + "."
	}
	for i := len(a.Steps) - 1; wording == nil && report.Text == "" && i >= 0; i-- {
		gist, output := a.Steps[i].About.Gist, s.steps[a.Steps[i].ID].(map[string]any)["output"].(map[string]any)
		report = run.Report{Text: data.Text(output[gist]), Raw: gist == "stdout" || gist == "body" || gist == "content"}
	}
	report.Text = s.mask(report.Text)
	s.run.SetReport(s.tx, report)
	s.end(s.tx, s.run, run.Completed, "")
}

// abridged keeps one step's large output, passed on to the next, out of the audit log.
func abridged(with data.Object) data.Object {
	const most = 64 << 10 // the limit of an input
	return with.Rewrite(func(leaf data.Leaf) any {
		if text, ok := leaf.Value.(string); ok && len(text) > most {
			return text[:most] + "…"
		}
		return leaf.Value
	})
}
