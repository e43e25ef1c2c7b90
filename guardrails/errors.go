// Package guardrails decides who may do what. It does no I/O: callers bring
// the facts and commit the verdicts.
package guardrails

import (
	"errors"
	"fmt"
)

// ErrorType classifies a failure. Whether a retry can help follows from it alone.
type ErrorType string

// The error types of the REST API and of run records.
const (
	UpstreamLLM     ErrorType = "UPSTREAM_LLM_ERROR"
	UpstreamTool    ErrorType = "UPSTREAM_TOOL_ERROR"
	Configuration   ErrorType = "CONFIGURATION_ERROR"
	Validation      ErrorType = "VALIDATION_ERROR"
	NotFound        ErrorType = "NOT_FOUND"
	Conflict        ErrorType = "CONFLICT"
	RunNotResumable ErrorType = "RUN_NOT_RESUMABLE"
	BudgetExceeded  ErrorType = "BUDGET_EXCEEDED"
	ApprovalTimeout ErrorType = "APPROVAL_TIMEOUT"
	RunTimeout      ErrorType = "RUN_TIMEOUT"
	Internal        ErrorType = "INTERNAL"
	Forbidden       ErrorType = "FORBIDDEN"
	OutcomeUnknown  ErrorType = "OUTCOME_UNKNOWN"
)

// Error is a failure or a refusal, in words meant for the person concerned.
type Error struct {
	Type      ErrorType `json:"errorType"`
	Retryable bool      `json:"retryable"`
	Message   string    `json:"message"`
	Step      string    `json:"step,omitempty"`
}

func (e *Error) Error() string { return e.Message }

// Errorf returns an Error of the given type.
func Errorf(t ErrorType, format string, args ...any) *Error {
	return &Error{Type: t, Retryable: t == UpstreamLLM || t == UpstreamTool, Message: fmt.Sprintf(format, args...)}
}

// AsError returns the Error in err's chain. Any other error, such as a failing
// disk, is not a verdict: it comes back as false.
func AsError(err error) (*Error, bool) { return errors.AsType[*Error](err) }

// IsType reports whether err is an Error of type t.
func IsType(err error, t ErrorType) bool {
	e, ok := AsError(err)
	return ok && e.Type == t
}
