package assistant

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"hubbub/conversation"
	"hubbub/conversation/present"
	"hubbub/hub"
	"hubbub/hub/data"
	"hubbub/hub/spec"
	"hubbub/store"
)

const maxListed = 15

// inform answers a question that changes nothing. It returns nil if it has no answer.
func (t *turn) inform(intent intent) (*conversation.Card, error) {
	switch intent.kind {
	case help:
		return t.help(), nil
	case awaiting:
		views, err := t.Hub.Awaiting(t.ctx, t.who.Person)
		return waitingList(views), err
	case approve:
		return &conversation.Card{Text: "Use the buttons on the request's card, so that it is clear which values you decide on."}, nil
	case list:
		return t.list(intent.topic), nil
	}
	if intent.topic != "" {
		if found := find(t.Hub.Catalog, t.visible(), intent.topic); found.Close > 0 && (intent.lead != "help" || found.Exact) {
			return description(found.Ranked[0]), nil
		}
		return nil, nil
	}
	if t.draft != nil && t.Hub.Catalog.Get(t.draft.Automation) != nil {
		return description(t.Hub.Catalog.Get(t.draft.Automation)), nil
	}
	meant, others, err := t.resolve(intent)
	if runs := slices.Concat(meant, others); len(runs) > 0 {
		return description(runs[0].Spec), nil
	}
	return &conversation.Card{Text: "Which automation do you mean? Say “describe” and its name."}, err
}

func (t *turn) help() *conversation.Card {
	example := "run NAME input=value"
	if some := t.Hub.Catalog.List(t.visible()); len(some) > 0 {
		example = "run " + some[0].ID
		if len(some[0].Examples) > 0 {
			example = some[0].Examples[0]
		}
	}
	return &conversation.Card{
		Text: "Tell me what you need, such as “" + example + "”. I find the automation, ask for what is missing, " +
			"and check with you or an approver before anything changes.",
		Facts: []conversation.Fact{
			{Name: "Look around", Value: "“list”, “describe NAME”"},
			{Name: "Be exact", Value: "“run NAME input=value”"},
			{Name: "Ask about a run", Value: "“status”, “why did it fail?”, “logs”"},
			{Name: "Control a run", Value: "“stop”, “pause”, “resume”, “retry”"},
			{Name: "Approvers", Value: "“what is waiting for me?”"},
		},
	}
}

func (t *turn) list(topic string) *conversation.Card {
	keep := t.visible()
	var found []*spec.Automation
	if topic == "" {
		found = t.Hub.Catalog.List(keep)
	} else {
		name := strings.TrimSuffix(strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(topic), "the "), " workspace"), " collection")
		found = t.Hub.Catalog.List(func(a *spec.Automation) bool {
			return (strings.EqualFold(a.Workspace, name) || strings.EqualFold(a.Collection, name)) && keep(a)
		})
		if found == nil {
			found = t.Hub.Catalog.Search(topic, maxListed, keep).Ranked
		}
	}
	switch {
	case found == nil && topic != "":
		return nil
	case found == nil:
		return &conversation.Card{Text: "There is no automation that you can run here. An admin can add some."}
	}
	card := &conversation.Card{Title: "What you can run"}
	for _, a := range found[:min(len(found), maxListed)] {
		card.Text += "• " + conversation.Clip(headline(a), 180) + "\n"
	}
	if card.Text = strings.TrimSpace(card.Text); len(found) > maxListed {
		card.Note = fmt.Sprintf("And %d more. Narrow it down with “list” and a few words or a workspace.", len(found)-maxListed)
	}
	return card
}

var riskMeanings = map[spec.Risk]string{
	spec.Read: "read: it changes nothing", spec.Write: "write: you confirm it", spec.Destructive: "destructive: it needs approval",
}

func description(a *spec.Automation) *conversation.Card {
	card := &conversation.Card{
		Title: a.Name, Text: a.Description, Note: "To run it, say “run " + a.ID + "”.",
		Facts: []conversation.Fact{{Name: "Risk", Value: riskMeanings[a.Risk]}, {Name: "Owner", Value: present.Owner(a)}},
	}
	for _, in := range a.Inputs {
		about := present.Sentences(sentence(in.Description), "Takes "+in.Hint()+".")
		if in.Default != nil {
			about += " Default: " + data.Text(in.Default) + "."
		} else if !in.Required {
			about += " Optional."
		}
		card.Facts = append(card.Facts, conversation.Fact{Name: in.Name, Value: about})
	}
	return card
}

// waitingList leaves out the values, as anyone in the channel can read the answer.
func waitingList(views []hub.View) *conversation.Card {
	if len(views) == 0 {
		return &conversation.Card{Text: "Nothing is waiting for your approval."}
	}
	card := &conversation.Card{Title: "Waiting for your approval", Note: "Decide on each request's own card."}
	for _, v := range views[:min(len(views), maxListed)] {
		card.Text += fmt.Sprintf("• %s, for %s\n", v.Spec.Name, v.Requester.Name)
	}
	if card.Text = strings.TrimSpace(card.Text); len(views) > maxListed {
		card.Note = fmt.Sprintf("And at least %d more. %s", len(views)-maxListed, card.Note)
	}
	return card
}

// Aside answers a command that is only a question, so that it needs no thread.
// It returns nil for any other.
func (a *Assistant) Aside(ctx context.Context, m conversation.Message) *conversation.Card {
	t, err := a.newTurn(store.Begin(ctx, a.Hub.Store), m)
	intent := classify(t.message.Text)
	if err != nil || !intent.informs() || t.read(intent).overrides(intent) {
		return nil
	}
	card, err := t.inform(intent)
	if card == nil || err != nil {
		return nil
	}
	return new(card.Masked(a.Hub.Masker.Text))
}

// Home returns someone's private overview.
func (a *Assistant) Home(ctx context.Context, account string) (cards []conversation.Card, err error) {
	t, err := a.newTurn(store.Begin(ctx, a.Hub.Store), conversation.Message{From: account})
	if err != nil {
		return nil, err
	}
	waiting, err := a.Hub.Awaiting(ctx, t.who.Person)
	if err != nil {
		return nil, err
	}
	cards = []conversation.Card{*waitingList(waiting)}
	for _, v := range waiting[:min(len(waiting), maxCandidates)] {
		cards = append(cards, t.present(v).ApprovalCard(v.Pending()))
	}
	own, err := t.ownRuns()
	if len(own) > 0 {
		recent := conversation.Card{Title: "Your latest runs"}
		for _, v := range own[:min(len(own), maxCandidates)] {
			recent.Text += "• " + t.present(v).Standing() + "\n"
		}
		cards = append(cards, recent)
	}
	return append(cards, *t.list(""), *t.help()), err
}
