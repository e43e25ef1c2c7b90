package run

import (
	"slices"
	"time"

	"hubbub/guardrails"
	"hubbub/hub/data"
)

// ApprovalState is how an approval stands.
type ApprovalState string

// An approval leaves Waiting once.
const (
	Waiting   ApprovalState = "pending"
	Approved  ApprovalState = "approved"
	Rejected  ApprovalState = "rejected"
	Expired   ApprovalState = "expired"
	Withdrawn ApprovalState = "withdrawn"
	Replaced  ApprovalState = "replaced" // by one with other values
)

// Approval is a request for consent to one call with exact values.
type Approval struct {
	ID   string `json:"id"`
	Tool string `json:"tool"`
	// Step is empty for the approval at the start.
	Step string `json:"step,omitempty"`
	// Call is set if it is about one call of the step's agent.
	Call *Call `json:"call,omitempty"`
	// Confirms is set if all it takes is the requester's own confirmation.
	Confirms bool `json:"confirms,omitempty"`
	Round    int  `json:"round,omitempty"`
	// Input is the run's inputs or the step's arguments, with secrets masked.
	Input   data.Object       `json:"input"`
	Reason  string            `json:"reason"`
	Show    string            `json:"show,omitempty"`
	Quorum  guardrails.Quorum `json:"quorum"`
	Channel string            `json:"channel,omitempty"`
	Fixed   bool              `json:"fixed,omitempty"` // its values cannot be edited

	RequestedAt time.Time `json:"requestedAt"`
	ExpiresAt   time.Time `json:"expiresAt"`
	Reminded    bool      `json:"reminded,omitempty"`

	State ApprovalState       `json:"state"`
	Votes []guardrails.Person `json:"votes,omitempty"`
	Edit  *Edit               `json:"edit,omitempty"`
	// EndedBy rejected, withdrew or replaced it, and Comment is their reason.
	EndedBy guardrails.Person `json:"endedBy,omitzero"`
	Comment string            `json:"comment,omitempty"`
}

// Call identifies an agent's call.
type Call struct {
	ID string `json:"id"`
	// Locked names the arguments that the author has set.
	Locked []string `json:"locked,omitempty"`
}

// Edit is a change to the values that were first asked for.
type Edit struct {
	By     string      `json:"by"`
	Before data.Object `json:"before"`
}

// Pending returns the approval that the run waits for, or nil.
func (r *Run) Pending() *Approval {
	return r.approval(func(a Approval) bool { return a.State == Waiting })
}

// Approval returns the approval with this id, or nil.
func (r *Run) Approval(id string) *Approval {
	return r.approval(func(a Approval) bool { return a.ID == id })
}

// Granted returns this round's approval of a step, or of the start for "", or nil.
func (r *Run) Granted(step string) *Approval {
	return r.approval(func(a Approval) bool {
		return a.State == Approved && a.Round == r.Round() && a.Step == step && a.Call == nil
	})
}

// GrantedCall returns this round's latest approval of an agent's call, or nil.
func (r *Run) GrantedCall(step, id string) *Approval {
	return r.approval(func(a Approval) bool {
		return a.State == Approved && a.Round == r.Round() && a.Step == step && a.Call != nil && a.Call.ID == id
	})
}

// Grants returns all the approvals that this round stands on.
func (r *Run) Grants() []Approval {
	return slices.DeleteFunc(slices.Clone(r.Approvals), func(a Approval) bool { return a.State != Approved || a.Round != r.Round() })
}

func (r *Run) approval(wanted func(Approval) bool) *Approval {
	for i, a := range slices.Backward(r.Approvals) {
		if wanted(a) {
			return &r.Approvals[i]
		}
	}
	return nil
}

// Due returns when the approval next needs attention: for its one reminder, half-way
// to its deadline or after four hours, and then at the deadline.
func (a *Approval) Due() time.Time {
	if a.Reminded {
		return a.ExpiresAt
	}
	return a.RequestedAt.Add(min(a.ExpiresAt.Sub(a.RequestedAt)/2, 4*time.Hour))
}

// Outcome says in a phrase how an approval stands.
func (a *Approval) Outcome() string {
	switch a.State {
	case Approved:
		return "approved by " + a.Voters()
	case Rejected, Withdrawn:
		return string(a.State) + " by " + a.EndedBy.Name
	case Replaced:
		return "replaced by a new request, as " + a.EndedBy.Name + " changed its values"
	case Expired:
		return "not decided in time"
	}
	return "waiting for approval"
}

// Voters names those who have approved.
func (a *Approval) Voters() (names string) {
	for i, voter := range a.Votes {
		if i > 0 {
			names += " and "
		}
		names += voter.Name
	}
	return names
}
