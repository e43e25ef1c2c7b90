package guardrails

import (
	"slices"
)

// Quorum says whose consent an approval takes.
type Quorum struct {
	By    []string `json:"by"`
	Count int      `json:"count"`
	Self  bool     `json:"self,omitempty"` // the requester may be one of them
}

// Admits refuses a voter who may not decide on the requester's behalf.
// The roster is By, spelt out.
func (q Quorum) Admits(voter, requester Person, approvers Roster) error {
	switch {
	case !q.Self && voter.Is(requester):
		return Errorf(Forbidden, "You cannot approve or reject your own request. Someone else has to, or you can withdraw it.")
	case !approvers.Has(voter):
		return Errorf(Forbidden, "You are not an approver for this request.")
	case !q.Self && !voter.ProvablyNot(requester):
		return indistinct(voter, requester)
	}
	return nil
}

// Fresh refuses a voter who is, or may be, among those who have voted.
func Fresh(voter Person, voted []Person) error {
	if slices.ContainsFunc(voted, voter.Is) {
		return Errorf(Conflict, "You have already approved this. It needs someone else as well.")
	}
	for _, earlier := range voted {
		if !voter.ProvablyNot(earlier) {
			return indistinct(voter, earlier)
		}
	}
	return nil
}

func indistinct(voter, other Person) error {
	return Errorf(Forbidden, "I cannot tell that %s and %s are different people, so this vote does not count. "+
		"An admin can list both under `people`, or give each an email.", voter.Name, other.Name)
}

// Eligible returns the entries of the roster that could vote on a request.
func (q Quorum) Eligible(requester Person, approvers Roster) Roster {
	return slices.DeleteFunc(slices.Clone(approvers), func(entry string) bool {
		return !q.Self && Roster{entry}.Has(requester)
	})
}
