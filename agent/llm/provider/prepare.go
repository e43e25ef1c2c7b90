package provider

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"hubbub/agent/llm"
	"hubbub/guardrails"
)

// prepare returns a copy of r without the oddities that some API would refuse.
// History is sent again with every request, so a single one would end a thread.
// The reader is the server and model that it is for.
func prepare(r llm.Request, reader string) (llm.Request, error) {
	switch {
	case blank(r.Model):
		return r, guardrails.Errorf(guardrails.Configuration, "No model is named. Set model beside provider.")
	case r.MaxTokens < 0:
		return r, guardrails.Errorf(guardrails.Validation, "The limit on a reply is %d tokens. Make it positive.", r.MaxTokens)
	}
	r.Model, r.System = strings.TrimSpace(r.Model), strings.TrimSpace(r.System)
	var err error
	if r.Messages, err = prepareMessages(r.Messages, reader); err != nil {
		return r, err
	}
	r.Tools, err = prepareTools(r.Tools)
	return r, err
}

func blank(text string) bool { return strings.TrimSpace(text) == "" }

func prepareMessages(history []llm.Message, reader string) ([]llm.Message, error) {
	out := make([]llm.Message, 0, len(history))
	for _, m := range history {
		if m.Echo != nil && m.Echo.From != reader {
			m.Echo = nil
		}
		switch m.Role {
		case llm.User, llm.ToolResult:
			if blank(m.Text) {
				m.Text = "(empty)"
			}
		case llm.Assistant:
			m.Text, m.Calls = strings.TrimSpace(m.Text), prepareCalls(m.Calls)
			if m.Text == "" && len(m.Calls) == 0 {
				continue
			}
		default:
			return nil, guardrails.Errorf(guardrails.Validation, "A message has the role %q. Use user, assistant or tool.", m.Role)
		}
		out = append(out, m)
	}
	if len(out) == 0 {
		return nil, guardrails.Errorf(guardrails.Validation, "There is nothing to ask the model. Give it a message.")
	}
	return out, nil
}

// prepareCalls mends a model's own mistakes, which servers refuse to be shown again.
func prepareCalls(calls []llm.Call) []llm.Call {
	if !slices.ContainsFunc(calls, faulty) {
		return calls
	}
	calls = slices.Clone(calls)
	for i, c := range calls {
		calls[i].Name = llm.SafeName(c.Name)
		if c.Malformed() {
			calls[i].Arguments = json.RawMessage("{}")
		}
	}
	return calls
}

func faulty(c llm.Call) bool { return c.Name != llm.SafeName(c.Name) || c.Malformed() }

func prepareTools(tools []llm.Tool) ([]llm.Tool, error) {
	tools = slices.Clone(tools)
	for i, t := range tools {
		if t.Name != llm.SafeName(t.Name) {
			return nil, guardrails.Errorf(guardrails.Validation,
				"A model cannot be offered the tool %q. Name it with 1 to 64 letters, digits, _ and -.", t.Name)
		}
		schema, err := objectSchema(t.Parameters)
		if err != nil {
			return nil, guardrails.Errorf(guardrails.Validation,
				"The parameters of the tool %s are not a JSON object. Describe them with a JSON Schema.", t.Name)
		}
		tools[i].Parameters = schema
	}
	return tools, nil
}

// objectSchema compacts a schema, and adds the two keywords that a tool without
// arguments tends to leave out and that the APIs insist on.
func objectSchema(schema json.RawMessage) (json.RawMessage, error) {
	var given map[string]json.RawMessage
	if len(bytes.TrimSpace(schema)) > 0 {
		if err := json.Unmarshal(schema, &given); err != nil {
			return nil, err
		}
	}
	keywords := map[string]json.RawMessage{"type": []byte(`"object"`), "properties": []byte("{}")}
	maps.Copy(keywords, given)
	return json.Marshal(keywords)
}
