package provider_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"hubbub/agent/llm"
	"hubbub/guardrails"
	"hubbub/testutil/fakemodel"
)

func TestStatusAloneTypesAnErrorAndNothingIsRetried(t *testing.T) {
	const misleading = `{"error":{"message":"rate limit 429, invalid api key 401"}}`
	onEach(t, func(r rig) {
		for kind, statuses := range map[guardrails.ErrorType][]int{
			guardrails.UpstreamLLM:   {202, 408, 409, 429, 500, 502, 503, 529},
			guardrails.Configuration: {401, 403, 404},
			guardrails.Validation:    {400, 402, 413, 422},
		} {
			for _, status := range statuses {
				r.fake.Script(fakemodel.Status(status), fakemodel.Raw(status, misleading), fakemodel.Raw(status, "<html>"))
				for range 3 {
					r.fails(ask("go"), kind, fmt.Sprint("model.invalid answered ", status))
				}
			}
		}
	})
}

func TestServersWordsArePassedOnWithoutTheKey(t *testing.T) {
	onEach(t, func(r rig) {
		for _, shape := range []string{`{"error":{"message":%q}}`, `{"error":%q}`, `{"message":%q}`, `{"detail":%q}`} {
			r.fake.Script(fakemodel.Raw(400, fmt.Sprintf(shape, "too\nlong for "+strings.Repeat(key, 500))))
			if message := r.fails(ask("go"), guardrails.Validation, "too long for [key]"); len(message) > 500 {
				r.Errorf("the message has %d bytes", len(message))
			}
		}
		r.fake.Script(fakemodel.Raw(401, `{"error":{"message":"wrong key `+key[:10]+`***"}}`))
		r.fails(ask("go"), guardrails.Configuration, "apiKey")
	})
}

func TestUnusableAnswers(t *testing.T) {
	onEach(t, func(r rig) {
		for _, body := range []string{
			`<html>`, `null`, `{}`, `[]`, `{"choices":[`, `{"choices":[]}`,
			`{"status":"failed","output":[],"error":{"message":"` + key + `"}}`,
		} {
			r.fake.Script(fakemodel.Raw(200, body))
			r.fails(ask("go"), guardrails.UpstreamLLM, "no usable reply")
		}
	})
}

func (r rig) answeredBy(f transport) rig { return r.through(&http.Client{Transport: f}) }

type endless struct{}

func (endless) Read(p []byte) (int, error) { return len(p), nil }

func TestBrokenConnections(t *testing.T) {
	body := func(content io.Reader) transport {
		return func(*http.Request) (*http.Response, error) {
			return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(content)}, nil
		}
	}
	onEach(t, func(r rig) {
		r.answeredBy(body(endless{})).fails(ask("go"), guardrails.UpstreamLLM, "limit of 8 MiB")
		r.answeredBy(body(iotest.ErrReader(io.ErrUnexpectedEOF))).fails(ask("go"), guardrails.UpstreamLLM, "hung up")
		r.answeredBy(func(*http.Request) (*http.Response, error) {
			return nil, errors.New("connection refused")
		}).fails(ask("go"), guardrails.UpstreamLLM, "(connection refused)")
	})
}

func TestRedirectsAreNotFollowed(t *testing.T) {
	onEach(t, func(r rig) {
		requests := 0
		r.answeredBy(func(*http.Request) (*http.Response, error) {
			requests++
			return &http.Response{StatusCode: http.StatusTemporaryRedirect, Header: http.Header{"Location": {"/moved"}}, Body: http.NoBody}, nil
		}).fails(ask("go"), guardrails.Configuration, "redirects are not followed")
		same(r.T, requests, 1)
	})
}

func TestWaitingEnds(t *testing.T) {
	onEach(t, func(r rig) {
		r.fake.Script(fakemodel.Hang(), fakemodel.Hang(), fakemodel.Say("late").After(time.Minute), fakemodel.Hang())

		start := time.Now()
		r.fails(ask("go"), guardrails.UpstreamLLM, "in time")
		same(r.T, time.Since(start), llm.MaxWait)

		impatient := r.fake.Client()
		impatient.Timeout = time.Second
		r.through(impatient).fails(ask("go"), guardrails.UpstreamLLM, "in time")

		ctx, cancel := context.WithTimeout(r.Context(), time.Second)
		defer cancel()
		_, err := r.model.Complete(ctx, ask("go"))
		wantError(r.T, err, guardrails.UpstreamLLM, "in time")

		ctx, cancel = context.WithCancel(r.Context())
		time.AfterFunc(time.Second, cancel)
		_, err = r.model.Complete(ctx, ask("go"))
		same(r.T, err, context.Canceled)
	})
}

func TestHopelessRequestsAreNotSent(t *testing.T) {
	hello := ask("hello").Messages
	onEach(t, func(r rig) {
		r.fails(llm.Request{Messages: hello}, guardrails.Configuration, "No model is named")
		for words, req := range map[string]llm.Request{
			"nothing to ask":    {},
			"-1 tokens":         {Messages: hello, MaxTokens: -1},
			`role "system"`:     {Messages: []llm.Message{{Role: "system", Text: "x"}}},
			`tool "a.b"`:        {Messages: hello, Tools: []llm.Tool{{Name: "a.b"}}},
			"not a JSON object": {Messages: hello, Tools: []llm.Tool{{Name: "a", Parameters: []byte("[")}}},
		} {
			req.Model = "m"
			r.fails(req, guardrails.Validation, words)
		}
		same(r.T, len(r.fake.Requests()), 0)
	})
}
