package models

import (
	"fmt"
	"slices"
	"strings"

	"hubbub/hub/data"
	"hubbub/hub/input"
	"hubbub/hub/yamlfile"
)

// options reads an object inside a step's `with`.
func options(name string, written any, known ...string) (data.Object, error) {
	object, ok := written.(map[string]any)
	if !ok && written != nil {
		return nil, fmt.Errorf("%s must be names with values, as in {%s: …}", name, known[0])
	}
	for _, key := range data.Object(object).Names() {
		if !slices.Contains(known, key) {
			return nil, fmt.Errorf("%s has no %q: %s", name, key, yamlfile.Suggest(key, known))
		}
	}
	return object, nil
}

// flag reads a boolean, which is false if it is not given.
func flag(name string, written any) (bool, error) {
	if written == nil {
		return false, nil
	}
	value, err := input.Spec{Type: input.Boolean}.Parse(written, input.Context{})
	if err != nil {
		return false, fmt.Errorf("%s must be true or false", name)
	}
	return value == true, nil
}

// Whole reads a whole number from least to most, or gives the default if none is written.
func Whole(name string, written any, fallback, least, most int) (int, error) {
	if written == nil {
		return fallback, nil
	}
	value, _ := input.Spec{Type: input.Number}.Parse(written, input.Context{})
	if n, ok := value.(int); ok && least <= n && n <= most {
		return n, nil
	}
	return 0, fmt.Errorf("%s must be a whole number from %d to %d, not %.40q", name, least, most, data.Text(written))
}

// Known returns an argument as written, with nil for each value that only a run can fill in.
func Known(written any) any {
	return data.Map(written, func(leaf any) any {
		if hasHole(leaf) {
			return nil
		}
		return leaf
	})
}

func hasHole(written any) bool {
	text, _ := written.(string)
	return strings.Contains(text, "{{")
}

func trimmed(written any) string { return strings.TrimSpace(data.Text(written)) }
