package console

import (
	"slices"
	"strings"

	"hubbub/hub/data"
	"hubbub/hub/input"
)

// fieldPrefix keeps the names of values apart from a form's own.
const fieldPrefix = "value."

// longList is the number of options past which a list is searched rather than scrolled.
const longList = 15

type form struct {
	Fields  []field
	Problem string
}

type field struct {
	Name, About, Hint, Fault string
	// Control is select, checkboxes, textarea, or the type of an input element.
	Control            string
	Options, Values    []string
	Required, Multiple bool
	Focus              bool
}

func (f field) Key() string { return fieldPrefix + f.Name }

func (f field) Value() string { return strings.Join(f.Values, "\n") }

func (f field) Has(option string) bool { return slices.Contains(f.Values, option) }

// mark puts faults beside their fields, and the focus on the first.
func (f *form) mark(faults map[string]string) {
	first := true
	for i := range f.Fields {
		field := &f.Fields[i]
		if field.Fault = faults[field.Name]; field.Fault != "" {
			field.Focus, first = first, false
		}
	}
}

func (v *visit) faults(missing []string, problems []input.Problem) map[string]string {
	faults := map[string]string{}
	for _, name := range missing {
		faults[name] = "This needs a value."
	}
	for _, problem := range problems {
		faults[problem.Name] = v.mask(problem.Message)
	}
	return faults
}

// inputField chooses the control for an input. Most are plain text, since the
// input parser reads more spellings than a browser's own controls allow.
func inputField(in input.Spec, value any) field {
	f := field{Name: in.Name, About: in.Description, Control: "text", Options: in.Options, Multiple: in.Multiple, Values: spell(in, value)}
	f.Required = in.Required && in.Default == nil
	if in.Type != input.Choice && (in.Type != input.Text || in.Pattern != nil || in.Multiple) {
		f.Hint = "Give " + in.Hint() + "."
	}
	short := len(in.Options) > 0 && len(in.Options) <= longList
	switch {
	case in.Secret:
		f.Control, f.Values, f.Options = "password", nil, nil
	case in.Unlisted():
		f.Hint = "Fill in the values above, then press Update the options."
	case in.Type == input.File:
		f.Control, f.Values, f.Hint = "file", nil, ""
	case in.Multiple && len(in.Options) > 0:
		f.Control = "checkboxes"
	case in.Multiple || in.Type == input.JSON:
		f.Control = "textarea"
	case in.Type == input.Boolean:
		f.Control, f.Options, f.Hint = "select", []string{"yes", "no"}, ""
	case short:
		f.Control = "select"
	case in.Type == input.Choice:
		f.Hint = "Type to search the options."
	case in.Type == input.Text && in.Pattern == nil:
		f.Control = "textarea"
	}
	if f.Control == "select" || f.Control == "checkboxes" { // a value that a live list has since dropped must still show
		f.Options = slices.Concat(f.Options, slices.DeleteFunc(slices.Clone(f.Values), func(value string) bool { return slices.Contains(f.Options, value) }))
	}
	return f
}

// spell writes a value as a control holds it.
func spell(in input.Spec, value any) (texts []string) {
	switch value := value.(type) {
	case nil:
		return nil
	case bool:
		return []string{in.Show(value)}
	case []any:
		if in.Type != input.JSON {
			for _, item := range value {
				texts = append(texts, spell(in, item)...)
			}
			return texts
		}
	}
	return []string{data.Text(value)}
}

// sent returns a field's values, with the line ends that were typed.
func (v *visit) sent(name string) (texts []string) {
	for _, text := range v.r.PostForm[fieldPrefix+name] {
		if text != "" {
			texts = append(texts, unixLines(text))
		}
	}
	return texts
}

var unixLines = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace

// inputValue leaves one text for the input parser to split, unless it is a ticked option.
func inputValue(in input.Spec, texts []string) any {
	switch {
	case len(texts) == 0:
		return nil
	case len(texts) == 1 && (!in.Multiple || !slices.Contains(in.Options, texts[0])):
		return texts[0]
	}
	items := make([]any, len(texts))
	for i, text := range texts {
		items[i] = text
	}
	return items
}
