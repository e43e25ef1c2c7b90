package faketeams

import (
	"encoding/json"
	"strings"
)

type object = map[string]any

func child(o object, path ...string) object {
	for _, key := range path {
		o, _ = o[key].(object)
	}
	return o
}

func str(o object, path ...string) string {
	text, _ := child(o, path[:len(path)-1]...)[path[len(path)-1]].(string)
	return text
}

// children gives nil for an item that is not an object.
func children(o object, key string) []object {
	items, _ := o[key].([]any)
	objects := make([]object, len(items))
	for i, item := range items {
		objects[i], _ = item.(object)
	}
	return objects
}

func encode(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return strings.TrimSpace(text.String())
}
