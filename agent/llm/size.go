package llm

import "slices"

// envelopeBytes is about what the JSON around a message, call or tool takes.
const envelopeBytes = 32

// Size is about how many bytes the message adds to a request.
func (m Message) Size() int {
	size := envelopeBytes + len(m.Text) + len(m.CallID)
	for _, c := range m.Calls {
		size += envelopeBytes + len(c.ID) + len(c.Name) + len(c.Arguments)
	}
	return size
}

// Size is about how many bytes the model has to read.
func (r Request) Size() int {
	size := len(r.System)
	for _, m := range r.Messages {
		size += m.Size()
	}
	for _, t := range r.Tools {
		size += envelopeBytes + len(t.Name) + len(t.Description) + len(t.Parameters)
	}
	return size
}

// Trim returns the tail of history that holds the most whole turns within
// maxBytes. A turn starts at a User message, so no call is parted from its
// result. The newest turn is the one to be answered: it stays, whatever its size.
func Trim(history []Message, maxBytes int) []Message {
	start, size := len(history), 0
	for i, m := range slices.Backward(history) {
		size += m.Size()
		if size > maxBytes && start < len(history) {
			break
		}
		if m.Role == User {
			start = i
		}
	}
	return history[start:]
}
