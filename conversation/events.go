// Package conversation is chat without a platform: what comes in, what goes out,
// and what a thread remembers.
package conversation

import (
	"strings"
	"time"

	"hubbub/guardrails"
)

// Key names a conversation: a thread, or an unthreaded direct chat. It is
// slack:TEAM:CHANNEL:THREAD_TS, slack:TEAM:CHANNEL, teams:TENANT:CONVERSATION or
// web:THREAD.
type Key string

// Platform returns the key's first part.
func (k Key) Platform() string { return guardrails.Platform(string(k)) }

// Channel returns the conversation's place as the config names it, or "" in the web chat.
func (k Key) Channel() string {
	parts := strings.SplitN(string(k), ":", 3)
	if len(parts) < 3 {
		return ""
	}
	threadMark := ":"
	if parts[0] == "teams" {
		threadMark = ";" // its ids have colons of their own
	}
	channel, _, _ := strings.Cut(parts[2], threadMark)
	return parts[0] + ":" + channel
}

// Message is something that a person wrote.
type Message struct {
	// ID is the same for every delivery of one message, under whichever event.
	ID  string `json:"id"`
	Key Key    `json:"key"`
	// Channel is the place as the config names it, such as slack:C0PROD.
	Channel string `json:"channel"`
	// From is an account, such as slack:U024BE7LH.
	From string `json:"from"`
	// Text is as typed: without markup or the bot's own mention, and with other
	// people's mentions as @slack:U024BE7LH.
	Text  string       `json:"text"`
	Files []Attachment `json:"files,omitempty"`
	// Addressed is set for a mention, a direct message or a command. Other
	// messages are replies that the bot only overhears.
	Addressed bool `json:"addressed,omitempty"`
	// Shared is set if another organisation can read the channel.
	Shared bool `json:"shared,omitempty"`
	// Command is set for a slash command, which has no thread until the bot opens one.
	Command bool `json:"command,omitempty"`
	// SentAt is by the platform's clock, and ReceivedAt, which the inbox sets, by ours.
	SentAt     time.Time `json:"sentAt,omitzero"`
	ReceivedAt time.Time `json:"receivedAt"`
}

// Attachment is a file that came with a message, and is fetched only if wanted.
type Attachment struct {
	Name string `json:"name"`
	Size int    `json:"size,omitempty"`
	// Ref tells the adapter where to get it.
	Ref string `json:"ref"`
}

// Click is a button pressed, or a form submitted.
type Click struct {
	From string
	// Key is where it happened, if the platform says. It serves only the audit log.
	Key Key
	// Action and Ref are those of the Button or Form.
	Action Action
	Ref    string
	// Values are a form's fields by name. A field that was left empty is "".
	Values map[string]string
}

// Response is what the clicker alone is shown, at once. Most clicks have none:
// their effect shows in the thread.
type Response struct {
	Notice string
	Form   *Form
	// Errors, by field name, keep a submitted form open.
	Errors map[string]string
	// Unsaved is set if a passing fault kept the click from being stored, so it must not be acknowledged.
	Unsaved bool
}
