package connect

import (
	"cmp"
	"fmt"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"hubbub/hub/action"
	"hubbub/hub/connect/remote"
	"hubbub/hub/connect/schema"
	"hubbub/hub/data"
	"hubbub/hub/input"
	"hubbub/hub/spec"
)

// Limits of a published tool.
const (
	maxTitle       = 100
	maxDescription = 1000
	maxQuestion    = 300
	maxInputs      = 90 // as for any automation
	maxOptions     = 100
)

// automation is a published tool, as its file would be written. The server's
// words go only where no template is read: names, descriptions, options and keys.
type automation struct {
	Name        string      `json:"name"`
	Description string      `json:"description"`
	Collection  string      `json:"collection"`
	Tags        []string    `json:"tags"`
	Workspace   string      `json:"workspace,omitempty"`
	Owner       string      `json:"owner,omitempty"`
	Risk        action.Risk `json:"risk"`
	Allow       []string    `json:"allow,omitempty"`
	Approval    *Approval   `json:"approval,omitempty"`
	Inputs      []question  `json:"inputs,omitempty"`
	Steps       []step      `json:"steps"`
}

type step struct {
	ID     string            `json:"id"`
	Name   string            `json:"name"`
	Action string            `json:"action"`
	With   map[string]string `json:"with"`
}

type question struct {
	Name        string     `json:"name"`
	Type        input.Type `json:"type"`
	Description string     `json:"description"`
	Required    bool       `json:"required"`
	Multiple    bool       `json:"multiple,omitempty"`
	Options     []string   `json:"options,omitempty"`
	Pattern     string     `json:"pattern,omitempty"`
	Min         *float64   `json:"min,omitempty"`
	Max         *float64   `json:"max,omitempty"`
}

// automations returns the connection's published tools.
func (s *source) automations() (sources []spec.Source) {
	if !s.config.Publish {
		return nil
	}
	for _, tool := range s.known().usable() {
		sources = append(sources, spec.Source{
			Path: filepath.Join(s.dir, s.name+"."+tool.Name+".json"),
			Text: []byte(data.JSON(s.automation(tool))),
		})
	}
	return sources
}

func (s *source) automation(tool *remote.Tool) automation {
	title := cmp.Or(prose(tool.Title, maxTitle), inWords(tool.Name), tool.Name)
	call := step{ID: "call", Name: title, Action: s.name + "." + tool.Name, With: map[string]string{}}
	a := automation{
		Name: title, Description: cmp.Or(prose(tool.Description, maxDescription), title), Collection: s.name, Tags: []string{s.name},
		Workspace: s.config.Workspace, Owner: s.config.Owner, Risk: tool.Risk, Allow: s.config.Allow, Steps: []step{call},
	}
	if tool.Risk == action.Destructive { // on any other, the block would itself demand approval
		a.Approval = s.config.Approval
	}
	names, keys := newNamer(input.Fold), newNamer(strings.ToLower)
	for _, p := range tool.Arguments.Properties { // the required ones come first
		clashes := keys.unique(p.Name) != p.Name // a step's `with` ignores letter case
		if !p.Required && (len(a.Inputs) >= maxInputs || !isPlain(p.Name) || clashes) {
			continue
		}
		q := questionFor(p.Shape)
		q.Name, q.Required = names.unique(inputName(p.Name)), p.Required
		q.Description = cmp.Or(prose(p.About(), maxQuestion), inWords(q.Name))
		a.Inputs, call.With[p.Name] = append(a.Inputs, q), fmt.Sprintf("{{ inputs[%q] }}", q.Name)
	}
	return a
}

// questionFor copies no default: an argument that is left out gets the server's own.
func questionFor(shape schema.Shape) question {
	if shape.Only("array") {
		if q := scalarQuestion(shape.Items()); shape.Items().Only("string", "number", "integer", "boolean") || q.Type == input.Choice {
			q.Multiple = true
			return q
		}
	}
	if shape.Only("array", "object") || shape.Types == nil && shape.Keywords["properties"] != nil {
		return question{Type: input.JSON}
	}
	return scalarQuestion(shape)
}

var formats = map[string]input.Type{"date": input.Date, "email": input.Email}

func scalarQuestion(shape schema.Shape) question {
	switch options := optionsOf(shape); {
	case shape.Only("boolean"):
		return question{Type: input.Boolean}
	case options != nil:
		return question{Type: input.Choice, Options: options}
	case shape.Only("number", "integer"):
		q := question{Type: input.Number, Min: bound(shape.Keywords["minimum"]), Max: bound(shape.Keywords["maximum"])}
		if q.Min != nil && q.Max != nil && *q.Min > *q.Max {
			q.Min, q.Max = nil, nil
		}
		return q
	}
	q := question{Type: cmp.Or(formats[shape.Text("format")], input.Text)}
	// An input's pattern must match the whole value, and a schema's only if it says so.
	if pattern := shape.Text("pattern"); q.Type == input.Text && anchored.MatchString(pattern) && isPlain(pattern) {
		if _, err := regexp.Compile(pattern); err == nil {
			q.Pattern = pattern
		}
	}
	return q
}

var anchored = regexp.MustCompile(`^\^[^|]*[^\\|]\$$`)

func optionsOf(shape schema.Shape) (options []string) {
	values, _ := shape.Keywords["enum"].([]any)
	if len(values) > maxOptions {
		return nil
	}
	for _, value := range values {
		_, isText := value.(string)
		switch option := data.Text(value); {
		case option == "" || slices.Contains(options, option):
		case !isPlain(option) || !isText && !shape.Only("number", "integer"):
			return nil
		default:
			options = append(options, option)
		}
	}
	return options
}

// bound leaves out the limits that only say how wide the server's integers are.
func bound(value any) *float64 {
	if limit, err := strconv.ParseFloat(data.Text(value), 64); err == nil && math.Abs(limit) < math.MaxInt32 {
		return &limit
	}
	return nil
}

var (
	oddInInput = regexp.MustCompile(`[^\p{L}\p{N}]+`)
	hump       = regexp.MustCompile(`([\p{Ll}\d])(\p{Lu})`)
)

func inputName(argument string) string {
	name := fmt.Sprintf("%.60s", strings.Trim(oddInInput.ReplaceAllString(argument, "_"), "_"))
	if first, _ := utf8.DecodeRuneInString(name); !unicode.IsLetter(first) {
		name = strings.TrimSuffix("value_"+name, "_")
	}
	return name
}

// inWords turns createTicket and create_ticket into "Create ticket".
func inWords(name string) string {
	words := []rune(strings.ToLower(strings.TrimSpace(oddInInput.ReplaceAllString(hump.ReplaceAllString(name, "$1 $2"), " "))))
	if len(words) > 0 {
		words[0] = unicode.ToUpper(words[0])
	}
	return string(words)
}

// prose makes a server's text one printable line of at most so many characters.
func prose(text string, most int) string {
	line := []rune(strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsPrint(r) }), " "))
	if len(line) > most {
		return string(line[:most-1]) + "…"
	}
	return string(line)
}

// isPlain reports whether text can be written into an automation as it is.
func isPlain(text string) bool { return text == prose(text, maxQuestion) }
