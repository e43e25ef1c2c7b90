// Package assistant holds up hubbub's end of a conversation: it understands a
// request, finds the automation, fills in its inputs and has it confirmed.
// Code settles all that it can. A model, if there is one, only proposes.
package assistant

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"hubbub/agent/fill"
	"hubbub/agent/llm"
	"hubbub/conversation"
	"hubbub/guardrails"
	"hubbub/hub"
	"hubbub/hub/catalog"
	"hubbub/hub/engine"
	"hubbub/hub/people"
	"hubbub/hub/spec"
	"hubbub/store"
)

// Config is the config's `assistant`.
type Config struct {
	Provider     string           `yaml:"provider"`
	Model        string           `yaml:"model"`
	Instructions string           `yaml:"instructions"`
	Timeout      guardrails.Limit `yaml:"timeoutSeconds"`
}

// Channel is one entry of the config's `channels`.
type Channel struct {
	Workspaces   []string `yaml:"workspaces"`
	Collections  []string `yaml:"collections"`
	Instructions string   `yaml:"instructions"`
}

func (c Channel) narrow(keep catalog.Filter) catalog.Filter {
	among := func(names []string, name string) bool {
		return len(names) == 0 || slices.ContainsFunc(names, func(n string) bool { return strings.EqualFold(n, name) })
	}
	return func(a *spec.Automation) bool {
		return among(c.Workspaces, a.Workspace) && among(c.Collections, a.Collection) && keep(a)
	}
}

// Assistant answers messages and clicks.
type Assistant struct {
	Hub      *hub.Hub
	Config   Config
	Channels map[string]Channel
	// Model is nil if there is none.
	Model llm.Model
	// SignIn returns a short-lived link to the console, which works once tx has committed.
	SignIn func(tx *store.Tx, who guardrails.Person) (string, error)
	// Download fetches a file that came with a message in a thread.
	Download func(ctx context.Context, thread conversation.Key, file conversation.Attachment) ([]byte, error)

	modelFailures atomic.Int32 // in a row
	modelRests    atomic.Int64 // until this Unix time
}

// Postponed asks for the message to be handled again later.
type Postponed struct{ Until time.Time }

func (*Postponed) Error() string { return "the message has to wait" }

// A turn is the handling of one message or click.
type turn struct {
	*Assistant
	ctx     context.Context
	tx      *store.Tx
	who     engine.Caller
	message conversation.Message
	// draft is the person's unfinished request in this thread, if they have one.
	draft *draft
	said  []string
}

func (a *Assistant) newTurn(tx *store.Tx, m conversation.Message) (*turn, error) {
	who, err := a.Hub.People.Identify(tx.Context(), m.From, people.Recent)
	m.Text = fill.Clean(a.Hub.Masker.Text(m.Text))
	return &turn{Assistant: a, ctx: tx.Context(), tx: tx, message: m, who: engine.Caller{Person: who, Where: string(m.Key)}}, err
}

// Handle answers a message, all within tx. Overtook says that it is a "stop"
// which has voided earlier messages that were still waiting.
func (a *Assistant) Handle(tx *store.Tx, m conversation.Message, overtook bool) error {
	const patience = time.Minute
	t, err := a.newTurn(tx, m)
	if err == nil {
		err = t.answer(overtook)
	}
	if refusal, ok := guardrails.AsError(err); ok {
		if waited := time.Since(m.ReceivedAt); refusal.Retryable && waited < patience {
			return &Postponed{time.Now().Add(max(waited, time.Second))}
		}
		t.close("")
		t.say(conversation.Card{Text: refusal.Message})
	} else if err != nil {
		return err
	}
	return t.remember()
}

func (t *turn) answer(overtook bool) (err error) {
	if t.draft, err = loadDraft(t.tx, t.message.Key, t.who.ID); err != nil {
		return err
	}
	if !t.message.Addressed && strings.HasPrefix(t.message.Text, "@") && !t.asksForPerson() {
		return nil // it is meant for someone else
	}
	intent := classify(t.message.Text)
	if t.draft != nil {
		if done, err := t.carryOn(intent); done || err != nil {
			return err
		}
	}
	if overtook {
		t.say(conversation.Card{Text: "I have dropped your last message, so it will start nothing."})
		intent.quiet = true
	}
	intent.quiet = intent.quiet || !t.message.Addressed
	return t.begin(intent)
}

// begin handles a message that is not the answer to a question.
func (t *turn) begin(intent intent) error {
	if done, err := t.signIn(intent); done || err != nil {
		return err
	}
	if done, err := t.aboutSchedules(intent); done || err != nil {
		return err
	}
	reading := t.read(intent)
	if done, err := t.continueAgent(intent, reading); done || err != nil {
		return err
	}
	if intent.kind == yes || intent.kind == no || intent.kind == thanks {
		if !intent.quiet {
			t.say(conversation.Card{Text: smallTalk[intent.kind]})
		}
		return nil
	}
	switch {
	case reading.overrides(intent):
	case intent.kind == control || intent.kind == status || intent.kind == logs:
		if done, err := t.aboutRun(intent, reading); done || err != nil || intent.quiet {
			return err
		}
	case intent.informs():
		card, err := t.inform(intent)
		if card != nil && (!intent.quiet || intent.topic == "") {
			t.say(*card)
		}
		if card != nil || err != nil {
			return err
		}
	}
	if intent.quiet && !reading.Exact {
		return nil // people talk to each other in the bot's threads too
	}
	return t.request(reading, t.newDraft())
}

var smallTalk = map[intentKind]string{
	yes:    "I have no open question for you here, so that confirms nothing. Tell me what you would like to run.",
	no:     "All right. There is nothing of yours waiting here.",
	thanks: "You're welcome.",
}

func (t *turn) visible() catalog.Filter {
	return t.Channels[t.message.Channel].narrow(t.Hub.Visible(t.ctx, t.who.Person))
}

func (t *turn) read(intent intent) Reading {
	return read(t.Hub.Catalog, t.visible(), t.message.Text, intent, t.Hub.InputContext(t.ctx, t.who.Person))
}

func (t *turn) say(card conversation.Card) {
	t.message.Key.Say(t.tx, card.Masked(t.Hub.Masker.Text))
	t.said = append(t.said, cmp.Or(card.Plain(), "…"))
}

func (t *turn) reads() *store.Tx { return store.Begin(t.ctx, t.Hub.Store) }
