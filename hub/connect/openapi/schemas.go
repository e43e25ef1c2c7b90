package openapi

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"maps"
	"path"
	"regexp"
	"slices"

	"hubbub/hub/connect/schema"
)

// definition is a part of the document as JSON Schema, and the others that it refers to.
type definition struct {
	name string
	node any
	uses []*definition
	err  error
}

// keywords are those that are copied as they are. The rest either hold schemas,
// or mean nothing to a validator or a model.
var keywords = []string{
	"type", "title", "description", "enum", "const", "default", "format", "pattern", "required", "readOnly",
	"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "minLength", "maxLength",
	"minItems", "maxItems", "uniqueItems", "minProperties", "maxProperties", "dependentRequired",
}

// convert writes an OpenAPI schema as JSON Schema, and notes in `in` what it refers to.
func (d *document) convert(value any, in *definition) any {
	if items, ok := value.([]any); ok {
		converted := make([]any, len(items))
		for i, item := range items {
			converted[i] = d.convert(item, in)
		}
		return converted
	}
	if allowed, ok := value.(bool); ok {
		return allowed
	}
	from, to := object(value), schema.Node{}
	for key, value := range from {
		switch key {
		case "$ref":
			target := d.definition(fmt.Sprint(value))
			in.uses, to[key] = append(in.uses, target), "#/$defs/"+target.name
		case "items", "prefixItems", "additionalProperties", "allOf", "anyOf", "not":
			to[key] = d.convert(value, in)
		case "properties", "patternProperties":
			properties := schema.Node{}
			for _, name := range keys(object(value)) {
				properties[name] = d.convert(object(value)[name], in)
			}
			to[key] = properties
		default:
			if slices.Contains(keywords, key) {
				to[key] = value
			}
		}
	}
	if from["oneOf"] != nil && from["anyOf"] == nil { // real documents' alternatives overlap
		to["anyOf"] = d.convert(from["oneOf"], in)
	}
	d.dropReadOnly(from, to)
	return modernise(from, to)
}

// dropReadOnly leaves out the properties that only responses have.
func (d *document) dropReadOnly(from, to schema.Node) {
	for name, property := range object(from["properties"]) {
		if resolved, _ := d.resolve(property); resolved["readOnly"] == true {
			delete(object(to["properties"]), name)
			to["required"] = slices.DeleteFunc(append([]any{}, list(to["required"])...), func(n any) bool { return n == name })
		}
	}
}

// modernise respells the keywords in which 3.0 differs from JSON Schema.
func modernise(from, to schema.Node) schema.Node {
	for exclusive, bound := range map[string]string{"exclusiveMinimum": "minimum", "exclusiveMaximum": "maximum"} {
		if set, isFlag := to[exclusive].(bool); isFlag {
			delete(to, exclusive)
			if set && to[bound] != nil {
				to[exclusive] = to[bound]
			}
		}
	}
	if _, isList := to["required"].([]any); !isList {
		delete(to, "required")
	}
	if from["nullable"] == true {
		return schema.Node{"anyOf": []any{to, schema.Node{"type": "null"}}}
	}
	return to
}

var oddInName = regexp.MustCompile(`[^\w.-]+`)

// definition converts the target of a reference once, however often and however circularly it is used.
func (d *document) definition(ref string) *definition {
	if known := d.converted[ref]; known != nil {
		return known
	}
	def := &definition{name: path.Base(ref)}
	if ref != "#/components/schemas/"+def.name || oddInName.MatchString(def.name) {
		def.name = fmt.Sprintf("%s-%x", oddInName.ReplaceAllString(def.name, "_"), crc32.ChecksumIEEE([]byte(ref)))
	}
	d.converted[ref] = def
	target, err := d.follow(ref)
	def.node, def.err = d.convert(target, def), err
	return def
}

// gather returns the $defs that a definition needs.
func (def *definition) gather() (defs schema.Node, err error) {
	defs = schema.Node{}
	for queue := slices.Clone(def.uses); len(queue) > 0; queue = queue[1:] {
		if next := queue[0]; defs[next.name] == nil {
			defs[next.name], err = next.node, cmp.Or(err, next.err)
			queue = append(queue, next.uses...)
		}
	}
	return defs, err
}

// described returns a schema with a description.
func described(value, description any) any {
	node := schema.Node{}
	maps.Copy(node, object(value))
	if description != nil {
		node["description"] = description
	}
	return node
}
