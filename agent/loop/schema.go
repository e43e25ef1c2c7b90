package loop

import (
	"encoding/json"
	"maps"
	"slices"

	"hubbub/hub/action"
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
		keywords := action.Call{With: own}
		return schema{keywords.Object("properties"), keywords.List("required"), own}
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

// without encodes the schema, less some properties.
func (s schema) without(hidden []string) json.RawMessage {
	isHidden := func(name string) bool { return slices.Contains(hidden, name) }
	root, properties := data.Object{}, data.Object{}
	maps.Copy(root, s.rest)
	maps.Copy(properties, s.properties)
	maps.DeleteFunc(properties, func(name string, _ any) bool { return isHidden(name) })
	root["type"], root["properties"] = "object", properties
	delete(root, "required")
	if required := slices.DeleteFunc(slices.Clone(s.required), isHidden); len(required) > 0 {
		root["required"] = required
	}
	return json.RawMessage(data.JSON(root))
}
