package wire

import (
	"context"

	"hubbub/guardrails"
	"hubbub/hub"
	"hubbub/hub/input"
	"hubbub/hub/spec"
)

// Automation is what a requester may know of one, which leaves out its steps.
type Automation struct {
	ID          string    `json:"id"`
	Name        string    `json:"name"`
	Description string    `json:"description"`
	Workspace   string    `json:"workspace,omitempty"`
	Collection  string    `json:"collection,omitempty"`
	Tags        []string  `json:"tags,omitempty"`
	Examples    []string  `json:"examples,omitempty"`
	Owner       string    `json:"owner,omitempty"`
	Risk        spec.Risk `json:"risk"`
	Inputs      []Input   `json:"inputs"`
}

// Input is a value that an automation asks for.
type Input struct {
	Name        string     `json:"name"`
	Type        input.Type `json:"type"`
	Description string     `json:"description,omitempty"`
	Required    bool       `json:"required"`
	Default     any        `json:"default,omitempty"`
	Options     []string   `json:"options,omitempty"`
	Pattern     string     `json:"pattern,omitempty"`
	Min         *float64   `json:"min,omitempty"`
	Max         *float64   `json:"max,omitempty"`
	Multiple    bool       `json:"multiple,omitempty"`
	Secret      bool       `json:"secret,omitempty"`
	// LiveOptions is set for a choice whose options are fetched for each request.
	LiveOptions bool `json:"liveOptions,omitempty"`
}

// NewAutomation describes a.
func NewAutomation(a *spec.Automation) Automation {
	body := Automation{
		ID: a.ID, Name: a.Name, Description: a.Description, Workspace: a.Workspace, Collection: a.Collection,
		Tags: a.Tags, Examples: a.Examples, Owner: a.Owner, Risk: a.Risk, Inputs: make([]Input, len(a.Inputs)),
	}
	for i, in := range a.Inputs {
		body.Inputs[i] = Input{
			Name: in.Name, Type: in.Type, Description: in.Description, Required: in.Required,
			Options: in.Options, Min: in.Min, Max: in.Max, Multiple: in.Multiple, Secret: in.Secret, LiveOptions: in.Source != nil,
		}
		if !in.Secret {
			body.Inputs[i].Default = in.Default
		}
		if in.Pattern != nil {
			body.Inputs[i].Pattern = in.Pattern.String()
		}
	}
	return body
}

// FindAutomation describes one that someone may run. Any other is as good as absent.
func FindAutomation(ctx context.Context, h *hub.Hub, who guardrails.Person, id string) (Automation, error) {
	found := h.Catalog.Get(id)
	if found == nil || !h.Visible(ctx, who)(found) {
		return Automation{}, guardrails.Errorf(guardrails.NotFound, "There is no automation %q.", id)
	}
	return NewAutomation(found), nil
}
