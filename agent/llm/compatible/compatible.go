// Package compatible speaks the Chat Completions API, as served by Ollama,
// vLLM, Gemini, Azure and gateways.
package compatible

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/llms/openai"

	"hubbub/agent/llm"
)

type model struct {
	chat *openai.LLM
	// newCap sends max_completion_tokens in place of max_tokens.
	newCap bool
}

// New returns the bare translation, which provider.New completes. The key may be empty.
func New(baseURL, apiKey string, client llm.Doer) (llm.Model, error) {
	// Each option left out here would be taken from the environment.
	chat, err := openai.New(
		openai.WithBaseURL(baseURL),
		openai.WithToken(cmp.Or(apiKey, "none")),
		openai.WithOrganization(""),
		openai.WithModel(""),
		openai.WithHTTPClient(corrector{next: client, keyless: apiKey == ""}),
	)
	if err != nil {
		return nil, err
	}
	return model{chat: chat, newCap: wantsNewCap(baseURL)}, nil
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
	options := []llms.CallOption{llms.WithModel(r.Model), llms.WithMaxTokens(r.MaxTokens), llms.WithTools(tools(r.Tools))}
	if !m.newCap {
		options = append(options, openai.WithLegacyMaxTokensField())
	}
	res, err := m.chat.GenerateContent(ctx, messages(r), options...)
	if err != nil {
		return llm.Reply{}, err
	}
	return reply(res.Choices[0]), nil
}

func tools(offered []llm.Tool) []llms.Tool {
	var out []llms.Tool
	for _, t := range offered {
		function := llms.FunctionDefinition{Name: t.Name, Description: t.Description, Parameters: t.Parameters}
		out = append(out, llms.Tool{Type: "function", Function: &function})
	}
	return out
}

func messages(r llm.Request) []llms.MessageContent {
	var out []llms.MessageContent
	if r.System != "" {
		out = append(out, llms.TextParts(llms.ChatMessageTypeSystem, r.System))
	}
	for _, m := range r.Messages {
		switch m.Role {
		case llm.User:
			out = append(out, llms.TextParts(llms.ChatMessageTypeHuman, m.Text))
		case llm.Assistant:
			said := llms.TextParts(llms.ChatMessageTypeAI, m.Text)
			for _, c := range m.Calls {
				function := llms.FunctionCall{Name: c.Name, Arguments: string(c.Arguments)}
				said.Parts = append(said.Parts, llms.ToolCall{ID: c.ID, Type: "function", FunctionCall: &function})
			}
			out = append(out, said)
		case llm.ToolResult:
			result := llms.ToolCallResponse{ToolCallID: m.CallID, Content: m.ResultText()}
			out = append(out, llms.MessageContent{Role: llms.ChatMessageTypeTool, Parts: []llms.ContentPart{result}})
		}
	}
	return out
}

func reply(choice *llms.ContentChoice) llm.Reply {
	r := llm.Reply{Message: llm.Message{Text: choice.Content}}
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

// corrector mends, on the wire, what langchaingo has no option for.
type corrector struct {
	next    llm.Doer
	keyless bool
}

func (c corrector) Do(req *http.Request) (*http.Response, error) {
	if c.keyless {
		req.Header.Del("Authorization")
	}
	body, err := withoutTemperature(req.Body)
	if err != nil {
		return nil, err
	}
	llm.SetBody(req, body)
	res, err := c.next.Do(req)
	if err != nil {
		return nil, err
	}
	defer res.Body.Close()
	if body, err = plainAnswer(res.Body); err != nil {
		return nil, err
	}
	res.Body = io.NopCloser(bytes.NewReader(body))
	return res, nil
}

// withoutTemperature removes the zero that langchaingo sends for "unset".
func withoutTemperature(body io.Reader) ([]byte, error) {
	var fields map[string]json.RawMessage
	if err := json.NewDecoder(body).Decode(&fields); err != nil {
		return nil, err
	}
	delete(fields, "temperature")
	return json.Marshal(fields)
}

// plainAnswer rewrites an answer into the one form that langchaingo reads well.
// It overlooks a refusal, fails on arguments that are not a string, and panics
// on a null choice or on the finish reason "function_call" without a function.
func plainAnswer(body io.Reader) ([]byte, error) {
	var answer struct {
		Choices []struct {
			FinishReason string `json:"finish_reason"`
			Message      struct {
				Content   string `json:"content"`
				Refusal   string `json:"refusal"`
				ToolCalls []struct {
					ID       string `json:"id"`
					Function struct {
						Name      string    `json:"name"`
						Arguments arguments `json:"arguments"`
					} `json:"function"`
				} `json:"tool_calls"`
			} `json:"message"`
		} `json:"choices"`
		Usage json.RawMessage `json:"usage,omitempty"`
	}
	if err := json.NewDecoder(body).Decode(&answer); err != nil {
		return nil, err
	}
	for i := range answer.Choices {
		switch c := &answer.Choices[i]; {
		case c.Message.Refusal != "":
			c.Message.Content, c.FinishReason = c.Message.Refusal, "content_filter"
		case c.FinishReason == "function_call":
			c.FinishReason = "tool_calls"
		}
	}
	return json.Marshal(answer)
}

// arguments is JSON text, which some servers do not wrap in a string.
type arguments string

func (a *arguments) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, (*string)(a)) != nil {
		*a = arguments(data)
	}
	return nil
}
