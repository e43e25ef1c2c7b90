// Package rest serves the hub at /api/v2.
package rest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strconv"
	"strings"

	"hubbub/guardrails"
	"hubbub/hub"
	"hubbub/hub/engine"
	"hubbub/hub/wire"
)

const (
	defaultPage = 50
	maxPage     = 500
)

type api struct{ hub *hub.Hub }

// call is an authenticated request.
type call struct {
	*http.Request
	by engine.Caller
}

// A route is a method and a path under /api/v2, with what answers there.
type route struct {
	method, path string
	handler      http.Handler
}

func (a api) routes() []route {
	routes := []route{
		{http.MethodGet, "/automations", a.serve(http.StatusOK, a.searchAutomations)},
		{http.MethodGet, "/automations/{id}", a.serve(http.StatusOK, a.getAutomation)},
		{http.MethodPost, "/files", a.serve(http.StatusCreated, a.upload)},
		{http.MethodPost, "/runs", a.serve(http.StatusCreated, a.startRun)},
		{http.MethodGet, "/runs", a.serve(http.StatusOK, a.listRuns)},
		{http.MethodGet, "/runs/{id}", a.serve(http.StatusOK, a.getRun)},
		{http.MethodPost, "/runs/{id}/approvals/{approvalId}", a.serve(http.StatusOK, a.decide)},
		{http.MethodGet, "/audit", a.serve(http.StatusOK, a.listAudit)},
		{http.MethodGet, "/openapi.json", a.serve(http.StatusOK, describeAPI)},
	}
	for _, verb := range engine.Verbs {
		routes = append(routes, route{http.MethodPost, "/runs/{id}/" + string(verb), a.serve(http.StatusOK, a.control(verb))})
	}
	return routes
}

// Handler returns the API. Every path of it needs a token.
func Handler(h *hub.Hub) http.Handler {
	a, mux := api{h}, http.NewServeMux()
	for _, r := range a.routes() {
		mux.Handle(r.method+" /api/v2"+r.path, r.handler)
	}
	mux.Handle("/api/v2/", a.serve(0, func(c call) (struct{}, error) {
		return struct{}{}, guardrails.Errorf(guardrails.NotFound, "There is no %s %s. Check the method and the path.", c.Method, c.URL.Path)
	}))
	return mux
}

func (a api) serve[T any](status int, answer func(call) (T, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		who, ok := wire.Authenticate(w, r, "token", a.hub.People.ByToken)
		if !ok {
			return
		}
		body, err := answer(call{r, engine.Caller{Person: who, Where: "rest"}})
		if over, ok := errors.AsType[*http.MaxBytesError](err); ok {
			wire.Write(w, http.StatusRequestEntityTooLarge, wire.Failure{Error: *invalid("The body is over the limit of %d bytes.", over.Limit)})
		} else if err != nil {
			failure := wire.NewFailure(a.hub.Masker, r.Pattern, err)
			wire.Write(w, failure.Status(), failure)
		} else {
			wire.Write(w, status, body)
		}
	})
}

func invalid(format string, args ...any) *guardrails.Error {
	return guardrails.Errorf(guardrails.Validation, format, args...)
}

func (c call) content(limit int64) ([]byte, error) {
	return io.ReadAll(http.MaxBytesReader(nil, c.Body, limit))
}

// read refuses unknown fields: a misspelt modifiedInput would approve the old values.
func (c call) read[T any]() (body T, err error) {
	text, err := c.content(wire.MaxBody)
	if err != nil {
		return body, err
	}
	text = bytes.TrimPrefix(text, []byte("\uFEFF"))
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	err = decoder.Decode(&body)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return body, invalid("%s cannot be a JSON %s.", cmp.Or(wrong.Field, "The body"), wrong.Value)
	}
	if err == nil && !json.Valid(text) {
		err = errors.New("there is more after the object")
	}
	if err != nil {
		return body, invalid("The body must be one JSON object with the documented fields: %s.", strings.TrimPrefix(err.Error(), "json: "))
	}
	return body, nil
}

// page is a part of a list. Next, passed as `cursor`, gives the part after it.
type page[T any] struct {
	Items []T     `json:"items"`
	Next  *string `json:"next"`
}

func newPage[T any](items []T, next string) page[T] {
	p := page[T]{Items: append([]T{}, items...)}
	if next != "" {
		p.Next = &next
	}
	return p
}

func (c call) paging() (cursor string, limit int, err error) {
	query := c.URL.Query()
	limit, err = strconv.Atoi(cmp.Or(query.Get("limit"), strconv.Itoa(defaultPage)))
	if err != nil || limit < 1 || limit > maxPage {
		return "", 0, invalid("limit must be a whole number from 1 to %d.", maxPage)
	}
	return cmp.Or(query.Get("cursor"), query.Get("next")), limit, nil
}
