package rest

import (
	"time"

	"hubbub/guardrails"
	"hubbub/hub"
	"hubbub/hub/data"
	"hubbub/hub/run"
	"hubbub/store"
)

// summaryBody is a run in a list, which leaves out what may be large.
type summaryBody struct {
	ID              string            `json:"id"`
	Automation      string            `json:"automation"`
	Status          run.Status        `json:"status"`
	Requester       string            `json:"requester"`
	Inputs          data.Object       `json:"inputs"`
	PendingApproval *approvalBody     `json:"pendingApproval"`
	CancelReason    *run.CancelReason `json:"cancelReason"`
	Error           *guardrails.Error `json:"error"`
	CreatedAt       time.Time         `json:"createdAt"`
	EndedAt         time.Time         `json:"endedAt,omitzero"`
}

type runBody struct {
	summaryBody
	Steps     []run.Step     `json:"steps"`
	Approvals []approvalBody `json:"approvals"`
	Report    *string        `json:"report"`
}

type approvalBody struct {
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
}

func describeApproval(a *run.Approval) *approvalBody {
	body := &approvalBody{
		ID: a.ID, Tool: a.Tool, Step: a.Step, Input: a.Input, Reason: a.Reason, Show: a.Show,
		RequestedAt: a.RequestedAt, ExpiresAt: a.ExpiresAt, State: a.State, By: a.Quorum.By, Count: a.Quorum.Count,
		ApprovedBy: []string{}, EndedBy: a.EndedBy.ID, Comment: a.Comment,
	}
	for _, voter := range a.Votes {
		body.ApprovedBy = append(body.ApprovedBy, voter.ID)
	}
	return body
}

func (a api) summary(r *run.Run) summaryBody {
	body := summaryBody{
		ID: r.ID, Automation: r.Automation, Status: r.Status, Requester: r.Requester.ID,
		Inputs: r.Inputs.Masked(a.hub.Masker.Text), Error: r.Error, CreatedAt: r.CreatedAt, EndedAt: r.EndedAt,
	}
	if pending := r.Pending(); pending != nil {
		body.PendingApproval = describeApproval(pending)
	}
	if r.CancelReason != "" {
		body.CancelReason = &r.CancelReason
	}
	return body
}

func (a api) detail(tx *store.Tx, view hub.View) (body runBody, err error) {
	body = runBody{summaryBody: a.summary(view.Run), Approvals: []approvalBody{}}
	for i := range view.Approvals {
		body.Approvals = append(body.Approvals, *describeApproval(&view.Approvals[i]))
	}
	if body.Steps, err = view.AllSteps(tx); err != nil || view.Status != run.Completed {
		return body, err
	}
	report, err := view.Report(tx)
	body.Report = &report.Text
	return body, err
}
