package schema

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// Node is a schema, or a part of one.
type Node = map[string]any

// Shape is what a node says of a value once its references and combinations are
// followed. It may admit more than the node does.
type Shape struct {
	// Types are the JSON types it may have, null aside. None means any.
	Types []string
	// Keywords are those that always apply, such as description and minimum.
	Keywords Node
	// Open is set if an object may have other properties than those named.
	Open bool

	root       Node
	properties Node
	required   []string
}

// Property is one key of an object.
type Property struct {
	Name     string
	Required bool
	Node     any
	Shape
}

// ShapeOf reads a node, whose references lead into root.
func ShapeOf(node any, root Node) Shape {
	s := Shape{Keywords: Node{}, root: root, properties: Node{}}
	s.add(node, true, map[string]bool{})
	return s
}

// add takes in a node that always applies, or else one of several alternatives.
func (s *Shape) add(value any, always bool, followed map[string]bool) {
	node, _ := value.(Node)
	for key, value := range node {
		if _, known := s.Keywords[key]; always && !known {
			s.Keywords[key] = value
		}
	}
	for _, kind := range Strings(node["type"]) {
		if kind != "null" && !slices.Contains(s.Types, kind) {
			s.Types = append(s.Types, kind)
		}
	}
	properties, _ := node["properties"].(Node)
	for name, property := range properties {
		if earlier, known := s.properties[name]; known && always {
			property = Node{"allOf": []any{earlier, property}}
		} else if known {
			property = Node{"anyOf": []any{earlier, property}}
		}
		s.properties[name] = property
	}
	if others := node["additionalProperties"]; others != nil && others != false || node["patternProperties"] != nil {
		s.Open = true
	}
	if always {
		s.required = append(s.required, Strings(node["required"])...)
	}
	if ref, ok := node["$ref"].(string); ok && !followed[ref] {
		followed[ref] = true
		s.add(Follow(ref, s.root), always, followed)
	}
	for _, part := range list(node["allOf"]) {
		s.add(part, always, followed)
	}
	alternatives := slices.DeleteFunc(slices.Concat(list(node["anyOf"]), list(node["oneOf"])), isNull)
	for _, alternative := range alternatives {
		s.add(alternative, always && len(alternatives) == 1, followed)
	}
}

// Properties lists an object's keys: the required ones as its author ordered them, then the rest by name.
func (s Shape) Properties() []Property {
	var all []Property
	listed := map[string]bool{}
	for i, name := range slices.Concat(s.required, slices.Sorted(maps.Keys(s.properties))) {
		if !listed[name] {
			listed[name] = true
			all = append(all, Property{name, i < len(s.required), s.properties[name], ShapeOf(s.properties[name], s.root)})
		}
	}
	return all
}

// Items returns the shape of a list's items.
func (s Shape) Items() Shape { return ShapeOf(s.Keywords["items"], s.root) }

// Text returns a keyword whose value is a string.
func (s Shape) Text(keyword string) string {
	text, _ := s.Keywords[keyword].(string)
	return text
}

// About says what the value is for.
func (s Shape) About() string { return cmp.Or(s.Text("description"), s.Text("title")) }

// Only reports whether the value has a type, and none but those given.
func (s Shape) Only(types ...string) bool {
	return len(s.Types) > 0 && !slices.ContainsFunc(s.Types, func(t string) bool { return !slices.Contains(types, t) })
}

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

// Follow returns what a reference such as #/$defs/user points to in root, or nil.
func Follow(ref string, root Node) any {
	pointer, err := url.PathUnescape(ref)
	steps := strings.Split(pointer, "/")
	if err != nil || steps[0] != "#" {
		return nil
	}
	var at any = root
	for _, step := range steps[1:] {
		if node, ok := at.(Node); ok {
			at = node[pointerEscapes.Replace(step)]
		} else if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(list(at)) {
			at = list(at)[i]
		} else {
			return nil
		}
	}
	return at
}

// Strings returns a string, or the strings in a list.
func Strings(value any) (texts []string) {
	for _, item := range append([]any{value}, list(value)...) {
		if text, ok := item.(string); ok {
			texts = append(texts, text)
		}
	}
	return texts
}

func list(value any) []any {
	items, _ := value.([]any)
	return items
}

func isNull(value any) bool {
	node, _ := value.(Node)
	return node["type"] == "null"
}
