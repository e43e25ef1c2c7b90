// Package bot is the seam between hubbub and the chat platforms. An adapter only
// translates: package inbox handles each event once and in order, and package
// deliver decides what to post and what to edit.
package bot

import (
	"context"
	"fmt"
	"time"

	"hubbub/conversation"
	"hubbub/hub/people"
)

// Platform is an adapter's outward side. Its errors are *RateLimited, *Refused,
// or anything else for a fault that may pass.
type Platform interface {
	people.Source

	// Post sends a card that has been fitted. Its files follow through Upload.
	Post(ctx context.Context, m Outgoing) (Posted, error)
	// Edit replaces a posted card.
	Edit(ctx context.Context, id string, m Outgoing) error
	Upload(ctx context.Context, thread conversation.Key, file conversation.File) error
	// Download fetches an attachment, and fails if it is over limit bytes.
	Download(ctx context.Context, file conversation.Attachment, limit int) ([]byte, error)

	// Members lists the accounts that can read a thread.
	Members(ctx context.Context, thread conversation.Key) ([]string, error)
	// Shared reports whether another organisation can read a channel.
	Shared(ctx context.Context, channel string) (bool, error)
}

// Finder is a Platform that can find a message again when the reply to its Post
// was lost. On any other, a card gets its buttons only once its id is stored.
type Finder interface {
	// Find returns the message in m.To that has m.Tag, or the zero value.
	Find(ctx context.Context, m Outgoing) (Posted, error)
}

// Sink is an adapter's inward side.
type Sink interface {
	// Accept stores a message. Only once it has, may the adapter acknowledge it.
	// A command may be answered at once, with a card for its sender alone.
	Accept(ctx context.Context, m conversation.Message) (*conversation.Card, error)
	// Press acts on a click, and returns once the effect is stored.
	Press(ctx context.Context, c conversation.Click) conversation.Response
	// Home returns someone's overview: what waits for them, and what they may run.
	Home(ctx context.Context, account string) ([]conversation.Card, error)
}

// Destination is one of a thread, a channel to open a thread in, or an account
// to write to directly.
type Destination struct {
	Thread  conversation.Key `json:"thread,omitempty"`
	Channel string           `json:"channel,omitempty"`
	Account string           `json:"account,omitempty"`
}

// String returns whichever is set.
func (d Destination) String() string { return string(d.Thread) + d.Channel + d.Account }

// Outgoing is a card to post.
type Outgoing struct {
	To   Destination
	Card conversation.Card
	// Tag is unique to the message, and the same for each try.
	Tag string
	// Repeat is set if an earlier try may have got through, so that package
	// deliver asks a Finder first.
	Repeat bool
	// Since is a time before the first try, if one is known: a Finder need look no further back.
	Since time.Time
	// Progress is set if the card only says how far a run has got, so that a
	// platform may put it off for other messages.
	Progress bool
}

// Posted is a message that the platform has.
type Posted struct {
	ID string
	// Thread is the conversation that the message is in, or has opened.
	Thread conversation.Key
}

// RateLimited means that the call had no effect, and must not be repeated yet.
type RateLimited struct{ Until time.Time }

func (e *RateLimited) Error() string {
	return fmt.Sprintf("rate limited for %s", time.Until(e.Until).Round(time.Second))
}

// Refused means that trying again will not help. Reason is meant for people, and
// names the mend if there is one.
type Refused struct{ Reason string }

func (e *Refused) Error() string { return e.Reason }
