package engine

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"time"

	"hubbub/guardrails"
	"hubbub/hub/data"
	"hubbub/hub/input"
	"hubbub/hub/run"
	"hubbub/hub/spec"
)

// InputContext is what the input parser needs to read someone's values.
func (e *Engine) InputContext(ctx context.Context, who guardrails.Person) input.Context {
	return input.Context{
		Now:    time.Now().In(e.ZoneOf(who)),
		Person: func(text string) (string, error) { return e.Gate.People.Canonical(ctx, text, who) },
		File:   func(reference string) (string, error) { return e.findUpload(ctx, reference, who) },
	}
}

// facts is what expressions see.
func (e *Engine) facts(r *run.Run, a *spec.Automation, steps map[string]any) map[string]any {
	secrets := make(map[string]any, len(e.Secrets))
	for name, value := range e.Secrets {
		secrets[name] = value
	}
	inputs := make(map[string]any, len(a.Inputs))
	for _, in := range a.Inputs {
		if inputs[in.Name] = r.Inputs[in.Name]; in.Type == input.File && r.Inputs[in.Name] != nil {
			inputs[in.Name] = data.Map(r.Inputs[in.Name], func(reference any) any { return filepath.Join(e.folders.Path(r.ID), data.Text(reference)) })
		} else if in.Secret {
			inputs[in.Name] = e.known[inputSecret(in.Name)]
		}
	}
	status, failure := r.Status, ""
	if r.Ending != nil {
		status = r.Ending.Status
	}
	if r.Error != nil {
		failure = r.Error.Message
	}
	return map[string]any{
		"inputs": inputs, "steps": steps, "secrets": secrets,
		"requester": map[string]any{"id": r.Requester.ID, "name": r.Requester.Name, "email": cmp.Or(r.Requester.Emails...)},
		"run": map[string]any{
			"id": r.ID, "automation": r.Automation, "dir": e.folders.Path(r.ID),
			"channel": r.Origin.Channel, "conversationKey": cmp.Or(r.Origin.Thread, "run:"+r.ID),
			"status": string(status), "error": failure,
		},
	}
}

// stepFacts gives a step that has no output its fields all the same, so that
// only a misspelt name is a missing one.
func stepFacts(step run.Step, defined *spec.Step) map[string]any {
	output := map[string]any(step.Output)
	if output == nil {
		output = map[string]any{itemsField: nil}
		for _, name := range defined.About.Outputs {
			output[name] = nil
		}
	}
	facts := map[string]any{"status": string(step.Status), "output": output, "error": nil}
	if e := step.Error; e != nil {
		facts["error"] = map[string]any{"errorType": string(e.Type), "retryable": e.Retryable, "message": e.Message, "step": e.Step}
	}
	return facts
}

func (e *Engine) journalFacts(journal []run.Step, a *spec.Automation) map[string]any {
	steps := make(map[string]any, len(journal))
	for i, step := range journal {
		steps[step.ID] = stepFacts(e.unmasked(step), &a.Steps[i])
	}
	return steps
}

// unmasked gives a sensitive step its real output back.
func (e *Engine) unmasked(step run.Step) run.Step {
	if hidden, ok := e.known[stepSecret(step.ID)].(map[string]any); ok && step.Output != nil {
		step.Output = maps.Clone(step.Output)
		maps.Copy(step.Output, hidden)
	}
	return step
}

// confirmation renders the author's `confirm`, with dates and months in words.
func (e *Engine) confirmation(r *run.Run, a *spec.Automation) (string, error) {
	if a.Confirm == nil {
		return "", nil
	}
	facts := e.facts(r, a, nil)
	plain, err := a.Confirm.Render(facts)
	if err != nil {
		return "", guardrails.Errorf(guardrails.Configuration, "The confirm text of %s has a fault: %v.", a.Name, err)
	}
	inputs := facts["inputs"].(map[string]any)
	for _, in := range a.Inputs {
		if in.Type == input.Month || in.Type == input.Date || in.Type == input.File {
			inputs[in.Name] = in.Show(r.Inputs[in.Name])
		}
	}
	for _, hole := range a.Confirm.Expressions() {
		if paths := hole.Paths(); len(paths) != 1 || paths[0].String() != hole.String() {
			return plain, nil // it computes with a value, and so needs the real one
		}
	}
	return a.Confirm.Render(facts)
}
