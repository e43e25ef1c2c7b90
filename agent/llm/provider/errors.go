package provider

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"

	"hubbub/guardrails"
)

// typed makes any failure of a request one of those that llm.Model promises.
func (s *server) typed(ctx context.Context, err error) error {
	switch {
	case errors.Is(ctx.Err(), context.Canceled):
		return context.Canceled
	case ctx.Err() != nil || errors.Is(err, context.DeadlineExceeded):
		return s.timedOut()
	}
	if typed, ok := guardrails.AsError(err); ok {
		return typed
	}
	return s.unusable(err)
}

// refused types a failure by its status alone. The server's words are only passed on.
func (s *server) refused(status int, body []byte) error {
	kind, what := diagnose(status)
	said := explanation(body)
	if status == http.StatusUnauthorized {
		said = "" // it tends to quote a part of the key
	}
	return s.failure(kind, fmt.Sprintf("answered %d: %s", status, what), said)
}

func diagnose(status int) (guardrails.ErrorType, string) {
	switch {
	case status == http.StatusUnauthorized:
		return guardrails.Configuration, "the key was not accepted. Check the provider's apiKey."
	case status == http.StatusForbidden:
		return guardrails.Configuration, "access was denied. Check that the provider's apiKey may use this model."
	case status == http.StatusNotFound:
		return guardrails.Configuration, "no such model or address. Check the model's name and the provider's baseUrl, which usually ends in /v1."
	case status == http.StatusTooManyRequests:
		return guardrails.UpstreamLLM, "a rate limit or quota was reached. Try again later, or raise the account's limits."
	case status == http.StatusRequestTimeout, status == http.StatusConflict, status >= 500:
		return guardrails.UpstreamLLM, "it is busy or failing. Try again later."
	case status == http.StatusPaymentRequired:
		return guardrails.Validation, "it wants payment. Check the account's credit."
	case status == http.StatusRequestEntityTooLarge:
		return guardrails.Validation, "the request is too large. Send less text."
	case status >= 400:
		return guardrails.Validation, "it refused the request. Check that the model supports the tools and the amount of text."
	case status >= 300:
		return guardrails.Configuration, "redirects are not followed. Set the provider's baseUrl to the final address."
	}
	return guardrails.UpstreamLLM, "that is not a model's reply. Check the provider's baseUrl."
}

// explanation finds the message in the usual shapes of an error's body.
func explanation(body []byte) string {
	var nested struct{ Error struct{ Message string } }
	var flat struct{ Error, Message, Detail string }
	// At most one shape fits, and the other stays empty.
	_, _ = json.Unmarshal(body, &nested), json.Unmarshal(body, &flat)
	return cmp.Or(nested.Error.Message, flat.Error, flat.Message, flat.Detail)
}

func (s *server) unreachable(err error) error {
	if os.IsTimeout(err) {
		return s.timedOut()
	}
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	return s.failure(guardrails.UpstreamLLM,
		"could not be reached, or hung up. Check that it is running and that the provider's baseUrl is right.", err.Error())
}

func (s *server) timedOut() error {
	return s.failure(guardrails.UpstreamLLM, "did not answer in time. Try again, or choose a faster model.", "")
}

func (s *server) oversized() error {
	return s.failure(guardrails.UpstreamLLM,
		fmt.Sprintf("sent more than the limit of %d MiB. Ask for fewer tokens.", s.maxAnswer>>20), "")
}

func (s *server) unusable(err error) error {
	return s.failure(guardrails.UpstreamLLM,
		"gave no usable reply. Try again; if it persists, check the provider's type and baseUrl.", err.Error())
}

// failure words every error. The detail is someone else's text, so it is kept
// to one short line, and the key is masked before a cut could halve it.
func (s *server) failure(kind guardrails.ErrorType, what, detail string) error {
	if s.apiKey != "" {
		detail = strings.ReplaceAll(detail, s.apiKey, "[key]")
	}
	if detail = strings.Join(strings.Fields(detail), " "); detail != "" {
		what += fmt.Sprintf(" (%.300s)", detail)
	}
	return guardrails.Errorf(kind, "The model server at %s %s", s.host, what)
}
