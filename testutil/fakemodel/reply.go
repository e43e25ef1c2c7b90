package fakemodel

import (
	"slices"
	"time"
)

// Reply is one scripted answer. The fake words it for whichever API asks.
type Reply struct {
	text      string
	calls     []Call
	truncated bool
	refused   bool
	usage     *usage

	status int    // if set, the answer is not a completion
	body   string // verbatim, in place of the API's own error
	hang   bool
	delay  time.Duration
}

type usage struct{ input, output int }

// Say answers with text.
func Say(text string) Reply { return Reply{text: text} }

// CallTool answers with a call. The arguments are sent as given, even if they are not JSON.
func CallTool(name, arguments string) Reply { return Reply{}.CallTool(name, arguments) }

// Refuse declines to answer, as a model's safeguards do.
func Refuse(text string) Reply { return Reply{text: text, refused: true} }

// Status fails with an HTTP status and an error in the API's own shape.
func Status(code int) Reply { return Reply{status: code} }

// Raw answers with exactly this status and body, labelled as JSON.
func Raw(code int, body string) Reply { return Reply{status: code, body: body} }

// Hang never answers: it waits until the request is cancelled.
func Hang() Reply { return Reply{hang: true} }

// CallTool adds a call to the reply, after its text and earlier calls.
func (r Reply) CallTool(name, arguments string) Reply {
	r.calls = append(slices.Clip(r.calls), Call{Name: name, Arguments: arguments})
	return r
}

// After delays the reply.
func (r Reply) After(d time.Duration) Reply {
	r.delay = d
	return r
}

// Truncated marks the reply as cut off at the token limit.
func (r Reply) Truncated() Reply {
	r.truncated = true
	return r
}

// Tokens sets the reported usage, which is otherwise a quarter of the bytes.
func (r Reply) Tokens(input, output int) Reply {
	r.usage = &usage{input, output}
	return r
}
