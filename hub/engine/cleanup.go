package engine

import (
	"cmp"
	"fmt"
	"time"

	"hubbub/guardrails"
	"hubbub/hub/notice"
	"hubbub/hub/people"
	"hubbub/hub/run"
	"hubbub/hub/spec"
	"hubbub/store"
)

// beginCleanup puts a run's end off until its `onFailure` and `finally` steps are over.
func (e *Engine) beginCleanup(tx *store.Tx, r *run.Run, a *spec.Automation, status run.Status) {
	r.Ending = &run.Ending{Status: status, At: r.Next}
	for r.Next = r.Journaled; r.Next < a.Main; r.Next++ {
		r.EndStep(tx, run.Step{ID: a.Steps[r.Next].ID, Status: run.Skipped})
	}
	r.Status, r.Touched = run.Running, false
	tx.Wake(run.AdvanceJob, r.ID, time.Now())
	r.SaveProgress(tx)
}

// cleanUp is goOn for a run that is ending. Nothing holds it up: not a stop, a
// spent budget or a requester who has left. The run's approval has covered its
// steps, so only a `deny` rule still applies.
func (s *stint) cleanUp() error {
	r, a := s.run, s.automation
	pass := s.Gate.ForCleanup(s.tx.Context(), r, a)
	facts := s.facts(r, a, s.steps)
	for ; r.Next < len(a.Steps); r.Next++ {
		over, err := s.begin(pass, facts)
		if refusal, ok := guardrails.AsError(err); ok {
			s.journal(run.Failed, nil, guardrails.Errorf(refusal.Type, "%s", s.mask(refusal.Message)))
		} else if !over || err != nil {
			return err
		}
	}
	r.Next = r.Ending.At
	s.end(s.tx, r, a, r.Ending.Status)
	return nil
}

// reportUnclean tells the owner, as something may have been left behind.
func (e *Engine) reportUnclean(tx *store.Tx, r *run.Run, a *spec.Automation, failure *guardrails.Error) {
	r.Ending.Unclean = true
	notice.Notice{People: []string{cmp.Or(a.Owner, people.Admins)}, Text: fmt.Sprintf(
		"⚠️ The cleanup of %s failed at “%s”, so check what run %s has left behind. %s", a.Name, a.Steps[r.Next].Title(), r.ID, failure.Message,
	)}.Send(tx)
}
