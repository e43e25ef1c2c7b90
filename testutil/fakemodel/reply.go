package fakemodel

import (
	"net/http"
	"slices"
	"time"
)

// Reply is one scripted answer. The fake words it for whichever API asks.
type Reply struct {
	text             string
	calls            []Call
	truncated        bool
	refused          bool
	usage            *usage
	thinking, paused bool
	sources          []source
	picture          []byte

	status int    // if set, the answer is not a completion
	body   string // verbatim, in place of the API's own error
	hang   bool
	delay  time.Duration
}

type usage struct{ input, output int }

type source struct{ url, title string }

// Say answers with text.
func Say(text string) Reply { return Reply{text: text} }

// CallTool answers with a call. The arguments are sent as given, even if they are not JSON.
func CallTool(name, arguments string) Reply { return Reply{}.CallTool(name, arguments) }

// Refuse declines to answer, as a model's safeguards do.
func Refuse(text string) Reply { return Reply{text: text, refused: true} }

// Status fails with an HTTP status and an error in the API's own shape.
func Status(code int) Reply { return Reply{status: code} }

// Unsupported refuses the request, as a server does whose model does not take the parameter.
func Unsupported(parameter string) Reply {
	return Reply{status: http.StatusBadRequest, text: "Unsupported parameter: '" + parameter + "' is not supported with this model."}
}

// Picture answers a request for an image.
func Picture(content []byte) Reply { return Reply{picture: content} }

// Raw answers with exactly this status and body, labelled as JSON.
func Raw(code int, body string) Reply { return Reply{status: code, body: body} }

// Hang never answers: it waits until the request is cancelled.
func Hang() Reply { return Reply{hang: true} }

// CallTool adds a call to the reply, after its text and earlier calls.
func (r Reply) CallTool(name, arguments string) Reply {
	r.calls = append(slices.Clip(r.calls), Call{Name: name, Arguments: arguments})
	return r
}

// Citing adds a page that the provider's own search found, and that the text cites.
func (r Reply) Citing(url, title string) Reply {
	r.sources = append(slices.Clip(r.sources), source{url, title})
	return r
}

// Thinking adds signed reasoning. Request.Echoed shows whether it came back.
func (r Reply) Thinking() Reply {
	r.thinking = true
	return r
}

// Paused marks the reply as one that the client has to continue. Only Anthropic's API does that.
func (r Reply) Paused() Reply {
	r.paused = true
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
