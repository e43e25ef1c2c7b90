package models

import (
	"encoding/json"
	"slices"

	"hubbub/agent/llm"
	"hubbub/hub/data"
)

// masker hides secrets in copies of what it is given. It cannot see into a PDF or an image.
type masker func(string) string

// request also puts each message's research ahead of it, where the model first saw it.
func (mask masker) request(r llm.Request, masked *llm.Memo[[]llm.Message]) llm.Request {
	messages := slices.Concat(masked.Map(r.Messages, func(m llm.Message) (all []llm.Message) {
		for _, searched := range m.Research {
			all = append(all, mask.message(searched))
		}
		return append(all, mask.message(m))
	})...)
	r.System, r.Messages, r.Tools = mask(r.System), messages, slices.Clone(r.Tools)
	for i, t := range r.Tools {
		r.Tools[i].Description, r.Tools[i].Parameters = mask(t.Description), mask.json(t.Parameters)
	}
	return r
}

func (mask masker) message(m llm.Message) llm.Message {
	masked := m
	masked.Text, masked.Files, masked.Calls, masked.Research = mask(m.Text), mask.files(m.Files), slices.Clone(m.Calls), nil
	changed := masked.Text != m.Text
	for i, c := range m.Calls {
		masked.Calls[i].Arguments = mask.json(c.Arguments)
		changed = changed || !slices.Equal(masked.Calls[i].Arguments, c.Arguments)
	}
	if changed {
		masked.Echo = nil
	}
	return masked
}

func (mask masker) files(files []llm.File) []llm.File {
	files = slices.Clone(files)
	for i, f := range files {
		files[i].Name = mask(f.Name)
	}
	return files
}

// json masks an object's keys and values, however they are escaped. One without a secret keeps its order.
func (mask masker) json(text json.RawMessage) json.RawMessage {
	var object data.Object
	if json.Unmarshal(text, &object) != nil {
		return json.RawMessage(mask(string(text)))
	}
	if masked := data.JSON(object.Masked(mask)); masked != data.JSON(object) {
		return json.RawMessage(masked)
	}
	return text
}
