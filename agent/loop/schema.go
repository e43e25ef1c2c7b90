package loop

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"

	"hubbub/hub/action"
	jsonschema "hubbub/hub/connect/schema"
	"hubbub/hub/data"
)

// schema is the JSON Schema of a tool's arguments.
type schema struct {
	properties data.Object
	required   []string
	rest       data.Object // such as $defs
}

var kindSchemas = map[action.Kind]data.Object{
	action.Text:    {"type": "string"},
	action.Script:  {"type": "string"},
	action.URL:     {"type": "string"},
	action.Boolean: {"type": "boolean"},
	action.List:    {"type": "array", "items": data.Object{"type": "string"}},
	action.Object:  {"type": "object"},
}

func schemaOf(tool action.Tool) schema {
	var own data.Object
	if json.Unmarshal(tool.Schema, &own) == nil && own != nil {
		return plainSchema(own)
	}
	s := schema{properties: data.Object{}}
	for _, p := range tool.Params {
		property := data.Object{}
		maps.Copy(property, kindSchemas[p.Kind])
		if p.About != "" {
			property["description"] = p.About
		}
		if s.properties[p.Name] = property; p.Required {
			s.required = append(s.required, p.Name)
		}
	}
	return s
}

// plainSchema rewrites another system's schema into what the APIs take: one plain
// object, whose lists all have items. A call is still checked against the original.
func plainSchema(root data.Object) schema {
	giveItems(map[string]any(root))
	s := schema{properties: data.Object{}, rest: root}
	for _, p := range jsonschema.ShapeOf(map[string]any(root), root).Properties() {
		if s.properties[p.Name] = p.Node; p.Node == nil {
			s.properties[p.Name] = data.Object{}
		}
		if p.Required {
			s.required = append(s.required, p.Name)
		}
	}
	for _, keyword := range []string{"$ref", "allOf", "anyOf", "oneOf", "not", "enum", "required"} {
		delete(root, keyword)
	}
	return s
}

func giveItems(value any) {
	switch node := value.(type) {
	case []any:
		for _, item := range node {
			giveItems(item)
		}
	case map[string]any:
		if slices.Contains(jsonschema.Strings(node["type"]), "array") && node["items"] == nil {
			node["items"] = map[string]any{}
		}
		for _, part := range node {
			giveItems(part)
		}
	}
}

// safeKey is what Anthropic demands of a property's name, which rules out $top and filter[id].
var safeKey = regexp.MustCompile(`^[\w.-]{1,64}$`)

// without encodes the schema, less some properties. It returns the true name of each that it had to rename.
func (s schema) without(hidden []string) (encoded json.RawMessage, renamed map[string]string) {
	root, properties, renamed := data.Object{}, data.Object{}, map[string]string{}
	var required []string
	for _, name := range s.properties.Names() {
		if slices.Contains(hidden, name) {
			continue
		}
		key := name
		if !safeKey.MatchString(name) {
			key = alias(name, func(key string) bool { return s.properties[key] != nil || properties[key] != nil })
			renamed[key] = name
		}
		if properties[key] = s.properties[name]; slices.Contains(s.required, name) {
			required = append(required, key)
		}
	}
	maps.Copy(root, s.rest)
	if root["type"], root["properties"] = "object", properties; required != nil {
		root["required"] = required
	}
	return json.RawMessage(data.JSON(root)), renamed
}
