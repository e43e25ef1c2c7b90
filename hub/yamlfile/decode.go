package yamlfile

import (
	"encoding"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v4"

	"hubbub/hub/data"
	"hubbub/hub/input"
)

// decode fills v from node. Struct fields are those with a yaml tag.
func (f *File) decode(node *yaml.Node, v reflect.Value, depth int) {
	place := f.at(node)
	node = place.node
	if !f.admits(place, depth) || place.misread() || isNull(node) {
		return
	}
	if v.Kind() == reflect.Pointer {
		v.Set(reflect.New(v.Type().Elem()))
		v = v.Elem()
	}
	_, isText := reflect.TypeAssert[encoding.TextUnmarshaler](v.Addr())
	switch kind := v.Kind(); {
	case kind == reflect.Interface && node.Kind != yaml.ScalarNode:
		container := reflect.New(reflect.TypeFor[map[string]any]()).Elem()
		if node.Kind == yaml.SequenceNode {
			container = reflect.New(reflect.TypeFor[[]any]()).Elem()
		}
		f.decode(node, container, depth)
		v.Set(container)
	case kind == reflect.Slice:
		f.decodeList(node, v, depth)
	case !isText && (kind == reflect.Struct || kind == reflect.Map):
		f.decodeMapping(node, v, depth)
	case node.Kind != yaml.ScalarNode:
		place.Faultf("expected a single value here, not a list or keys")
	default:
		if err := f.decodeScalar(node, v); err != nil {
			place.Faultf("%v", err)
		}
	}
}

// admits counts a value against the limits, and faults the first one past them.
func (f *File) admits(place Place, depth int) bool {
	if f.overLimit {
		return false
	}
	f.nodes, f.text = f.nodes+1, f.text+len(place.node.Value)
	f.holes += strings.Count(place.node.Value, "{{")
	if f.overLimit = depth > maxDepth || f.nodes > maxNodes || f.text > maxText || f.holes > maxHoles; f.overLimit {
		place.Faultf("with its aliases written out, the file is nested over %d deep, or holds over %d keys and values, %d {{ expressions }} or %d MiB",
			maxDepth, maxNodes, maxHoles, maxText>>20)
	}
	return !f.overLimit
}

func (f *File) decodeList(node *yaml.Node, v reflect.Value, depth int) {
	items := node.Content
	switch {
	case node.Kind == yaml.ScalarNode && v.Type().Elem().Kind() == reflect.String && !strings.Contains(node.Value, ","):
		items = []*yaml.Node{node} // `by: managers` can only mean a list of one
	case node.Kind != yaml.SequenceNode:
		f.at(node).Faultf("expected a list here: write [a, b], or start each item with a dash")
		return
	}
	v.Set(reflect.MakeSlice(v.Type(), len(items), len(items)))
	for i, item := range items {
		if isNull(item) && v.Type().Elem().Kind() != reflect.Interface {
			f.at(item).Faultf("this item is empty: delete it, or put quotes around one that is null or starts with #")
		}
		f.decode(item, v.Index(i), depth+1)
	}
}

func (f *File) decodeMapping(node *yaml.Node, v reflect.Value, depth int) {
	if node.Kind != yaml.MappingNode {
		f.at(node).Faultf("expected keys with values here, as in `key: value`")
		return
	}
	if v.Kind() == reflect.Map && v.IsNil() {
		v.Set(reflect.MakeMap(v.Type()))
	}
	f.nodes += len(node.Content) / 2 // a faulty key takes time too
	places := make(map[string]Place, len(node.Content)/2)
	for i := 0; i < len(node.Content); i += 2 { // merges first, so that own keys win
		if node.Content[i].ShortTag() == "!!merge" {
			merged := []*yaml.Node{node.Content[i+1]}
			if merged[0].Kind == yaml.SequenceNode {
				merged = merged[0].Content
			}
			for _, source := range slices.Backward(merged) {
				if f.decode(source, v, depth+1); !f.overLimit {
					maps.Copy(places, f.keys[resolve(source)])
				}
			}
		}
	}
	seen := map[string]int{}
	for i := 0; i < len(node.Content); i += 2 {
		key, value := node.Content[i], node.Content[i+1]
		name := key.Value
		places[strings.ToLower(name)] = Place{f, resolve(value), key.Line}
		if v.Kind() == reflect.Struct {
			name = strings.ToLower(name)
		}
		switch {
		case key.ShortTag() == "!!merge":
		case f.overLimit:
			return
		case f.misreadPair(node, key, value):
		case seen[name] > 0:
			f.at(key).Faultf("%q is already set on line %d: keep one", key.Value, seen[name])
		case v.Kind() == reflect.Map:
			item := reflect.New(v.Type().Elem()).Elem()
			f.decode(value, item, depth+1)
			v.SetMapIndex(reflect.ValueOf(name), item)
		default:
			f.decodeField(key, value, v, depth)
		}
		seen[name] = key.Line
	}
	f.keys[node] = places
}

func (f *File) decodeField(key, value *yaml.Node, v reflect.Value, depth int) {
	fields := fieldsOf(v.Type())
	for name, index := range fields {
		if strings.EqualFold(name, key.Value) {
			field := v.FieldByIndex(index)
			field.SetZero() // an own key replaces a merged one whole
			f.decode(value, field, depth+1)
			return
		}
	}
	f.at(key).Faultf("unknown key %q: %s", key.Value, Suggest(key.Value, slices.Collect(maps.Keys(fields))))
}

var fieldCache sync.Map // reflect.Type to map[string][]int

func fieldsOf(t reflect.Type) map[string][]int {
	if cached, ok := fieldCache.Load(t); ok {
		return cached.(map[string][]int)
	}
	fields := map[string][]int{}
	for _, field := range reflect.VisibleFields(t) {
		if name := field.Tag.Get("yaml"); name != "" {
			fields[name] = field.Index
		}
	}
	fieldCache.Store(t, fields)
	return fields
}

var (
	jsonNumber = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$`)
	booleans   = map[string]bool{"true": true, "yes": true, "on": true, "false": false, "no": false, "off": false}
)

func (f *File) decodeScalar(node *yaml.Node, v reflect.Value) (err error) {
	text, plain := node.Value, node.Style == 0
	if plain {
		text = strings.TrimSpace(text) // YAML leaves the non-breaking spaces
	}
	if f.Expand != nil {
		if text, err = f.Expand(text); err != nil {
			return err
		}
	}
	if custom, ok := reflect.TypeAssert[encoding.TextUnmarshaler](v.Addr()); ok {
		return custom.UnmarshalText([]byte(text))
	}
	switch v.Kind() {
	case reflect.Bool:
		value, ok := booleans[strings.ToLower(text)]
		if !ok {
			return fmt.Errorf("%q must be true or false", text)
		}
		v.SetBool(value)
	case reflect.Float64:
		value, err := input.ParseNumber(text)
		v.SetFloat(value)
		return err
	case reflect.Interface:
		v.Set(reflect.ValueOf(guess(text, plain)))
	default:
		v.SetString(text)
	}
	return nil
}

// guess types a scalar only where that loses nothing of what was written.
func guess(text string, plain bool) any {
	switch {
	case plain && (strings.EqualFold(text, "true") || strings.EqualFold(text, "false")):
		return strings.EqualFold(text, "true")
	case plain && jsonNumber.MatchString(text):
		if number := data.Number(json.Number(text)); data.Text(number) == text {
			return number
		}
		return json.Number(text) // 1.10 may be a version
	}
	return text
}
