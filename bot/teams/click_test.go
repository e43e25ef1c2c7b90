package teams_test

import (
	"testing"
	"time"

	"hubbub/bot/teams"
	"hubbub/conversation"
	"hubbub/store"
)

var form = conversation.Form{
	Title: "Edit the request", Text: "Change *what* you need.", Submit: "Save", Action: conversation.SubmitEdit, Ref: "r2",
	Fields: []conversation.Field{
		{Name: "ref", Kind: conversation.Line, Value: "hunter2", Hint: "A branch_or_tag"},
		{Name: "reason", Kind: conversation.Lines, Optional: true},
		{Name: "size", Kind: conversation.Choice, Options: []string{"small", "large, 100%"}, Value: "large, 100%"},
		{Name: "regions", Kind: conversation.Choices, Options: []string{"eu", "us", "ap"}, Value: "eu, ap"},
		{Name: "day", Kind: conversation.Date, Value: "2027-03-31"},
		{Name: "owner", Kind: conversation.Person},
		{Name: "deputy", Kind: conversation.Person, Value: "dana"},
	},
}

func withForm(c conversation.Click) conversation.Response {
	switch {
	case c.Action != conversation.SubmitEdit:
		return conversation.Response{Form: &form}
	case c.Values["reason"] == "no":
		return conversation.Response{Errors: map[string]string{"reason": "Say more."}}
	}
	return conversation.Response{}
}

func TestNoticeIsForTheClickerAlone(t *testing.T) {
	inBubble(t, func(r *rig) {
		key := r.thread()
		card := r.post(key, approval)
		r.must(r.Click(ben, card, "Approve"))
		r.equal(r.clicks, []conversation.Click{{From: "teams:" + ben, Key: key, Action: conversation.Approve, Ref: "r1"}})
		r.equal(len(r.Messages()), 1)

		r.respond = func(conversation.Click) conversation.Response { return conversation.Response{Notice: "Not you."} }
		for _, label := range []string{"Approve", "Reject"} {
			r.must(r.Click(gil, card, label))
			r.equal([]string{last(r.Messages()).EphemeralTo, last(r.Messages()).Text}, []string{gil, "Not you."})
		}
		r.must(r.ClickOnOldClient(ben, card, "Approve"))
		r.equal(last(r.clicks), r.clicks[0])
		r.equal([]string{last(r.Messages()).Channel, last(r.Messages()).Text}, []string{r.DM(ben), "Not you."})
		r.equal([]int{len(r.Messages()), r.Current(card).Edits, len(r.messages)}, []int{4, 0, 1})
	})
}

func TestForm(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.respond = withForm
		card := r.post(r.thread(), approval)
		r.must(r.Click(ben, card, "Edit"))
		view, _ := r.Modal(ben)
		_, anasToo := r.Modal(ana)
		r.equal([]any{view.Title, anasToo}, []any{form.Title, false})

		r.restart()
		faults, err := r.Submit(ben, view, map[string]string{"reason": "no", "regions": "us,ap", "owner": ana})
		r.must(err)
		r.equal(faults, map[string]string{"reason": "Say more."})

		view, _ = r.Modal(ben)
		for range 2 { // as after a slow answer, under a new id
			faults, err = r.Submit(ben, view, map[string]string{"reason": ""})
			r.must(err)
			r.equal(len(faults), 0)
		}
		r.equal([]any{r.clicks[2].Action, r.clicks[2].Ref, r.clicks[2].Values}, []any{conversation.SubmitEdit, "r2", map[string]string{
			"ref": "hunter2", "reason": "", "size": "large, 100%", "regions": "us, ap", "day": "2027-03-31", "owner": "teams:" + ana, "deputy": "dana",
		}})
		r.equal(r.clicks[3], r.clicks[2])
		_, open := r.Modal(ben)
		r.equal([]any{open, len(r.Messages()), r.Current(card).Edits}, []any{false, 1, 0})

		kept, err := store.Begin(r.Context(), r.store).Values[conversation.Form](store.Range{Prefix: teams.KeptPrefix})
		r.must(err)
		r.equal(kept[0].Fields[0].Value, "")

		r.sweep()
		_, err = r.Submit(ben, view, nil)
		r.must(err)
		r.contains(last(r.Messages()).Text, "expired")
		r.equal(len(r.clicks), 4)
	})
}

func (r *rig) sweep() {
	r.must(store.Sweep(r.Context(), r.store, teams.KeptPrefix, time.Now().Add(time.Second), store.Discard))
}

func TestFormFromAnOrdinaryButton(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.respond = withForm
		r.must(r.Click(ben, r.post(r.thread(), approval), "Approve"))
		offer := r.Messages()[1]
		r.equal(offer.Channel, r.DM(ben))
		r.must(r.Click(ben, offer, "Open the form"))
		view, _ := r.Modal(ben)
		r.equal(view.Title, form.Title)
	})
}

func TestAnUnsavedClickOnAnOldClientIsNotAcknowledged(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.respond = func(conversation.Click) conversation.Response { return conversation.Response{Unsaved: true} }
		r.equal(r.ClickOnOldClient(ben, r.post(r.thread(), approval), "Approve") != nil, true)
	})
}
