package faketeams

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// View is a copy of a dialog as it stood at one moment.
type View struct {
	Title   string
	Raw     string // JSON of its card
	Text    string // as in Message
	Buttons []string
	Fields  []Field

	from   Message // whose button opened it
	submit object
}

// Field is an input of a dialog.
type Field struct {
	Label    string
	Type     string // the element's, such as "Input.Date"
	Initial  string // options by title, joined by ", "
	Options  []string
	Optional bool

	element object
	values  []string // of the options
	fault   string
}

func (f Field) picksPeople() bool {
	return str(f.element, "choices.data", "dataset") == "graph.microsoft.com/users"
}

func (r *reading) readInput(e object) error {
	f := Field{Label: str(e, "label"), Type: str(e, "type"), Initial: str(e, "value"), Optional: e["isRequired"] != true, element: e}
	if slices.ContainsFunc(r.fields, func(other Field) bool { return other.element["id"] == e["id"] }) {
		return malformed("two inputs have the id %v", e["id"])
	}
	if f.Type == "Input.ChoiceSet" && !f.picksPeople() {
		var initial []string
		for _, choice := range children(e, "choices") {
			title, value := str(choice, "title"), str(choice, "value")
			if title == "" || value == "" || strings.Contains(value, ",") {
				return malformed("a choice needs a title, and a value without commas: %s", encode(choice))
			}
			if f.Options, f.values = append(f.Options, title), append(f.values, value); slices.Contains(strings.Split(f.Initial, ","), value) {
				initial = append(initial, title)
			}
		}
		if len(f.Options) == 0 || f.Initial != "" && len(initial) != strings.Count(f.Initial, ",")+1 {
			return malformed("%s has no choices, or a value that is none of them", f.Label)
		}
		f.Initial = strings.Join(initial, ", ")
	} else if _, err := f.enter(f.Initial); err != nil {
		return malformed("%s: %v", f.Label, err)
	}
	r.fields, r.lines = append(r.fields, f), append(r.lines, f.Label)
	return nil
}

// enter returns what the client sends for what a person typed or chose.
func (f Field) enter(typed string) (string, error) {
	if typed != "" && f.Type == "Input.Date" {
		_, err := time.Parse(time.DateOnly, typed)
		return typed, err
	}
	if typed == "" || f.Options == nil {
		return typed, nil
	}
	names := []string{typed}
	if f.element["isMultiSelect"] == true && !slices.Contains(f.Options, typed) {
		names = strings.Split(typed, ",")
	}
	var chosen []string
	for _, name := range names {
		i := slices.Index(f.Options, strings.TrimSpace(name))
		if i < 0 {
			return "", fmt.Errorf("%q is not among %q", name, f.Options)
		}
		chosen = append(chosen, f.values[i])
	}
	return strings.Join(chosen, ","), nil
}

// Modal returns the dialog that a user has open.
func (t *Teams) Modal(user string) (view View, open bool) {
	t.locked(func() { view, open = t.modals[user] })
	return view, open
}

// Submit fills in a dialog by field label and submits it, under a new activity id each time and even
// if it has since closed. Fields left unnamed keep their initial value. Options go by title, several
// joined by commas; users go by id. What the client would not send is an error; what the bot
// rejects comes back by label.
func (t *Teams) Submit(user string, view View, values map[string]string) (errorsByLabel map[string]string, err error) {
	data, err := view.data(values)
	if err != nil {
		return nil, err
	}
	if err := t.openDialog(user, view.from, "task/submit", data); err != nil {
		return nil, err
	}
	shown, _ := t.Modal(user)
	for _, f := range shown.Fields {
		if f.fault != "" {
			if errorsByLabel == nil {
				errorsByLabel = map[string]string{}
			}
			errorsByLabel[f.Label] = f.fault
		}
	}
	return errorsByLabel, nil
}

func (v View) data(values map[string]string) (object, error) {
	if v.submit == nil {
		return nil, errors.New("the dialog has no submit button")
	}
	for name := range values {
		if !slices.ContainsFunc(v.Fields, func(f Field) bool { return f.Label == name }) {
			return nil, fmt.Errorf("no field is labelled %q in:\n%s", name, v.Text)
		}
	}
	data := object{}
	maps.Copy(data, child(v.submit, "data"))
	for _, f := range v.Fields {
		value, err := str(f.element, "value"), error(nil)
		if typed, named := values[f.Label]; named {
			value, err = f.enter(typed)
		}
		if err == nil && value == "" && !f.Optional {
			err = errors.New("is required")
		}
		if err != nil {
			return nil, fmt.Errorf("field %q: %w", f.Label, err)
		}
		if value != "" { // an empty input is left out
			data[str(f.element, "id")] = value
		}
	}
	return data, nil
}

// openDialog sends task/fetch or task/submit, and does what the answer asks for.
func (t *Teams) openDialog(user string, from Message, name string, data object) error {
	return t.invoke(user, from, name, object{"data": data, "context": object{"theme": "default"}}, func(answer object) error {
		delete(t.modals, user)
		switch task := child(answer, "task"); {
		case answer == nil:
			return nil
		case str(task, "type") == "message" && str(task, "value") != "":
			t.notify(user, from, reading{lines: []string{str(task, "value")}}, answer)
			return nil
		case str(task, "type") != "continue" || str(task, "value", "card", "contentType") != cardType:
			return malformed("neither a message nor a card: %.200s", encode(answer))
		}
		card := child(answer, "task", "value", "card", "content")
		r, err := t.readCard(card)
		if err != nil {
			return err
		}
		view := View{Title: str(answer, "task", "value", "title"), Raw: encode(card), Text: r.text(), Buttons: r.buttons(), Fields: r.fields, from: from}
		for _, view.submit = range r.actions {
			if str(view.submit, "type") != "Action.Submit" {
				return malformed("a dialog is sent by Action.Submit")
			}
		}
		t.modals[user] = view
		return nil
	})
}
