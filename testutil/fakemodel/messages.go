package fakemodel

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

var anthropicVersions = []string{"2023-06-01", "2026-10-21"}

// anthropicKey takes either header: the SDK moved to Bearer with the later version.
func anthropicKey(h http.Header) string { return cmp.Or(h.Get("X-Api-Key"), bearer(h)) }

type messagesRequest struct {
	Model     string
	System    text
	MaxTokens *int `json:"max_tokens"`
	Messages  []struct {
		Role    string
		Content blocks
	}
	Tools []struct {
		Name, Description string
		InputSchema       json.RawMessage `json:"input_schema"`
	}
}

type block struct {
	Type, Text string
	ID, Name   string
	Input      json.RawMessage
	ToolUseID  string `json:"tool_use_id"`
	IsError    bool   `json:"is_error"`
	Content    text
}

// blocks is a message's content, where a string is short for one text block.
type blocks []block

func (b *blocks) UnmarshalJSON(data []byte) error {
	if data[0] == '[' {
		return decode(data, (*[]block)(b))
	}
	*b = blocks{{Type: "text"}}
	return json.Unmarshal(data, &(*b)[0].Text)
}

func readMessages(r *Request) error {
	var body messagesRequest
	if err := decode(r.Body, &body); err != nil {
		return err
	}
	r.Model, r.System = body.Model, string(body.System)
	for i, m := range body.Messages {
		if err := r.addBlocks(m.Role, m.Content); err != nil {
			return fmt.Errorf("messages.%d: %w", i, err)
		}
	}
	for _, t := range body.Tools {
		if err := r.offer(t.Name, t.InputSchema); err != nil {
			return err
		}
	}
	switch version := r.Header.Get("Anthropic-Version"); {
	case !slices.Contains(anthropicVersions, version):
		return fmt.Errorf("the anthropic-version %q is not one of %v", version, anthropicVersions)
	case body.MaxTokens == nil:
		return errors.New("max_tokens is required")
	}
	return r.limit("max_tokens", body.MaxTokens, 1)
}

// addBlocks records one message, each of its results as a message of its own.
func (r *Request) addBlocks(role string, content blocks) error {
	if len(content) == 0 {
		return errors.New("the content is empty")
	}
	afterResults := len(r.Messages) > 0 && r.Messages[len(r.Messages)-1].Role == "tool"
	said := Message{Role: role}
	for _, b := range content {
		switch {
		case b.Type == "text" && strings.TrimSpace(b.Text) == "":
			return errors.New("a text block is empty")
		case b.Type == "text":
			said.Text += b.Text
		case b.Type == "tool_use" && !identifier.MatchString(b.ID):
			return fmt.Errorf("the call id %q does not match %s", b.ID, identifier)
		case b.Type == "tool_use":
			said.Calls = append(said.Calls, Call{b.ID, b.Name, string(b.Input)})
		case b.Type != "tool_result":
			return fmt.Errorf("unknown block type %q", b.Type)
		case role != "user" || afterResults || said.Text != "":
			return errors.New("all results belong in one user message, ahead of any text")
		case b.IsError:
			r.Messages = append(r.Messages, Message{Role: "tool", Text: "Error: " + string(b.Content), CallID: b.ToolUseID})
		default:
			r.Messages = append(r.Messages, Message{Role: "tool", Text: string(b.Content), CallID: b.ToolUseID})
		}
	}
	if said.Text != "" || said.Calls != nil {
		r.Messages = append(r.Messages, said)
	}
	return nil
}

func answerMessages(req Request, r Reply) object {
	content, stop := []object{}, "end_turn"
	if r.text != "" {
		content = append(content, object{"type": "text", "text": r.text})
	}
	for _, c := range r.calls {
		use := object{"type": "tool_use", "id": c.ID, "name": c.Name, "input": json.RawMessage(cmp.Or(c.Arguments, "{}"))}
		if c.Arguments != "" && !json.Valid([]byte(c.Arguments)) {
			use["input"] = c.Arguments // the nearest that this API can come to broken JSON
		}
		content, stop = append(content, use), "tool_use"
	}
	switch {
	case r.refused:
		stop = "refusal"
	case r.truncated:
		stop = "max_tokens"
	}
	return object{
		"id": "msg_fake", "type": "message", "role": "assistant", "model": req.Model, "content": content, "stop_reason": stop,
		"usage": object{"input_tokens": r.usage.input, "output_tokens": r.usage.output},
	}
}

func anthropicFailure(message string) object {
	return object{"type": "error", "error": object{"type": "invalid_request_error", "message": message}}
}
