package assistant

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"hubbub/agent/fill"
	"hubbub/conversation"
	"hubbub/conversation/present"
	"hubbub/guardrails"
	"hubbub/hub/data"
	"hubbub/hub/engine"
	"hubbub/hub/input"
)

// maxFieldValue is what a Slack text box holds. A longer value is left out of a
// form, and so stays as it is.
const maxFieldValue = 3000

// A sheet is a form's fields, and the way back from their text to changed values.
type sheet struct {
	fields []conversation.Field
	read   func(changed map[string]string) (changes data.Object, faults map[string]string)
}

// changes looks only at fields whose text differs from what the form showed.
func (s sheet) changes(submitted map[string]string) (data.Object, map[string]string) {
	changed := map[string]string{}
	for _, field := range s.fields {
		if text, sent := submitted[field.Name]; sent && text != field.Value {
			changed[field.Name] = text
		}
	}
	return s.read(changed)
}

func (t *turn) inputSheet(inputs []input.Spec, values data.Object) sheet {
	s := sheet{read: func(changed map[string]string) (data.Object, map[string]string) {
		changes, faults := data.Object{}, map[string]string{}
		for _, in := range inputs {
			if text, ok := changed[in.Name]; ok && text == "" {
				changes[in.Name] = nil
			} else if ok {
				value, err := in.Parse(text, t.Hub.InputContext(t.ctx, t.who.Person))
				if err = cmp.Or(t.Hub.VetValue(in, text), err); err == nil && in.Secret {
					value, err = t.Hub.Vault.Seal(value)
				}
				if changes[in.Name] = value; err != nil {
					faults[in.Name] = t.Hub.Masker.Text(err.Error())
				}
			}
		}
		return changes, faults
	}}
	values = values.Masked(t.Hub.Masker.Text)
	for _, in := range inputs {
		enterable := in.Type != input.File && (in.Type != input.Choice || len(in.Options) > 0)
		if field := fieldFor(in, values[in.Name]); enterable && len(field.Value) <= maxFieldValue {
			s.fields = append(s.fields, field)
		}
	}
	return s
}

func fieldFor(in input.Spec, value any) conversation.Field {
	field := conversation.Field{Name: in.Name, Kind: conversation.Line, Value: data.Text(value), Optional: !in.Required, Hint: in.Description}
	if items, ok := value.([]any); ok && in.Type != input.JSON {
		texts := make([]string, len(items))
		for i, item := range items {
			texts[i] = data.Text(item)
		}
		field.Value = strings.Join(texts, ", ")
	}
	switch {
	case in.Secret:
		if field.Kind, field.Value = conversation.Password, ""; value != nil {
			field.Optional, field.Hint = true, present.Sentences(sentence(in.Description), "Leave it empty to keep the one that was entered.")
		}
	case in.Type == input.Choice && in.Multiple:
		field.Kind, field.Options = conversation.Choices, in.Options
	case in.Multiple:
		field.Hint = present.Sentences(sentence(in.Description), "Separate several with commas.")
	case in.Type == input.Choice:
		field.Kind, field.Options = conversation.Choice, in.Options
	case in.Type == input.Boolean:
		field.Kind, field.Options, field.Value = conversation.Choice, []string{"yes", "no"}, in.Show(value)
	case in.Type == input.Date:
		field.Kind = conversation.Date
	case in.Type == input.Person:
		field.Kind = conversation.Person
	case in.Type != input.Text || in.Pattern != nil:
		field.Hint = present.Sentences(sentence(in.Description), "Give "+in.Hint()+".")
	case strings.Contains(field.Value, "\n"):
		field.Kind = conversation.Lines
	}
	return field
}

// argumentSheet has a field for each value in a step's arguments that may change.
func argumentSheet(with data.Object, editable func(name string) bool) sheet {
	s := sheet{read: with.Retyped}
	for _, leaf := range with.Leaves() {
		name, _, _ := strings.Cut(leaf.Path, ".")
		field := conversation.Field{Name: leaf.Path, Kind: conversation.Line, Value: data.Text(leaf.Value), Optional: true}
		if strings.Contains(field.Value, "\n") {
			field.Kind = conversation.Lines
		}
		if editable(name) && len(field.Value) <= maxFieldValue && !strings.Contains(field.Value, guardrails.Masked) {
			s.fields = append(s.fields, field)
		}
	}
	return s
}

func (t *turn) editDraft(c conversation.Click) (conversation.Response, error) {
	a, err := t.automation()
	if err != nil {
		return conversation.Response{}, err
	}
	inputs, err := t.listed(a, t.draft.Request.Channel, t.draft.Inputs)
	if err != nil {
		return conversation.Response{}, err
	}
	values, _, _ := input.Resolve(inputs, t.draft.Inputs, t.Hub.InputContext(t.ctx, t.who.Person))
	maps.Copy(values, t.draft.Secrets)
	s := t.inputSheet(inputs, values)
	if c.Action == conversation.Fill {
		return s.open(conversation.Form{Title: a.Name, Text: a.Description, Submit: "Continue", Action: conversation.SubmitFill, Ref: c.Ref}), nil
	}
	changes, faults := s.changes(c.Values)
	if len(faults) > 0 {
		return conversation.Response{Errors: faults}, nil
	}
	t.draft.Doubts = nil // the person has seen every value
	t.draft.keepSecrets(inputs, changes)
	t.draft.take(fill.Result{Values: changes})
	return conversation.Response{}, t.pursue(t.draft)
}

func (s sheet) open(form conversation.Form) conversation.Response {
	if form.Fields = s.fields; len(s.fields) == 0 {
		return conversation.Response{Notice: "None of these values can be edited here."}
	}
	return conversation.Response{Form: &form}
}

// editApproval lets the requester change what they asked for, or an approver
// approve it with changes.
func (t *turn) editApproval(c conversation.Click, ballot engine.Ballot) (response conversation.Response, err error) {
	if _, err := t.Hub.MayEdit(t.tx, ballot); err != nil {
		return response, err
	}
	r, a, err := t.Hub.Load(t.tx, ballot.Run)
	if err != nil {
		return response, err
	}
	approval, own := r.Approval(ballot.Approval), t.who.Is(r.Requester)
	var s sheet
	switch {
	case approval.Call != nil:
		s = argumentSheet(approval.Input, func(name string) bool { return !slices.Contains(approval.Call.Locked, name) })
	case approval.Step != "":
		s = argumentSheet(approval.Input, a.Steps[r.Next].Editable)
	default:
		// The lists are the requester's, whoever edits. Another secret takes a new request.
		inputs, err := t.Hub.LiveInputsIn(t.ctx, r.Origin.Channel, r.Requester, a, approval.Input)
		if err != nil {
			return response, err
		}
		s = t.inputSheet(slices.DeleteFunc(slices.Clone(inputs), isSecret), approval.Input)
	}
	if c.Action == conversation.Edit {
		form := conversation.Form{Title: a.Name, Text: "You approve the request with these values.", Submit: "Approve", Action: conversation.SubmitEdit, Ref: c.Ref}
		if own {
			form.Text, form.Submit = "A change makes this a new request for approval.", "Save"
		}
		return s.open(form), nil
	}
	changes, faults := s.changes(c.Values)
	switch {
	case len(faults) > 0:
		response.Errors = faults
	case own:
		_, err = t.Hub.Revise(t.tx, ballot, changes)
	default:
		_, err = t.Hub.Decide(t.tx, engine.Decision{Ballot: ballot, Approve: true, Changes: changes})
	}
	return response, err
}
