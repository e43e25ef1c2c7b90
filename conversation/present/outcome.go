package present

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"hubbub/conversation"
	"hubbub/guardrails"
	"hubbub/hub/data"
	"hubbub/hub/run"
	"hubbub/hub/spec"
	"hubbub/store"
)

func (v Run) outcome(tx *store.Tx) (card conversation.Card, err error) {
	var journal []run.Step
	if v.Status != run.Completed || v.Noted > 0 || v.unclean() {
		if journal, err = v.Steps(tx); err != nil {
			return card, err
		}
	}
	switch v.Status {
	case run.Completed:
		card, err = v.report(tx)
	case run.Failed:
		card = v.failure(journal)
	default:
		card = v.cancellation(journal)
	}
	if noted := v.titles(journal, run.Failed); noted != nil {
		card.Facts = append(card.Facts, conversation.Fact{Name: "Failed, but the run went on", Value: And(noted)})
	}
	card.Facts = slices.Insert(card.Facts, min(len(card.Facts), 1), v.cleanup(journal)...)
	for _, granted := range v.Grants() {
		card.Note = Sentences(card.Note, v.changes(&granted))
	}
	return card, err
}

// cleanup says which of the `onFailure` and `finally` steps were done, and which failed.
func (v Run) cleanup(journal []run.Step) (facts []conversation.Fact) {
	titles := map[run.Status][]string{}
	for i := v.Spec.Main; i < len(journal); i++ {
		titles[journal[i].Status] = append(titles[journal[i].Status], v.Spec.Steps[i].Title())
	}
	if done := titles[run.Completed]; done != nil {
		facts = append(facts, conversation.Fact{Name: "Cleaned up", Value: And(done)})
	}
	if failed := titles[run.Failed]; failed != nil {
		facts = append(facts, conversation.Fact{Name: "⚠️ Cleanup failed", Value: And(failed)})
	}
	return facts
}

func (v Run) report(tx *store.Tx) (conversation.Card, error) {
	report, err := v.Report(tx)
	if report.Raw || report.Text == "" {
		return conversation.Card{Title: "✅ " + v.Spec.Name + " finished", Output: report.Text}, err
	}
	// Lines after the first are mostly a tool's output, with columns to keep straight.
	text := strings.TrimSpace(report.Text)
	if first, rest, _ := strings.Cut(text, "\n"); strings.Contains(rest, "  ") || strings.Contains(rest, "\t") {
		if strings.Contains(first, "  ") {
			first, rest = "", text
		}
		return conversation.Card{Title: "✅ " + v.Spec.Name, Text: first, Output: strings.Trim(rest, "\n")}, err
	}
	return conversation.Card{Title: "✅ " + v.Spec.Name, Text: text}, err
}

func (v Run) failure(journal []run.Step) conversation.Card {
	cause, output, _ := strings.Cut(v.Error.Message, "\n")
	card := conversation.Card{
		Title: "❌ " + v.Spec.Name + " failed", Text: cause, Output: output,
		Facts: []conversation.Fact{
			{Name: "Already done", Value: v.alreadyDone(journal) + v.partly(journal)},
			{Name: "What to do next", Value: advice(v.Error)},
			{Name: "Owner", Value: Owner(v.Spec)},
		},
		Note:    fmt.Sprintf("%s · run %s", v.Error.Type, v.ID),
		Buttons: []conversation.Button{{Label: "Retry", Action: conversation.Retry, Ref: conversation.Ref(v.ID, strconv.Itoa(v.Round()))}},
	}
	if v.Error.Step != "" {
		card.Text = fmt.Sprintf("It failed at %s. %s", v.position(), cause)
	}
	if len(output) < 200 && !strings.Contains(output, "\n") { // a tool's one line is the cause in plain words
		card.Quote, card.Output = output, ""
	}
	if obstacle := v.Obstacle(); obstacle != "" {
		card.Buttons, card.Facts[1].Value = nil, obstacle+" Ask for it afresh once the cause is mended."
	}
	return card
}

