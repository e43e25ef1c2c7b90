package assistant

import (
	"slices"
	"strings"

	"hubbub/conversation"
	"hubbub/conversation/present"
	"hubbub/hub/engine"
	"hubbub/hub/input"
	"hubbub/hub/spec"
)

func (t *turn) askFor(d *draft, a *spec.Automation, in input.Spec, remarks, later []string) {
	const mostButtons = 5
	name, how := in.Name, "Reply with "+in.Hint()+"."
	asking := "Which " + strings.ReplaceAll(name, "_", " ") + "?"
	switch in.Type {
	case input.Boolean:
		asking = name + ": yes or no?"
	case input.Number:
		asking = "What number for " + name + "?"
	case input.File:
		asking = "Please attach the file for " + name + "."
	}
	if in.Secret {
		asking, how = name+" is a secret. Click “Fill in” to enter it.", "Do not type it in the chat."
	} else if in.Source != nil && len(in.Options) > mostButtons {
		how += " Or type part of a name to search."
	}
	q := question{Stage: filling, Input: name, Card: conversation.Card{
		Title: a.Name, Text: present.Sentences(append(remarks, asking)...), Facts: d.facts(a.Inputs),
		Note: present.Sentences(sentence(in.Description), how),
	}}
	if !in.Required && !in.Secret {
		q.Card.Note += " Or say “skip”."
	}
	if len(later) > 0 {
		q.Card.Note += " I will also need " + present.And(later) + "."
	}
	if in.Type == input.Boolean {
		q.Options = []string{"Yes", "No"}
	} else if len(in.Options) <= mostButtons && !in.Multiple {
		q.Options = in.Options
	}
	for i, option := range q.Options {
		q.Card.Buttons = append(q.Card.Buttons, optionButton(option, i))
	}
	if in.Type != input.File {
		q.Card.Buttons = append(q.Card.Buttons, conversation.Button{Label: "Fill in", Action: conversation.Fill})
	}
	t.ask(d, q)
}

func (t *turn) askToConfirm(d *draft, preview engine.Preview, warnings []string) {
	a := preview.Automation
	d.Inputs, d.Definition = preview.Inputs, a.Digest // defaults too, as "last month" moves
	d.dropSecrets(a.Inputs)
	card := conversation.Card{Facts: d.facts(a.Inputs), Note: "Say “yes”, or correct a value."}
	how := strings.TrimRight(strings.TrimSpace(preview.Confirm), ".?")
	if how == "" && len(card.Facts) > 0 && len(card.Facts) <= 4 {
		how = "with " + present.Inline(card.Facts)
	}
	card.Facts = slices.DeleteFunc(card.Facts, func(f conversation.Fact) bool {
		return strings.Contains(" "+how+" ", " "+f.Value+" ") && (len(f.Value) > 3 || preview.Confirm == "")
	})
	if d.When != nil {
		how = present.Sentences(how, d.When.Words)
	}
	card.Text = present.Sentences(append(warnings, present.Sentences("Run", strings.TrimPrefix(a.Name, "Run "), how)+"?")...)
	card.Buttons = []conversation.Button{{Label: "Run", Action: conversation.Confirm, Style: conversation.Primary}}
	if slices.ContainsFunc(a.Inputs, func(in input.Spec) bool { return in.Type != input.File }) {
		card.Buttons = append(card.Buttons, conversation.Button{Label: "Edit", Action: conversation.Fill})
	} else {
		card.Note = ""
	}
	t.ask(d, question{Stage: confirming, Card: card})
}
