package models

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/currency"

	"hubbub/agent/llm"
	"hubbub/guardrails"
	"hubbub/hub/data"
	"hubbub/hub/input"
)

const maxFields = 200

var jsonTypes = map[input.Type]string{input.Text: "string", input.Number: "number", input.Boolean: "boolean"}

// Fields is the structure that a model is to fill in.
type Fields []field

type field struct {
	input.Spec
	// key stands for the name in the schema, where Anthropic takes no spaces or accents.
	key string
}

// ParseFields reads a list of name, description, type and required. Nil gives none.
func ParseFields(written any) (Fields, error) {
	items, ok := written.([]any)
	switch {
	case written == nil:
		return nil, nil
	case !ok || len(items) == 0 || len(items) > maxFields:
		return nil, fmt.Errorf("give a list of 1 to %d fields, as in [{name: total, type: number}]", maxFields)
	}
	var fields Fields
	for i, item := range items {
		f, err := parseField(item)
		if err != nil {
			return nil, fmt.Errorf("field %d: %w", i+1, err)
		}
		if slices.ContainsFunc(fields, func(other field) bool { return other.Name == f.Name }) {
			return nil, fmt.Errorf("two fields are named %q: rename one", f.Name)
		}
		fields = append(fields, f)
	}
	fields.assignKeys()
	return fields, nil
}

// CheckFields finds fault with fields as they are written, passing over their holes.
func CheckFields(written any) error {
	known := Known(written)
	if items, ok := written.([]any); ok {
		for i, item := range items {
			if object, _ := item.(map[string]any); hasHole(item) || hasHole(object["name"]) {
				standIn, _ := Known(object).(map[string]any)
				standIn["name"] = fmt.Sprintf("{{ %d }}", i)
				known.([]any)[i] = standIn
			}
		}
	}
	_, err := ParseFields(known)
	return err
}

func parseField(written any) (f field, err error) {
	given, err := options("a field", written, "name", "description", "type", "required")
	if err != nil {
		return f, err
	}
	f.Name, f.Description = trimmed(given["name"]), trimmed(given["description"])
	f.Type = cmp.Or(input.Type(strings.ToLower(trimmed(given["type"]))), input.Text)
	switch {
	case f.Name == "":
		return f, errors.New("it needs a name")
	case jsonTypes[f.Type] == "":
		return f, fmt.Errorf("type is %q: use text, number or boolean", f.Type)
	}
	f.Required, err = flag("required", given["required"])
	return f, err
}

// assignKeys gives no field a key that is another's key or name.
func (fields Fields) assignKeys() {
	taken := map[string]bool{}
	for _, f := range fields {
		taken[f.Name] = true
	}
	for i, f := range fields {
		key := llm.SafeName(f.Name)
		for n := i + 1; key != f.Name && taken[key]; n++ {
			key = fmt.Sprintf("field_%d", n)
		}
		fields[i].key, taken[key] = key, true
	}
}

// Schema is the JSON Schema of an answer, with the fields in their order.
func (fields Fields) Schema() json.RawMessage {
	properties, required := []string{}, []any{}
	for _, f := range fields {
		property := map[string]any{"type": jsonTypes[f.Type]}
		if f.Required { // a model that may not say null makes something up
			property["type"], required = []any{jsonTypes[f.Type], "null"}, append(required, f.key)
		}
		if f.key != f.Name {
			property["title"] = f.Name
		}
		if f.Description != "" {
			property["description"] = f.Description
		}
		properties = append(properties, data.JSON(f.key)+":"+data.JSON(property))
	}
	return fmt.Appendf(nil, `{"type":"object","properties":{%s},"required":%s}`, strings.Join(properties, ","), data.JSON(required))
}

