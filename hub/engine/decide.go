package engine

import (
	"cmp"
	"maps"
	"time"

	"hubbub/guardrails"
	"hubbub/hub/audit"
	"hubbub/hub/data"
	"hubbub/hub/run"
	"hubbub/hub/spec"
	"hubbub/store"
)

// Ballot names an approval, and who is acting on it.
type Ballot struct {
	By            Caller
	Run, Approval string
}

// Decision is an approver's answer.
type Decision struct {
	Ballot
	Approve bool
	Reason  string
	// Changes, with Approve, replace some of the approval's values.
	Changes data.Object
}

func (b Ballot) entry(event audit.Event) audit.Entry {
	return b.By.Sign(audit.Entry{Event: event, Run: b.Run, Approval: b.Approval})
}

// A sitting is a ballot with its records loaded.
type sitting struct {
	Ballot
	tx         *store.Tx
	run        *run.Run
	automation *spec.Automation
	approval   *run.Approval
}

// sit loads a ballot's records for act, and audits a refusal.
func (e *Engine) sit(tx *store.Tx, b Ballot, act func(sitting) error) (*run.Run, error) {
	refusal := b.entry(audit.Refused)
	r, a, err := e.Load(tx, b.Run)
	if err == nil {
		refusal.Automation = r.Automation
		if approval := r.Approval(b.Approval); approval != nil {
			err = act(sitting{b, tx, r, a, approval})
		} else {
			err = guardrails.Errorf(guardrails.NotFound, "That run has no approval %q.", b.Approval)
		}
	}
	return r, e.Audit.Refusal(tx.Context(), refusal, err)
}

func (s sitting) open() error {
	switch {
	case s.approval.State != run.Waiting:
		return guardrails.Errorf(guardrails.Conflict, "Too late: this request was already %s.", s.approval.Outcome())
	case !time.Now().Before(s.approval.ExpiresAt):
		return guardrails.Errorf(guardrails.Conflict, "Too late: this request has expired.")
	}
	return nil
}

func (e *Engine) record(s sitting, event audit.Event, values data.Object, detail string) {
	entry := s.entry(event)
	entry.Automation, entry.Step, entry.Approval = s.run.Automation, s.approval.Step, s.approval.ID
	entry.Values, entry.Detail = values, detail
	e.Audit.Add(s.tx, entry)
}

// Decide counts a vote. One rejection cancels the run.
func (e *Engine) Decide(tx *store.Tx, d Decision) (*run.Run, error) {
	return e.sit(tx, d.Ballot, func(s sitting) error {
		voter, err := e.Gate.AdmitVoter(tx.Context(), s.run, s.approval, d.By.Via)
		if err = cmp.Or(err, s.open()); err != nil {
			return err
		}
		if !d.Approve {
			s.approval.State, s.approval.EndedBy, s.approval.Comment = run.Rejected, voter, e.mask(d.Reason)
			e.record(s, audit.Rejected, s.approval.Input, d.Reason)
			e.cancel(tx, s.run, s.automation, run.ApprovalRejected)
			return nil
		}
		revised, err := e.revise(s, d.Changes)
		switch {
		case err != nil:
			return err
		case revised == nil:
			err = guardrails.Fresh(voter, s.approval.Votes)
		default:
			_, err = e.Gate.AdmitVoter(tx.Context(), s.run, revised, d.By.Via)
		}
		if err != nil {
			return err
		}
		if revised != nil {
			s.approval = e.replace(s, revised, revised.Quorum.Count == 1)
		}
		s.approval.Votes = append(s.approval.Votes, voter)
		e.record(s, audit.Approved, s.approval.Input, d.Reason)
		if len(s.approval.Votes) < s.approval.Quorum.Count {
			s.run.Save(tx)
			return nil
		}
		s.approval.State = run.Approved
		e.proceed(tx, s.run, nil)
		return nil
	})
}

// Revise lets the requester change the values that wait for approval.
func (e *Engine) Revise(tx *store.Tx, b Ballot, changes data.Object) (*run.Run, error) {
	return e.sit(tx, b, func(s sitting) error {
		if !b.By.Is(s.run.Requester) {
			return guardrails.Errorf(guardrails.Forbidden, "Only %s can change this request.", s.run.Requester.Name)
		}
		if err := s.open(); err != nil {
			return err
		}
		revised, err := e.revise(s, changes)
		if revised != nil && err == nil {
			e.replace(s, revised, false)
		}
		return err
	})
}

// MayEdit refuses someone who can neither Revise nor Decide with changes.
func (e *Engine) MayEdit(tx *store.Tx, b Ballot) (*run.Run, error) {
	return e.sit(tx, b, func(s sitting) (err error) {
		if !b.By.Is(s.run.Requester) {
			_, err = e.Gate.AdmitVoter(tx.Context(), s.run, s.approval, b.By.Via)
		}
		return cmp.Or(err, s.open())
	})
}

// GiveReason adds the reason to a rejection, for whoever rejected.
func (e *Engine) GiveReason(tx *store.Tx, b Ballot, reason string) (*run.Run, error) {
	return e.sit(tx, b, func(s sitting) error {
		if s.approval.State != run.Rejected || !b.By.Is(s.approval.EndedBy) {
			return guardrails.Errorf(guardrails.Forbidden, "Only whoever rejected a request can give the reason.")
		}
		s.approval.Comment = e.mask(reason)
		e.record(s, audit.ReasonGiven, nil, reason)
		s.run.Save(tx)
		return nil
	})
}

// replace voids the votes so far. Unless the editor's own vote settles it, the
// approval gets a new id, so that no click on the old values counts for the new.
func (e *Engine) replace(s sitting, revised *run.Approval, settled bool) *run.Approval {
	old := s.approval
	revised.Edit = &run.Edit{By: s.By.Name, Before: old.Input}
	revised.RequestedAt, revised.ExpiresAt = old.RequestedAt, store.Earliest(old.ExpiresAt, revised.ExpiresAt)
	e.record(s, audit.Edited, maps.Clone(revised.Input), "before: "+data.JSON(old.Input))
	if settled {
		revised.ID = old.ID
		*old = *revised
		return old
	}
	old.State, old.EndedBy = run.Replaced, s.By.Person
	e.proceed(s.tx, s.run, revised)
	return s.run.Pending()
}
