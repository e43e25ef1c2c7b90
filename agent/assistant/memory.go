package assistant

import (
	"strings"

	"hubbub/agent/llm"
	"hubbub/conversation"
)

// Bounds of what a thread remembers for the model, in bytes.
const (
	maxMemory    = 6000
	maxUtterance = 1000
)

// memoryKey is one person's, since what they were told may be hidden from the others.
func (t *turn) memoryKey() string { return t.message.Key.Record("memory", t.who.ID) }

func (t *turn) recall() (history []llm.Message, err error) {
	_, err = t.tx.Get(t.memoryKey(), &history)
	return history, err
}

// remember keeps the turn for later follow-ups, also if code settled it.
func (t *turn) remember() error {
	if t.Model == nil || len(t.said) == 0 || t.message.Text == "" {
		return nil
	}
	history, err := t.recall()
	utterance := func(role llm.Role, text string) llm.Message {
		return llm.Message{Role: role, Text: conversation.Clip(t.Hub.Masker.Text(text), maxUtterance)}
	}
	history = append(history, utterance(llm.User, t.message.Text), utterance(llm.Assistant, strings.Join(t.said, "\n")))
	t.tx.Put(t.memoryKey(), llm.Trim(history, maxMemory))
	return err
}
