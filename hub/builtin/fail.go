package builtin

import (
	"context"

	"hubbub/guardrails"
	"hubbub/hub/action"
)

// fail ends a step with the author's own words, usually behind an `if`.
type fail struct{}

func (fail) Describe() action.Description {
	return action.Description{
		Params:  []action.Param{{Name: "message", Required: true}},
		Summary: "Fails with a message.", Family: "fail", Risk: action.Read.Always, Outputs: []string{}, Harmless: true,
	}
}

func (fail) Run(_ context.Context, call action.Call) (action.Result, error) {
	return action.Result{}, guardrails.Errorf(guardrails.Validation, "%s", call.Text("message"))
}
