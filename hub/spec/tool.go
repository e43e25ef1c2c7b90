package spec

import (
	"encoding/json"
	"strings"

	"hubbub/hub/action"
	"hubbub/hub/data"
	"hubbub/hub/input"
)

// ChildAction is the action that runs another automation.
const ChildAction = "automation"

// AsTool describes the automation to an agent.
func (a *Automation) AsTool() action.Description {
	properties, required := map[string]any{}, []string{}
	for _, in := range a.Inputs {
		value := map[string]any{"type": "string"}
		switch in.Type {
		case input.Number, input.Boolean:
			value["type"] = string(in.Type)
		case input.Choice:
			value["enum"] = in.Options
		}
		if in.Multiple {
			value = map[string]any{"type": "array", "items": value}
		}
		value["description"] = strings.TrimSpace(in.Description + " (" + in.Hint() + ")")
		if properties[in.Name] = value; in.Required {
			required = append(required, in.Name)
		}
	}
	return action.Description{
		Summary: strings.TrimSpace(a.Name + ". " + a.Description), Family: ChildAction, Risk: a.Risk.Always,
		Schema: json.RawMessage(data.JSON(map[string]any{"type": "object", "properties": properties, "required": required})),
		Open:   true, // the input parser checks them
		Gist:   "report", Durable: true,
	}
}

// Children returns the ids of the automations that its steps name outright.
func (a *Automation) Children() (ids []string) {
	for i := range a.Steps {
		if id := a.Steps[i].Child; id != "" {
			ids = append(ids, id)
		}
	}
	return ids
}
