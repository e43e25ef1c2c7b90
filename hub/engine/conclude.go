package engine

import (
	"strings"
	"time"

	"hubbub/guardrails"
	"hubbub/hub/data"
	"hubbub/hub/run"
	"hubbub/hub/spec"
)

const (
	maxAttempts = 4
	firstPause  = time.Second // doubles with each attempt
)

// conclude records how the call in flight ended. With no attempt to go by,
// the process that made it has died.
func (s *stint) conclude(at *attempt) (err error) {
	r, step := s.run, &s.automation.Steps[s.run.Next]
	if at == nil && step.About.Durable {
		at = &attempt{suspended: true} // its journal knows how far it got
	} else if at == nil {
		at = &attempt{failure: guardrails.Errorf(guardrails.OutcomeUnknown, "hubbub went down while the step was running.")}
	}
	r.Current.InFlight, r.Spent = false, r.Spent+at.took
	if at.suspended {
		if r.Current.Until = time.Now(); at.suspend == nil || r.Halting() {
			return nil
		}
		return (*at.suspend)(s.tx, r)
	}
	output := at.result.Output
	if step.Sensitive && output != nil {
		if output, err = s.confide(step.ID, output); err != nil {
			return err
		}
	}
	output = output.Masked(s.mask)
	failure := at.failure
	if failure == nil {
		if r.Current.Until = at.result.Until; !r.Current.Until.IsZero() {
			return nil
		}
		if err := s.post(s.tx, r, at.result.Post); err != nil {
			return err
		}
		var again bool
		if again, failure = s.poll(step, at, at.result.Output); again {
			return nil
		}
	}
	if failure != nil {
		s.concludeFailure(at, step, output, failure)
		return nil
	}
	if step.ForEach != nil {
		if output, err = s.nextItem(output); output == nil || err != nil {
			return err
		}
	}
	s.journal(run.Completed, output, nil)
	r.Next++
	return nil
}

func (s *stint) concludeFailure(at *attempt, step *spec.Step, output data.Object, cause *guardrails.Error) {
	r, a := s.run, s.automation
	failure, again := guardrails.Errorf(cause.Type, "%s", brief(s.mask(cause.Message))), cause.Retryable && step.RetryOnFailure
	repeatable := step.Idempotent || step.About.Harmless || a.Risk == spec.Read
	if failure.Type == guardrails.OutcomeUnknown && repeatable && !step.About.Durable {
		// Doing it twice does no harm, so this is an ordinary failure.
		failure, again = guardrails.Errorf(guardrails.UpstreamTool, "%s", failure.Message), step.RetryOnFailure || cause != at.late
	}
	outOfTime := cause == at.late && cause.Type == guardrails.RunTimeout
	switch ending := r.Ending != nil; {
	case r.StopBy != "" && !ending:
		s.journal(run.Cancelled, output, nil)
		s.cancel(s.tx, r, a, run.Stopped)
	case at.cancelled != "" && !ending:
		if at.cancelled == run.ApprovalTimeout {
			r.Error = failure
		}
		s.journal(run.Cancelled, output, r.Error)
		s.cancel(s.tx, r, a, at.cancelled)
	case again && r.Current.Attempts < maxAttempts:
		r.Current.Until, r.Current.LastError = time.Now().Add(firstPause<<(r.Current.Attempts-1)), failure.Message
	case ending || step.ContinueOnFailure && !outOfTime:
		s.journal(run.Failed, output, failure)
		r.Next++
		r.Noted++
	default:
		s.journal(run.Failed, output, failure)
		s.fail(s.tx, r, a, failure)
	}
}

// brief keeps an error's first line and the end of the output after it, which
// is where programs say what went wrong. The step's output has all of it.
func brief(message string) string {
	const most = 600
	cause, output, _ := strings.Cut(message, "\n")
	if output = strings.TrimSpace(output); len(output) > most {
		output = "…" + strings.ToValidUTF8(output[len(output)-most:], "")
	}
	if len(cause) > most {
		cause = strings.ToValidUTF8(cause[:most], "") + "…"
	}
	return strings.TrimSpace(cause + "\n" + output)
}
