package fakemodel

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
)

type chatRequest struct {
	Model               string
	MaxTokens           *int `json:"max_tokens"`
	MaxCompletionTokens *int `json:"max_completion_tokens"`
	Temperature         *float64
	Messages            []struct {
		Role       string
		Content    content
		ToolCallID string `json:"tool_call_id"`
		ToolCalls  []struct {
			ID, Type string
			Function struct{ Name, Arguments string }
			Extra    *struct {
				Google struct {
					Signature string `json:"thought_signature"`
				}
			} `json:"extra_content"`
		} `json:"tool_calls"`
	}
	Tools []struct {
		Type     string
		Function struct {
			Name, Description string
			Parameters        json.RawMessage
		}
	}
}

func readChat(r *Request) error {
	var body chatRequest
	if err := decode(r.Body, &body); err != nil {
		return err
	}
	r.Model, r.Temperature = body.Model, body.Temperature
	for i, m := range body.Messages {
		if i == 0 && m.Role == "system" {
			r.System = m.Content.text
			continue
		}
		message := Message{Role: m.Role, Text: m.Content.text, Files: m.Content.files, CallID: m.ToolCallID}
		for _, c := range m.ToolCalls {
			if c.Type != "function" {
				return fmt.Errorf("unknown call type %q", c.Type)
			}
			if c.Extra != nil {
				if err := r.echo("thinking", c.Extra.Google.Signature); err != nil {
					return err
				}
			}
			message.Calls = append(message.Calls, Call{c.ID, c.Function.Name, c.Function.Arguments})
		}
		r.Messages = append(r.Messages, message)
	}
	for _, t := range body.Tools {
		if err := cmp.Or(functionTool(t.Type), r.offer(t.Function.Name, t.Function.Parameters)); err != nil {
			return err
		}
	}
	switch {
	case body.Tools != nil && len(body.Tools) == 0:
		return errors.New("tools must not be an empty list")
	case body.MaxTokens != nil && body.MaxCompletionTokens != nil:
		return errors.New("max_tokens and max_completion_tokens exclude each other")
	}
	return r.limit("max_tokens", cmp.Or(body.MaxTokens, body.MaxCompletionTokens), 1)
}

func functionTool(kind string) error {
	if kind != "function" {
		return fmt.Errorf("unknown tool type %q", kind)
	}
	return nil
}

func answerChat(req Request, r Reply) object {
	message, finish := object{"role": "assistant", "content": nil}, "stop"
	switch {
	case r.refused:
		message["refusal"] = r.text
	case r.text != "":
		message["content"] = r.text
	}
	var calls []object
	for _, c := range r.calls {
		calls = append(calls, object{"id": c.ID, "type": "function", "function": object{"name": c.Name, "arguments": c.Arguments}})
	}
	if calls != nil {
		message["tool_calls"], finish = calls, "tool_calls"
		if r.thinking { // as Gemini does
			calls[0]["extra_content"] = object{"google": object{"thought_signature": signature}}
		}
	}
	if r.truncated {
		finish = "length"
	}
	return object{
		"id": "chatcmpl-fake", "object": "chat.completion", "model": req.Model,
		"choices": []object{{"index": 0, "message": message, "finish_reason": finish}},
		"usage":   object{"prompt_tokens": r.usage.input, "completion_tokens": r.usage.output},
	}
}

func openAIFailure(message string) object {
	return object{"error": object{"message": message, "type": "invalid_request_error", "param": nil, "code": nil}}
}
