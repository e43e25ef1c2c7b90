package assistant

import (
	"fmt"
	"slices"
	"strings"

	"hubbub/conversation"
	"hubbub/conversation/present"
	"hubbub/guardrails"
	"hubbub/hub"
	"hubbub/hub/engine"
	"hubbub/hub/run"
	"hubbub/hub/search"
)

const recentRuns = 20

// aboutRun answers a question about a run, or asks whether to control one. It
// reports false if the message is better taken as a request.
func (t *turn) aboutRun(intent intent, reading Reading) (done bool, err error) {
	meant, others, err := t.resolve(intent)
	switch {
	case err != nil:
		return true, err
	case meant == nil && others == nil:
		otherwise := intent.kind != control && (intent.loose || reading.Certain || t.Model != nil) || reading.names(intent.lead)
		if otherwise && intent.topic != "" && (intent.loose || !intent.pointing) {
			return false, nil
		}
		if !intent.quiet {
			t.say(conversation.Card{Text: "I can't find a run like that among those you can see."})
		}
		return true, nil
	case intent.kind == control && meant == nil:
		if !intent.quiet || !t.message.Addressed {
			t.say(conversation.Card{Text: fmt.Sprintf("There is nothing to %s. %s", intent.verb, t.present(others[0]).Standing())})
		}
		return true, nil
	case intent.kind == control:
		t.askToControl(intent.verb, meant)
		return true, nil
	case meant == nil:
		meant = others
	}
	draw := t.present(meant[0]).Account
	if intent.kind == logs {
		draw = t.present(meant[0]).Logs
	}
	card, err := draw(t.tx)
	for _, other := range meant[1:min(len(meant), maxCandidates)] {
		if !other.Status.Ended() {
			card.Note = present.Sentences(card.Note, "Also: "+t.present(other).Standing())
		}
	}
	t.say(card)
	return true, err
}

func (t *turn) present(view hub.View) present.Run {
	return present.Run{View: view, Zone: t.Hub.ZoneOf(t.who.Person)}
}

// resolve finds the runs that "that sync" or "the job" can mean, newest first,
// in the nearest circle that has any: the thread, the person's own, and then
// all that are under way. Others fit the words, but not what is asked of them.
func (t *turn) resolve(intent intent) (meant, others []hub.View, err error) {
	circles := []func() ([]hub.View, error){t.threadRuns, t.ownRuns, t.activeRuns}
	if intent.runID != "" {
		circles = []func() ([]hub.View, error){func() ([]hub.View, error) { return t.readable([]string{intent.runID}) }}
	} else if !t.message.Addressed {
		circles = circles[:1]
	}
	for i, circle := range circles {
		views, err := circle()
		if err != nil {
			return nil, nil, err
		}
		views = matching(views, intent.topic)
		if meant = slices.DeleteFunc(slices.Clone(views), func(v hub.View) bool { return !intent.suits(v.Run) }); len(meant) > 0 {
			return meant, nil, nil
		}
		if others == nil && len(views) > 0 {
			if others = views; i == 0 && intent.topic == "" && !intent.failure {
				break // "it", in a thread with runs, is one of those
			}
		}
	}
	return nil, others, nil
}

func (i intent) suits(r *run.Run) bool {
	switch {
	case i.kind == control:
		return i.verb.AppliesTo(r) == nil
	case i.failure:
		return r.Status == run.Failed || r.Status == run.Cancelled || r.Noted > 0
	}
	return i.kind == logs || !r.Status.Ended()
}

func (t *turn) threadRuns() ([]hub.View, error) {
	ids, err := t.message.Key.Runs(t.tx)
	if err != nil {
		return nil, err
	}
	return t.readable(ids)
}

func (t *turn) ownRuns() ([]hub.View, error) {
	views, _, err := t.Hub.Runs(t.ctx, t.who.Person, hub.Query{Requester: t.who.ID, Limit: recentRuns})
	return views, err
}

