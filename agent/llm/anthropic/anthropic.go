// Package anthropic speaks Anthropic's Messages API.
package anthropic

import (
	"cmp"
	"context"
	"errors"
	"strings"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/param"

	"hubbub/agent/llm"
)

// defaultMaxTokens stands in for no cap, which the API refuses. Every model allows this many.
const defaultMaxTokens = 4096

// model holds options and not the service: behind an interface, the service
// would make the linker keep all its methods and their types.
type model []option.RequestOption

// New returns the bare translation, which provider.New completes. The base URL may end in /v1.
func New(baseURL, apiKey string, client llm.Doer) llm.Model {
	return model{
		option.WithBaseURL(strings.TrimSuffix(baseURL, "/v1")),
		option.WithAPIKey(apiKey),
		option.WithHTTPClient(client),
		option.WithMaxRetries(0),
		option.WithoutOpenTelemetry(),
		// Without a time-out of ours, the SDK refuses a high cap unless the reply is streamed.
		option.WithRequestTimeout(llm.MaxWait),
	}
}

func (m model) Complete(ctx context.Context, r llm.Request) (llm.Reply, error) {
	params := sdk.MessageNewParams{
		Model:     r.Model,
		MaxTokens: int64(cmp.Or(r.MaxTokens, defaultMaxTokens)),
		Messages:  messages(r.Messages),
		Tools:     tools(r.Tools),
	}
	if r.System != "" {
		params.System = []sdk.TextBlockParam{{Text: r.System}}
	}
	// The SDK's root client would read the environment and link in every other service.
	service := sdk.MessageService{Options: m}
	res, err := service.New(ctx, params)
	switch {
	case err != nil:
		return llm.Reply{}, err
	case res == nil || !res.JSON.Content.Valid():
		return llm.Reply{}, errors.New("no content")
	}
	return reply(res), nil
}

func tools(offered []llm.Tool) []sdk.ToolUnionParam {
	var out []sdk.ToolUnionParam
	for _, t := range offered {
		tool := sdk.ToolParam{Name: t.Name, InputSchema: param.Override[sdk.ToolInputSchemaParam](t.Parameters)}
		if t.Description != "" {
			tool.Description = param.NewOpt(t.Description)
		}
		out = append(out, sdk.ToolUnionParam{OfTool: &tool})
	}
	return out
}

func messages(history []llm.Message) []sdk.MessageParam {
	var out []sdk.MessageParam
	for i, m := range history {
		switch {
		case m.Role == llm.User:
			said := sdk.NewUserMessage()
			said.OfUser.SetExtraFields(shorthand(m.Text))
			out = append(out, said)
		case m.Role == llm.Assistant:
			out = append(out, assistantMessage(m))
		case i > 0 && history[i-1].Role == llm.ToolResult:
			// The results of one reply's calls must share a message.
			results := out[len(out)-1].OfUser
			results.Content = append(results.Content, result(m))
		default:
			out = append(out, sdk.NewUserMessage(result(m)))
		}
	}
	return out
}

// shorthand gives content as a string, where the SDK's types would spell out a list of blocks.
func shorthand(text string) map[string]any { return map[string]any{"content": text} }

func assistantMessage(m llm.Message) sdk.MessageParam {
	if len(m.Calls) == 0 {
		said := sdk.NewAssistantMessage()
		said.OfAssistant.SetExtraFields(shorthand(m.Text))
		return said
	}
	var blocks []sdk.ContentBlockParamUnion
	if m.Text != "" {
		blocks = append(blocks, sdk.NewTextBlock(m.Text))
	}
	for _, c := range m.Calls {
		blocks = append(blocks, sdk.NewToolUseBlock(llm.SafeName(c.ID), c.Arguments, c.Name))
	}
	return sdk.NewAssistantMessage(blocks...)
}

func result(m llm.Message) sdk.ContentBlockParamUnion {
	block := sdk.ToolResultBlockParam{ToolUseID: llm.SafeName(m.CallID)}
	block.SetExtraFields(shorthand(m.Text))
	if m.Failed {
		block.IsError = param.NewOpt(true)
	}
	return sdk.ContentBlockParamUnion{OfToolResult: &block}
}

func reply(res *sdk.Message) llm.Reply {
	var r llm.Reply
	var text strings.Builder
	for _, block := range res.Content {
		switch block.Type {
		case "text":
			text.WriteString(block.Text)
		case "tool_use":
			r.Message.Calls = append(r.Message.Calls, llm.Call{ID: block.ID, Name: block.Name, Arguments: block.Input})
		}
	}
	r.Message.Text = text.String()
	switch res.StopReason {
	case sdk.StopReasonMaxTokens, sdk.StopReasonModelContextWindowExceeded, sdk.StopReasonPauseTurn:
		r.Stop = llm.Truncated
	case sdk.StopReasonRefusal:
		r.Stop = llm.Refused
	}
	// Unlike OpenAI's, this input count leaves out cached tokens.
	r.Usage.Input = int(res.Usage.InputTokens + res.Usage.CacheCreationInputTokens + res.Usage.CacheReadInputTokens)
	r.Usage.Output = int(res.Usage.OutputTokens)
	return r
}
