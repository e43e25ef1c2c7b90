// Package data handles users' JSON: nil, bool, string, int, float64, []any and
// map[string]any, and json.Number for a number that neither Go type spells right.
package data

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Object is a JSON object that decodes without rounding its whole numbers.
type Object map[string]any

// UnmarshalJSON implements json.Unmarshaler.
func (o *Object) UnmarshalJSON(text []byte) error {
	value, err := Decode(text)
	object, ok := value.(map[string]any)
	if err == nil && !ok && value != nil {
		err = errors.New("expected an object of names and values")
	}
	*o = object
	return err
}

// UTF8 returns text without its byte order mark, and from UTF-16 if that is what the mark says.
func UTF8(text []byte) []byte {
	decoded, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), text) // it replaces what it cannot decode
	return decoded
}

// Decode reads one JSON value.
func Decode(text []byte) (any, error) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	var value any
	if err := decoder.Decode(&value); err != nil {
		return nil, err
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return nil, errors.New("there is more after the JSON value")
	}
	return Map(value, func(leaf any) any {
		if n, ok := leaf.(json.Number); ok {
			return Number(n)
		}
		return leaf
	}), nil
}

// Number returns n as an int if it is whole, and else as a float64.
func Number(n json.Number) any {
	if whole, err := strconv.Atoi(string(n)); err == nil {
		return whole
	}
	if fraction, err := n.Float64(); err == nil && strings.ContainsAny(string(n), ".eE") {
		return fraction
	}
	return n
}

// Map returns a copy of value with f applied to all but its lists and objects.
func Map(value any, f func(leaf any) any) any {
	switch value := value.(type) {
	case map[string]any:
		mapped := make(map[string]any, len(value))
		for key, item := range value {
			mapped[key] = Map(item, f)
		}
		return mapped
	case []any:
		mapped := make([]any, len(value))
		for i, item := range value {
			mapped[i] = Map(item, f)
		}
		return mapped
	}
	return f(value)
}

// Masked returns a copy of o with mask applied to its keys and values.
func (o Object) Masked(mask func(string) string) Object {
	if o == nil {
		return nil
	}
	masked := make(Object, len(o))
	for key, value := range o {
		masked[mask(key)] = maskValue(value, mask)
	}
	return masked
}

func maskValue(value any, mask func(string) string) any {
	switch value := value.(type) {
	case nil, bool:
		return value
	case map[string]any:
		return map[string]any(Object(value).Masked(mask))
	case []any:
		masked := make([]any, len(value))
		for i, item := range value {
			masked[i] = maskValue(item, mask)
		}
		return masked
	}
	if text := Text(value); mask(text) != text { // a secret may be all digits
		return mask(text)
	}
	return value
}

// Text returns a value as it reads inside other text: a string as it is,
// nothing for nil, and JSON for the rest.
func Text(value any) string {
	switch value := value.(type) {
	case nil:
		return ""
	case string:
		return value
	case int:
		return strconv.Itoa(value)
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	}
	return JSON(value)
}

// JSON encodes a value, with <, > and & left as they are.
func JSON(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // every value of this package encodes
	return strings.TrimSuffix(text.String(), "\n")
}

// Equal reports whether two values are the same JSON.
func Equal(a, b any) bool { return JSON(a) == JSON(b) }

// Leaf is a value that holds no others, and its dotted path.
type Leaf struct {
	Path  string
	Value any
}

// Leaves lists the values in o, ordered by key.
func (o Object) Leaves() (leaves []Leaf) {
	o.Rewrite(func(leaf Leaf) any {
		leaves = append(leaves, leaf)
		return leaf.Value
	})
	return leaves
}

// Rewrite returns a copy of o in which each leaf is what f makes of it.
func (o Object) Rewrite(f func(Leaf) any) Object {
	return rewrite("", map[string]any(o), f).(map[string]any)
}

func rewrite(prefix string, value any, f func(Leaf) any) any {
	switch value := value.(type) {
	case map[string]any:
		object := make(map[string]any, len(value))
		for _, key := range Object(value).Names() {
			step := key
			if key == "" || strings.ContainsAny(key, `."`) { // or two leaves could share a path
				step = strconv.Quote(key)
			}
			object[key] = rewrite(prefix+"."+step, value[key], f)
		}
		return object
	case []any:
		list := make([]any, len(value))
		for i, item := range value {
			list[i] = rewrite(prefix+"."+strconv.Itoa(i+1), item, f)
		}
		return list
	}
	return f(Leaf{prefix[1:], value})
}

// Names returns the keys of o, sorted.
func (o Object) Names() []string { return slices.Sorted(maps.Keys(o)) }

// Retyped returns o with the leaves at these paths read from text, each as the
// kind of value that it replaces. Faults names those that cannot be.
func (o Object) Retyped(texts map[string]string) (changed Object, faults map[string]string) {
	faults = map[string]string{}
	return o.Rewrite(func(leaf Leaf) any {
		text, ok := texts[leaf.Path]
		if !ok {
			return leaf.Value
		}
		if _, isText := leaf.Value.(string); isText || leaf.Value == nil {
			return text
		}
		value, err := Decode([]byte(text))
		if err != nil {
			faults[leaf.Path] = "This must be a number, true or false, as it was."
		}
		return value
	}), faults
}
