// Package anthropic speaks Anthropic's Messages API.
package anthropic

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strings"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/param"

	"hubbub/agent/llm"
)

// defaultMaxTokens stands in for no cap, which the API refuses. Every model allows this many.
const defaultMaxTokens = 4096

// maxPauses bounds how often one reply is continued, when its searches take long.
const maxPauses = 5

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
	params := sdk.MessageNewParams{Model: r.Model}
	if r.System != "" {
		params.System = []sdk.TextBlockParam{{Text: r.System}}
	}
	// The SDK's root client would read the environment and link in every other service.
	service := sdk.MessageService{Options: m}
	limit := cmp.Or(r.MaxTokens, defaultMaxTokens)
	var t turn
	for pauses := 0; ; pauses++ {
		params.MaxTokens = int64(limit - t.usage.Output)
		params.Tools = append(tools(r.Tools), searchTool(r.WebSearch, t.searches)...)
		params.Messages = messages(r.Messages)
		if len(t.blocks) > 0 {
			params.Messages = append(params.Messages, verbatim(t.blocks))
		}
		res, err := service.New(ctx, params)
		switch {
		case err != nil:
			return llm.Reply{}, err
		case res == nil || !res.JSON.Content.Valid():
			return llm.Reply{}, errors.New("no content")
		}
		t.add(res)
		if res.StopReason != sdk.StopReasonPauseTurn || pauses == maxPauses || t.usage.Output >= limit {
			return t.reply(res.StopReason), nil
		}
	}
}

// searchTool stays on offer when its uses are spent: a paused search could not go on without it.
func searchTool(w *llm.WebSearch, used int) []sdk.ToolUnionParam {
	if w == nil {
		return nil
	}
	tool := sdk.WebSearchTool20250305Param{
		MaxUses: param.NewOpt(int64(max(w.MaxUses-used, 1))), AllowedDomains: w.AllowedDomains, BlockedDomains: w.BlockedDomains,
	}
	if w.Location != (llm.Location{}) {
		tool.UserLocation = param.Override[sdk.UserLocationParam](w.Location.Approximate())
	}
	return []sdk.ToolUnionParam{{OfWebSearchTool20250305: &tool}}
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
		case m.Role == llm.User && len(m.Files) > 0:
			out = append(out, sdk.NewUserMessage(append(files(m.Files), sdk.NewTextBlock(m.Text))...))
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

func files(attached []llm.File) (blocks []sdk.ContentBlockParamUnion) {
	for _, f := range attached {
		if f.MediaType == llm.PDF {
			blocks = append(blocks, sdk.NewDocumentBlock(sdk.Base64PDFSourceParam{Data: f.Base64()}))
		} else {
			blocks = append(blocks, sdk.NewImageBlockBase64(f.MediaType, f.Base64()))
		}
	}
	return blocks
}

func verbatim(blocks []json.RawMessage) sdk.MessageParam {
	said := sdk.NewAssistantMessage()
	said.OfAssistant.SetExtraFields(map[string]any{"content": blocks})
	return said
}

func assistantMessage(m llm.Message) sdk.MessageParam {
	if m.Echo != nil {
		return verbatim(m.Echo.Items)
	}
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
