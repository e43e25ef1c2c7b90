package present

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"hubbub/conversation"
	"hubbub/hub/data"
	"hubbub/hub/run"
)

// ApprovalCard draws one of the run's approvals.
func (v Run) ApprovalCard(a *run.Approval) conversation.Card {
	card := conversation.Card{
		Text: v.cause(), Quote: v.Origin.Text, Facts: v.approvalValues(a), Output: a.Show,
	}
	if a.Call != nil {
		card.Text = Sentences(card.Text, fmt.Sprintf("Its agent wants to call %s with these values.", a.Tool))
	} else if a.Step != "" {
		card.Text = Sentences(card.Text, fmt.Sprintf("The step “%s” would call %s with these values.", v.stepTitle(a.Step), a.Tool))
	}
	card.Text = lines(card.Text, v.changes(a))
	switch a.State {
	case run.Waiting:
		ref := conversation.Ref(v.ID, a.ID)
		card.Title = "Approval needed: " + v.Spec.Name
		card.Note = fmt.Sprintf("%s. Waiting for %s.", strings.TrimSuffix(a.Reason, "."), v.awaited(a))
		card.Buttons = []conversation.Button{{Label: "Approve", Action: conversation.Approve, Ref: ref, Style: conversation.Primary}}
		if !a.Fixed && len(a.Input) > 0 {
			card.Buttons = append(card.Buttons, conversation.Button{Label: "Edit", Action: conversation.Edit, Ref: ref})
		}
		card.Buttons = append(card.Buttons,
			conversation.Button{Label: "Reject", Action: conversation.Reject, Ref: ref, Style: conversation.Danger},
			conversation.Button{Label: "Withdraw", Action: conversation.Stop, Ref: ref})
		if a.Confirms {
			card.Title, card.Buttons = "Please confirm: "+v.Spec.Name, card.Buttons[:len(card.Buttons)-1]
			card.Buttons[0].Label, card.Buttons[len(card.Buttons)-1].Label = "Run", "Cancel"
		}
	default:
		outcome := a.Outcome()
		card.Title = v.Spec.Name
		card.Text = lines(strings.ToUpper(outcome[:1])+outcome[1:]+".", reason(a), card.Text)
	}
	return card
}

// Reminder is the one reminder of an approval that is still waiting.
func (v Run) Reminder(a *run.Approval) conversation.Card {
	return conversation.Card{Text: fmt.Sprintf("Reminder: %s is still waiting for %s.", v.Spec.Name, v.awaited(a))}
}

func reason(a *run.Approval) string {
	if a.Comment == "" {
		return ""
	}
	return "Reason: " + conversation.Clip(a.Comment, 1000)
}

// approvalValues shows all that is being approved: for a step, the run's inputs
// and then each argument.
func (v Run) approvalValues(a *run.Approval) []conversation.Fact {
	if a.Step == "" {
		return Values(v.Spec.Inputs, a.Input)
	}
	facts := Values(v.Spec.Inputs, v.Inputs)
	shown := maps.Clone(a.Input)
	for name, value := range shown {
		// A command reads better on one line, and as JSON its arguments stay apart.
		if list, ok := value.([]any); ok && !slices.ContainsFunc(list, func(item any) bool { _, nested := item.(map[string]any); return nested }) {
			shown[name] = data.JSON(list)
		}
	}
	for _, leaf := range shown.Leaves() {
		facts = append(facts, conversation.Fact{Name: leaf.Path, Value: data.Text(leaf.Value)})
	}
	return facts
}

func (v Run) awaited(a *run.Approval) string {
	if a.Confirms {
		return fmt.Sprintf("%s to confirm, until %s", v.Requester.Name, v.clock(a.ExpiresAt))
	}
	wanted := "approval"
	if a.Quorum.Count > 1 {
		wanted = fmt.Sprint(a.Quorum.Count, " approvals")
	}
	wanted += fmt.Sprintf(" from %s, until %s", strings.Join(a.Quorum.By, " or "), v.clock(a.ExpiresAt))
	if len(a.Votes) > 0 {
		wanted += fmt.Sprintf(" (approved so far by %s)", a.Voters())
	}
	return wanted
}

// changes says who edited an approval's values, and from what.
func (v Run) changes(a *run.Approval) string {
	if a.Edit == nil {
		return ""
	}
	shown := func(values data.Object, name string) string {
		if values[name] == nil {
			return "nothing"
		}
		return conversation.Clip(data.Text(values[name]), 100)
	}
	var changed []string
	for _, name := range a.Input.Names() {
		if !data.Equal(a.Input[name], a.Edit.Before[name]) {
			changed = append(changed, fmt.Sprintf("%s from %s to %s", name, shown(a.Edit.Before, name), shown(a.Input, name)))
		}
	}
	return fmt.Sprintf("%s changed %s.", a.Edit.By, And(changed))
}
