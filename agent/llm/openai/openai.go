// Package openai speaks OpenAI's Responses API.
package openai

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/openai/openai-go/v4/option"
	"github.com/openai/openai-go/v4/packages/param"
	"github.com/openai/openai-go/v4/responses"

	"hubbub/agent/llm"
)

// minOutputTokens is the lowest cap that the API accepts.
const minOutputTokens = 16

// model holds options and not the service: behind an interface, the service
// would make the linker keep all its methods and their types.
type model struct {
	options []option.RequestOption
	client  llm.Doer
}

// New returns the bare translation, which provider.New completes.
func New(baseURL, apiKey string, client llm.Doer) llm.Model {
	return model{[]option.RequestOption{option.WithBaseURL(baseURL), option.WithAPIKey(apiKey), option.WithMaxRetries(0)}, client}
}

func (m model) Complete(ctx context.Context, r llm.Request) (llm.Reply, error) {
	params := responses.ResponseNewParams{
		Model:        r.Model,
		Instructions: optional(r.System),
		Tools:        tools(r.Tools),
		Store:        param.NewOpt(false),
	}
	if r.MaxTokens > 0 {
		params.MaxOutputTokens = param.NewOpt(int64(max(r.MaxTokens, minOutputTokens)))
	}
	if r.Temperature != nil {
		params.Temperature = param.NewOpt(r.Temperature.Value)
	}
	if w := r.WebSearch; w != nil {
		params.Tools = append(params.Tools, searchTool(w))
		params.MaxToolCalls = param.NewOpt(int64(w.MaxUses)) // it counts built-in tools only
		params.Include = []responses.ResponseIncludable{responses.ResponseIncludableWebSearchCallActionSources}
	}
	// The SDK's root client would read the environment and link in every other service.
	service := responses.ResponseService{Options: slices.Clip(m.options)}
	history := llm.History{Next: m.client, Field: "input", Items: r.Encoded.Map(r.Messages, input)}
	res, err := service.New(ctx, params, option.WithHTTPClient(history))
	switch {
	case err != nil:
		return llm.Reply{}, err
	case res != nil && res.Status == responses.ResponseStatusFailed:
		return llm.Reply{}, errors.New(cmp.Or(res.Error.Message, "the response failed"))
	case res == nil || !res.JSON.Output.Valid():
		return llm.Reply{}, errors.New("no output")
	}
	return reply(res), nil
}

func optional(text string) param.Opt[string] {
	if text == "" {
		return param.Opt[string]{}
	}
	return param.NewOpt(text)
}

func tools(offered []llm.Tool) []responses.ToolUnionParam {
	var out []responses.ToolUnionParam
	for _, t := range offered {
		// Strict mode, the default, would make the model fill every optional argument.
		function := responses.FunctionToolParam{Name: t.Name, Description: optional(t.Description), Strict: param.NewOpt(false)}
		// The typed field is a map, which would lose the order of the properties.
		function.SetExtraFields(map[string]any{"parameters": t.Parameters})
		out = append(out, responses.ToolUnionParam{OfFunction: &function})
	}
	return out
}

// searchTool always has a location: without one, the API searches from the United States.
func searchTool(w *llm.WebSearch) responses.ToolUnionParam {
	return responses.ToolUnionParam{OfWebSearch: &responses.WebSearchToolParam{
		Type:         responses.WebSearchToolTypeWebSearch,
		Filters:      responses.WebSearchToolFiltersParam{AllowedDomains: w.AllowedDomains},
		UserLocation: param.Override[responses.WebSearchToolUserLocationParam](w.Location.Approximate()),
	}}
}

