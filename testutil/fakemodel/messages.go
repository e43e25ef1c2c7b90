package fakemodel

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
)

var anthropicVersions = []string{"2023-06-01", "2026-10-21"}

// anthropicKey takes either header: the API's guide shows the first, and its SDK sends the second.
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
		Type              string
		MaxUses           int       `json:"max_uses"`
		Allowed           []string  `json:"allowed_domains"`
		Blocked           []string  `json:"blocked_domains"`
		Location          *location `json:"user_location"`
	}
}

type block struct {
	Type, Text string
	ID, Name   string
	Input      json.RawMessage
	ToolUseID  string `json:"tool_use_id"`
	IsError    bool   `json:"is_error"`
	Content    json.RawMessage
	Source     struct {
		Type      string
		MediaType string `json:"media_type"`
		Data      []byte
	}
	Thinking, Signature string
	Citations           json.RawMessage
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
		var err error
		switch {
		case t.Type == "":
			err = cmp.Or(r.offer(t.Name, t.InputSchema), checkKeys(t.InputSchema))
		case t.Type != "web_search_20250305" || t.Name != "web_search" || slices.Contains(r.Tools, t.Name):
			err = fmt.Errorf("the tool %s of type %q is unknown or offered twice", t.Name, t.Type)
		default:
			err = r.offerSearch(Search{MaxUses: t.MaxUses, Allowed: t.Allowed, Blocked: t.Blocked}, t.Location)
		}
		if err != nil {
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

var propertyKey = regexp.MustCompile(`^[a-zA-Z0-9_.-]{1,64}$`)

func checkKeys(schema json.RawMessage) error {
	var root struct{ Properties map[string]json.RawMessage }
	err := json.Unmarshal(schema, &root)
	for key := range root.Properties {
		if !propertyKey.MatchString(key) {
			return fmt.Errorf("the property key %q does not match %s", key, propertyKey)
		}
	}
	return err
}

// addBlocks records one message, each of its results as a message of its own.
func (r *Request) addBlocks(role string, content blocks) error {
	if len(content) == 0 {
		return errors.New("the content is empty")
	}
	afterResults := len(r.Messages) > 0 && r.Messages[len(r.Messages)-1].Role == "tool"
	said := Message{Role: role}
	for _, b := range content {
		var result text
		if b.Type == "tool_result" && b.Content != nil {
			if err := json.Unmarshal(b.Content, &result); err != nil {
				return err
			}
		}
		switch {
		case b.Type == "thinking":
			if err := r.echo("thinking", b.Signature); err != nil {
				return err
			}
		case b.Type == "server_tool_use":
		case b.Type == "web_search_tool_result":
			r.Echoed = append(r.Echoed, "search")
		case b.Source.Type == "base64" && b.Type == blockType(b.Source.MediaType):
			said.Files = append(said.Files, File{MediaType: b.Source.MediaType, Content: b.Source.Data})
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
			r.Messages = append(r.Messages, Message{Role: "tool", Text: "Error: " + string(result), CallID: b.ToolUseID})
		default:
			r.Messages = append(r.Messages, Message{Role: "tool", Text: string(result), CallID: b.ToolUseID})
		}
	}
	if said.Text != "" || said.Calls != nil {
		r.Messages = append(r.Messages, said)
	}
	return nil
}

func blockType(mediaType string) string {
	if mediaType == pdf {
		return "document"
	}
	return "image"
}

func answerMessages(req Request, r Reply) object {
	content, stop := []object{}, "end_turn"
	if r.thinking {
		content = append(content, object{"type": "thinking", "thinking": "Hm.", "signature": signature})
	}
	var citations, pages []object
	for _, s := range r.sources {
		citations = append(citations, object{"type": "web_search_result_location", "url": s.url, "title": s.title, "cited_text": r.text})
		pages = append(pages, object{"type": "web_search_result", "url": s.url, "title": s.title, "encrypted_content": signature})
	}
	if r.sources != nil {
		content = append(content,
			object{"type": "server_tool_use", "id": "srvtoolu_fake", "name": "web_search", "input": object{"query": "q"}},
			object{"type": "web_search_tool_result", "tool_use_id": "srvtoolu_fake", "content": pages})
	}
	if r.text != "" {
		content = append(content, object{"type": "text", "text": r.text, "citations": citations})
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
	case r.paused:
		stop = "pause_turn"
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