// Owner names whom to ask about an automation.
func Owner(a *spec.Automation) string { return cmp.Or(a.Owner, "None is named, so ask an admin") }

func advice(failure *guardrails.Error) string {
	switch failure.Type {
	case guardrails.OutcomeUnknown:
		return "The step may have taken effect, so check that first. Retry runs it again."
	case guardrails.UpstreamTool, guardrails.UpstreamLLM:
		return "Retry goes on from the step that failed. If it fails again, tell the owner."
	case guardrails.Validation, guardrails.NotFound, guardrails.Conflict:
		return "Check the values and ask again. If they are right, tell the owner."
	case guardrails.Forbidden:
		return "Ask the owner or an admin about permission, then retry."
	case guardrails.RunTimeout, guardrails.BudgetExceeded:
		return "Check how far it got, then retry or ask an admin to raise the limit."
	}
	return "The owner or an admin has to mend this before a retry can work."
}

func (v Run) cancellation(journal []run.Step) conversation.Card {
	card := conversation.Card{Title: "⏹ " + v.Spec.Name + " " + v.ending(), Text: v.StopBy + " stopped it."}
	if v.StopBy == "" {
		card.Text = "An automation that it runs " + v.ending() + ", which ends this one too."
	}
	if last := len(v.Approvals) - 1; last >= 0 {
		switch approval := &v.Approvals[last]; approval.State {
		case run.Rejected:
			card.Text = lines(approval.EndedBy.Name+" rejected the request.", reason(approval))
		case run.Withdrawn:
			card.Text = v.StopBy + " withdrew the request."
		case run.Expired:
			card.Text = v.Error.Message + " The request has expired and is cancelled: ask again if it is still needed."
		}
	}
	if v.StartedAt.IsZero() {
		card.Note = "Nothing was run."
		return card
	}
	card.Facts = []conversation.Fact{{Name: "Already done", Value: v.alreadyDone(journal)}}
	if v.Next < len(journal) && journal[v.Next].Attempts > 0 {
		card.Facts = append(card.Facts, conversation.Fact{Name: "Cut short", Value: v.Spec.Steps[v.Next].Title() + v.partly(journal)})
	}
	return card
}

// partly says how much the step that did not finish had done, if it makes several calls.
func (v Run) partly(journal []run.Step) string {
	calls := v.Calls
	for _, step := range journal {
		calls -= min(step.Attempts, 1)
	}
	if calls <= 0 {
		return ""
	}
	return fmt.Sprintf(" (the unfinished step had made calls of its own: %d)", calls)
}

// Account answers a question about the run. It has no buttons, since nothing
// would keep them up to date.
func (v Run) Account(tx *store.Tx) (conversation.Card, error) {
	if v.Status.Ended() {
		card, err := v.outcome(tx)
		if card.Buttons = nil; v.Status == run.Failed && v.Obstacle() == "" {
			card.Note = Sentences("Say “retry” to try again.", card.Note)
		} else {
			card.Note = Sentences(v.Standing(), card.Note)
		}
		return card, err
	}
	journal, err := v.Steps(tx)
	card := conversation.Card{Text: v.Standing(), Facts: []conversation.Fact{{Name: "Done so far", Value: v.alreadyDone(journal)}}}
	if v.Next+1 < v.Spec.Main && !v.StartedAt.IsZero() {
		card.Facts = append(card.Facts, conversation.Fact{Name: "Next", Value: v.Spec.Steps[v.Next+1].Title()})
	}
	card.Facts = append(card.Facts, conversation.Fact{Name: "Owner", Value: Owner(v.Spec)})
	return card, err
}

// Logs shows what each step printed or answered.
func (v Run) Logs(tx *store.Tx) (conversation.Card, error) {
	journal, err := v.Steps(tx)
	var log []string
	for i, step := range journal {
		log = append(log, fmt.Sprintf("— %s: %s", v.Spec.Steps[i].Title(), step.Status))
		for _, stream := range []string{"stdout", "stderr", "body"} {
			log = append(log, data.Text(step.Output[stream]))
		}
	}
	return conversation.Card{Text: v.Standing(), Output: lines(log...)}, err
}
