package wire

import (
	"maps"
	"time"

	"hubbub/guardrails"
	"hubbub/hub"
	"hubbub/hub/data"
	"hubbub/hub/run"
	"hubbub/store"
)

// Summary is a run in a list, which leaves out what may be large.
type Summary struct {
	ID              string            `json:"id"`
	Automation      string            `json:"automation"`
	Status          run.Status        `json:"status"`
	Requester       string            `json:"requester"`
	Inputs          data.Object       `json:"inputs"`
	PendingApproval *Approval         `json:"pendingApproval"`
	CancelReason    *run.CancelReason `json:"cancelReason"`
	Error           *guardrails.Error `json:"error"`
	CreatedAt       time.Time         `json:"createdAt"`
	EndedAt         time.Time         `json:"endedAt,omitzero"`
}

// Run is a run in full.
type Run struct {
	Summary
	Steps     []run.Step `json:"steps"`
	Approvals []Approval `json:"approvals"`
	Report    *string    `json:"report"`
}

// Approval is a request for consent.
type Approval struct {
	ID          string            `json:"approvalId"`
	Tool        string            `json:"tool"`
	Step        string            `json:"step,omitempty"`
	Input       data.Object       `json:"input"`
	Reason      string            `json:"reason"`
	Show        string            `json:"show,omitempty"`
	RequestedAt time.Time         `json:"requestedAt"`
	ExpiresAt   time.Time         `json:"expiresAt"`
	State       run.ApprovalState `json:"state"`
	By          []string          `json:"by"`
	Count       int               `json:"count"`
	ApprovedBy  []string          `json:"approvedBy"`
	EndedBy     string            `json:"endedBy,omitempty"`
	Comment     string            `json:"comment,omitempty"`
	// Confirmation is set if all it takes is the requester's own consent.
	Confirmation bool `json:"confirmation,omitempty"`
}

// NewSummary describes a run in brief.
func NewSummary(masker *guardrails.Masker, v hub.View) Summary {
	body := Summary{
		ID: v.ID, Automation: v.Automation, Status: v.Status, Requester: v.Requester.ID,
		Inputs: withoutSecrets(v, v.Inputs).Masked(masker.Text), Error: v.Error, CreatedAt: v.CreatedAt, EndedAt: v.EndedAt,
	}
	if pending := v.Pending(); pending != nil {
		body.PendingApproval = new(newApproval(v, pending))
	}
	if v.CancelReason != "" {
		body.CancelReason = &v.CancelReason
	}
	return body
}

// NewRun describes a run with its steps and its report.
func NewRun(tx *store.Tx, masker *guardrails.Masker, v hub.View) (body Run, err error) {
	body = Run{Summary: NewSummary(masker, v), Approvals: make([]Approval, len(v.Approvals))}
	for i := range v.Approvals {
		body.Approvals[i] = newApproval(v, &v.Approvals[i])
	}
	if body.Steps, err = v.AllSteps(tx); err != nil || v.Status != run.Completed {
		return body, err
	}
	report, err := v.Report(tx)
	body.Report = &report.Text
	return body, err
}

func newApproval(v hub.View, a *run.Approval) Approval {
	body := Approval{
		ID: a.ID, Tool: a.Tool, Step: a.Step, Input: a.Input, Reason: a.Reason, Show: a.Show,
		RequestedAt: a.RequestedAt, ExpiresAt: a.ExpiresAt, State: a.State, By: a.Quorum.By, Count: a.Quorum.Count,
		ApprovedBy: []string{}, EndedBy: a.EndedBy.ID, Comment: a.Comment, Confirmation: a.Confirms,
	}
	if a.Step == "" {
		body.Input = withoutSecrets(v, a.Input)
	}
	for _, voter := range a.Votes {
		body.ApprovedBy = append(body.ApprovedBy, voter.ID)
	}
	return body
}

// withoutSecrets hides even a sealed value, which another request could give as its own.
func withoutSecrets(v hub.View, inputs data.Object) data.Object {
	shown := maps.Clone(inputs)
	for _, in := range v.Spec.Inputs {
		if in.Secret && shown[in.Name] != nil {
			shown[in.Name] = guardrails.Masked
		}
	}
	return shown
}