func userMessage(m llm.Message) responses.ResponseInputItemUnionParam {
	if len(m.Files) == 0 {
		return responses.ResponseInputItemParamOfMessage(m.Text, responses.EasyInputMessageRoleUser)
	}
	var parts responses.ResponseInputMessageContentListParam
	for _, f := range m.Files {
		var part responses.ResponseInputContentUnionParam
		if content := param.NewOpt(f.DataURL()); f.MediaType == llm.PDF {
			// The API goes by the name's ending.
			part.OfInputFile = &responses.ResponseInputFileParam{Filename: param.NewOpt(strings.TrimSuffix(f.Name, ".pdf") + ".pdf"), FileData: content}
		} else {
			part.OfInputImage = &responses.ResponseInputImageParam{ImageURL: content, Detail: responses.ResponseInputImageDetailAuto}
		}
		parts = append(parts, part)
	}
	parts = append(parts, responses.ResponseInputContentParamOfInputText(m.Text))
	return responses.ResponseInputItemParamOfMessage(parts, responses.EasyInputMessageRoleUser)
}

func input(m llm.Message) llm.Items {
	switch {
	case m.Role == llm.User:
		return llm.Encode(userMessage(m))
	case m.Role == llm.ToolResult:
		result := responses.ResponseInputItemParamOfFunctionCallOutput(m.ResultText())
		result.OfFunctionCallOutput.CallID = param.NewOpt(m.CallID)
		return llm.Encode(result)
	case m.Echo != nil:
		return llm.Encode(m.Echo.Items...)
	}
	var items responses.ResponseInputParam
	if m.Text != "" {
		items = append(items, responses.ResponseInputItemParamOfMessage(m.Text, responses.EasyInputMessageRoleAssistant))
	}
	for _, c := range m.Calls {
		items = append(items, responses.ResponseInputItemParamOfFunctionCall(string(c.Arguments), c.ID, c.Name))
	}
	return llm.Encode(items...)
}

func reply(res *responses.Response) llm.Reply {
	r := llm.Reply{
		Message: llm.Message{Text: res.OutputText(), Echo: echo(res.Output)},
		Sources: sources(res.Output),
		Usage:   llm.Usage{Input: int(res.Usage.InputTokens), Output: int(res.Usage.OutputTokens)},
	}
	switch {
	case res.IncompleteDetails.Reason == "content_filter":
		r.Stop = llm.Refused
	case res.Status == responses.ResponseStatusIncomplete:
		r.Stop = llm.Truncated
	}
	for _, item := range res.Output {
		if item.Type == "function_call" {
			r.Message.Calls = append(r.Message.Calls, llm.Call{ID: item.CallID, Name: item.Name, Arguments: arguments(item)})
		}
		for _, part := range item.Content {
			if part.Type == "refusal" {
				r.Message.Text, r.Stop = part.Refusal, llm.Refused
			}
		}
	}
	return r
}

// echo keeps every item or none: the API refuses reasoning without what followed it.
func echo(output []responses.ResponseOutputItemUnion) *llm.Echo {
	var items []json.RawMessage
	reasoned := false
	for _, item := range output {
		items = append(items, json.RawMessage(item.RawJSON()))
		reasoned = reasoned || item.Type == "reasoning" && item.EncryptedContent != ""
	}
	if !reasoned {
		return nil
	}
	return &llm.Echo{Items: items}
}

// sources lists the cited pages ahead of those that were only consulted.
func sources(output []responses.ResponseOutputItemUnion) []llm.Source {
	var cited, consulted []llm.Source
	for _, item := range output {
		for _, part := range item.Content {
			for _, note := range part.Annotations {
				cited = append(cited, llm.Source{URL: note.URL, Title: note.Title, Via: "openai"})
			}
		}
		for _, page := range item.Action.Sources {
			consulted = append(consulted, llm.Source{URL: page.URL, Via: "openai"})
		}
	}
	return append(cited, consulted...)
}

// arguments returns a call's JSON text, whether or not it came wrapped in a string.
func arguments(call responses.ResponseOutputItemUnion) []byte {
	if raw := call.JSON.Arguments.Raw(); raw != "" && raw[0] != '"' {
		return []byte(raw)
	}
	return []byte(call.Arguments.OfString)
}
