package assistant

import (
	"cmp"
	"context"
	"log/slog"
	"strconv"

	"hubbub/conversation"
	"hubbub/guardrails"
	"hubbub/hub/audit"
	"hubbub/hub/engine"
	"hubbub/store"
)

// Press acts on a click. The card that was clicked changes only once the effect
// is stored, so it never shows a decision that was not saved.
func (a *Assistant) Press(ctx context.Context, c conversation.Click) (response conversation.Response) {
	err := store.Update(ctx, a.Hub.Store, func(tx *store.Tx) error {
		t, err := a.newTurn(tx, conversation.Message{From: c.From, Key: c.Key})
		if err == nil {
			t.who.Where = cmp.Or(t.who.Where, guardrails.Platform(c.From))
			response, err = t.press(c)
		}
		return err
	})
	if refusal, ok := guardrails.AsError(err); ok {
		return conversation.Response{Notice: a.Hub.Masker.Text(refusal.Message), Unsaved: refusal.Retryable}
	} else if err != nil {
		// A database that was lost in the middle of a commit may have kept it.
		slog.Error("a click could not be stored", "action", c.Action, "error", err)
		return conversation.Response{Notice: "I could not save that. Unless the card changes in a moment, nothing was done: please try again.", Unsaved: true}
	}
	return response
}

func (t *turn) press(c conversation.Click) (response conversation.Response, err error) {
	id, part := conversation.SplitRef(c.Ref)
	ballot := engine.Ballot{By: t.who, Run: id, Approval: part}
	switch c.Action {
	case conversation.Approve:
		_, err = t.Hub.Decide(t.tx, engine.Decision{Ballot: ballot, Approve: true})
	case conversation.Reject:
		// Rejecting takes effect at once, whether or not the form is ever sent.
		r, err := t.Hub.Decide(t.tx, engine.Decision{Ballot: ballot})
		if err != nil || r.Approval(part).Confirms {
			return response, err
		}
		response.Form = &conversation.Form{
			Title: "Rejected", Text: "The request is rejected. You can tell the requester why.", Submit: "Send",
			Fields: []conversation.Field{{Name: "Reason", Kind: conversation.Lines, Optional: true}},
			Action: conversation.SubmitReason, Ref: c.Ref,
		}
	case conversation.SubmitReason:
		if c.Values["Reason"] != "" {
			_, err = t.Hub.GiveReason(t.tx, ballot, c.Values["Reason"])
		}
	case conversation.Edit, conversation.SubmitEdit:
		return t.editApproval(c, ballot)
	case conversation.Stop:
		_, err = t.Hub.Control(t.tx, t.who, id, engine.Stop)
	case conversation.Resume:
		_, err = t.Hub.Control(t.tx, t.who, id, engine.Resume)
	case conversation.Retry:
		r, err := t.Hub.Control(t.tx, t.who, id, engine.Retry)
		if err == nil && strconv.Itoa(r.Round()-1) != part { // a double click, after a retry that failed at once
			err = guardrails.Errorf(guardrails.Conflict, "That failure has already been retried.")
		}
		return response, err
	default:
		return t.pressQuestion(c, id, part)
	}
	return response, err
}

func (t *turn) pressQuestion(c conversation.Click, id, part string) (response conversation.Response, err error) {
	d, err := draftOf(t.tx, id)
	switch {
	case err != nil:
		return response, err
	case d == nil || d.Question.expired():
		return response, guardrails.Errorf(guardrails.Conflict, "That question has been answered, changed or has expired, so this did nothing.")
	case d.Who != t.who.ID:
		return response, t.Hub.Audit.Refusal(t.ctx, t.who.Sign(audit.Entry{Automation: d.Automation}),
			guardrails.Errorf(guardrails.Forbidden, "That question is for the person who asked. You can make a request of your own."))
	}
	q := d.Question
	t.draft, t.message.Key, t.message.Channel, t.message.SentAt = d, d.Request.Key, d.Request.Channel, q.After
	t.who.Where = string(d.Request.Key)
	switch option, unnumbered := strconv.Atoi(part); {
	case c.Action == conversation.Cancel:
		t.close("Cancelled by " + t.who.Name + ".")
	case c.Action == conversation.Confirm && (q.Stage == confirming || q.Stage == controlling):
		err = t.confirm()
	case c.Action == conversation.Choose && unnumbered == nil && option >= 0 && option < len(q.Options):
		err = t.choose(option)
	case c.Action == conversation.Fill || c.Action == conversation.SubmitFill:
		response, err = t.editDraft(c)
	default:
		err = guardrails.Errorf(guardrails.Validation, "I don't know that button.")
	}
	if refusal, ok := guardrails.AsError(err); ok && !refusal.Retryable { // the request is over, and the thread should know
		t.close("")
		t.say(conversation.Card{Text: refusal.Message})
		return conversation.Response{}, nil
	}
	return response, err
}
