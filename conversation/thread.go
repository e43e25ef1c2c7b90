package conversation

import (
	"context"
	"time"

	"hubbub/store"
)

// ReplyJob delivers a thread's replies. Its key is the thread's.
const ReplyJob = "reply"

// Record returns the key of something that the thread remembers.
func (k Key) Record(parts ...string) string {
	return store.Key(append([]string{"thread", string(k)}, parts...)...)
}

// Known reports whether the bot has taken part in the thread.
func (k Key) Known(tx *store.Tx) (bool, error) {
	records, err := tx.Scan(store.Range{Prefix: k.Record(""), Limit: 1})
	return len(records) > 0, err
}

// AddRun notes that a run reports in the thread.
func (k Key) AddRun(tx *store.Tx, id string) { tx.Put(k.Record("run", id), id) }

// Runs returns the ids of the thread's latest runs, newest first.
func (k Key) Runs(tx *store.Tx) ([]string, error) {
	return tx.Values[string](store.Range{Prefix: k.Record("run", ""), Reverse: true, Limit: 20})
}

// LastRun returns the id of the thread's newest run, or "".
func (k Key) LastRun(tx *store.Tx) (string, error) {
	ids, err := tx.Values[string](store.Range{Prefix: k.Record("run", ""), Reverse: true, Limit: 1})
	if len(ids) == 0 {
		return "", err
	}
	return ids[0], err
}

// Reply is a card on its way to a thread.
type Reply struct {
	// Slot names the message. A later reply with the same slot replaces it.
	Slot string `json:"slot"`
	Card Card   `json:"card"`
	// Open is set if another organisation may read it.
	Open bool `json:"open,omitempty"`
}

// Say commits a new message along with whatever it reports.
func (k Key) Say(tx *store.Tx, card Card) { k.Show(tx, store.NewID(), card) }

// Show is Say for a message that can be replaced later.
func (k Key) Show(tx *store.Tx, slot string, card Card) { k.send(tx, Reply{Slot: slot, Card: card}) }

// SayOpenly is Say for words that may show in a channel shared with another organisation.
func (k Key) SayOpenly(tx *store.Tx, text string) {
	k.send(tx, Reply{Slot: store.NewID(), Card: Card{Text: text}, Open: true})
}

func (k Key) send(tx *store.Tx, reply Reply) {
	tx.Put(k.Record("out", store.NewID()), reply)
	tx.Wake(ReplyJob, string(k), time.Now())
}

// Sent is what became of a message.
type Sent struct {
	// ID lets the adapter edit it. It is empty if the platform refused the message.
	ID string `json:"id,omitempty"`
	// Thread is where its replies and files go.
	Thread Key `json:"thread,omitempty"`
	// At is when the post that worked began, so nobody can have seen it earlier.
	At     time.Time `json:"at,omitzero"`
	Digest string    `json:"digest,omitempty"` // of the card as it stands, if that is known and complete
	Files  int       `json:"files,omitempty"`  // how many have been uploaded
	// Values is a digest of the values in the file that holds a long card in full,
	// and Revised counts the times that they have changed.
	Values  string `json:"values,omitempty"`
	Revised int    `json:"revised,omitempty"`
}

// Sent returns the zero value for a slot that has not been delivered yet.
func (k Key) Sent(tx *store.Tx, slot string) (sent Sent, err error) {
	_, err = tx.Get(k.Record("sent", slot), &sent)
	return sent, err
}

// SetSent records a delivery.
func (k Key) SetSent(tx *store.Tx, slot string, sent Sent) { tx.Put(k.Record("sent", slot), sent) }

// Forget deletes what threads have remembered since before cutoff.
func Forget(ctx context.Context, s store.Store, cutoff time.Time) error {
	return store.Sweep(ctx, s, "thread/", cutoff, store.Discard)
}
