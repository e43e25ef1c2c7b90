package compatible

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"slices"

	"hubbub/agent/llm"
)

// corrector mends, on the wire, what langchaingo has no option for. It serves one request.
type corrector struct {
	next        llm.Doer
	keyless     bool
	temperature *llm.Temperature
	echo        *llm.Echo // of the answer
}

func (c *corrector) Do(req *http.Request) (*http.Response, error) {
	if c.keyless {
		req.Header.Del("Authorization")
	}
	body, err := c.exactRequest(req.Body)
	if err != nil {
		return nil, err
	}
	llm.SetBody(req, body)
	res, err := c.next.Do(req)
	if err != nil {
		return nil, err
	}
	defer res.Body.Close()
	if body, err = io.ReadAll(res.Body); err != nil {
		return nil, err
	}
	c.echo = echo(body)
	if body, err = plainAnswer(body); err != nil {
		return nil, err
	}
	res.Body = io.NopCloser(bytes.NewReader(body))
	return res, nil
}

// exactRequest leaves the messages to llm.History, and puts in the true temperature:
// langchaingo sends zero for "unset", and drops a chosen one for models whose names it knows.
func (c *corrector) exactRequest(body io.Reader) ([]byte, error) {
	var fields map[string]json.RawMessage
	err := json.NewDecoder(body).Decode(&fields)
	if err != nil {
		return nil, err
	}
	delete(fields, "messages")
	delete(fields, "temperature")
	if t := c.temperature; t != nil {
		if fields["temperature"], err = json.Marshal(t.Value); err != nil {
			return nil, err
		}
	}
	return json.Marshal(fields)
}

// echo keeps a message whose calls came with reasoning or a signature, which
// DeepSeek, OpenRouter and Gemini each want back in a field of their own.
func echo(body []byte) *llm.Echo {
	type call struct {
		Extra map[string]json.RawMessage `json:"extra_content"`
	}
	var answer struct {
		Choices []struct{ Message json.RawMessage }
	}
	var said struct {
		Reasoning string            `json:"reasoning_content"`
		Details   []json.RawMessage `json:"reasoning_details"`
		Calls     []call            `json:"tool_calls"`
	}
	if json.Unmarshal(body, &answer) != nil || len(answer.Choices) == 0 || json.Unmarshal(answer.Choices[0].Message, &said) != nil {
		return nil
	}
	signed := slices.ContainsFunc(said.Calls, func(c call) bool { return len(c.Extra) > 0 })
	if !signed && (len(said.Calls) == 0 || said.Reasoning == "" && len(said.Details) == 0) {
		return nil
	}
	return &llm.Echo{Items: []json.RawMessage{answer.Choices[0].Message}}
}

// plainAnswer rewrites an answer into the one form that langchaingo reads well.
// It overlooks a refusal, fails on arguments that are not a string, and panics
// on a null choice or on the finish reason "function_call" without a function.
func plainAnswer(body []byte) ([]byte, error) {
	var answer struct {
		Choices []struct {
			FinishReason string `json:"finish_reason"`
			Message      struct {
				Content   string     `json:"content"`
				Refusal   string     `json:"refusal"`
				ToolCalls []toolCall `json:"tool_calls"`
			} `json:"message"`
		} `json:"choices"`
		Usage json.RawMessage `json:"usage,omitempty"`
	}
	if err := json.Unmarshal(body, &answer); err != nil {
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
