package anthropic

import (
	"encoding/json"
	"strings"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"

	"hubbub/agent/llm"
)

// A turn gathers one reply, which pauses can spread over several responses.
type turn struct {
	blocks       []json.RawMessage
	opaque       bool // some block is neither text nor a call
	text         strings.Builder
	calls        []llm.Call
	searches     int
	cited, found []llm.Source
	usage        llm.Usage
}

func (t *turn) add(res *sdk.Message) {
	for _, block := range res.Content {
		// The API writes empty text blocks, and refuses to be shown them.
		if block.Type == "text" && strings.TrimSpace(block.Text) == "" {
			t.text.WriteString(block.Text)
			continue
		}
		t.blocks = append(t.blocks, json.RawMessage(block.RawJSON()))
		t.opaque = t.opaque || block.Type != "text" && block.Type != "tool_use"
		switch block.Type {
		case "text":
			t.text.WriteString(block.Text)
			for _, c := range block.Citations {
				t.cited = append(t.cited, llm.Source{URL: c.URL, Title: c.Title, Via: "anthropic", Excerpt: c.CitedText})
			}
		case "tool_use":
			t.calls = append(t.calls, llm.Call{ID: block.ID, Name: block.Name, Arguments: block.Input})
		case "server_tool_use":
			t.searches++
			if said := t.text.String(); said != "" && !strings.HasSuffix(said, "\n") {
				t.text.WriteString("\n\n")
			}
		case "web_search_tool_result":
			var result struct{ Content []struct{ URL, Title string } }
			_ = json.Unmarshal([]byte(block.RawJSON()), &result) // a failed search has an object here, and no pages
			for _, page := range result.Content {
				t.found = append(t.found, llm.Source{URL: page.URL, Title: page.Title, Via: "anthropic"})
			}
		}
	}
	// Unlike OpenAI's, this input count leaves out cached tokens.
	t.usage.Input += int(res.Usage.InputTokens + res.Usage.CacheCreationInputTokens + res.Usage.CacheReadInputTokens)
	t.usage.Output += int(res.Usage.OutputTokens)
}

func (t *turn) reply(why sdk.StopReason) llm.Reply {
	r := llm.Reply{Message: llm.Message{Text: t.text.String(), Calls: t.calls}, Usage: t.usage, Sources: append(t.cited, t.found...)}
	if t.opaque {
		r.Message.Echo = &llm.Echo{Items: t.blocks}
	}
	switch why {
	case sdk.StopReasonMaxTokens, sdk.StopReasonModelContextWindowExceeded, sdk.StopReasonPauseTurn:
		r.Stop = llm.Truncated
	case sdk.StopReasonRefusal:
		r.Stop = llm.Refused
	}
	return r
}
