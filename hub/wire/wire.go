// Package wire is the hub as JSON: the bodies that REST and MCP both answer with.
package wire

import (
	"cmp"
	"encoding/json"
	"log/slog"
	"net/http"
	"strings"

	"hubbub/guardrails"
)

// MaxBody is the size limit of a JSON request.
const MaxBody = 1 << 20

// Failure is the body of a call that failed.
type Failure struct {
	Error guardrails.Error `json:"error"`
}

// NewFailure masks a verdict. Any other error is for the log, and not for the caller.
func NewFailure(masker *guardrails.Masker, call string, err error) Failure {
	verdict, ok := guardrails.AsError(err)
	if !ok {
		slog.Error("a call failed", "call", call, "error", err)
		verdict = guardrails.Errorf(guardrails.Internal, "hubbub could not do that. Its log has the cause.")
	}
	failure := Failure{*verdict}
	failure.Error.Message = masker.Text(verdict.Message)
	return failure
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

// Status is the HTTP status that fits the failure.
func (f Failure) Status() int { return cmp.Or(statuses[f.Error.Type], http.StatusInternalServerError) }

// Authenticate returns the holder of the request's token, or else answers 401.
// Key is what the config calls the tokens that holder knows.
func Authenticate(w http.ResponseWriter, r *http.Request, key string, holder func(token string) (guardrails.Person, bool)) (guardrails.Person, bool) {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if who, known := holder(strings.TrimSpace(token)); known && strings.EqualFold(scheme, "Bearer") {
		return who, true
	}
	w.Header().Set("WWW-Authenticate", "Bearer")
	Write(w, http.StatusUnauthorized, Failure{*guardrails.Errorf(guardrails.Forbidden,
		"Send the header Authorization: Bearer TOKEN, with the %s of someone in the config's people.", key)})
	return guardrails.Person{}, false
}

// Write answers with a body.
func Write[T any](w http.ResponseWriter, status int, body T) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // fails only if the client has gone
}
