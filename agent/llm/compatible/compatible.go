// Package compatible speaks the Chat Completions API, as served by Ollama,
// vLLM, Gemini, Azure and gateways.
package compatible

import (
	"cmp"
	"context"
	"net/url"
	"strings"

	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/llms/openai"

	"hubbub/agent/llm"
)

type model struct {
	baseURL, apiKey string
	client          llm.Doer
	// newCap sends max_completion_tokens in place of max_tokens.
	newCap bool
}

// New returns the bare translation, which provider.New completes. The key may be empty.
func New(baseURL, apiKey string, client llm.Doer) llm.Model {
	return model{baseURL, apiKey, client, wantsNewCap(baseURL)}
}

// wantsNewCap reports whether the server is OpenAI's or Azure's, whose reasoning
// models refuse max_tokens. Elsewhere its successor may be refused or, worse, ignored.
func wantsNewCap(baseURL string) bool {
	u, err := url.Parse(baseURL)
	if err != nil {
		return false
	}
	host := strings.ToLower(u.Hostname())
	return strings.HasSuffix(host, ".openai.com") ||
		strings.HasSuffix(host, ".openai.azure.com") ||
		strings.HasSuffix(host, ".cognitiveservices.azure.com")
}

func (m model) Complete(ctx context.Context, r llm.Request) (llm.Reply, error) {
	history := llm.History{Next: m.client, Field: "messages", Items: messages(r)}
	wire := &corrector{next: history, keyless: m.apiKey == "", temperature: r.Temperature}
	// Each option left out here would be taken from the environment.
	chat, err := openai.New(
		openai.WithBaseURL(m.baseURL),
		openai.WithToken(cmp.Or(m.apiKey, "none")),
		openai.WithOrganization(""),
		openai.WithModel(""),
		openai.WithHTTPClient(wire),
	)
	if err != nil {
		return llm.Reply{}, err
	}
	options := []llms.CallOption{llms.WithModel(r.Model), llms.WithMaxTokens(r.MaxTokens), llms.WithTools(tools(r.Tools))}
	if !m.newCap {
		options = append(options, openai.WithLegacyMaxTokensField())
	}
	res, err := chat.GenerateContent(ctx, nil, options...)
	if err != nil {
		return llm.Reply{}, err
	}
	return reply(res.Choices[0], wire.echo), nil
}

func tools(offered []llm.Tool) []llms.Tool {
	var out []llms.Tool
	for _, t := range offered {
		function := llms.FunctionDefinition{Name: t.Name, Description: t.Description, Parameters: t.Parameters}
		out = append(out, llms.Tool{Type: "function", Function: &function})
	}
	return out
}

func reply(choice *llms.ContentChoice, echo *llm.Echo) llm.Reply {
	r := llm.Reply{Message: llm.Message{Text: choice.Content, Echo: echo}}
	for _, c := range choice.ToolCalls {
		call := llm.Call{ID: c.ID, Name: c.FunctionCall.Name, Arguments: []byte(c.FunctionCall.Arguments)}
		r.Message.Calls = append(r.Message.Calls, call)
	}
	switch choice.StopReason {
	case "length":
		r.Stop = llm.Truncated
	case "content_filter":
		r.Stop = llm.Refused
	}
	r.Usage.Input, _ = choice.GenerationInfo["PromptTokens"].(int)
	r.Usage.Output, _ = choice.GenerationInfo["CompletionTokens"].(int)
	return r
}
