package connect

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"hubbub/guardrails"
	"hubbub/hub/action"
	"hubbub/hub/connect/schema"
	"hubbub/hub/data"
	"hubbub/hub/yamlfile"
)

// tool is CONNECTION.TOOL. It holds only the name, so that an automation that was
// loaded before the server answered is rated and checked by what is known now.
type tool struct {
	source *source
	name   string
}

func (t tool) Describe() action.Description {
	about := t.source.Describe()
	about.Summary, about.Risk, about.Check = "", t.risk, t.check
	about.Harmless = t.risk(nil) == action.Read
	if known := t.source.known().find(t.name); known != nil {
		about.Summary = prose(cmp.Or(known.Description, known.Title), maxDescription)
		about.Schema, about.Params = known.Arguments.JSON(), params(known.Arguments)
	}
	return about
}

// params leaves out names that differ only in letter case, which a step's `with` would mix up.
func params(arguments *schema.Schema) (params []action.Param) {
	spellings := map[string]int{}
	for _, p := range arguments.Properties {
		spellings[strings.ToLower(p.Name)]++
	}
	for _, p := range arguments.Properties {
		if spellings[strings.ToLower(p.Name)] == 1 {
			params = append(params, action.Param{Name: p.Name, Kind: action.JSON, Required: p.Required, About: p.About()})
		}
	}
	return params
}

func (t tool) risk(data.Object) action.Risk {
	if known := t.source.known().find(t.name); known != nil {
		return known.Risk
	}
	return cmp.Or(t.source.config.riskOf(t.name), action.Destructive)
}

func (t tool) check(with data.Object, written bool) error {
	switch known := t.source.known().find(t.name); {
	case known == nil:
		return nil
	case known.Unusable != nil:
		return fmt.Errorf("%s.%s cannot be called: %w", t.source.name, t.name, known.Unusable)
	case written:
		return known.Arguments.CheckNames(with)
	default:
		_, err := known.Arguments.Prepare(with)
		return err
	}
}

func (t tool) Run(ctx context.Context, call action.Call) (action.Result, error) {
	s := t.source
	if err := s.await(ctx); err != nil {
		return action.Result{}, err
	}
	known := s.known().find(t.name)
	if known == nil {
		return action.Result{}, guardrails.Errorf(guardrails.NotFound, "%s has no tool %q: %s", s.name, t.name, yamlfile.Suggest(t.name, s.Tools()))
	}
	if known.Unusable != nil {
		return action.Result{}, guardrails.Errorf(guardrails.Configuration, "%s.%s cannot be called: %v.", s.name, t.name, known.Unusable)
	}
	arguments, err := known.Arguments.Prepare(call.With)
	if err != nil {
		return action.Result{}, guardrails.Errorf(guardrails.Validation, "%s.%s cannot use its values: %v.", s.name, t.name, err)
	}
	output, err := known.Call(ctx, arguments)
	return action.Result{Output: output.Masked(s.web.Hide)}, s.masked(err)
}
