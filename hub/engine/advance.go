package engine

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"time"

	"hubbub/guardrails"
	"hubbub/hub/audit"
	"hubbub/hub/data"
	"hubbub/hub/people"
	"hubbub/hub/run"
	"hubbub/hub/spec"
	"hubbub/store"
)

// A stint carries one run from a wait to its next wait or its end.
type stint struct {
	*Engine  // root, or its copy that knows the run's secrets
	root     *Engine
	id       string
	shutdown context.Context
	steps    map[string]any // facts of the ended steps, read from the journal once
	plan     *plan
	luggage  luggage // of the attempt under way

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
	ctx := store.Outlast(shutdown)
	s := &stint{Engine: e, root: e, id: job.Key, shutdown: shutdown}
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
			time.Sleep(outagePause(failures))
		case err != nil:
			return time.Time{}, err // s.again is of a turn that was not stored
		case s.next == nil:
			return s.again, nil
		case s.run.Ending != nil: // no stop reaches the cleanup
			done = s.next
			done.perform(ctx)
		default:
			done = s.next
			e.performUntilStopped(ctx, job, done)
		}
	}
}

// performUntilStopped interrupts the attempt if someone stops the run, on whichever node.
func (e *Engine) performUntilStopped(ctx context.Context, job store.Job, at *attempt) {
	ctx, interrupt := context.WithCancel(ctx)
	var watching sync.WaitGroup
	defer watching.Wait() // or it could take a wake that is meant for the next attempt
	defer interrupt()
	watching.Go(func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-job.Woken:
			}
			if r, err := run.Load(store.Begin(ctx, e.Store), job.Key); err == nil && r.StopBy != "" {
				interrupt()
			}
		}
	})
	at.perform(ctx)
}

// turn records the attempt that is done, if any, and works out what comes next.
func (s *stint) turn(tx *store.Tx, done *attempt) (err error) {
	s.tx, s.next, s.again = tx, nil, time.Time{}
	if s.run, s.automation, err = s.Load(tx, s.id); err != nil || s.run.Status.Ended() {
		return err
	}
	if s.Clustered && s.automation.UsesScratch {
		s.folders.Announce(tx) // this turn may record a path
	}
	r := s.run
	if done == nil {
		if s.waits() {
			return nil
		}
		if err := s.recall(); err != nil {
			return s.refuse(err)
		}
	}
	if r.Current.InFlight {
		ending := r.Ending
		if err := s.conclude(done); err != nil || r.Status.Ended() || r.Ending != ending {
			return s.refuse(err)
		}
		r.SaveProgress(tx)
	}
	switch {
	case r.Next == s.automation.Main && r.Ending == nil:
		s.complete()
	case r.Halting() && r.StopBy != "":
		s.cancel(tx, r, s.automation, run.Stopped)
	case r.Halting():
		r.Status, r.Current.PutOffAt = run.Paused, time.Time{}
		r.Save(tx)
	case s.waits():
	case s.shutdown.Err() != nil && r.Ending == nil:
		s.again = time.Now()
	case r.Ending != nil:
		err = s.cleanUp()
	default:
		err = s.putOff(s.goOn(done == nil))
	}
	return s.refuse(err)
}

// recall reads what the run has done so far.
func (s *stint) recall() error {
	informed, lost := s.root.confided(s.tx, s.run)
	if lost == nil {
		s.Engine = informed
	}
	journal, err := s.run.Steps(s.tx)
	s.steps, s.plan = s.journalFacts(journal, s.automation), nil
	if _, forGood := guardrails.AsError(lost); forGood && s.run.Ending != nil {
		lost = nil // the cleanup does what it can without them
	}
	return cmp.Or(err, lost)
}

// waits reports whether the run has nothing to do yet. It also reminds of an
// approval, and ends one whose time is up.
func (s *stint) waits() bool {
	switch approval := s.run.Pending(); {
	case approval != nil && time.Now().Before(approval.ExpiresAt):
		if !time.Now().Before(approval.Due()) {
			approval.Reminded = true
			s.run.Save(s.tx)
		}
		s.again = approval.Due()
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
		if granted := r.Granted(""); approval != nil && (granted == nil || granted.Confirms) { // the policy has tightened since
			s.proceed(s.tx, r, approval)
			return nil
		}
	}
	if held, err := s.takeLock(facts, pass.Policy.Wait.Seconds()); !held || err != nil {
		return err
	}
	for ; r.Next < s.automation.Main; r.Next++ {
		if moved, err := s.begin(pass, facts); !moved || err != nil {
			return err
		}
	}
	s.complete()
	return nil
}

// putOff has the run wait out a refusal that may pass, such as a failed look-up,
// which would otherwise cost it its approvals.
func (s *stint) putOff(err error) error {
	const patience = 10 * time.Minute
	r := s.run
	if refusal, ok := guardrails.AsError(err); ok && refusal.Retryable {
		r.Current.PutOffAt = cmp.Or(r.Current.PutOffAt, time.Now().UTC())
		if waited := time.Since(r.Current.PutOffAt); waited < patience {
			slog.Warn("a run could not pass the gate, and will try again", "run", r.ID, "error", s.mask(refusal.Message))
			s.again = time.Now().Add(min(max(waited, time.Second), 30*time.Second))
			r.SaveProgress(s.tx)
			return nil
		}
	}
	if !r.Current.PutOffAt.IsZero() {
		r.Current.PutOffAt = time.Time{}
		r.SaveProgress(s.tx)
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
	if s.run.Ending != nil { // the rest of the cleanup is still owed
		s.run.Next = s.run.Journaled
		s.run.SaveProgress(s.tx)
		s.again = time.Now()
		return nil
	}
	s.fail(s.tx, s.run, s.automation, &failure)
	return nil
}

func (s *stint) journal(status run.Status, output data.Object, failure *guardrails.Error) {
	step := s.endStep(s.tx, s.run, s.automation, status, output, failure)
	s.steps[step.ID] = stepFacts(s.unmasked(step), &s.automation.Steps[s.run.Next])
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
	for i := a.Main - 1; wording == nil && report.Text == "" && i >= 0; i-- {
		gist, output := a.Steps[i].About.Gist, s.steps[a.Steps[i].ID].(map[string]any)["output"].(map[string]any)
		report = run.Report{Text: data.Text(output[gist]), Raw: gist == "stdout" || gist == "body" || gist == "content"}
	}
	report.Text = s.mask(report.Text)
	s.run.SetReport(s.tx, report)
	s.end(s.tx, s.run, a, run.Completed)
}
