package fakemodel

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
)

// Request is what a client sent, in the same form for every API.
type Request struct {
	Model       string
	System      string
	Messages    []Message
	Tools       []string // their names
	MaxTokens   int      // zero if not given
	Temperature *float64
	Search      *Search // the provider's own, if offered
	// Echoed lists the reasoning ("thinking") and searches ("search") of earlier replies that came back intact.
	Echoed []string
	Edit   bool // of images, sent as a form
	Header http.Header
	Body   []byte
}

// Message is one entry of a request's conversation.
type Message struct {
	Role   string // user, assistant or tool
	Text   string // a result flagged is_error starts with "Error: ", as on the APIs without the flag
	Calls  []Call
	CallID string
	Files  []File
}

// Call is a use of a tool. The server numbers its own call_1, call_2 and so on.
type Call struct {
	ID, Name, Arguments string
}

var identifier = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)

// decode reads JSON, refusing any field that the fake does not know.
func decode(data []byte, into any) error {
	if !json.Valid(data) {
		return errors.New("the body is not JSON")
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	return decoder.Decode(into)
}

// signature stands for the encrypted part of reasoning and of search results.
const signature = "c2lnbmVk"

// echo records an opaque part of an earlier reply.
func (r *Request) echo(what, signed string) error {
	if signed != signature {
		return fmt.Errorf("the %s came back altered", what)
	}
	r.Echoed = append(r.Echoed, what)
	return nil
}

// limit records a cap on the reply, if one was given.
func (r *Request) limit(field string, tokens *int, least int) error {
	if tokens == nil {
		return nil
	}
	if *tokens < least {
		return fmt.Errorf("%s must be at least %d", field, least)
	}
	r.MaxTokens = *tokens
	return nil
}

// offer records a tool.
func (r *Request) offer(name string, schema json.RawMessage) error {
	var root struct {
		Type       string
		Properties map[string]json.RawMessage
		Required   []string

		AllOf, AnyOf, OneOf, Not, Enum json.RawMessage
	}
	switch {
	case !identifier.MatchString(name):
		return fmt.Errorf("the tool name %q does not match %s", name, identifier)
	case slices.Contains(r.Tools, name):
		return fmt.Errorf("the tool %s is offered twice", name)
	case json.Unmarshal(schema, &root) != nil || root.Type != "object" || root.Properties == nil:
		return fmt.Errorf("the schema of %s is not that of an object with properties", name)
	case slices.Concat(root.AllOf, root.AnyOf, root.OneOf, root.Not, root.Enum) != nil:
		return fmt.Errorf("the schema of %s has allOf, anyOf, oneOf, not or enum at the top level", name)
	}
	r.Tools = append(r.Tools, name)
	return nil
}

// check applies the rules that the services share. Where only one of them is
// strict, so is the fake, since the same conversation may go to any.
func (r *Request) check() error {
	switch {
	case r.Temperature != nil && (*r.Temperature < 0 || *r.Temperature > 2):
		return errors.New("temperature must be from 0 to 2")
	case !r.Edit && !strings.HasPrefix(r.Header.Get("Content-Type"), "application/json"):
		return errors.New("the Content-Type is not application/json")
	case r.Model == "":
		return errors.New("model is required")
	case len(r.Messages) == 0:
		return errors.New("at least one message is required")
	}
	for i, m := range r.Messages {
		if err := m.check(); err != nil {
			return fmt.Errorf("message %d: %w", i, err)
		}
	}
	return checkPairs(r.Messages)
}

func (m Message) check() error {
	switch {
	case m.Role != "user" && m.Role != "assistant" && m.Role != "tool":
		return fmt.Errorf("unknown role %q", m.Role)
	case strings.TrimSpace(m.Text) == "" && len(m.Calls) == 0:
		return errors.New("the content is empty")
	case len(m.Calls) > 0 && m.Role != "assistant":
		return errors.New("only the assistant calls tools")
	}
	for _, f := range m.Files {
		if actual := http.DetectContentType(f.Content); m.Role != "user" || actual != f.MediaType {
			return fmt.Errorf("a file of the %s is declared as %q and holds %s", m.Role, f.MediaType, actual)
		}
	}
	for _, c := range m.Calls {
		switch {
		case !identifier.MatchString(c.Name):
			return fmt.Errorf("the called name %q does not match %s", c.Name, identifier)
		case !isObject(c.Arguments):
			return fmt.Errorf("the arguments of call %q are not a JSON object", c.ID)
		}
	}
	return nil
}

func isObject(text string) bool {
	var fields map[string]json.RawMessage
	return json.Unmarshal([]byte(text), &fields) == nil && fields != nil
}

// checkPairs wants one result for each call, straight after the message that made it.
func checkPairs(messages []Message) error {
	var open []string
	seen := map[string]bool{"": true}
	for _, m := range messages {
		if m.Role == "tool" {
			i := slices.Index(open, m.CallID)
			if i < 0 {
				return fmt.Errorf("the result for %q answers no open call", m.CallID)
			}
			open = slices.Delete(open, i, i+1)
			continue
		}
		if len(open) > 0 {
			break
		}
		for _, c := range m.Calls {
			if seen[c.ID] {
				return fmt.Errorf("the call id %q is empty or used twice", c.ID)
			}
			seen[c.ID] = true
			open = append(open, c.ID)
		}
	}
	if len(open) > 0 {
		return fmt.Errorf("the call %q has no result", open[0])
	}
	return nil
}

// text is content that may be a string or a list of text parts.
type text string

func (t *text) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return json.Unmarshal(data, (*string)(t))
	}
	var parts []struct{ Type, Text string }
	if err := decode(data, &parts); err != nil {
		return err
	}
	for _, p := range parts {
		if !slices.Contains([]string{"text", "input_text", "output_text"}, p.Type) || p.Text == "" {
			return fmt.Errorf("a content part of type %q is unknown or empty", p.Type)
		}
		*t += text(p.Text)
	}
	return nil
}
