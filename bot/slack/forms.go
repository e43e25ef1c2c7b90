package slack

import (
	"cmp"
	"slices"
	"strings"
	"time"

	slackapi "github.com/slack-go/slack"

	"hubbub/conversation"
)

const (
	maxOptions = 100
	maxOption  = 75
	maxFields  = 95
)

// modal draws a form. A submission says nothing of where it came from, so the
// view carries the form's action and ref.
func modal(form *conversation.Form) slackapi.ModalViewRequest {
	view := slackapi.ModalViewRequest{
		Type: slackapi.VTModal, CallbackID: string(form.Action), PrivateMetadata: form.Ref,
		Title: plain(conversation.Clip(form.Title, 24)), Submit: plain(conversation.Clip(form.Submit, 24)), Close: plain("Close"),
	}
	for _, piece := range pieces(conversation.Clip(form.Text, 500), maxSection) {
		view.Blocks.BlockSet = append(view.Blocks.BlockSet, slackapi.NewSectionBlock(literal("", piece), nil, nil))
	}
	for _, field := range form.Fields[:min(len(form.Fields), maxFields)] {
		if field.Kind == conversation.Password { // Slack has no such control
			field.Hint = strings.TrimSpace(field.Hint + " It shows here as you type, but is never posted.")
		}
		block := slackapi.NewInputBlock(field.Name, plain(field.Name), nil, control(field))
		if block.Optional = field.Optional; field.Hint != "" {
			block.Hint = plain(conversation.Clip(field.Hint, 1000))
		}
		view.Blocks.BlockSet = append(view.Blocks.BlockSet, block)
	}
	return view
}

// control falls back on a text box where Slack's own control cannot hold the field.
func control(field conversation.Field) slackapi.BlockElement {
	const id = "value"
	listable := len(field.Options) > 0 && len(field.Options) <= maxOptions &&
		!slices.ContainsFunc(field.Options, func(o string) bool { return o == "" || len(o) > maxOption })
	var options, chosen []*slackapi.OptionBlockObject
	for _, option := range field.Options {
		options = append(options, slackapi.NewOptionBlockObject(option, plain(option), nil))
		if option == field.Value || field.Kind == conversation.Choices && slices.Contains(strings.Split(field.Value, ", "), option) {
			chosen = append(chosen, options[len(options)-1])
		}
	}
	switch {
	case field.Kind == conversation.Choice && listable:
		return &slackapi.SelectBlockElement{Type: slackapi.OptTypeStatic, ActionID: id, Options: options, InitialOption: cmp.Or(chosen...)}
	case field.Kind == conversation.Choices && listable:
		return &slackapi.MultiSelectBlockElement{Type: slackapi.MultiOptTypeStatic, ActionID: id, Options: options, InitialOptions: chosen}
	case field.Kind == conversation.Date && (field.Value == "" || isDate(field.Value)):
		return &slackapi.DatePickerBlockElement{Type: slackapi.METDatepicker, ActionID: id, InitialDate: field.Value}
	case field.Kind == conversation.Person && (field.Value == "" || strings.HasPrefix(field.Value, "slack:")):
		return &slackapi.SelectBlockElement{Type: slackapi.OptTypeUser, ActionID: id, InitialUser: bare(field.Value)}
	}
	return &slackapi.PlainTextInputBlockElement{
		Type: slackapi.METPlainTextInput, ActionID: id, InitialValue: field.Value, Multiline: field.Kind == conversation.Lines,
	}
}

func isDate(text string) bool {
	_, err := time.Parse(time.DateOnly, text)
	return err == nil
}

// fieldState is a control's part of a submitted view.
type fieldState struct {
	Value           string
	SelectedDate    string                   `json:"selected_date"`
	SelectedUser    string                   `json:"selected_user"`
	SelectedOption  struct{ Value string }   `json:"selected_option"`
	SelectedOptions []struct{ Value string } `json:"selected_options"`
}

func (s fieldState) text() string {
	if s.SelectedUser != "" {
		return "slack:" + s.SelectedUser
	}
	var chosen []string
	for _, option := range s.SelectedOptions {
		chosen = append(chosen, option.Value)
	}
	return cmp.Or(s.Value, s.SelectedDate, s.SelectedOption.Value, strings.Join(chosen, ", "))
}
