package rest

import (
	"slices"
	"strings"

	"hubbub/guardrails"
	"hubbub/hub/input"
	"hubbub/hub/spec"
)

type automationBody struct {
	ID          string      `json:"id"`
	Name        string      `json:"name"`
	Description string      `json:"description"`
	Workspace   string      `json:"workspace,omitempty"`
	Collection  string      `json:"collection,omitempty"`
	Tags        []string    `json:"tags,omitempty"`
	Examples    []string    `json:"examples,omitempty"`
	Owner       string      `json:"owner,omitempty"`
	Risk        spec.Risk   `json:"risk"`
	Inputs      []inputBody `json:"inputs"`
}

type inputBody struct {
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
}

func describe(a *spec.Automation) automationBody {
	body := automationBody{
		ID: a.ID, Name: a.Name, Description: a.Description, Workspace: a.Workspace, Collection: a.Collection,
		Tags: a.Tags, Examples: a.Examples, Owner: a.Owner, Risk: a.Risk, Inputs: make([]inputBody, len(a.Inputs)),
	}
	for i, in := range a.Inputs {
		body.Inputs[i] = inputBody{
			Name: in.Name, Type: in.Type, Description: in.Description, Required: in.Required,
			Default: in.Default, Options: in.Options, Min: in.Min, Max: in.Max, Multiple: in.Multiple,
		}
		if in.Pattern != nil {
			body.Inputs[i].Pattern = in.Pattern.String()
		}
	}
	return body
}

// searchAutomations ranks the best page for q, or without q pages through all by id.
func (a api) searchAutomations(c call) (page[automationBody], error) {
	cursor, limit, err := c.paging()
	if err != nil {
		return page[automationBody]{}, err
	}
	query := c.URL.Query()
	keep := a.hub.Visible(c.Context(), c.by.Person).Within(query.Get("workspace"), query.Get("collection"))
	var found []*spec.Automation
	next := ""
	if q := strings.TrimSpace(query.Get("q")); q != "" {
		found = a.hub.Catalog.Search(q, limit, keep).Ranked
	} else {
		wanted := limit + 1
		found = a.hub.Catalog.List(func(each *spec.Automation) bool {
			if wanted == 0 || each.ID <= cursor || !keep(each) {
				return false
			}
			wanted--
			return true
		})
		if len(found) > limit {
			found, next = slices.Clip(found[:limit]), found[limit-1].ID
		}
	}
	items := make([]automationBody, len(found))
	for i, each := range found {
		items[i] = describe(each)
	}
	return newPage(items, next), nil
}

func (a api) getAutomation(c call) (automationBody, error) {
	found := a.hub.Catalog.Get(c.PathValue("id"))
	if found == nil || !a.hub.Visible(c.Context(), c.by.Person)(found) {
		return automationBody{}, guardrails.Errorf(guardrails.NotFound, "There is no automation %q.", c.PathValue("id"))
	}
	return describe(found), nil
}
