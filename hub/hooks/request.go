package hooks

import (
	"bytes"
	"cmp"
	"encoding/json"
	"mime"
	"net/http"
	"net/url"
	"strings"
	"unicode/utf8"

	"hubbub/guardrails"
	"hubbub/hub/data"
	"hubbub/hub/engine"
	"hubbub/hub/run"
	"hubbub/hub/schedule"
	"hubbub/hub/spec"
	"hubbub/store"
)

const maxThreadKey = 2000

// runRequest fills in a webhook's templates from a delivery.
func runRequest(r *http.Request, body []byte, a *spec.Automation) (request engine.Request, err error) {
	hook := a.Webhook
	payload, err := readBody(r.Header.Get("Content-Type"), body)
	if err != nil {
		return request, err
	}
	facts := map[string]any{
		"body": payload, "query": fields(r.URL.Query()),
		"headers": headers(r.Header, append(hook.Inputs.Expressions(), hook.ThreadKey.Expressions()...)),
	}
	inputs, err := hook.Inputs.Render(facts)
	if err != nil {
		return request, invalid("In the webhook's inputs: %v.", err)
	}
	threadKey, err := hook.ThreadKey.Render(facts)
	if err != nil {
		return request, invalid("In the webhook's threadKey: %v.", err)
	} else if len(threadKey) > maxThreadKey {
		return request, invalid("The webhook's threadKey is over the limit of %d bytes.", maxThreadKey)
	}
	request.Automation = a.ID
	request.Inputs, _ = inputs.(map[string]any)
	request.Origin = run.Origin{Trigger: schedule.Webhook, Text: "By webhook", Channel: hook.Channel, ThreadKey: threadKey, Quiet: hook.Quiet()}
	if key := cmp.Or(r.Header.Get("Idempotency-Key"), r.Header.Get("X-GitHub-Delivery")); key != "" {
		request.IdempotencyKey = store.Key(schedule.Webhook, a.ID, key) // apart from the owner's own keys
	}
	return request, nil
}

// readBody goes by the body before its type, as curl calls JSON a form unless it is told.
func readBody(contentType string, body []byte) (any, error) {
	body = bytes.TrimSpace(data.UTF8(body))
	if len(body) == 0 {
		return map[string]any{}, nil
	}
	if !utf8.Valid(body) {
		return nil, invalid("The body is not valid UTF-8. Send it as UTF-8 text.")
	}
	mediaType, _, _ := mime.ParseMediaType(contentType) // an unreadable one is no form
	if body[0] == '{' || body[0] == '[' || mediaType != "application/x-www-form-urlencoded" {
		if !json.Valid(body) {
			return nil, invalid("The body must be one JSON value, or a form sent as application/x-www-form-urlencoded.")
		}
		return data.Decode(body)
	}
	form, err := url.ParseQuery(string(body))
	if err != nil {
		return nil, invalid("The form cannot be read: %v.", err)
	}
	return fields(form), nil
}

// fields gives a repeated name as a list.
func fields(values url.Values) map[string]any {
	object := make(map[string]any, len(values))
	for name, texts := range values {
		list := make([]any, len(texts))
		for i, text := range texts {
			list[i] = text
		}
		if object[name] = list; len(list) == 1 {
			object[name] = list[0]
		}
	}
	return object
}

// headers leaves out the credentials, and has each of the others in lower case
// and as the templates spell it.
func headers(header http.Header, readers []*guardrails.Expression) map[string]any {
	object := make(map[string]any, len(header))
	for name, values := range header {
		if name != "Authorization" && name != signatureHeader {
			object[strings.ToLower(name)] = strings.Join(values, ", ")
		}
	}
	for _, e := range readers {
		for _, path := range e.Paths() {
			if len(path) < 2 || path[0] != "headers" {
				continue
			}
			if value, sent := object[strings.ToLower(path[1])]; sent {
				object[path[1]] = value
			}
		}
	}
	return object
}
