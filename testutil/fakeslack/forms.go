package fakeslack

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/mail"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Field is an input of a view.
type Field struct {
	Label    string
	Type     string // the element's, such as "datepicker"
	Initial  string // options by label, joined by ", "
	Options  []string
	Optional bool

	blockID string
	element object
}

func newField(block object) Field {
	e := child(block, "element")
	return Field{
		Label: label(block, "label"), Type: str(e, "type"), Optional: block["optional"] == true,
		Options: optionLabels(options(e)), blockID: str(block, "block_id"), element: e,
		Initial: cmp.Or(str(e, "initial_value"), str(e, "initial_date"), str(e, "initial_user"),
			strings.Join(optionLabels(children(e, "initial_option", "initial_options")), ", ")),
	}
}

func optionLabels(options []object) []string {
	var labels []string
	for _, o := range options {
		labels = append(labels, label(o, "text"))
	}
	return labels
}

// Submit fills in a modal by field label and submits it, even if it has since closed. Fields left
// unnamed keep their initial value. Options go by label or value, several joined by commas; users
// go by id. What the Slack client would not send is an error; what the bot rejects comes back by label.
func (s *Slack) Submit(user string, view View, values map[string]string) (errorsByLabel map[string]string, err error) {
	state, err := view.state(values)
	if err != nil {
		return nil, err
	}
	ack, err := s.interact("interactive", user, func(u User) (object, error) {
		return with(interaction("view_submission", u), object{"view": with(view.wire, object{"state": object{"values": state}})}), nil
	})
	if err != nil {
		return nil, err
	}
	const via = "view_submission ack"
	s.mu.Lock()
	defer s.mu.Unlock()
	errorsByLabel, err = s.settleModal(via, user, view, ack)
	s.noteMistake(via, err)
	return errorsByLabel, err
}

// settleModal does what the ack of a submission asks for. A pushed view replaces the open one.
func (s *Slack) settleModal(via, user string, view View, ack []byte) (map[string]string, error) {
	var response object
	if len(ack) > 0 && json.Unmarshal(ack, &response) != nil {
		return nil, malformed("invalid_json", "%.80q", ack)
	}
	switch action := str(response, "response_action"); action {
	case "", "clear":
		if s.modals[user].ID == view.ID {
			delete(s.modals, user)
		}
		return nil, nil
	case "update", "push":
		_, err := s.showView(via, "modal", user, view.ID, response)
		return nil, err
	case "errors":
		return view.labelErrors(child(response, "errors"))
	default:
		return nil, malformed("invalid_response_action", "%q", action)
	}
}

func (v View) labelErrors(byBlock object) (map[string]string, error) {
	byLabel, shown := map[string]string{}, 0
	for _, f := range v.Fields {
		if message := str(byBlock, f.blockID); message != "" {
			byLabel[f.Label] = message
			shown++
		}
	}
	if shown == 0 || shown < len(byBlock) {
		return nil, malformed("invalid_errors", "each error needs a text and an input's block_id: %s", encode(byBlock))
	}
	return byLabel, nil
}

// state builds view.state.values.
func (v View) state(values map[string]string) (object, error) {
	if v.wire["submit"] == nil {
		return nil, errors.New("the view has no submit button")
	}
	for name := range values {
		if !slices.ContainsFunc(v.Fields, func(f Field) bool { return f.Label == name }) {
			return nil, fmt.Errorf("no field is labelled %q in:\n%s", name, v.Text)
		}
	}
	state := object{}
	for _, f := range v.Fields {
		typed, named := values[f.Label]
		if !named {
			typed = f.Initial
		}
		key, value, err := f.enter(typed, named)
		if typed == "" && !f.Optional {
			err = errors.New("is required")
		}
		if err != nil {
			return nil, fmt.Errorf("field %q: %w", f.Label, err)
		}
		state[f.blockID] = object{str(f.element, "action_id"): object{"type": f.Type, key: value}}
	}
	return state, nil
}

// enter returns the key and value under which Slack reports a field.
func (f Field) enter(typed string, changed bool) (key string, value any, err error) {
	chosen := append([]object{}, children(f.element, "initial_option", "initial_options")...)
	switch f.Type {
	case "multi_static_select", "checkboxes":
		if changed {
			chosen, err = f.choose(strings.Split(typed, ",")...)
		}
		return "selected_options", chosen, err
	case "static_select", "radio_buttons":
		if changed {
			chosen, err = f.choose(typed)
		}
		if len(chosen) > 0 {
			value = chosen[0]
		}
		return "selected_option", value, err
	}
	key = cmp.Or(map[string]string{"datepicker": "selected_date", "users_select": "selected_user"}[f.Type], "value")
	if typed == "" {
		return key, nil, nil
	}
	if !f.takes(typed) {
		return key, nil, fmt.Errorf("this %s does not take %.80q", f.Type, typed)
	}
	return key, typed, nil
}

func (f Field) choose(names ...string) ([]object, error) {
	chosen, offered := []object{}, options(f.element)
	for _, name := range names {
		if name = strings.TrimSpace(name); name == "" {
			continue
		}
		i := slices.Index(f.Options, name)
		if i < 0 {
			i = slices.IndexFunc(offered, func(o object) bool { return o["value"] == name })
		}
		if i < 0 {
			return nil, fmt.Errorf("%q is not among %q", name, f.Options)
		}
		chosen = append(chosen, offered[i])
	}
	return chosen, nil
}

// takes makes the checks that the Slack client makes on typed text.
func (f Field) takes(typed string) bool {
	switch f.Type {
	case "datepicker":
		return date(typed) == nil
	case "number_input":
		n, err := strconv.ParseFloat(typed, 64)
		least, noLeast := strconv.ParseFloat(str(f.element, "min_value"), 64)
		most, noMost := strconv.ParseFloat(str(f.element, "max_value"), 64)
		return err == nil && (noLeast != nil || n >= least) && (noMost != nil || n <= most) &&
			(f.element["is_decimal_allowed"] == true || !strings.Contains(typed, "."))
	case "email_text_input":
		address, err := mail.ParseAddress(typed)
		return err == nil && address.Address == typed
	case "url_text_input":
		link, err := url.Parse(typed)
		return err == nil && link.Host != ""
	}
	length := utf8.RuneCountInString(typed)
	return number(f.element, "min_length") <= length && length <= cmp.Or(number(f.element, "max_length"), 3000)
}
