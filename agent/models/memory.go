package models

import (
	"context"
	"slices"
	"strings"

	"hubbub/agent/llm"
	"hubbub/conversation"
	"hubbub/store"
)

// MemoryPrefix starts the key of every conversation's record.
const MemoryPrefix = "ai-memory/"

const (
	maxMemoryBytes = 128 << 10
	maxTurns       = 200
	// maxAbridged is in characters, of up to four bytes: a question and an answer still fit the memory.
	maxAbridged = 15_000
)

// A turn is what one call added to a conversation. It outlasts its messages, so
// that the call is still known if it comes again.
type turn struct {
	Call     string        `json:"call"`
	Messages []llm.Message `json:"messages,omitempty"`
}

// memoryKey is empty for a step without a conversationKey.
func (s *Session) memoryKey() string {
	key, owner := strings.TrimSpace(s.call.Text("conversationKey")), "of "+s.call.Requester
	if key == "" {
		return ""
	}
	if s.call.With["shareConversation"] == true {
		owner = "shared"
	}
	// A template can make a key of any length, and out of a secret.
	return MemoryPrefix + store.Digest(s.call.Workspace, owner, key)
}

// History is what other calls have said under the step's conversationKey.
func (s *Session) History(ctx context.Context) ([]llm.Message, error) {
	key := s.memoryKey()
	if key == "" {
		return nil, nil
	}
	var turns []turn
	err := s.call.Host.Persist(func() error {
		_, err := store.Begin(ctx, s.set.Store).Get(key, &turns)
		return err
	})
	if err != nil {
		return nil, err
	}
	var history []llm.Message
	for _, t := range turns {
		if t.Call != s.call.ID {
			history = append(history, t.Messages...)
		}
	}
	return history, nil
}

// Remember adds the call's turn to the conversation, or replaces the one that an earlier attempt added.
func (s *Session) Remember(ctx context.Context, messages ...llm.Message) error {
	key := s.memoryKey()
	if key == "" || len(messages) == 0 {
		return nil
	}
	added := turn{Call: s.call.ID, Messages: s.memorable(messages)}
	add := func(tx *store.Tx) error {
		var turns []turn
		if _, err := tx.Get(key, &turns); err != nil {
			return err
		}
		if i := slices.IndexFunc(turns, func(t turn) bool { return t.Call == added.Call }); i >= 0 {
			turns[i] = added
		} else {
			turns = append(turns, added)
		}
		tx.Put(key, trim(turns))
		return nil
	}
	return s.call.Host.Persist(func() error { return store.Update(ctx, s.set.Store, add) })
}

// memorable keeps what any provider can read, without secrets. Of a turn that
// would not fit the memory, it keeps the start of the question and of the answer.
func (s *Session) memorable(messages []llm.Message) []llm.Message {
	kept := make([]llm.Message, len(messages))
	for i, m := range messages {
		m.Files, m.Echo = nil, nil
		kept[i] = masker(s.call.Host.Mask).message(m)
	}
	if size(kept) <= maxMemoryBytes {
		return kept
	}
	return []llm.Message{
		{Role: llm.User, Text: conversation.Clip(kept[0].Text, maxAbridged)},
		{Role: llm.Assistant, Text: conversation.Clip(kept[len(kept)-1].Text, maxAbridged)},
	}
}

func trim(turns []turn) []turn {
	turns = turns[max(0, len(turns)-maxTurns):]
	total := 0
	for i, t := range slices.Backward(turns) {
		if total += size(t.Messages); total > maxMemoryBytes {
			turns[i].Messages = nil
		}
	}
	return turns
}

func size(messages []llm.Message) int { return llm.Request{Messages: messages}.Size() }
