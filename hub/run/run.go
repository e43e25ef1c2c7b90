// Package run is the record of a run, and how it is stored.
package run

import (
	"time"

	"hubbub/guardrails"
	"hubbub/hub/audit"
	"hubbub/hub/data"
)

// Status is where a run or a step stands.
type Status string

// Pending and Skipped are for steps alone.
const (
	Queued           Status = "queued"
	Running          Status = "running"
	AwaitingApproval Status = "awaiting_approval"
	Paused           Status = "paused"
	Completed        Status = "completed"
	Failed           Status = "failed"
	Cancelled        Status = "cancelled"

	Pending Status = "pending"
	Skipped Status = "skipped"
)

// Statuses lists those that a run can have.
var Statuses = []Status{Queued, Running, AwaitingApproval, Paused, Completed, Failed, Cancelled}

// Ended reports whether nothing more happens without a retry.
func (s Status) Ended() bool { return s == Completed || s == Failed || s == Cancelled }

// CancelReason says why a run was cancelled.
type CancelReason string

// The reasons for Cancelled.
const (
	ApprovalRejected CancelReason = "approval_rejected"
	ApprovalTimeout  CancelReason = "approval_timeout"
	Stopped          CancelReason = "stopped"
)

// Origin is where a run was asked for, and so where it reports.
type Origin struct {
	Channel string `json:"channel,omitempty"`
	// Thread is a conversation key. With only a Channel, the run opens a thread there.
	Thread string `json:"thread,omitempty"`
	// Text is the request in the requester's words.
	Text string `json:"text,omitempty"`
	// Trigger is "schedule" or "webhook" if nobody is present. Confirmations then
	// go to the approvers.
	Trigger string `json:"trigger,omitempty"`
	// ThreadKey makes the runs of one automation that share it report in one thread.
	ThreadKey string `json:"threadKey,omitempty"`
	// Quiet runs say nothing unless they need someone or fail.
	Quiet bool `json:"quiet,omitempty"`
}

// Run is one execution of an automation. Ended steps are in its journal, so its
// size does not grow with them.
type Run struct {
	ID         string            `json:"id"`
	Automation string            `json:"automation"`
	Definition string            `json:"definition"` // digest of the stored source
	Requester  guardrails.Person `json:"requester"`
	Origin     Origin            `json:"origin"`
	Inputs     data.Object       `json:"inputs"`

	Status       Status            `json:"status"`
	CancelReason CancelReason      `json:"cancelReason,omitempty"`
	Error        *guardrails.Error `json:"error,omitempty"`
	// StopBy and PauseBy name who asked. A step under way ends first.
	StopBy  string `json:"stopBy,omitempty"`
	PauseBy string `json:"pauseBy,omitempty"`

	// Next is the index of the step that is under way or to come.
	Next      int        `json:"next,omitempty"`
	Current   Progress   `json:"current,omitzero"`
	Approvals []Approval `json:"approvals,omitempty"`
	Retries   []Retry    `json:"retries,omitempty"`
	Posts     int        `json:"posts,omitempty"`
	// Noted counts the failed steps that the run went on from.
	Noted int `json:"noted,omitempty"`
	// Journaled is how many steps have ended.
	Journaled int `json:"journaled,omitempty"`
	// Touched is set from a round's first step until its cleanup begins, and Ending from then on.
	Touched bool    `json:"touched,omitempty"`
	Ending  *Ending `json:"ending,omitempty"`
	Lock    *Lock   `json:"lock,omitempty"`
	// HasSecrets is set if it has, or had, secret inputs or sensitive output.
	HasSecrets bool `json:"hasSecrets,omitempty"`
	Usage
	// Lineage is set on a child run, and FollowUp on one that continues an agent.
	Lineage  *Lineage  `json:"lineage,omitempty"`
	FollowUp *FollowUp `json:"followUp,omitempty"`

	CreatedAt time.Time `json:"createdAt"`
	StartedAt time.Time `json:"startedAt,omitzero"`
	// ResumedAt is when it last left the queue: at the start, or after an approval or a retry.
	ResumedAt time.Time `json:"resumedAt,omitzero"`
	EndedAt   time.Time `json:"endedAt,omitzero"`

	indexed Status
}

