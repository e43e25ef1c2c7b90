package builtin

import (
	"context"
	"errors"

	"hubbub/guardrails"
	"hubbub/hub/action"
	"hubbub/hub/data"
)

// post is `chat.post`. It only describes the message, which is committed with
// the step and delivered like any other.
type post struct{}

func (post) Describe() action.Description {
	return action.Description{
		Params: []action.Param{
			{Name: "text", Required: true},
			{Name: "channel", Pinned: true, Target: true, About: "Leave it out to post in this run's thread"},
			{Name: "private", Kind: action.Boolean, Pinned: true},
			{Name: "files", Kind: action.List, Pinned: true},
		},
		Summary: "Posts a message in the chat.", Family: "chat", Risk: action.Read.Always, Outputs: []string{},
		Harmless: true,
		Check: func(with data.Object, written bool) error {
			switch channel := data.Text(with["channel"]); {
			case channel == "":
			case with["private"] == true:
				return errors.New("a private post goes to the requester, so it cannot have a channel")
			case !written || !hasHole(channel):
				return guardrails.CheckChannel(channel)
			}
			return nil
		},
	}
}

func (post) Run(_ context.Context, call action.Call) (action.Result, error) {
	files, err := call.Files("files", maxOutput)
	if err != nil {
		return action.Result{}, guardrails.Errorf(guardrails.Validation, "%v.", err)
	}
	return action.Result{Post: &action.Post{Text: call.Text("text"), Channel: call.Text("channel"), Private: call.With["private"] == true, Files: files}}, nil
}