func (t *turn) activeRuns() (all []hub.View, err error) {
	for _, status := range []run.Status{run.Running, run.Paused, run.AwaitingApproval, run.Failed} {
		views, _, err := t.Hub.Runs(t.ctx, t.who.Person, hub.Query{Status: status, Limit: recentRuns})
		if err != nil {
			return nil, err
		}
		all = append(all, views...)
	}
	return all, nil
}

// readable reads apart from the turn's transaction, which a run that moves on must not void.
func (t *turn) readable(ids []string) (views []hub.View, err error) {
	for _, id := range ids {
		view, err := t.Hub.Run(t.reads(), t.who.Person, id)
		if err == nil {
			views = append(views, view)
		} else if !guardrails.IsType(err, guardrails.NotFound) {
			return nil, err
		}
	}
	return views, nil
}

// matching keeps the runs that fit the words about as well as the best one does.
func matching(views []hub.View, words string) []hub.View {
	if words == "" || len(views) == 0 {
		return views
	}
	docs := make([]search.Document, len(views))
	for i, v := range views {
		docs[i] = search.Document{ID: v.Spec.ID, Name: v.Spec.Name, Description: v.Spec.Description, Tags: slices.Clone(v.Spec.Tags)}
		for _, fact := range present.Values(v.Spec.Inputs, v.Inputs) {
			docs[i].Tags = append(docs[i].Tags, conversation.Clip(fact.Value, 100))
		}
	}
	hits := search.NewIndex(docs).Search(words, len(docs), nil).Hits
	hits = slices.DeleteFunc(slices.Clone(hits), func(hit search.Hit) bool { return hit.Score < 0.8*hits[0].Score })
	slices.SortFunc(hits, func(a, b search.Hit) int { return a.Doc - b.Doc })
	kept := make([]hub.View, len(hits))
	for i, hit := range hits {
		kept[i] = views[hit.Doc]
	}
	return kept
}

func (t *turn) askToControl(verb engine.Verb, views []hub.View) {
	d, label := t.newDraft(), strings.ToUpper(string(verb[:1]))+string(verb[1:])
	d.Verb = verb
	q := question{Stage: controlling}
	if v := views[0]; len(views) == 1 {
		q.Options = []string{v.ID}
		q.Card = conversation.Card{
			Text: fmt.Sprintf("%s %s?", label, t.identify(v)), Note: t.present(v).Standing(),
			Buttons: []conversation.Button{{Label: label, Action: conversation.Confirm, Style: conversation.Primary}},
		}
		t.ask(d, q)
		return
	}
	q.Card.Text = fmt.Sprintf("Which one should I %s?", verb)
	for i, v := range views[:min(len(views), maxCandidates)] {
		q.Options = append(q.Options, v.ID)
		q.Card.Text += fmt.Sprintf("\n%d. %s", i+1, t.identify(v))
		q.Card.Buttons = append(q.Card.Buttons, optionButton(fmt.Sprintf("%s %d", label, i+1), i))
	}
	t.ask(d, q)
}

// identify tells a run from others like it.
func (t *turn) identify(v hub.View) string {
	name := v.Spec.Name
	if values := present.Values(v.Spec.Inputs, v.Inputs); len(values) > 0 {
		name += " with " + present.Inline(values[:min(len(values), 3)])
	}
	return fmt.Sprintf("%s, which %s asked for at %s", name, v.Requester.Name, v.CreatedAt.In(t.Hub.ZoneOf(t.who.Person)).Format("15:04 on 2 Jan"))
}

func (t *turn) control(id string) error {
	if _, err := t.Hub.Control(t.tx, t.who, id, t.draft.Verb); err != nil {
		return err
	}
	r, a, err := t.Hub.Load(t.tx, id)
	if err != nil {
		return err
	}
	if r.Origin.Thread != string(t.draft.Request.Key) { // or the run's own messages say it
		t.say(conversation.Card{Text: t.present(hub.View{Run: r, Spec: a}).Standing()})
	}
	t.closeConfirmed()
	return nil
}
