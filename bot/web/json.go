package web

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
)

// problem is a fault of the request, in words for its sender.
type problem struct {
	status  int
	message string
}

func problemf(status int, format string, args ...any) *problem {
	return &problem{status, fmt.Sprintf(format, args...)}
}

// endpoint answers with its result or its problem, as JSON.
func endpoint[T any](answer func(*http.Request) (T, *problem)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if result, p := answer(r); p != nil {
			fail(w, p.status, p.message)
		} else {
			respond(w, http.StatusOK, result)
		}
	}
}

func fail(w http.ResponseWriter, status int, message string) {
	respond(w, status, map[string]string{"error": message})
}

func respond[T any](w http.ResponseWriter, status int, body T) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // it fails only if the page has gone
}

func decode[T any](r *http.Request) (body T, _ *problem) {
	decoder := json.NewDecoder(r.Body)
	decoder.DisallowUnknownFields()
	err := decoder.Decode(&body)
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return body, problemf(http.StatusRequestEntityTooLarge, "The request is over the limit of %d MiB.", tooLarge.Limit>>20)
	}
	if err != nil {
		return body, problemf(http.StatusBadRequest, "The body is not the JSON object that %s takes: %v.", r.URL.Path, err)
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return body, problemf(http.StatusBadRequest, "The body goes on after its JSON object: send just one.")
	}
	return body, nil
}
