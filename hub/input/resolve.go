package input

import (
	"fmt"
	"maps"
	"slices"
)

// Problem says why the value for an input can't be used.
type Problem struct{ Name, Message string }

// Find gives the input that name refers to, ignoring case and separators. Its error lists the known names.
func Find(specs []Spec, name string) (Spec, error) {
	names := make([]string, len(specs))
	for i, s := range specs {
		names[i] = s.Name
	}
	if found := closest(names, name); len(found) == 1 {
		return specs[slices.Index(names, found[0])], nil
	}
	if len(specs) == 0 {
		return Spec{}, fmt.Errorf("There is no input called %s. This takes no inputs, so leave it out.", quote(name))
	}
	return Spec{}, fmt.Errorf("There is no input called %s. The inputs are: %s.", quote(name), someOf(names))
}

// Resolve parses the given values and fills in defaults. Nil, "" and an empty list count as not given.
// Each input ends up in exactly one of the results: an optional one that has no default is in values, as nil.
func Resolve(specs []Spec, given map[string]any, c Context) (values map[string]any, missing []string, problems []Problem) {
	if len(given) > maxItems {
		return map[string]any{}, nil, []Problem{{Message: fmt.Sprintf("There are over %d inputs. Give only those that it takes.", maxItems)}}
	}
	keysOf := map[string][]string{}
	for _, key := range slices.Sorted(maps.Keys(given)) {
		if s, err := Find(specs, key); err != nil {
			problems = append(problems, Problem{key, err.Error()})
		} else if !blank(given[key]) {
			keysOf[s.Name] = append(keysOf[s.Name], key)
		}
	}
	values = make(map[string]any, len(specs))
	for _, s := range specs {
		raw, keys := s.Default, keysOf[s.Name]
		if len(keys) > 0 {
			raw = given[keys[0]]
		}
		switch {
		case len(keys) > 1:
			problems = append(problems, Problem{s.Name, fmt.Sprintf("%s name the same input. Give it once.", joinWith(keys, "and"))})
		case s.Required && blank(raw), s.Unlisted() && !blank(raw):
			missing = append(missing, s.Name)
		case raw == nil || raw == "" && s.Type != Text && s.Type != "":
			values[s.Name] = nil
		default:
			if value, err := s.Parse(raw, c); err != nil {
				problems = append(problems, Problem{s.Name, err.Error()})
			} else {
				values[s.Name] = value
			}
		}
	}
	return values, missing, problems
}

func blank(raw any) bool {
	items, isList := asList(raw)
	return raw == nil || raw == "" || isList && len(items) == 0
}
