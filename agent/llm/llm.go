// Package llm is all that the rest of hubbub knows of a language model. The
// subpackages translate it for each vendor, and provider.New assembles one.
package llm

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"strings"
	"time"
)

// MaxWait bounds a request whose context would allow longer.
const MaxWait = 10 * time.Minute

// Model answers requests, and is safe for concurrent use.
type Model interface {
	// Complete does not retry. It fails with a *guardrails.Error, or with
	// context.Canceled if the caller withdrew.
	Complete(ctx context.Context, r Request) (Reply, error)
}

// Request is a conversation for a model to continue.
type Request struct {
	Model     string
	System    string
	Messages  []Message
	Tools     []Tool
	MaxTokens int // of the reply; zero leaves it to the provider

	Temperature *Temperature // nil leaves it to the provider
	WebSearch   *WebSearch   // the provider's own

	// Encoded, if set, is shared by the requests of one conversation with one model, one at a time.
	Encoded *Memo[Items]
}

// Temperature is how freely a model picks its words, from 0 to 2.
type Temperature struct {
	Value float64
	// Option names the setting with which an author chose the value: a model that
	// cannot honour it fails under that name. Without one the value is a default,
	// which such a model is not sent.
	Option string
}

// Role says who a message is from.
type Role string

// The roles. Each call of an Assistant message needs one ToolResult straight after it.
const (
	User       Role = "user"
	Assistant  Role = "assistant"
	ToolResult Role = "tool"
)

// Message is one entry of a conversation. Its JSON form is stored as thread memory.
type Message struct {
	Role   Role   `json:"role"`
	Text   string `json:"text,omitempty"`
	Calls  []Call `json:"calls,omitempty"`  // Assistant only
	CallID string `json:"callId,omitempty"` // ToolResult only
	Failed bool   `json:"failed,omitempty"` // ToolResult only
	Files  []File `json:"files,omitempty"`  // User only

	// Echo and Research belong to an Assistant message, and go back with it as they came.
	Echo *Echo `json:"echo,omitempty"`
	// Research is the searches that were made on the model's behalf before it wrote this.
	Research []Message `json:"research,omitempty"`
}

// Echo is a message in its vendor's own form, kept when that holds more than
// text and calls: reasoning, signatures, the vendor's searches. It is sent in
// their place, so whoever changes them must drop it.
type Echo struct {
	From  string            `json:"from"` // the server and model that can read it
	Items []json.RawMessage `json:"items"`
}

// ResultText is a tool's result for an API that has no flag for failure.
func (m Message) ResultText() string {
	if m.Failed {
		return "Error: " + m.Text
	}
	return m.Text
}

// Tool is something that a model may ask to have called.
type Tool struct {
	Name        string // see SafeName
	Description string
	Parameters  json.RawMessage // the JSON Schema of an object; empty for none
}

// SafeName fits a name to what every API takes for a tool: 1 to 64 letters,
// digits, _ and -. Two names may come out the same.
func SafeName(name string) string {
	safe := strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '-' {
			return r
		}
		return '_'
	}, name)
	return cmp.Or(safe[:min(len(safe), 64)], "_")
}

// Call is a model's request to use a tool. It may name one that was never offered.
type Call struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Arguments is a JSON object. Whatever else a model wrote is kept as a JSON
	// string, which can be stored but will not decode as a tool's arguments.
	Arguments json.RawMessage `json:"arguments,omitempty"`
}

// Malformed reports whether the arguments are anything but a JSON object.
func (c Call) Malformed() bool {
	return !bytes.HasPrefix(bytes.TrimSpace(c.Arguments), []byte("{")) || !json.Valid(c.Arguments)
}

// Reply is a model's answer.
type Reply struct {
	Message Message
	Stop    StopReason
	Usage   Usage
	Sources []Source // of a web search
}

// StopReason says why a model stopped writing.
type StopReason string

// The reasons to stop. A reply has calls exactly when its reason is Calling.
const (
	Done      StopReason = "done"
	Calling   StopReason = "calling"
	Truncated StopReason = "truncated"
	Refused   StopReason = "refused"
)

// Usage counts tokens. It is an estimate where the server gave no count.
type Usage struct {
	Input, Output int
}

// Plus returns the sum of two counts.
func (u Usage) Plus(more Usage) Usage { return Usage{u.Input + more.Input, u.Output + more.Output} }

// Total is the tokens read and written.
func (u Usage) Total() int { return u.Input + u.Output }
