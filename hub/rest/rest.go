// Package rest serves the hub at /api/v2.
package rest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"strconv"
	"strings"

	"hubbub/guardrails"
	"hubbub/hub"
	"hubbub/hub/engine"
)

const (
	maxBody     = 1 << 20
	defaultPage = 50
	maxPage     = 500
)

type api struct{ hub *hub.Hub }

// call is an authenticated request.
type call struct {
	*http.Request
	by engine.Caller
}

// Handler returns the API. Every path of it needs a token.
func Handler(h *hub.Hub) http.Handler {
	a, mux := api{h}, http.NewServeMux()
	route(a, mux, "GET /automations", http.StatusOK, a.searchAutomations)
	route(a, mux, "GET /automations/{id}", http.StatusOK, a.getAutomation)
	route(a, mux, "POST /runs", http.StatusCreated, a.startRun)
	route(a, mux, "GET /runs", http.StatusOK, a.listRuns)
	route(a, mux, "GET /runs/{id}", http.StatusOK, a.getRun)
	route(a, mux, "POST /runs/{id}/approvals/{approval}", http.StatusOK, a.decide)
	for _, verb := range engine.Verbs {
		route(a, mux, "POST /runs/{id}/"+string(verb), http.StatusOK, a.control(verb))
	}
	route(a, mux, "GET /audit", http.StatusOK, a.listAudit)
	route(a, mux, " /", 0, func(c call) (struct{}, error) {
		return struct{}{}, guardrails.Errorf(guardrails.NotFound, "There is no %s %s. Check the method and the path.", c.Method, c.URL.Path)
	})
	return http.MaxBytesHandler(mux, maxBody)
}

func route[T any](a api, mux *http.ServeMux, pattern string, status int, serve func(call) (T, error)) {
	mux.HandleFunc(strings.TrimSpace(strings.Replace(pattern, " ", " /api/v2", 1)), func(w http.ResponseWriter, r *http.Request) {
		scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		who, known := a.hub.People.ByToken(strings.TrimSpace(token))
		if !known || !strings.EqualFold(scheme, "Bearer") {
			w.Header().Set("WWW-Authenticate", "Bearer")
			a.fail(w, http.StatusUnauthorized, guardrails.Errorf(guardrails.Forbidden,
				"Send the header Authorization: Bearer TOKEN, with a token from the config's people."))
			return
		}
		answer, err := serve(call{r, engine.Caller{Person: who, Where: "rest"}})
		if err == nil {
			write(w, status, answer)
		} else if failure, ok := guardrails.AsError(err); ok {
			a.fail(w, cmp.Or(statuses[failure.Type], http.StatusInternalServerError), failure)
		} else if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
			a.fail(w, http.StatusRequestEntityTooLarge, invalid("The body is over the limit of %d bytes.", maxBody))
		} else {
			slog.Error("a REST call failed", "path", r.URL.Path, "error", err)
			a.fail(w, http.StatusInternalServerError, guardrails.Errorf(guardrails.Internal, "hubbub could not do that. Its log has the cause."))
		}
	})
}

var statuses = map[guardrails.ErrorType]int{
	guardrails.Validation:      http.StatusBadRequest,
	guardrails.Forbidden:       http.StatusForbidden,
	guardrails.NotFound:        http.StatusNotFound,
	guardrails.Conflict:        http.StatusConflict,
	guardrails.RunNotResumable: http.StatusConflict,
	guardrails.Configuration:   http.StatusUnprocessableEntity,
	guardrails.BudgetExceeded:  http.StatusTooManyRequests,
	guardrails.UpstreamTool:    http.StatusBadGateway,
}

func (a api) fail(w http.ResponseWriter, status int, failure *guardrails.Error) {
	masked := *failure
	masked.Message = a.hub.Masker.Text(failure.Message)
	write(w, status, struct {
		Error guardrails.Error `json:"error"`
	}{masked})
}

func write[T any](w http.ResponseWriter, status int, body T) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // fails only if the client has gone
}

func invalid(format string, args ...any) *guardrails.Error {
	return guardrails.Errorf(guardrails.Validation, format, args...)
}

// read refuses unknown fields: a misspelt modifiedInput would approve the old values.
func read[T any](c call) (body T, err error) {
	text, err := io.ReadAll(c.Body)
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
