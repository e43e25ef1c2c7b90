package engine

import (
	"cmp"
	"context"
	"strings"
	"time"

	"hubbub/guardrails"
	"hubbub/hub/audit"
	"hubbub/hub/people"
	"hubbub/hub/run"
	"hubbub/hub/spec"
	"hubbub/store"
)

// Verb is a way to control a run.
type Verb string

// Pause takes effect between steps. Retry goes on from the step that failed.
const (
	Stop   Verb = "stop"
	Pause  Verb = "pause"
	Resume Verb = "resume"
	Retry  Verb = "retry"
)

// Verbs lists them all.
var Verbs = []Verb{Stop, Pause, Resume, Retry}

// AppliesTo refuses a verb that makes no sense in the run's state.
func (v Verb) AppliesTo(r *run.Run) error {
	applies, kind := false, guardrails.Conflict
	switch v {
	case Stop:
		applies = !r.Status.Ended() && r.Ending == nil
	case Pause:
		applies = (r.Status == run.Queued || r.Status == run.Running) && r.PauseBy == "" && r.Ending == nil
	case Resume:
		applies, kind = r.PauseBy != "", guardrails.RunNotResumable
	case Retry:
		applies, kind = r.Status == run.Failed && r.Lineage == nil, guardrails.RunNotResumable // a child is retried by its parent
	}
	if obstacle := r.Obstacle(); applies && v == Retry && obstacle != "" {
		return guardrails.Errorf(kind, "That run cannot be retried. %s Start it afresh.", obstacle)
	}
	if applies {
		return nil
	}
	state := strings.ReplaceAll(string(r.Status), "_", " ")
	if r.Ending != nil && !r.Status.Ended() {
		state = "cleaning up"
	}
	return guardrails.Errorf(kind, "I cannot %s that run, because it is %s.", v, state)
}

// MayControl reports whether someone is the run's requester, its automation's
// owner or an admin.
func (e *Engine) MayControl(ctx context.Context, who guardrails.Person, r *run.Run, a *spec.Automation) (bool, error) {
	if who.Standing == guardrails.Departed || !who.Reaches(r.Automation) {
		return false, nil
	}
	if who.Is(r.Requester) {
		return true, nil
	}
	owner := cmp.Or(e.Catalog.Get(r.Automation), a).Owner // today's, not the one at the time of the request
	return e.Gate.People.Among(ctx, who, []string{people.Admins, owner}, people.Fresh)
}

// Control stops, pauses, resumes or retries a run.
func (e *Engine) Control(tx *store.Tx, by Caller, id string, verb Verb) (*run.Run, error) {
	entry := by.Sign(audit.Entry{Event: audit.Controlled, Run: id, Detail: string(verb)})
	r, a, err := e.Load(tx, id)
	if err == nil {
		entry.Automation = r.Automation
		err = e.control(tx, by, r, a, verb, entry)
	}
	return r, e.Audit.Refusal(tx.Context(), entry, err)
}

func (e *Engine) control(tx *store.Tx, by Caller, r *run.Run, a *spec.Automation, verb Verb, entry audit.Entry) error {
	if ok, err := e.MayControl(tx.Context(), by.Person, r, a); err != nil {
		return err
	} else if !ok {
		return guardrails.Errorf(guardrails.Forbidden, "Only the requester, the automation's owner or an admin can %s this run.", verb)
	}
	if err := verb.AppliesTo(r); err != nil {
		return err
	}
	if verb == Retry {
		return e.retry(tx, by, r, a, entry)
	}
	e.Audit.Add(tx, entry)
	switch verb {
	case Stop:
		return e.stop(tx, by, r, a)
	case Pause:
		if r.PauseBy = by.Name; !r.Current.InFlight {
			r.Status = run.Paused
		}
		r.Save(tx)
	default:
		if r.PauseBy = ""; r.Status == run.Paused {
			r.Status = run.Running
		}
		tx.Wake(run.AdvanceJob, r.ID, time.Now())
		r.Save(tx)
	}
	return nil
}

func (e *Engine) stop(tx *store.Tx, by Caller, r *run.Run, a *spec.Automation) error {
	if r.Current.Child != "" {
		child, definition, err := e.Load(tx, r.Current.Child)
		if err == nil && Stop.AppliesTo(child) == nil {
			err = e.stop(tx, by, child, definition)
		}
		if err != nil && !guardrails.IsType(err, guardrails.NotFound) {
			return err
		}
	}
	r.StopBy = by.Name
	if approval := r.Pending(); approval != nil {
		approval.State, approval.EndedBy = run.Withdrawn, by.Person
	}
	if !r.Current.InFlight {
		e.cancel(tx, r, a, run.Stopped)
		return nil
	}
	r.Save(tx) // whoever is carrying out the step ends the run
	tx.Wake(run.AdvanceJob, r.ID, time.Now())
	return nil
}

// retry opens a new round, in which the gate asks for its approvals again.
func (e *Engine) retry(tx *store.Tx, by Caller, r *run.Run, a *spec.Automation, entry audit.Entry) error {
	journal, err := r.Steps(tx)
	if err != nil {
		return err
	}
	r.Retries = append(r.Retries, run.Retry{By: by.Name, Error: r.Error})
	r.Error, r.Ending, r.EndedAt, r.Usage = nil, nil, time.Time{}, run.Usage{}
	for _, step := range journal[:r.Next] { // the failed step counts once, however often it is tried
		r.Calls += min(step.Attempts, 1)
	}
	pass, err := e.reenter(tx.Context(), r, a, people.Fresh)
	if err != nil {
		return err
	}
	approval, err := pass.Start(tx.Context(), e.facts(r, a, nil))
	if err != nil {
		return err
	}
	if err := countRun(tx, by.Person, pass.Policy.RunsPerHour); err != nil {
		return err
	}
	e.Audit.Add(tx, entry)
	r.Reopen(tx)
	e.proceed(tx, r, approval)
	return nil
}
