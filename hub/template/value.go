package template

import (
	"cmp"
	"strings"

	"hubbub/guardrails"
	"hubbub/hub/data"
)

// Value is users' JSON whose strings may have holes.
type Value struct{ tree any }

// ParseValue compiles the strings in value.
func ParseValue(value any) (v Value, err error) {
	v.tree = data.Map(value, func(leaf any) any {
		source, _ := leaf.(string)
		if !strings.Contains(source, "{{") {
			return leaf
		}
		text, fault := Parse(source)
		err = cmp.Or(err, fault)
		return text
	})
	return v, err
}

// Text returns the value if it is one string with holes, and else nil.
func (v Value) Text() *Text {
	text, _ := v.tree.(*Text)
	return text
}

// Expressions returns every hole.
func (v Value) Expressions() (all []*guardrails.Expression) {
	data.Map(v.tree, func(leaf any) any {
		if text, ok := leaf.(*Text); ok {
			all = append(all, text.Expressions()...)
		}
		return nil
	})
	return all
}

// Render builds the value. Its shape comes from the file, whatever the holes yield.
func (v Value) Render(facts map[string]any) (value any, err error) {
	value = data.Map(v.tree, func(leaf any) any {
		text, ok := leaf.(*Text)
		if !ok {
			return leaf
		}
		filled, fault := text.value(facts)
		err = cmp.Or(err, fault)
		return filled
	})
	return value, err
}

// CouldYield reports whether value differs from the template only in its holes.
func (v Value) CouldYield(value any) bool {
	switch tree := v.tree.(type) {
	case *Text:
		return tree.fits(data.Text(value), func(string) string { return ".*" })
	case map[string]any:
		object, ok := value.(map[string]any)
		for key, item := range tree {
			_, has := object[key]
			ok = ok && has && Value{item}.CouldYield(object[key])
		}
		return ok && len(object) == len(tree)
	case []any:
		list, ok := value.([]any)
		ok = ok && len(list) == len(tree)
		for i := 0; ok && i < len(tree); i++ {
			ok = Value{tree[i]}.CouldYield(list[i])
		}
		return ok
	}
	return data.Equal(v.tree, value)
}
