package console

import (
	"net/http"
	"strings"

	"hubbub/conversation"
	"hubbub/conversation/present"
	"hubbub/hub"
	"hubbub/hub/engine"
	"hubbub/hub/run"
	"hubbub/store"
)

// An approvalCard is an approval, and what the visitor can do about it.
type approvalCard struct {
	conversation.Card
	Run, ID                  string
	Waiting, Confirms        bool
	MayVote, MayEdit, Listed bool
	// Barred says why they have no vote.
	Barred string
}

func (v *visit) present(view hub.View) present.Run {
	return present.Run{View: view, Zone: v.hub.ZoneOf(v.who.Person)}
}

// approvalCard only chooses the buttons to offer. The engine judges each press.
func (v *visit) approvalCard(view hub.View, a *run.Approval) approvalCard {
	card := approvalCard{
		Card: v.present(view).ApprovalCard(a).Masked(v.mask),
		Run:  view.ID, ID: a.ID, Waiting: a.State == run.Waiting, Confirms: a.Confirms,
	}
	if !card.Waiting {
		return card
	}
	err := v.hub.MayVote(v.r.Context(), v.who.Person, view.Run, a)
	if card.MayVote = err == nil; err != nil {
		_, card.Barred = v.explain(err)
	}
	card.MayEdit = !a.Fixed && len(a.Input) > 0 && (card.MayVote || v.who.Is(view.Requester))
	return card
}

type approvalsPage struct {
	Cards []approvalCard
	// Full is set if older ones may be left out.
	Full bool
}

func (v *visit) showApprovals() error {
	views, err := v.hub.Awaiting(v.r.Context(), v.who.Person)
	if err != nil {
		return err
	}
	cards := make([]approvalCard, len(views))
	for i, view := range views {
		cards[i] = v.approvalCard(view, view.Pending())
		cards[i].Listed = true
	}
	return v.render(http.StatusOK, "approvals", "Approvals", approvalsPage{cards, len(cards) == hub.MaxAwaiting})
}

func (v *visit) ballot() engine.Ballot {
	return engine.Ballot{By: v.who, Run: v.r.PathValue("id"), Approval: v.r.PathValue("approval")}
}

func (v *visit) decide() error {
	verdict := v.r.PostFormValue("decision")
	if verdict != "approve" && verdict != "reject" {
		return invalid("Choose Approve or Reject.")
	}
	decision := engine.Decision{Ballot: v.ballot(), Approve: verdict == "approve", Reason: strings.TrimSpace(v.r.PostFormValue("reason"))}
	return v.change(func(tx *store.Tx) (*run.Run, error) { return v.hub.Decide(tx, decision) })
}
