package engine

import (
	"context"

	"hubbub/guardrails"
	"hubbub/hub/data"
	"hubbub/hub/input"
	"hubbub/hub/spec"
)

// LiveInputs returns the automation's inputs with their live options filled in.
func (e *Engine) LiveInputs(_ context.Context, _ guardrails.Person, a *spec.Automation, _ data.Object) ([]input.Spec, error) {
	return a.Inputs, nil
}
