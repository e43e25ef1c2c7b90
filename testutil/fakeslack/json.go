package fakeslack

import (
	"encoding/json"
	"maps"
	"strings"
)

// object is JSON as it is on the wire. Staying untyped keeps "absent" apart from "empty".
type object = map[string]any

func str(o object, key string) string {
	s, _ := o[key].(string)
	return s
}

func child(o object, key string) object {
	c, _ := o[key].(object)
	return c
}

// children returns the objects under the keys, whether a key holds one or a list of them.
func children(o object, keys ...string) []object {
	var found []object
	for _, key := range keys {
		items, isList := o[key].([]any)
		if !isList {
			items = []any{o[key]}
		}
		for _, item := range items {
			if c, ok := item.(object); ok {
				found = append(found, c)
			}
		}
	}
	return found
}

// walk visits every object in v, parents first.
func walk(v any, visit func(object)) {
	switch v := v.(type) {
	case object:
		visit(v)
		for _, c := range v {
			walk(c, visit)
		}
	case []any:
		for _, c := range v {
			walk(c, visit)
		}
	}
}

// with returns a copy of o with the changes made; nil or "" removes a key.
func with(o, changes object) object {
	changed := object{}
	maps.Copy(changed, o)
	for key, v := range changes {
		changed[key] = v
		if v == nil || v == "" {
			delete(changed, key)
		}
	}
	return changed
}

func encode(v any) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(v); err != nil {
		panic(err) // only plain data is ever passed
	}
	return strings.TrimSuffix(out.String(), "\n")
}
