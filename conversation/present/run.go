// Package present draws a run as cards. It is a function of the run's current
// state alone, so a backlog of changes needs only the latest drawing.
package present

import (
	"fmt"
	"time"

	"hubbub/conversation"
	"hubbub/hub"
	"hubbub/hub/run"
	"hubbub/store"
)

// Run is a run to draw.
type Run struct {
	hub.View
	// Zone is the requester's time zone.
	Zone *time.Location
}

// Panel is one message about a run.
type Panel struct {
	// Slot identifies the message across drawings.
	Slot string
	Card conversation.Card
	// EditOnly marks a message that is not worth posting if it is not there yet.
	EditOnly bool
	// Progress marks a message that only says how far the run has got, and so can wait.
	Progress bool
	// Approval is set on an approval's card, of which approvers may need a copy.
	Approval *run.Approval
	// Reminds is set on the reminder of an approval.
	Reminds *run.Approval
}

// Progress returns the messages that come ahead of the run's own posts.
func (v Run) Progress() (panels []Panel) {
	if v.Origin.Thread == "" && v.Origin.Channel != "" && v.Lineage == nil {
		panels = append(panels, Panel{Slot: "opening", EditOnly: v.Origin.Quiet, Card: conversation.Card{
			Title: v.Spec.Name, Text: v.cause(), Facts: Values(v.Spec.Inputs, v.Inputs),
		}})
	}
	for i := range v.Approvals {
		approval := &v.Approvals[i]
		panel := Panel{Slot: approval.ID, Card: v.ApprovalCard(approval), Approval: approval}
		if approval.Confirms && (v.Origin.Channel != "" || v.Approvals[0].Confirms) {
			panel.Approval = nil // it is for the requester, who is there
		}
		if panels = append(panels, panel); approval.Reminded && approval.State == run.Waiting {
			panels = append(panels, Panel{Slot: approval.ID + "-reminder", Card: v.Reminder(approval), Reminds: approval})
		}
	}
	if v.Lineage != nil {
		return panels // its parent speaks for it
	}
	for round, retry := range v.Retries {
		earlier := conversation.Card{Text: fmt.Sprintf("%s failed, and %s had it tried again.", v.Spec.Name, retry.By)}
		panels = append(panels, Panel{Slot: slot("status", round), Card: earlier, EditOnly: true})
		earlier.Output = retry.Error.Message
		panels = append(panels, Panel{Slot: slot("outcome", round), Card: earlier, EditOnly: true})
	}
	slow := v.Status == run.Running && time.Since(v.ResumedAt) >= run.ProgressDelay
	status := v.status()
	return append(panels, Panel{
		Slot: slot("status", v.Round()), Card: status, Progress: v.Status == run.Running && len(status.Buttons) > 0,
		EditOnly: v.Origin.Quiet || !slow && v.Status != run.Paused && !v.lockedOut(),
	})
}

// Outcome returns the report of a run that has ended. It is a new message
// because an edit would notify nobody.
func (v Run) Outcome(tx *store.Tx) (Panel, error) {
	card, err := v.outcome(tx)
	return Panel{Slot: slot("outcome", v.Round()), Card: card, EditOnly: v.Lineage != nil || v.Origin.Quiet && v.Status == run.Completed && !v.unclean()}, err
}

// StatusDue returns when the run becomes slow enough for a status message, or
// the zero time if that is not ahead.
func (v Run) StatusDue() time.Time {
	if due := v.ResumedAt.Add(run.ProgressDelay); v.Status == run.Running && time.Now().Before(due) {
		return due
	}
	return time.Time{}
}

func (v Run) lockedOut() bool { return v.Lock != nil && v.Lock.Holder != "" }

func (v Run) unclean() bool { return v.Ending != nil && v.Ending.Unclean }

func (v Run) cause() string {
	if v.Origin.Trigger != "" {
		return fmt.Sprintf("Its %s started this run, as %s.", v.Origin.Trigger, v.Requester.Name)
	}
	return v.Requester.Name + " requested this run."
}

func slot(kind string, round int) string { return fmt.Sprint(kind, "-", round) }

func (v Run) status() conversation.Card {
	card := conversation.Card{Text: v.Standing()}
	if v.Status.Ended() {
		card.Text = fmt.Sprintf("%s has ended.", v.Spec.Name)
	}
	for i, line := range v.Current.Timeline {
		if i > 0 && line.N > v.Current.Timeline[i-1].N+1 {
			card.Text += "\n…"
		}
		card.Text += "\n• " + line.Text
	}
	if v.Status == run.Paused {
		card.Buttons = append(card.Buttons, conversation.Button{Label: "Resume", Action: conversation.Resume, Ref: v.ID})
	}
	if !v.Status.Ended() && v.StopBy == "" && v.Ending == nil && v.Status != run.AwaitingApproval {
		card.Buttons = append(card.Buttons, conversation.Button{Label: "Stop", Action: conversation.Stop, Ref: v.ID, Style: conversation.Danger})
	}
	return card
}

// Standing says in a sentence or two where the run stands, and what it waits for.
func (v Run) Standing() string { return Sentences(v.standing(), v.Current.Note) }

func (v Run) standing() string {
	name := v.Spec.Name
	switch approval := v.Pending(); {
	case v.Status.Ended():
		return fmt.Sprintf("%s %s at %s.", name, v.ending(), v.clock(v.EndedAt))
	case approval != nil && approval.Step == "":
		return fmt.Sprintf("%s has not started. It is waiting for %s.", name, v.awaited(approval))
	case approval != nil:
		return fmt.Sprintf("%s is at %s, waiting for %s.", name, v.position(), v.awaited(approval))
	case v.Ending != nil:
		return fmt.Sprintf("%s is cleaning up: “%s”.", name, v.Spec.Steps[min(v.Next, len(v.Spec.Steps)-1)].Title())
	case v.StopBy != "":
		return fmt.Sprintf("%s is stopping, as %s asked.", name, v.StopBy)
	case v.Status == run.Paused:
		return fmt.Sprintf("%s was paused by %s, at %s.", name, v.PauseBy, v.position())
	case v.PauseBy != "":
		return fmt.Sprintf("%s is running %s, and will pause after it.", name, v.position())
	case v.lockedOut():
		return fmt.Sprintf("%s is waiting its turn. The lock %s is held by %s.", name, v.Lock.Name, v.Lock.Holder)
	case v.Status == run.Queued:
		return name + " is queued, and about to run."
	case v.Current.LastError != "":
		return fmt.Sprintf("%s is running %s. Attempt %d failed, so it will try again.", name, v.position(), v.Current.Attempts)
	case time.Now().Before(v.Current.Until) && v.Current.Polls == 0:
		return fmt.Sprintf("%s is running %s, which waits until %s.", name, v.position(), v.clock(v.Current.Until))
	}
	return fmt.Sprintf("%s is running %s.", name, v.position())
}

func (v Run) ending() string {
	switch v.CancelReason {
	case run.ApprovalRejected:
		return "was rejected"
	case run.ApprovalTimeout:
		return "timed out waiting for approval"
	case run.Stopped:
		return "was stopped"
	}
	return string(v.Status)
}
