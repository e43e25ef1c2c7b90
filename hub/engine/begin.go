package engine

import (
	"time"

	"hubbub/guardrails"
	"hubbub/hub/audit"
	"hubbub/hub/data"
	"hubbub/hub/gate"
	"hubbub/hub/run"
	"hubbub/hub/spec"
)

// A plan is the calls of one step: one, or with `forEach` one for each item.
type plan struct {
	step  int
	calls []data.Object
	facts []map[string]any
}

// begin starts the next step's next call, or asks for its approval. It reports
// true if the step is over already, without a call.
func (s *stint) begin(pass *gate.Pass, facts map[string]any) (over bool, err error) {
	r, step := s.run, &s.automation.Steps[s.run.Next]
	fresh := s.plan == nil || s.plan.step != r.Next || r.Current.Began.IsZero()
	if fresh {
		s.plan, err = s.planStep(step, facts)
	}
	switch failure, refused := guardrails.AsError(err); {
	case refused && step.ContinueOnFailure:
		r.Noted++
		s.journal(run.Failed, nil, guardrails.Errorf(failure.Type, "%s", s.mask(failure.Message)))
		return true, nil
	case err != nil:
		return false, s.atStep(err)
	case s.plan == nil:
		s.journal(run.Skipped, nil, nil)
		return true, nil
	case len(s.plan.calls) == 0:
		s.journal(run.Completed, data.Object{itemsField: []any{}}, nil)
		return true, nil
	}
	if step.ForEach != nil && r.Current.Began.IsZero() { // a retry goes on from the item that failed
		done, err := r.Items(s.tx)
		if err != nil {
			return false, err
		}
		r.Current.Item = min(len(done), len(s.plan.calls)-1)
	}
	if fresh {
		approval, err := s.judgeStep(pass, step)
		if err != nil {
			return false, s.atStep(err)
		}
		if approval != nil && r.Granted(step.ID) == nil {
			s.proceed(s.tx, r, approval)
			return false, nil
		}
	}
	return false, s.atStep(s.launch(step, pass.Policy))
}

// planStep renders a step's `with`. It returns nil if the step is not to run.
func (s *stint) planStep(step *spec.Step, facts map[string]any) (p *plan, err error) {
	r := s.run
	granted := r.Granted(step.ID)
	if r.FollowUp != nil && r.Next != r.FollowUp.Step || step.OnFailure && r.Ending.Status != run.Failed {
		return nil, nil
	}
	if step.If != nil && r.Current.Began.IsZero() && granted == nil {
		if wanted, err := step.If.Holds(facts); err != nil {
			return nil, guardrails.Errorf(guardrails.Validation, "In if: %v.", err)
		} else if !wanted {
			return nil, nil
		}
	}
	p = &plan{step: r.Next}
	if p.facts, err = eachFacts(step, facts); err != nil {
		return nil, err
	}
	var approved []any
	if granted != nil {
		if approved, _ = granted.Input[itemsField].([]any); step.ForEach == nil {
			approved = []any{map[string]any(granted.Input)}
		}
	}
	if granted != nil && len(approved) != len(p.facts) || r.Current.Items > 0 && r.Current.Items != len(p.facts) {
		return nil, guardrails.Errorf(guardrails.Conflict, "The list of forEach has changed since the step began.")
	}
	p.calls = make([]data.Object, len(p.facts))
	for i := 0; i < len(p.calls) && err == nil; i++ {
		if granted != nil {
			p.calls[i], err = approvedArguments(step, approved[i].(map[string]any), p.facts[i])
		} else {
			p.calls[i], err = step.Render(p.facts[i])
		}
	}
	return p, err
}

// judgeStep takes all of a step's calls through the gate before the first is
// made. One approval covers them, and shows them all.
func (s *stint) judgeStep(pass *gate.Pass, step *spec.Step) (approval *run.Approval, err error) {
	var all []any
	for i, with := range s.plan.calls {
		needed, err := pass.Step(s.tx.Context(), with, s.plan.facts[i], len(s.plan.calls)-s.run.Current.Item)
		if err != nil {
			return nil, err
		}
		if needed != nil && (approval == nil || needed.Quorum.Count > approval.Quorum.Count || approval.Quorum.Self) {
			approval = needed
		}
		all = append(all, map[string]any(with))
	}
	if approval != nil && step.ForEach != nil {
		approval.Input, approval.Fixed = data.Object{itemsField: all}.Masked(s.mask), true
	}
	return approval, nil
}

// launch marks the current call as in flight. It is made once that is committed.
func (s *stint) launch(step *spec.Step, policy guardrails.Policy) (err error) {
	r := s.run
	with, facts := s.plan.calls[r.Current.Item], s.plan.facts[r.Current.Item]
	if s.next, err = s.prepare(step, with, policy); err != nil {
		return err
	}
	s.next.facts, r.Current.Items = facts, len(s.plan.calls)
	if !s.next.call.Resumed {
		if r.Current.Attempts++; r.Current.Attempts == 1 {
			r.Calls++
			r.Current.Note = s.progressLine(step, withOutput(facts, step, nil))
		}
		entry := r.Entry(audit.StepStarted)
		entry.Who, entry.Step, entry.Values, entry.Detail = r.Requester.ID, step.ID, abridged(with.Masked(s.mask)), step.Action
		s.Audit.Add(s.tx, entry)
	}
	if r.Status == run.Queued {
		r.ResumedAt = time.Now().UTC()
	}
	if step.OnFailure && r.Ending.At > 0 && !step.About.Harmless && step.Action != "email.send" {
		r.Ending.Undone = true
	}
	r.Status, r.Touched = run.Running, r.Ending == nil
	r.Current.InFlight, r.Current.Until, r.Current.LastError, r.Current.Child = true, time.Time{}, "", ""
	r.SaveProgress(s.tx)
	return nil
}

// atStep marks a refusal as the next step's.
func (s *stint) atStep(err error) error {
	if refusal, ok := guardrails.AsError(err); ok {
		return &guardrails.Error{Type: refusal.Type, Retryable: refusal.Retryable, Message: refusal.Message, Step: s.automation.Steps[s.run.Next].ID}
	}
	return err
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
