package builtin

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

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
	message := &action.Post{Text: call.Text("text"), Channel: call.Text("channel"), Private: call.With["private"] == true}
	room := int64(maxOutput)
	for _, path := range call.List("files") {
		content, err := readWithin(call.Scratch, strings.TrimPrefix(path, call.Scratch+"/"), room)
		if err != nil {
			return action.Result{}, guardrails.Errorf(guardrails.Validation, "%s cannot be attached from run.dir: %v.", path, err)
		}
		room -= int64(len(content))
		message.Files = append(message.Files, action.File{Name: filepath.Base(path), Content: content})
	}
	return action.Result{Post: message}, nil
}

func readWithin(dir, path string, limit int64) ([]byte, error) {
	file, err := os.OpenInRoot(dir, path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, limit+1))
	if int64(len(content)) > limit {
		return nil, fmt.Errorf("the files of one post may hold %d MiB in all", maxOutput>>20)
	}
	return content, err
}
