package engine

import (
	"maps"
	"time"

	"hubbub/guardrails"
	"hubbub/hub/data"
	"hubbub/hub/run"
	"hubbub/hub/spec"
)

// The two ways in which a step repeats: `forEach` over a list, and `until` a condition holds.

// itemsField holds a forEach step's calls, in its approval and in its output.
const itemsField = "items"

// eachFacts returns the facts for each call of a step, of which a plain step has one.
func eachFacts(step *spec.Step, facts map[string]any) ([]map[string]any, error) {
	if step.ForEach == nil {
		return []map[string]any{facts}, nil
	}
	value, err := step.ForEach.Render(facts)
	items, isList := value.([]any)
	if err != nil {
		return nil, guardrails.Errorf(guardrails.Validation, "In forEach: %v.", err)
	} else if !isList && value != nil {
		return nil, guardrails.Errorf(guardrails.Validation, "forEach needs a list. For lines of text, use split(text, \"\\n\").")
	}
	each := make([]map[string]any, len(items))
	for i, item := range items {
		each[i] = maps.Clone(facts)
		each[i]["item"], each[i]["index"] = item, i
	}
	return each, nil
}

// nextItem records one call of a forEach step. After the last, it returns the step's output.
func (s *stint) nextItem(output data.Object) (all data.Object, err error) {
	r := s.run
	r.EndItem(s.tx, output)
	if r.Current.Item < r.Current.Items {
		r.Current.Attempts, r.Current.Polls = 0, 0
		return nil, nil
	}
	outputs, err := r.Items(s.tx)
	var items []any
	for _, earlier := range append(outputs[:min(len(outputs), r.Current.Items-1)], output) {
		items = append(items, map[string]any(earlier))
	}
	return data.Object{itemsField: items}, err
}

// poll reports whether the step must be called again, and then says when.
func (s *stint) poll(step *spec.Step, at *attempt, output data.Object) (again bool, failure *guardrails.Error) {
	r := s.run
	facts := withOutput(at.facts, step, output)
	r.Current.Note = s.progressLine(step, facts)
	if step.Until == nil {
		return false, nil
	}
	done, err := step.Until.Holds(facts)
	limit := at.call.MaxWait
	if step.Timeout > 0 {
		limit = min(limit, step.Timeout.Seconds())
	}
	switch left := limit - time.Since(r.Current.Began); {
	case err != nil:
		return false, guardrails.Errorf(guardrails.Validation, "In until: %v.", err)
	case done:
		return false, nil
	case left <= 0:
		return false, guardrails.Errorf(guardrails.RunTimeout, "It was still waiting for `%s` after %s.", step.Until, span(limit))
	default:
		r.Current.Until, r.Current.Attempts = time.Now().Add(min(step.Every.Duration(), left)), 1
		r.Current.Polls++
		return true, nil
	}
}

// withOutput returns facts in which the step can read its own output.
func withOutput(facts map[string]any, step *spec.Step, output data.Object) map[string]any {
	if step.Until == nil && step.Progress == nil {
		return facts
	}
	facts, steps := maps.Clone(facts), maps.Clone(facts["steps"].(map[string]any))
	steps[step.ID] = stepFacts(run.Step{Status: run.Running, Output: output}, step)
	facts["steps"], facts["output"] = steps, steps[step.ID].(map[string]any)["output"]
	return facts
}

// progressLine is empty for a line that cannot be written yet.
func (s *stint) progressLine(step *spec.Step, facts map[string]any) string {
	line, _ := step.Progress.Render(facts)
	return brief(s.mask(line))
}
