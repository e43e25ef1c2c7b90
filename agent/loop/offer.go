package loop

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"hubbub/agent/llm"
	"hubbub/guardrails"
	"hubbub/hub/action"
	"hubbub/hub/data"
)

// maxOffers is the most tools that every provider takes in one request.
const maxOffers = 128

// An offer is a tool as the model sees it. It is journalled, so it holds the
// names of what the author set but not the values, which may be secret.
type offer struct {
	Alias       string          `json:"alias"` // the model's name for it
	Description string          `json:"description,omitempty"`
	Schema      json.RawMessage `json:"schema"`
	// Renamed holds the true name of each property that the model knows by another.
	Renamed map[string]string `json:"renamed,omitempty"`

	Tool   string   `json:"tool"`
	Type   callType `json:"type"`
	Family string   `json:"family,omitempty"`
	Grant  int      `json:"grant"`
	Fixed  []string `json:"fixed,omitempty"`  // taken from the grant's set
	Hidden []string `json:"hidden,omitempty"` // never taken from the model
}

// gather turns the author's grants into the offers that they stand for now.
func gather(ctx context.Context, host action.Host, grants []grant, scoped bool) ([]offer, error) {
	matches := make([][]action.Tool, len(grants))
	highest := map[string]int{}
	for i, g := range grants {
		tools, err := host.Tools(ctx, g.glob)
		if err != nil {
			return nil, err
		}
		matches[i] = slices.DeleteFunc(tools, func(t action.Tool) bool { return forbidden(t.Name, scoped) != nil })
		if err := g.fits(matches[i]); err != nil {
			return nil, err
		}
		for _, tool := range matches[i] {
			highest[tool.Name] = max(highest[tool.Name], g.rank())
		}
	}

	var offers []offer
	for i, g := range grants {
		for _, tool := range matches[i] {
			repeated := g.rank() == 0 && slices.ContainsFunc(offers, func(o offer) bool { return o.Tool == tool.Name })
			if repeated || g.rank() < highest[tool.Name] {
				continue
			}
			if len(offers) == maxOffers {
				return nil, misconfigured("The agent has more than %d tools, which is all that a model takes. Narrow %s.", maxOffers, g.glob)
			}
			o, err := g.offer(tool)
			if err != nil {
				return nil, err
			}
			o.Grant, o.Alias = i, alias(tool.Name, func(name string) bool {
				return slices.ContainsFunc(offers, func(o offer) bool { return o.Alias == name })
			})
			offers = append(offers, o)
		}
	}
	return offers, nil
}

// fits refuses a misspelt property, which would leave the real one to the model.
func (g grant) fits(tools []action.Tool) error {
	if len(tools) == 0 { // the requester may use none of them
		return nil
	}
	known := data.Object{}
	for _, tool := range tools {
		if tool.Open {
			return nil
		}
		maps.Copy(known, schemaOf(tool).properties)
	}
	for _, name := range g.reserved() {
		if _, ok := known[name]; !ok {
			return misconfigured("The tool %s has no property %q to set or omit. It has: %s.",
				g.glob, name, cmp.Or(strings.Join(known.Names(), ", "), "none"))
		}
	}
	return nil
}

func (g grant) offer(tool action.Tool) (offer, error) {
	o := offer{
		Description: cmp.Or(g.description, tool.Summary),
		Tool:        tool.Name, Type: typeOf(tool), Family: tool.Family, Hidden: g.reserved(),
	}
	for _, p := range tool.Params {
		if p.AuthorOnly {
			o.Hidden = append(o.Hidden, p.Name)
		}
	}
	s := schemaOf(tool)
	for _, name := range o.Hidden {
		_, isSet := g.set[name]
		_, has := s.properties[name]
		switch {
		case !isSet && slices.Contains(s.required, name):
			return o, misconfigured("The tool %s needs %s, which the agent may not choose. Give it under set.", tool.Name, name)
		case isSet && (has || tool.Open):
			o.Fixed = append(o.Fixed, name)
		}
	}
	o.Schema, o.Renamed = s.without(o.Hidden)
	return o, nil
}

// alias respells a name in a way that every API takes and that is not taken.
func alias(original string, taken func(string) bool) string {
	safe := llm.SafeName(original)
	name := safe
	for n := 2; taken(name); n++ {
		name = fmt.Sprintf("%.60s_%d", safe, n)
	}
	return name
}

// permitted drops the arguments that are not the model's to choose, in any
// letter case, because many servers read JSON without regard to it.
func (o offer) permitted(arguments data.Object) data.Object {
	chosen := data.Object{}
	for name, value := range arguments {
		name = cmp.Or(o.Renamed[name], name)
		if !slices.ContainsFunc(o.Hidden, func(hidden string) bool { return strings.EqualFold(hidden, name) }) {
			chosen[name] = value
		}
	}
	return chosen
}

// fixed returns the author's arguments.
func (o offer) fixed(grants []grant) data.Object {
	set := data.Object{}
	for _, name := range o.Fixed {
		set[name] = grants[o.Grant].set[name]
	}
	return set
}

func misconfigured(format string, args ...any) error {
	return guardrails.Errorf(guardrails.Configuration, format, args...)
}
