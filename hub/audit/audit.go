// Package audit records every request, decision, refusal and effect.
package audit

import (
	"context"
	"time"

	"hubbub/guardrails"
	"hubbub/hub/data"
	"hubbub/store"
)

// Event is what an entry records.
type Event string

// The events of the log.
const (
	Requested         Event = "requested"
	Refused           Event = "refused"
	ApprovalRequested Event = "approval_requested"
	Approved          Event = "approved"
	Edited            Event = "edited"
	Rejected          Event = "rejected"
	ReasonGiven       Event = "reason_given"
	Controlled        Event = "controlled"
	StepStarted       Event = "step_started"
	StepEnded         Event = "step_ended"
	ToolCalled        Event = "tool_called"
	ToolEnded         Event = "tool_ended"
	RunEnded          Event = "run_ended"
)

// Entry is one line of the log.
type Entry struct {
	ID    string    `json:"id"`
	At    time.Time `json:"at"`
	Event Event     `json:"event"`
	// Who is a person's id, and Via the account or token that they used.
	Who        string      `json:"who,omitempty"`
	Via        string      `json:"via,omitempty"`
	Where      string      `json:"where,omitempty"`
	Run        string      `json:"run,omitempty"`
	Automation string      `json:"automation,omitempty"`
	Step       string      `json:"step,omitempty"`
	Approval   string      `json:"approvalId,omitempty"`
	Values     data.Object `json:"values,omitempty"`
	Detail     string      `json:"detail,omitempty"`
}

const prefix = "audit/"

// Log writes entries with their secrets masked.
type Log struct {
	Store  store.Store
	Masker *guardrails.Masker
}

// Add commits e with whatever it describes.
func (l Log) Add(tx *store.Tx, e Entry) {
	e.ID, e.At = store.NewID(), time.Now().UTC()
	e.Values, e.Detail = e.Values.Masked(l.Masker.Text), l.Masker.Text(e.Detail)
	e.Automation = l.Masker.Text(e.Automation) // in a refusal, it is whatever the caller sent
	tx.Put(prefix+e.ID, e)
}

// Refusal records err if it is a verdict, and returns it. It commits by itself,
// since the transaction of a refused request is thrown away.
func (l Log) Refusal(ctx context.Context, e Entry, err error) error {
	verdict, ok := guardrails.AsError(err)
	if !ok {
		return err
	}
	e.Event, e.Detail = Refused, string(verdict.Type)+": "+verdict.Message
	tx := store.Begin(ctx, l.Store)
	l.Add(tx, e)
	if err := tx.Commit(); err != nil {
		return err
	}
	return verdict
}

// Page returns entries from the newest down, after the one with the given id.
func (l Log) Page(ctx context.Context, after string, limit int) ([]Entry, error) {
	page := store.Range{Prefix: prefix, Reverse: true, Limit: limit}
	if after != "" {
		page.After = prefix + after
	}
	return store.Begin(ctx, l.Store).Values[Entry](page)
}