// Read turns an answer into an object with every field's name. The answer is
// a call's arguments, or text that holds a JSON object.
func (fields Fields) Read(answer []byte) (data.Object, error) {
	given, ok := ObjectIn(string(answer))
	if !ok {
		return nil, guardrails.Errorf(guardrails.UpstreamLLM, "The model's answer is not a JSON object with the fields that were asked for.")
	}
	values, recognized := data.Object{}, len(given) == 0
	var missing []string
	for _, f := range fields {
		written, found := fields.lookUp(given, f)
		value, err := f.read(written)
		if err != nil {
			return nil, guardrails.Errorf(guardrails.UpstreamLLM, "The model's value for the field %q is not a %s: %v", f.Name, f.Type, err)
		}
		if value == nil && f.Required {
			missing = append(missing, data.JSON(f.Name))
		}
		values[f.Name], recognized = value, recognized || found
	}
	switch {
	case missing != nil:
		return nil, guardrails.Errorf(guardrails.Validation, "The model found no value for the required %s.", strings.Join(missing, ", "))
	case !recognized:
		return nil, guardrails.Errorf(guardrails.UpstreamLLM, "The model's answer has none of the fields that were asked for.")
	}
	return values, nil
}

// lookUp forgives another spelling of a name, unless that is some other field's own.
func (fields Fields) lookUp(given data.Object, f field) (any, bool) {
	for _, name := range []string{f.key, f.Name} {
		if value, ok := given[name]; ok {
			return value, true
		}
	}
	folded := input.Fold(f.Name)
	for _, name := range given.Names() {
		if input.Fold(name) == folded && !slices.ContainsFunc(fields, func(other field) bool { return other.key == name || other.Name == name }) {
			return given[name], true
		}
	}
	return nil, false
}

var (
	// amount is a number with a currency or a per cent sign on either side.
	amount = regexp.MustCompile(`^([-+−]?) ?(?:[A-Z]{0,3}\p{Sc}|([A-Z]{3}))? ?([-+−]?[\d.,][\d.,' ]*?) ?(?:\p{Sc}|%|([A-Z]{3}))?$`)
	// decimalComma and spaced are the spellings that can only be read one way.
	decimalComma = regexp.MustCompile(`^-?(\d+,\d{1,2}|\d{1,3}([. ']\d{3})+,\d+)$`)
	spaced       = regexp.MustCompile(`^-?\d{1,3}([ ']\d{3})+(\.\d+)?$`)

	ungroup = strings.NewReplacer(" ", "", "'", "")
)

// read returns nil for no value.
func (f field) read(written any) (any, error) {
	text := trimmed(written)
	switch _, quoted := written.(string); {
	case text == "":
		return nil, nil
	case f.Type == input.Text:
		return text, nil
	case slices.Contains([]string{"null", "n/a", "unknown"}, strings.ToLower(text)):
		return nil, nil
	case f.Type == input.Number && quoted:
		written = bareNumber(text)
	}
	return f.Parse(written, input.Context{})
}

// bareNumber writes "$1 200,50" as 1200.50, and leaves alone what is no amount.
func bareNumber(text string) string {
	parts := amount.FindStringSubmatch(strings.Join(strings.Fields(text), " "))
	if parts == nil {
		return text
	}
	sign, digits, code := parts[1], parts[3], parts[2]+parts[4]
	if _, err := currency.ParseISO(code); code != "" && err != nil {
		return text
	}
	switch number := sign + digits; {
	case decimalComma.MatchString(number):
		return ungroup.Replace(strings.NewReplacer(".", "", ",", ".").Replace(number))
	case spaced.MatchString(number):
		return ungroup.Replace(number)
	default:
		return number
	}
}

// ObjectIn finds the JSON object in a model's text, which may fence it or talk around it.
func ObjectIn(text string) (data.Object, bool) {
	if _, answer, thought := strings.Cut(text, "</think>"); thought && strings.HasPrefix(strings.TrimSpace(text), "<think>") {
		text = answer
	}
	_, fenced, _ := strings.Cut(text, "```")
	fenced, _, _ = strings.Cut(fenced, "```")
	for _, candidate := range []string{text, fenced} {
		start, end := strings.Index(candidate, "{"), strings.LastIndex(candidate, "}")
		var object data.Object
		if 0 <= start && start < end && json.Unmarshal([]byte(candidate[start:end+1]), &object) == nil {
			return object, true
		}
	}
	return nil, false
}
