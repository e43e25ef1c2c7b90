package loop

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"hubbub/agent/llm"
	"hubbub/guardrails"
	"hubbub/hub/action"
	"hubbub/hub/data"
)

// expect gives each of a reply's calls a result, however the work ends.
func (a *agent) expect(calls []llm.Call) {
	a.calls, a.made = calls, 0
	for _, c := range calls {
		a.messages = append(a.messages, llm.Message{Role: llm.ToolResult, CallID: c.ID, Text: notRun, Failed: true})
	}
}

// act makes the calls that are left, one at a time.
func (a *agent) act(ctx context.Context) error {
	for ; a.made < len(a.calls) && a.limits.beforeCall(a.used) == (stop{}); a.made++ {
		// The model's own ids need not be unique.
		outcome, err := a.use(ctx, fmt.Sprintf("call-%d-%d", a.replies, a.made+1), a.calls[a.made])
		if err != nil {
			return err
		}
		result := &a.messages[len(a.messages)-len(a.calls)+a.made]
		result.Text, result.Failed = resultText(outcome), outcome.Failure != nil
	}
	a.calls, a.made = nil, 0
	return nil
}

// use takes one call to the engine, unless it is none that the model was offered.
func (a *agent) use(ctx context.Context, id string, c llm.Call) (action.Outcome, error) {
	i := slices.IndexFunc(a.offers, func(o offer) bool { return o.Alias == c.Name })
	if i < 0 {
		return a.refuse(c, guardrails.Errorf(guardrails.NotFound, "No tool named %.64q was offered.", c.Name)), nil
	}
	decoded, _ := data.Decode(c.Arguments)
	arguments, isObject := decoded.(map[string]any)
	if !isObject {
		return a.refuse(c, guardrails.Errorf(guardrails.Validation, "The arguments of %s must be one JSON object.", c.Name)), nil
	}
	o := a.offers[i]
	chosen := o.permitted(arguments)
	outcome, err := a.invoke(ctx, o.begin(id, chosen.Masked(a.call.Host.Mask)), action.Invocation{
		ID: id, Tool: o.Tool, Chosen: chosen, Set: o.fixed(a.grants),
		AllowHosts: a.call.List("allowHosts"), Scope: a.scope, MaxWait: a.maxWait,
	})
	if err == nil {
		a.used.count(c.Name, chosen, outcome)
	}
	return outcome, err
}

// refuse counts as a step, so that a model cannot go round for ever on bad calls.
func (a *agent) refuse(c llm.Call, why *guardrails.Error) action.Outcome {
	outcome := action.Outcome{Failure: why}
	a.used.count(c.Name, data.Object{"arguments": string(c.Arguments)}, outcome)
	a.note(observed, "Refused a call. "+why.Message)
	return outcome
}

// invoke shows a call as it begins, and updates its entry when it ends.
func (a *agent) invoke(ctx context.Context, shown *toolCall, invocation action.Invocation) (action.Outcome, error) {
	n := len(a.record.entries)
	a.add(entry{Kind: called, Call: shown})
	if a.record.live {
		if err := a.record.publish(a.call.Host); err != nil {
			return action.Outcome{}, err
		}
	}
	outcome, err := a.call.Host.Invoke(ctx, invocation)
	if errors.Is(err, action.ErrSuspended) {
		a.record.rewind(n)
	}
	if err != nil {
		shown.Status = failed
		return outcome, err
	}
	shown.end(outcome)
	if outcome.Replayed && !a.record.live {
		a.record.replayed(n)
		return outcome, nil
	}
	a.record.shown = min(a.record.shown, n)
	return outcome, a.record.publish(a.call.Host)
}
