package engine

import (
	"context"
	"strings"

	"hubbub/guardrails"
	"hubbub/hub/action"
	"hubbub/hub/people"
	"hubbub/hub/spec"
)

func (h *host) Tools(ctx context.Context, glob string) (tools []action.Tool, err error) {
	wanted := guardrails.Rule{Tool: glob}
	family, _, _ := strings.Cut(glob, ".")
	if _, isConnection := h.World.Actions[family].(action.Source); isConnection {
		if err := h.AwaitConnection(ctx, family); err != nil {
			return nil, err
		}
	}
	for _, name := range h.World.Actions.Names() {
		// The step `automation` is no tool: it could run one that is not marked as such.
		if found, _ := h.World.Actions.Find(name); wanted.Names(name) && found != nil && name != ChildAction {
			tools = append(tools, action.Tool{Name: name, Description: found.Describe()})
		}
	}
	marked := false
	for _, a := range h.Catalog.List(func(a *spec.Automation) bool { return a.IsTool && wanted.Names(a.Tool()) }) {
		marked = true
		if ok, err := h.Gate.MayRun(ctx, h.run.Requester, a, people.Recent); err != nil {
			return nil, err
		} else if ok {
			tools = append(tools, action.Tool{Name: a.Tool(), Description: a.AsTool(), Automation: true})
		}
	}
	if tools == nil && !marked {
		hint := ""
		if family == ChildAction {
			hint = " An automation is one only if its file says `tool: true`."
		}
		return nil, guardrails.Errorf(guardrails.Configuration, "There is no tool %q.%s", glob, hint)
	}
	return tools, nil
}

// findTool returns an action, or an automation as one.
func (e *Engine) findTool(name string) (action.Action, error) {
	if id, ok := strings.CutPrefix(name, ChildAction+"."); ok {
		if a := e.Catalog.Get(id); a != nil && a.IsTool {
			return childTool{a}, nil
		}
	} else if found, _ := e.World.Actions.Find(name); found != nil && name != ChildAction {
		return found, nil
	}
	return nil, guardrails.Errorf(guardrails.NotFound, "There is no tool %q.", name)
}
