// Package anthropic speaks Anthropic's Messages API.
package anthropic

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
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
type model struct {
	options []option.RequestOption
	client  llm.Doer
}

// New returns the bare translation, which provider.New completes. The base URL may end in /v1.
func New(baseURL, apiKey string, client llm.Doer) llm.Model {
	options := []option.RequestOption{
		option.WithBaseURL(strings.TrimSuffix(baseURL, "/v1")),
		option.WithAPIKey(apiKey),
		option.WithMaxRetries(0),
		option.WithoutOpenTelemetry(),
		// Without a time-out of ours, the SDK refuses a high cap unless the reply is streamed.
		option.WithRequestTimeout(llm.MaxWait),
	}
	if !strings.HasPrefix(baseURL, "https://api.anthropic.com") {
		// The SDK sends the key as a bearer token, and a gateway may look only in the older header.
		options = append(options, option.WithHeader("X-Api-Key", apiKey))
	}
	return model{slices.Clip(options), client}
}

func (m model) Complete(ctx context.Context, r llm.Request) (llm.Reply, error) {
	params := sdk.MessageNewParams{Model: r.Model}
	if r.System != "" {
		params.System = []sdk.TextBlockParam{{Text: r.System}}
	}
	// The SDK's root client would read the environment and link in every other service.
	service := sdk.MessageService{Options: m.options}
	limit := cmp.Or(r.MaxTokens, defaultMaxTokens)
	var t turn
	for pauses := 0; ; pauses++ {
		params.MaxTokens = int64(limit - t.usage.Output)
		params.Tools = append(tools(r.Tools), searchTool(r.WebSearch, t.searches)...)
		history := llm.History{Next: m.client, Field: "messages", Items: messages(r)}
		if len(t.blocks) > 0 {
			history.Items = append(history.Items, llm.Encode(verbatim(t.blocks)))
		}
		res, err := service.New(ctx, params, option.WithHTTPClient(history))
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

// The results of one reply's calls must share a message.
const resultsStart, resultsEnd = `{"role":"user","content":[`, `]}`

func messages(r llm.Request) []llm.Items {
	isResult := func(i int) bool { return 0 <= i && i < len(r.Messages) && r.Messages[i].Role == llm.ToolResult }
	items := slices.Clone(r.Encoded.Map(r.Messages, message))
	for i := range items {
		if isResult(i) && !isResult(i-1) {
			items[i].Before = resultsStart
		}
		if isResult(i) && !isResult(i+1) {
			items[i].After = resultsEnd
		}
	}
	return items
}

// message is only a block for a result.
func message(m llm.Message) llm.Items {
	switch {
	case m.Role == llm.ToolResult:
		return llm.Encode(result(m))
	case m.Role == llm.Assistant:
		return llm.Encode(assistantMessage(m))
	case len(m.Files) > 0:
		return llm.Encode(sdk.NewUserMessage(append(files(m.Files), sdk.NewTextBlock(m.Text))...))
	}
	said := sdk.NewUserMessage()
	said.OfUser.SetExtraFields(shorthand(m.Text))
	return llm.Encode(said)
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
