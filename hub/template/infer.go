package template

import (
	"net/url"

	"hubbub/hub/data"
)

// Inputs works backwards: it returns the values that the template's plain
// {{ inputs.NAME }} holes must have had to yield after, where that differs from before.
func (v Value) Inputs(before, after any, isURL bool, found func(name string, value any)) {
	if data.Equal(before, after) {
		return
	}
	switch tree := v.tree.(type) {
	case map[string]any:
		was, _ := before.(map[string]any)
		is, _ := after.(map[string]any)
		for key, item := range tree {
			Value{item}.Inputs(was[key], is[key], isURL, found)
		}
	case []any:
		was, _ := before.([]any)
		is, _ := after.([]any)
		for i := range min(len(tree), len(was), len(is)) {
			Value{tree[i]}.Inputs(was[i], is[i], isURL, found)
		}
	case *Text:
		tree.inputs(after, isURL, found)
	}
}

func (t *Text) inputs(value any, isURL bool, found func(name string, value any)) {
	for i, filling := range t.fillings(data.Text(value), func(string) string { return ".*" }) {
		paths := t.holes[i].Paths()
		if len(paths) != 1 || len(paths[0]) != 2 || paths[0][0] != "inputs" || paths[0].String() != t.holes[i].String() {
			continue
		}
		switch unescaped, err := url.QueryUnescape(filling); {
		case len(t.holes) == 1 && t.fixed[0]+t.fixed[1] == "":
			found(paths[0][1], value)
		case isURL && err == nil:
			found(paths[0][1], unescaped)
		default:
			found(paths[0][1], filling)
		}
	}
}
