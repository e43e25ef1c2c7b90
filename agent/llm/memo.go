package llm

import (
	"bytes"
	"slices"
)

// A Memo keeps what was made of each message of one conversation, which is sent
// again with every request. A nil Memo keeps nothing.
type Memo[T any] struct {
	from []Message
	made []T
}

// Map converts the messages, but for those at the start that it was given last
// time. The result is good until the next call.
func (m *Memo[T]) Map(messages []Message, convert func(Message) T) []T {
	if m == nil {
		m = new(Memo[T])
	}
	kept := 0
	for kept < min(len(m.from), len(messages)) && m.from[kept].equal(messages[kept]) {
		kept++
	}
	m.from, m.made = append(m.from[:kept], messages[kept:]...), m.made[:kept]
	for _, message := range messages[kept:] {
		m.made = append(m.made, convert(message))
	}
	return m.made
}

// equal does not read text that the two share, so it is quick for a copy.
func (m Message) equal(o Message) bool {
	return m.Role == o.Role && m.Text == o.Text && m.CallID == o.CallID && m.Failed == o.Failed && m.Echo == o.Echo &&
		slices.EqualFunc(m.Research, o.Research, Message.equal) &&
		slices.EqualFunc(m.Calls, o.Calls, func(a, b Call) bool {
			return a.ID == b.ID && a.Name == b.Name && bytes.Equal(a.Arguments, b.Arguments)
		}) &&
		slices.EqualFunc(m.Files, o.Files, func(a, b File) bool {
			return a.Name == b.Name && a.MediaType == b.MediaType && bytes.Equal(a.Content, b.Content)
		})
}
