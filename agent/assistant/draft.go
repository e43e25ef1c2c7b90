package assistant

import (
	"context"
	"time"

	"hubbub/conversation"
	"hubbub/hub/data"
	"hubbub/hub/engine"
	"hubbub/hub/input"
	"hubbub/hub/schedule"
	"hubbub/store"
)

const (
	questionLife = time.Hour
	expiryJob    = "question"
)

// stage is the kind of question that a draft waits on.
type stage string

const (
	choosing    stage = "choosing"    // which automation
	filling     stage = "filling"     // an input's value
	confirming  stage = "confirming"  // whether to run
	controlling stage = "controlling" // whether to stop, pause, resume or retry a run
	clocking    stage = "clocking"    // at what time of day
	picking     stage = "picking"     // which schedule
)

// A draft is one person's unfinished request in one thread.
type draft struct {
	// Request is the message that began it.
	Request conversation.Message `json:"request"`
	Who     string               `json:"who"`

	Automation string      `json:"automation,omitempty"`
	Definition string      `json:"definition,omitempty"` // the digest that was shown for confirmation
	Inputs     data.Object `json:"inputs,omitempty"`
	// Secrets are sealed, and come from forms alone.
	Secrets data.Object `json:"secrets,omitempty"`
	// Listed names the live choices whose options the request has been read against.
	Listed []string `json:"listed,omitempty"`
	// Doubts are values that were given but not understood. They are asked about
	// even for an input with a default.
	Doubts []input.Problem `json:"doubts,omitempty"`
	// Unsure has even a read-only automation confirmed.
	Unsure bool        `json:"unsure,omitempty"`
	Verb   engine.Verb `json:"verb,omitempty"`
	// When makes it a schedule.
	When *schedule.Timing `json:"when,omitempty"`
	// Change makes it a change to a schedule or a webhook, and no request for a run.
	Change *change `json:"change,omitempty"`

	Question question `json:"question"`
}

// A question never changes. Asking anything else takes a new one with a new id,
// so that an answer cannot land on what its giver has not seen.
type question struct {
	ID    string            `json:"id"`
	Stage stage             `json:"stage"`
	Card  conversation.Card `json:"card"`
	Input string            `json:"input,omitempty"`
	// Options are the automations, values, runs or schedules on offer.
	Options []string `json:"options,omitempty"`
	// After is when the message that led to it was sent, by the platform's clock.
	After     time.Time `json:"after,omitzero"`
	ExpiresAt time.Time `json:"expiresAt"`
}

func draftKey(thread conversation.Key, who string) string { return thread.Record("draft", who) }

func questionKey(id string) string { return store.Key("question", id) }

func loadDraft(tx *store.Tx, thread conversation.Key, who string) (*draft, error) {
	return draftAt(tx, draftKey(thread, who))
}

func draftAt(tx *store.Tx, key string) (d *draft, err error) {
	_, err = tx.Get(key, &d)
	return d, err
}

// draftOf returns the draft that waits on a question, or nil.
func draftOf(tx *store.Tx, questionID string) (*draft, error) {
	var key string
	if found, err := tx.Get(questionKey(questionID), &key); !found || err != nil {
		return nil, err
	}
	return draftAt(tx, key)
}

func (t *turn) newDraft() *draft {
	return &draft{Request: t.message, Who: t.who.ID, Inputs: data.Object{}}
}

// ask puts a question, in place of any that the person had here.
func (t *turn) ask(d *draft, q question) {
	t.close("")
	q.ID, q.After, q.ExpiresAt = store.NewID(), t.message.SentAt, time.Now().Add(questionLife)
	q.Card = q.Card.Masked(t.Hub.Masker.Text)
	q.Card.Buttons = append(q.Card.Buttons, conversation.Button{Label: "Cancel", Action: conversation.Cancel})
	for i, button := range q.Card.Buttons {
		q.Card.Buttons[i].Ref = conversation.Ref(q.ID, button.Ref)
	}
	asked := *d
	asked.Question = q
	thread := d.Request.Key
	t.tx.Put(draftKey(thread, d.Who), asked)
	t.tx.Put(questionKey(q.ID), draftKey(thread, d.Who))
	t.tx.Wake(expiryJob, q.ID, q.ExpiresAt)
	thread.Show(t.tx, q.ID, q.Card)
	t.draft, t.said = &asked, append(t.said, q.Card.Plain())
}

// close ends the person's draft, if they have one.
func (t *turn) close(note string) {
	if t.draft != nil {
		t.draft.close(t.tx, note)
		t.draft = nil
	}
}

func (t *turn) closeConfirmed() { t.close("Confirmed by " + t.who.Name + ".") }

func (d *draft) close(tx *store.Tx, note string) {
	card := d.Question.Card
	card.Buttons, card.Note = nil, note
	d.Request.Key.Show(tx, d.Question.ID, card)
	tx.Delete(draftKey(d.Request.Key, d.Who))
	tx.Delete(questionKey(d.Question.ID))
}

const expiredNote = "This question has expired. Ask again if you still want it."

func (q question) expired() bool { return !time.Now().Before(q.ExpiresAt) }

// Work closes questions as they expire, until ctx ends.
func (a *Assistant) Work(ctx context.Context) error {
	return a.Hub.Store.Work(ctx, expiryJob, 16, func(ctx context.Context, job store.Job) (again time.Time, err error) {
		err = store.Update(ctx, a.Hub.Store, func(tx *store.Tx) error {
			d, err := draftOf(tx, job.Key)
			switch again = (time.Time{}); {
			case d == nil:
			case d.Question.expired():
				d.close(tx, expiredNote)
			default:
				again = d.Question.ExpiresAt
			}
			return err
		})
		return again, err
	})
}
