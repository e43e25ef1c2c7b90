package fakemodel

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

type responsesRequest struct {
	Model           string
	Instructions    string
	MaxOutputTokens *int `json:"max_output_tokens"`
	Store           bool
	Temperature     *float64
	MaxToolCalls    int `json:"max_tool_calls"`
	Include         []string
	Input           []struct {
		Type, Role      string
		ID              string
		Content         content
		Output          text
		Summary, Action json.RawMessage
		Encrypted       string `json:"encrypted_content"`
		CallID          string `json:"call_id"`
		Name, Arguments string
	}
	Tools []struct {
		Type, Name, Description string
		Parameters              json.RawMessage
		Strict                  bool
		Filters                 struct {
			Allowed []string `json:"allowed_domains"`
		}
		Location *location `json:"user_location"`
	}
}

func readResponses(r *Request) error {
	var body responsesRequest
	if err := decode(r.Body, &body); err != nil {
		return err
	}
	r.Model, r.System, r.Temperature = body.Model, body.Instructions, body.Temperature
	for _, item := range body.Input {
		switch item.Type {
		case "", "message":
			r.Messages = append(r.Messages, Message{Role: item.Role, Text: item.Content.text, Files: item.Content.files})
		case "reasoning":
			if err := r.echo("thinking", item.Encrypted); err != nil {
				return err
			}
		case "web_search_call":
			r.Echoed = append(r.Echoed, "search")
		case "function_call":
			if n := len(r.Messages); n == 0 || r.Messages[n-1].Role != "assistant" {
				r.Messages = append(r.Messages, Message{Role: "assistant"})
			}
			caller := &r.Messages[len(r.Messages)-1]
			caller.Calls = append(caller.Calls, Call{item.CallID, item.Name, item.Arguments})
		case "function_call_output":
			r.Messages = append(r.Messages, Message{Role: "tool", Text: string(item.Output), CallID: item.CallID})
		default:
			return fmt.Errorf("unknown input type %q", item.Type)
		}
	}
	for _, t := range body.Tools {
		if t.Type == "web_search" {
			if err := r.offerSearch(Search{MaxUses: body.MaxToolCalls, Allowed: t.Filters.Allowed}, t.Location); err != nil {
				return err
			}
			if strings.Contains(strings.Join(t.Filters.Allowed, ""), "/") {
				return errors.New("an allowed domain has a path")
			}
			continue
		}
		if err := cmp.Or(functionTool(t.Type), r.offer(t.Name, t.Parameters)); err != nil {
			return err
		}
	}
	return r.limit("max_output_tokens", body.MaxOutputTokens, 16)
}

func answerResponses(req Request, r Reply) object {
	// Reasoning models put this ahead of whatever they say.
	output := []object{{"type": "reasoning", "id": "rs_fake", "summary": []object{}}}
	if r.thinking {
		output[0]["encrypted_content"] = signature
	}
	citations, pages := []object{}, []object{}
	for _, s := range r.sources {
		citations = append(citations, object{"type": "url_citation", "url": s.url, "title": s.title, "start_index": 0, "end_index": len(r.text)})
		pages = append(pages, object{"type": "url", "url": s.url})
	}
	if r.sources != nil {
		output = append(output, object{"type": "web_search_call", "id": "ws_fake", "action": object{"type": "search", "sources": pages}})
	}
	part := object{"type": "output_text", "text": r.text, "annotations": citations}
	if r.refused {
		part = object{"type": "refusal", "refusal": r.text}
	}
	if r.text != "" || r.refused {
		output = append(output, object{"type": "message", "id": "msg_fake", "role": "assistant", "content": []object{part}})
	}
	for _, c := range r.calls {
		output = append(output, object{"type": "function_call", "id": "fc_" + c.ID, "call_id": c.ID, "name": c.Name, "arguments": c.Arguments})
	}
	answer := object{
		"id": "resp_fake", "object": "response", "model": req.Model, "status": "completed", "output": output,
		"usage": object{"input_tokens": r.usage.input, "output_tokens": r.usage.output},
	}
	if r.truncated {
		answer["status"], answer["incomplete_details"] = "incomplete", object{"reason": "max_output_tokens"}
	}
	return answer
}
