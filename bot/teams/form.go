package teams

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"hubbub/conversation"
	"hubbub/store"
)

type input struct {
	ID            string       `json:"id"`
	Label         string       `json:"label"`
	Value         string       `json:"value,omitempty"`
	IsRequired    bool         `json:"isRequired,omitempty"`
	ErrorMessage  string       `json:"errorMessage,omitempty"`
	IsMultiline   bool         `json:"isMultiline,omitempty"`
	IsMultiSelect bool         `json:"isMultiSelect,omitempty"`
	Placeholder   string       `json:"placeholder,omitempty"`
	Choices       []choice     `json:"choices,omitzero"`
	Source        choiceSource `json:"choices.data,omitzero"`
}

type choice struct {
	Title string `json:"title"`
	Value string `json:"value"`
}

type choiceSource struct {
	Type    string `json:"type"`
	Dataset string `json:"dataset"`
}

// Teams joins the chosen values with commas, so a value must have none of its own.
var (
	commaEscaper   = strings.NewReplacer("%", "%25", ",", "%2C")
	commaUnescaper = strings.NewReplacer("%25", "%", "%2C", ",")
)

// inputID keeps a field called "action" or "ref" apart from the button's own data.
func inputID(f conversation.Field) string { return "field:" + f.Name }

func drawForm(form conversation.Form, faults map[string]string) adaptiveCard {
	card := newCard()
	card.write("", textRun{Text: form.Text})
	for _, field := range form.Fields {
		card.Body = append(card.Body, drawField(field))
		card.write("Small", textRun{Text: faults[field.Name], Color: "Attention"})
		card.write("Small", textRun{Text: field.Hint, Size: "Small", IsSubtle: true})
	}
	submit := conversation.Button{Label: cmp.Or(form.Submit, "Submit"), Action: form.Action, Ref: form.Ref, Style: conversation.Primary}
	card.Actions = []action{submitAction(submit)}
	return card
}

func drawField(f conversation.Field) element {
	in := &input{ID: inputID(f), Label: f.Name, Value: f.Value, IsRequired: !f.Optional}
	if in.IsRequired {
		in.ErrorMessage = "This is required."
	}
	switch f.Kind {
	case conversation.Password:
		return element{Type: "Input.Text", Style: "password", input: in}
	case conversation.Choice, conversation.Choices:
		if !listable(f) {
			break
		}
		in.IsMultiSelect, in.Placeholder = f.Kind == conversation.Choices, "Choose"
		var chosen []string
		for _, option := range f.Options {
			value := commaEscaper.Replace(option)
			in.Choices = append(in.Choices, choice{option, value})
			if f.Value == option || in.IsMultiSelect && strings.Contains(", "+f.Value+", ", ", "+option+", ") {
				chosen = append(chosen, value)
			}
		}
		in.Value = strings.Join(chosen, ",")
		if len(f.Options) > mostUnfiltered {
			return element{Type: "Input.ChoiceSet", Style: "filtered", input: in}
		}
		return element{Type: "Input.ChoiceSet", input: in}
	case conversation.Date:
		if _, err := time.Parse(time.DateOnly, f.Value); err == nil || f.Value == "" {
			return element{Type: "Input.Date", input: in}
		}
	case conversation.Person:
		if picksPerson(f) {
			in.Value, in.Placeholder, in.Choices = strings.TrimPrefix(f.Value, prefix), "Search for a person", []choice{}
			in.Source = choiceSource{"Data.Query", "graph.microsoft.com/users"}
			return element{Type: "Input.ChoiceSet", input: in}
		}
	}
	// A value that its own control could not show is kept as text.
	in.IsMultiline = f.Kind == conversation.Lines
	return element{Type: "Input.Text", input: in}
}

const (
	mostUnfiltered = 15 // more get a search box
	maxChoiceBytes = 16 << 10
)

// listable reports whether a field's options leave room in a card for the other fields.
func listable(f conversation.Field) bool {
	size := 0
	for _, option := range f.Options {
		size += len(`{"title":"","value":""},`) + 2*len(option)
	}
	return size <= maxChoiceBytes
}

func picksPerson(f conversation.Field) bool {
	return f.Kind == conversation.Person && (f.Value == "" || strings.HasPrefix(f.Value, prefix))
}

func formKey(user string, action conversation.Action, ref string) string {
	return keptKey("form", user, string(action), ref)
}

// keepForm stores what it takes to read a form's answer and to show the form again: a dialog
// sends back only the values that are not empty. Values may be secret, and are left out.
func (a *Adapter) keepForm(ctx context.Context, user string, form conversation.Form) error {
	form.Fields = slices.Clone(form.Fields)
	for i, field := range form.Fields {
		if form.Fields[i].Value = ""; field.Kind == conversation.Person && !picksPerson(field) {
			form.Fields[i].Kind = conversation.Line
		}
	}
	return store.Update(ctx, a.store, func(tx *store.Tx) error {
		tx.Put(formKey(user, form.Action, form.Ref), form) // even if unchanged, since it is swept by age
		return nil
	})
}

// fillIn puts what was entered into the form, and returns it by field.
func fillIn(form *conversation.Form, entered data) map[string]string {
	values := map[string]string{}
	for i, field := range form.Fields {
		value := entered.text(inputID(field))
		switch {
		case (field.Kind == conversation.Choice || field.Kind == conversation.Choices) && listable(field):
			value = commaUnescaper.Replace(strings.ReplaceAll(value, ",", ", "))
		case field.Kind == conversation.Person && value != "":
			value = prefix + strings.ToLower(value)
		}
		if values[field.Name] = value; field.Kind != conversation.Password { // the form may be sent back
			form.Fields[i].Value = value
		}
	}
	return values
}
