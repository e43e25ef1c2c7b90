package assistant

import (
	"context"
	"fmt"
	"slices"

	"hubbub/conversation"
	"hubbub/guardrails"
	"hubbub/hub"
	"hubbub/hub/engine"
	"hubbub/store"
)

// Remote puts to a person what another assistant proposes in their name.
type Remote struct {
	*Assistant
	// Tell writes to an account directly, and returns the chat that it wrote in.
	Tell func(ctx context.Context, account string, card conversation.Card) (conversation.Key, error)
}

// AskToControl asks in the account's direct chat what "stop" or "retry" would
// have asked there. It never replaces an open question, for a "yes" that was
// meant for that one could land on this.
func (r Remote) AskToControl(ctx context.Context, account string, verb engine.Verb, v hub.View) error {
	// Only posting reveals the chat. It is remembered so that a repeated call posts nothing.
	chatKey := store.Key("direct-chat", account)
	m := conversation.Message{From: account}
	tx := store.Begin(ctx, r.Hub.Store)
	if known, err := tx.Get(chatKey, &m.Key); err != nil {
		return err
	} else if known {
		if t, err := r.opening(tx, m, verb, v.ID); t == nil {
			return err
		}
	}
	var err error
	m.Key, err = r.Tell(ctx, account, conversation.Card{Text: fmt.Sprintf("An assistant that holds your MCP token proposes to %s a run of %s.", verb, v.Spec.Name)})
	if err != nil {
		return err
	}
	ctx = store.Outlast(ctx) // the question has been announced
	tx = store.Begin(ctx, r.Hub.Store)
	tx.Put(chatKey, m.Key)
	if err := tx.Commit(); err != nil {
		return err
	}
	return store.Update(ctx, r.Hub.Store, func(tx *store.Tx) error {
		t, err := r.opening(tx, m, verb, v.ID)
		if t != nil {
			t.askToControl(verb, []hub.View{v})
		}
		return err
	})
}

// opening returns a turn in which to ask. It is nil if that very question is
// open already, and nil with a refusal if another is.
func (r Remote) opening(tx *store.Tx, m conversation.Message, verb engine.Verb, runID string) (*turn, error) {
	t, err := r.newTurn(tx, m)
	if err == nil {
		t.draft, err = loadDraft(tx, m.Key, t.who.ID)
	}
	switch {
	case err != nil:
		return nil, err
	case t.draft == nil || t.draft.Question.expired():
		return t, nil
	case t.draft.Verb == verb && slices.Equal(t.draft.Question.Options, []string{runID}):
		return nil, nil
	}
	return nil, guardrails.Errorf(guardrails.Conflict,
		"Nothing has changed: %s has another question open in their direct chat with hubbub. They have to answer or cancel it first.", t.who.Name)
}
