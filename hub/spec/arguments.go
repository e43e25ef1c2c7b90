package spec

import (
	"fmt"
	"maps"
	"slices"

	"hubbub/guardrails"
	"hubbub/hub/action"
	"hubbub/hub/data"
	"hubbub/hub/template"
)

// Arguments is a step's compiled `with`.
type Arguments struct {
	About action.Description
	given []argument
	held  []heldURL
}

type argument struct {
	action.Param
	value template.Value
}

// Render fills in the arguments.
func (a Arguments) Render(facts map[string]any) (data.Object, error) {
	with := make(data.Object, len(a.given))
	for _, arg := range a.given {
		var err error
		if text := arg.value.Text(); text != nil && arg.Kind == action.URL {
			with[arg.Name], err = text.RenderURL(facts)
		} else {
			with[arg.Name], err = arg.value.Render(facts)
		}
		if err != nil {
			return nil, guardrails.Errorf(guardrails.Validation, "In %s: %v.", arg.Name, err)
		}
	}
	if err := escapeHeld(a.held, with, facts); err != nil {
		return nil, err
	}
	return with, a.About.Validate(with)
}

// Edit returns with after a person's changes, each of which replaces one argument.
func (a Arguments) Edit(with, changes data.Object) (data.Object, error) {
	edited := maps.Clone(with)
	known := map[string]argument{}
	for _, arg := range a.given {
		known[arg.Name] = arg
	}
	for name, value := range changes {
		arg, ok := known[name]
		switch {
		case !ok:
			return nil, guardrails.Errorf(guardrails.Validation, "This step has no argument %q to change.", name)
		case arg.Kind == action.URL && template.Origin(data.Text(value)) != template.Origin(data.Text(with[name])):
			return nil, guardrails.Errorf(guardrails.Validation, "In %s, the host cannot change. To reach another, make a new request.", name)
		case arg.Pinned && !arg.couldYield(value):
			return nil, guardrails.Errorf(guardrails.Validation,
				"In %s, only the values that were filled in can change. The rest is fixed by the automation.", name)
		}
		edited[name] = value
	}
	return edited, a.About.Validate(edited)
}

func (arg argument) couldYield(value any) bool {
	if text := arg.value.Text(); text != nil && arg.Kind == action.URL {
		return text.CouldYieldURL(data.Text(value))
	}
	return arg.value.CouldYield(value)
}

// Editable reports whether Edit can accept any change to an argument.
func (a Arguments) Editable(name string) bool {
	return slices.ContainsFunc(a.given, func(arg argument) bool {
		return arg.Name == name && (!arg.Pinned || arg.value.Expressions() != nil)
	})
}

func compileArgument(p action.Param, written any) (argument, error) {
	value, err := template.ParseValue(written)
	switch {
	case p.Kind == action.Script && (err != nil || value.Expressions() != nil):
		err = fmt.Errorf(`%s is a fixed script, where a {{ value }} would run as code: pass it in env, as in `+
			`env: {NAME: "{{ inputs.name }}"}, and write "$NAME" in the script`, p.Name)
	case err == nil && value.Text() == nil: // a hole's type shows only at run time
		err = p.Accepts(written)
	}
	return argument{p, value}, err
}

// ImpliedInputs tells found of each value of an input that an edit amounts to.
func (a Arguments) ImpliedInputs(before, after data.Object, found func(name string, value any)) {
	for _, arg := range a.given {
		arg.value.Inputs(before[arg.Name], after[arg.Name], arg.Kind == action.URL, found)
	}
}