// Ending is how a run will end, once its cleanup is over.
type Ending struct {
	Status Status `json:"status"`
	// At is the index of the step that it had reached.
	At int `json:"at"`
	// Undone is set if an `onFailure` step may have reversed the steps ahead of At.
	Undone bool `json:"undone,omitempty"`
	// Unclean is set if a cleanup step has failed.
	Unclean bool `json:"unclean,omitempty"`
}

// Lock is the lock that a run holds or waits for.
type Lock struct {
	Name   string    `json:"name"`
	Digest string    `json:"digest"`
	Since  time.Time `json:"since"`
	// Holder describes the run that it waits for, and is empty once it holds the lock itself.
	Holder string `json:"holder,omitempty"`
}

// Obstacle says why a failed run cannot go on from its failed step, or is empty if it can.
func (r *Run) Obstacle() string {
	switch {
	case r.HasSecrets:
		return "Its secret values were erased when it ended."
	case r.Ending != nil && r.Ending.Undone:
		return "Its cleanup may have undone the earlier steps."
	}
	return ""
}

// Halting reports whether someone has asked the run not to go on.
func (r *Run) Halting() bool { return r.Ending == nil && r.StopBy+r.PauseBy != "" }

// Usage is what counts against the policy's limits. A child run carries on from its parent's.
type Usage struct {
	Calls int `json:"calls,omitempty"`
	// Spent leaves out the time spent waiting.
	Spent  time.Duration `json:"spent,omitempty"`
	Tokens int           `json:"tokens,omitempty"`
	Cost   float64       `json:"cost,omitempty"`
}

// Max returns the greater of each count.
func (u Usage) Max(v Usage) Usage {
	return Usage{max(u.Calls, v.Calls), max(u.Spent, v.Spent), max(u.Tokens, v.Tokens), max(u.Cost, v.Cost)}
}

// Lineage ties a child run to its parent.
type Lineage struct {
	Parent string `json:"parent"`
	Depth  int    `json:"depth"`
	// Policies are those that the automations above it are under.
	Policies []string `json:"policies,omitempty"`
	// Locks are the digests of those that the runs above it hold.
	Locks []string `json:"locks,omitempty"`
}

// FollowUp names the run and the step whose agent goes on. Origin.Text is the reply.
type FollowUp struct {
	Run  string `json:"run"`
	Step int    `json:"step"`
}

// Progress is the state of the step under way.
type Progress struct {
	Began    time.Time `json:"began,omitzero"`
	Attempts int       `json:"attempts,omitempty"`
	// InFlight is on disk before the action is called and until its result is,
	// so finding it set after a crash means that the outcome is unknown.
	InFlight bool `json:"inFlight,omitempty"`
	// Until is when a suspended step, or one that backs off, is called again.
	Until time.Time `json:"until,omitzero"`
	// LastError is why it backs off.
	LastError string `json:"lastError,omitempty"`
	// PutOffAt is since when the gate has been unable to say whether it may go on.
	PutOffAt time.Time `json:"putOffAt,omitzero"`
	// Item is the index of the call under way, of the step's Items.
	Item  int `json:"item,omitempty"`
	Items int `json:"items,omitempty"`
	Polls int `json:"polls,omitempty"`
	// Note is the step's own line of progress.
	Note string `json:"note,omitempty"`
	// Child is the run that it waits for.
	Child string `json:"child,omitempty"`
	// Timeline is the first and the latest of the lines that it has published.
	Timeline []Line `json:"timeline,omitempty"`
}

// Line is an entry of a step's timeline.
type Line struct {
	N    int    `json:"n"`
	Text string `json:"text"`
}

// Retry is a failure that someone had tried again.
type Retry struct {
	By    string            `json:"by"`
	Error *guardrails.Error `json:"error"`
}

// Round numbers the run's tries. Approvals count only within their own.
func (r *Run) Round() int { return len(r.Retries) }

// Entry begins an audit entry about the run.
func (r *Run) Entry(event audit.Event) audit.Entry {
	return audit.Entry{Event: event, Run: r.ID, Automation: r.Automation}
}
