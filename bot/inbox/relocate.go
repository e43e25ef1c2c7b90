package inbox

import (
	"cmp"
	"errors"
	"log/slog"

	"hubbub/bot"
	"hubbub/conversation"
	"hubbub/guardrails"
	"hubbub/hub/people"
	"hubbub/store"
)

// relocate queues a message again, in the thread where it should be answered.
// A command gets a thread of its own. What is asked in a channel shared with
// another organisation is answered directly, so that no value or result shows there.
func (in *Inbox) relocate(tx *store.Tx, m conversation.Message, repeat bool) error {
	if !m.Addressed {
		return nil
	}
	ctx := tx.Context()
	direct := bot.Outgoing{
		To: bot.Destination{Account: m.From}, Tag: m.ID, Repeat: repeat,
		Card: conversation.Card{Text: "You asked:", Quote: in.Assistant.Redact(m.Text)},
	}
	places := []bot.Outgoing{direct}
	if m.Command {
		shared, err := in.Deliverer.Platforms[guardrails.Platform(m.Channel)].Shared(ctx, m.Channel)
		if _, refused := errors.AsType[*bot.Refused](err); err != nil && !refused {
			return err
		} else if !shared && !refused {
			who, _ := in.Deliverer.Hub.People.Identify(ctx, m.From, people.Recent) // the assistant reports a failure
			public := direct
			public.To, public.Card.Text = bot.Destination{Channel: m.Channel}, cmp.Or(who.Name, "Someone")+" asked:"
			places = []bot.Outgoing{public, direct}
		}
	}
	explain := func(outcome string) {
		if !m.Command {
			m.Key.SayOpenly(tx, "Another organisation can read this channel, "+outcome)
		}
	}
	for _, opening := range places {
		var sent conversation.Sent
		err := in.Deliverer.Put(ctx, &sent, opening)
		if _, refused := errors.AsType[*bot.Refused](err); refused {
			slog.Warn("a thread could not be opened", "in", opening.To.String(), "reason", err)
			continue
		}
		explain("so I will answer you directly.")
		m.Key, m.Command, m.Shared = sent.Thread, false, false
		enqueue(tx, m)
		return err
	}
	explain("and I cannot write to you directly, so I did nothing.")
	return nil
}
