// Package notice lets the hub tell people something that is not part of a run's
// own messages. It is committed with its cause, and delivered afterwards.
package notice

import (
	"time"

	"hubbub/store"
)

// Job delivers one notice. Its key is the notice's id.
const Job = "notice"

// Notice is plain text for a channel, or for people directly, or for both.
type Notice struct {
	Text    string `json:"text"`
	Channel string `json:"channel,omitempty"`
	// People are names, groups, emails or accounts.
	People []string `json:"people,omitempty"`
}

// Key is where a notice is kept until it has been delivered.
func Key(id string) string { return store.Key("notice", id) }

// Send commits the notice along with tx.
func (n Notice) Send(tx *store.Tx) {
	id := store.NewID()
	tx.Put(Key(id), n)
	tx.Wake(Job, id, time.Now())
}
