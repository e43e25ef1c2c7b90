// Package schema reads the JSON Schemas with which other systems describe a tool's arguments.
package schema

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"hubbub/hub/data"
	"hubbub/hub/yamlfile"
)

// Schema describes a tool's arguments. It is encoded and compiled on first use,
// since most tools of a large API are never called.
type Schema struct {
	Properties []Property
	JSON       func() json.RawMessage
	open       bool
	compiled   func() (*jsonschema.Schema, error)
}

// New reads the schema of an object.
func New(root Node) *Schema {
	shape := ShapeOf(root, root)
	s := &Schema{Properties: shape.Properties()}
	// JSON Schema admits unnamed keys by default, but beside named ones they are mostly misspellings.
	s.open = shape.Open || len(s.Properties) == 0 && root["additionalProperties"] != false
	s.JSON = sync.OnceValue(func() json.RawMessage { return json.RawMessage(data.JSON(root)) })
	s.compiled = sync.OnceValues(func() (*jsonschema.Schema, error) { return compile(root) })
	return s
}

func compile(root Node) (*jsonschema.Schema, error) {
	if e := (effort{root: root}); !e.bearable(root, 0) {
		return nil, errors.New("the schema is too intricate to check")
	}
	const address = "urn:hubbub:arguments"
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{}) // the default would read files
	compiler.UseRegexpEngine(func(pattern string) (jsonschema.Regexp, error) {
		if compiled, err := regexp.Compile(pattern); err == nil {
			return compiled, nil
		}
		return regexp.MustCompile(""), nil // a lookahead, say, which is left to the server
	})
	if err := compiler.AddResource(address, root); err != nil {
		return nil, err
	}
	return compiler.Compile(address)
}

// CheckNames finds fault with the keys of arguments whose values may still have holes.
func (s *Schema) CheckNames(with data.Object) error {
	_, err := s.named(with)
	return err
}

// named returns the arguments that have a value, each under its proper name.
func (s *Schema) named(with data.Object) (data.Object, error) {
	names := make([]string, len(s.Properties))
	for i, p := range s.Properties {
		names[i] = p.Name
	}
	named := data.Object{}
	for _, key := range with.Names() {
		name := key
		if i := slices.IndexFunc(names, func(n string) bool { return strings.EqualFold(n, key) }); i < 0 && !s.open {
			return nil, fmt.Errorf("there is no argument %q: %s", key, yamlfile.Suggest(key, names))
		} else if i >= 0 && !slices.Contains(names, key) {
			name = names[i]
		}
		if with[key] == nil {
			continue
		}
		if named[name] != nil {
			return nil, fmt.Errorf("%s is given twice", name)
		}
		named[name] = with[key]
	}
	for _, p := range s.Properties {
		if p.Required && named[p.Name] == nil {
			return nil, fmt.Errorf("%s needs a value", p.Name)
		}
	}
	return named, nil
}

// Prepare returns the arguments as the server wants them, or says what is wrong.
// A schema that does not compile checks names only, and the server does the rest.
func (s *Schema) Prepare(with data.Object) (data.Object, error) {
	named, err := s.named(with)
	if err != nil {
		return nil, err
	}
	for _, p := range s.Properties {
		if value, given := named[p.Name]; given {
			named[p.Name] = p.fit(value)
		}
	}
	if compiled, _ := s.compiled(); compiled != nil {
		if invalid, ok := errors.AsType[*jsonschema.ValidationError](compiled.Validate(map[string]any(named))); ok {
			reasons := slices.Compact(slices.Sorted(slices.Values(explain(invalid))))
			return nil, errors.New(strings.Join(reasons[:min(len(reasons), 5)], "; "))
		}
	}
	return named, nil
}

// fit respells a value whose type YAML or a form has guessed wrongly: 42 for
// "42", "42" for 42, and one item for a list.
func (s Shape) fit(value any) any {
	if items, isList := value.([]any); s.Only("array") {
		if text, ok := value.(string); ok {
			decoded, _ := data.Decode([]byte(text))
			items, isList = decoded.([]any)
		}
		if !isList {
			items = []any{value}
		}
		fitted, shape := make([]any, len(items)), s.Items()
		for i, item := range items {
			fitted[i] = shape.fitOne(item)
		}
		return fitted
	}
	return s.fitOne(value)
}

func (s Shape) fitOne(value any) any {
	switch value := value.(type) {
	case string:
		if len(s.Types) > 0 && !slices.Contains(s.Types, "string") {
			if decoded, _ := data.Decode([]byte(value)); decoded != nil {
				return decoded
			}
		}
	case bool, int, float64, json.Number:
		if s.Only("string") {
			return data.Text(value)
		}
	}
	return value
}

var english = message.NewPrinter(language.English)

func explain(fault *jsonschema.ValidationError) (reasons []string) {
	for _, cause := range fault.Causes {
		reasons = append(reasons, explain(cause)...)
	}
	if reasons != nil {
		return reasons
	}
	reason := fault.ErrorKind.LocalizedString(english)
	if place := strings.Join(fault.InstanceLocation, "."); place != "" {
		reason = place + ": " + reason
	}
	return []string{reason}
}
