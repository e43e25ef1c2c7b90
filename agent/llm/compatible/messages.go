package compatible

import (
	"slices"

	"hubbub/agent/llm"
)

// chatMessage has text as its content, or parts. langchaingo cannot encode one message by itself.
type chatMessage[Content string | []part] struct {
	Role    llm.Role   `json:"role"`
	Content Content    `json:"content"`
	Calls   []toolCall `json:"tool_calls,omitempty"`
	CallID  string     `json:"tool_call_id,omitempty"`
}

type part struct {
	Type  string `json:"type"`
	Text  string `json:"text,omitempty"`
	Image image  `json:"image_url,omitzero"`
}

type image struct {
	URL string `json:"url"`
}

type toolCall struct {
	ID       string   `json:"id"`
	Type     string   `json:"type"`
	Function function `json:"function"`
}

type function struct {
	Name      string    `json:"name"`
	Arguments arguments `json:"arguments"`
}

func messages(r llm.Request) []llm.Items {
	items := r.Encoded.Map(r.Messages, message)
	if r.System == "" {
		return items
	}
	return slices.Concat([]llm.Items{llm.Encode(chatMessage[string]{Role: "system", Content: r.System})}, items)
}

func message(m llm.Message) llm.Items {
	switch {
	case m.Role == llm.ToolResult:
		return llm.Encode(chatMessage[string]{Role: m.Role, Content: m.ResultText(), CallID: m.CallID})
	case m.Echo != nil:
		return llm.Encode(m.Echo.Items...)
	case len(m.Files) > 0:
		var parts []part
		for _, f := range m.Files {
			parts = append(parts, part{Type: "image_url", Image: image{f.DataURL()}})
		}
		return llm.Encode(chatMessage[[]part]{Role: m.Role, Content: append(parts, part{Type: "text", Text: m.Text})})
	}
	said := chatMessage[string]{Role: m.Role, Content: m.Text}
	for _, c := range m.Calls {
		said.Calls = append(said.Calls, toolCall{c.ID, "function", function{c.Name, arguments(c.Arguments)}})
	}
	return llm.Encode(said)
}
