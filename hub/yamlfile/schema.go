package yamlfile

import (
	"encoding"
	"reflect"
)

// Schema is a JSON Schema, in the draft that editors know best.
type Schema struct {
	Draft      string             `json:"$schema,omitempty"`
	Title      string             `json:"title,omitempty"`
	Type       []string           `json:"type,omitempty"`
	Pattern    string             `json:"pattern,omitempty"`
	Enum       []string           `json:"enum,omitempty"`
	Items      *Schema            `json:"items,omitempty"`
	Required   []string           `json:"required,omitempty"`
	Properties map[string]*Schema `json:"properties,omitempty"`
	// Others is the *Schema of the keys that Properties lacks, or false.
	Others any `json:"additionalProperties,omitempty"`
}

// Words lists the values of the types that have only a few.
type Words map[reflect.Type][]string

// SchemaOf describes the files that Decode reads into a T.
func SchemaOf[T any](title string, words Words) *Schema {
	schema := describer{words, map[reflect.Type]bool{}}.describe(reflect.TypeFor[T]())
	schema.Draft, schema.Title = "http://json-schema.org/draft-07/schema#", title
	return schema
}

type describer struct {
	words  Words
	within map[reflect.Type]bool
}

// describe follows File.decode, where a null stands for any value left out.
func (d describer) describe(t reflect.Type) *Schema {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	isText := reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
	switch kind := t.Kind(); {
	case d.words[t] != nil:
		return &Schema{Enum: d.words[t]}
	case kind == reflect.Interface || d.within[t]:
		return &Schema{}
	case kind == reflect.Bool:
		return &Schema{Type: []string{"boolean", "string", "null"}, Pattern: `^(yes|no|on|off)$|\$\{`}
	case kind == reflect.Int || kind == reflect.Float64:
		return &Schema{Type: []string{"number", "string", "null"}, Pattern: `^-?[0-9][0-9_,.]*$|\$\{`}
	case kind == reflect.Slice && t.Elem().Kind() == reflect.String:
		return &Schema{Type: []string{"array", "string", "null"}, Items: d.describe(t.Elem())}
	case kind == reflect.Slice:
		return &Schema{Type: []string{"array", "null"}, Items: d.describe(t.Elem())}
	case kind == reflect.Map && !isText:
		return &Schema{Type: []string{"object", "null"}, Others: d.describe(t.Elem())}
	case kind == reflect.Struct && !isText:
		d.within[t] = true
		defer delete(d.within, t)
		schema := &Schema{Type: []string{"object", "null"}, Properties: map[string]*Schema{}, Others: false}
		for name, index := range fieldsOf(t) {
			schema.Properties[name] = d.describe(t.FieldByIndex(index).Type)
		}
		return schema
	}
	return &Schema{Type: []string{"string", "number", "boolean", "null"}}
}
