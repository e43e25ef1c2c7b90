package web

import (
	"context"
	"crypto/rand"
	"slices"
	"strconv"
	"sync"
	"time"

	"hubbub/conversation"
)

// Past either limit, the oldest messages are forgotten.
const (
	maxKept      = 2000
	maxKeptBytes = 128 << 20 // of files
)

// Message is a person's text, or the bot's card or file.
type Message struct {
	// ID is a number that grows with each message.
	ID string `json:"id"`
	// Thread is the ID of the message that opened it, or direct-USER.
	Thread string `json:"thread"`
	// From is a user's ID, or empty for the bot.
	From  string             `json:"from,omitempty"`
	At    time.Time          `json:"at"`
	Text  string             `json:"text,omitempty"`
	Card  *conversation.Card `json:"card,omitempty"`
	Files []File             `json:"files,omitempty"`
	// Undelivered is set if the bot could not take the message.
	Undelivered bool `json:"undelivered,omitempty"`

	tag     string
	version int // of the history, when the message last changed
}

// File can be fetched from /api/files/ID.
type File struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	Size int    `json:"size"`

	content []byte
}

func newFile(name string, content []byte) File {
	return File{ID: rand.Text(), Name: name, Size: len(content), content: content}
}

func (m Message) fileBytes() (total int) {
	for _, file := range m.Files {
		total += file.Size
	}
	return total
}

// history is the latest messages of all threads, oldest first.
type history struct {
	mu        sync.Mutex
	messages  []Message
	fileBytes int
	version   int
	changed   chan struct{} // closed and replaced with each version
}

func newHistory() *history { return &history{changed: make(chan struct{})} }

func (h *history) advance() int {
	close(h.changed)
	h.changed = make(chan struct{})
	h.version++
	return h.version
}

// add gives the message its ID and time. One with no thread opens its own.
func (h *history) add(m Message) Message {
	h.mu.Lock()
	defer h.mu.Unlock()
	m.version = h.advance()
	m.ID, m.At = strconv.Itoa(m.version), time.Now()
	if m.Thread == "" {
		m.Thread = m.ID
	}
	h.messages, h.fileBytes = append(h.messages, m), h.fileBytes+m.fileBytes()
	for len(h.messages) > maxKept || h.fileBytes > maxKeptBytes {
		h.fileBytes -= h.messages[0].fileBytes()
		h.messages = slices.Delete(h.messages, 0, 1)
	}
	return m
}

func (h *history) change(id string, edit func(*Message)) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	i := slices.IndexFunc(h.messages, func(m Message) bool { return m.ID == id })
	if i >= 0 {
		edit(&h.messages[i])
		h.messages[i].version = h.advance()
	}
	return i >= 0
}

func (h *history) find(matches func(Message) bool) (Message, bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if i := slices.IndexFunc(h.messages, matches); i >= 0 {
		return h.messages[i], true
	}
	return Message{}, false
}

func (h *history) hasThread(thread string) bool {
	_, ok := h.find(func(m Message) bool { return m.Thread == thread })
	return ok
}

func (h *history) file(id string) (file File, thread string, ok bool) {
	wanted := func(f File) bool { return f.ID == id }
	m, ok := h.find(func(m Message) bool { return slices.ContainsFunc(m.Files, wanted) })
	if ok {
		file = m.Files[slices.IndexFunc(m.Files, wanted)]
	}
	return file, m.Thread, ok
}

// await returns when the history is at another version, or ctx is done.
func (h *history) await(ctx context.Context, version int) {
	h.mu.Lock()
	current, changed := h.version, h.changed
	h.mu.Unlock()
	if current == version {
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
}

// Changes is what a user has not seen yet.
type Changes struct {
	// Instance differs once the demo has been restarted.
	Instance string `json:"instance"`
	// Version is the `after` of the next request.
	Version int `json:"version"`
	// Oldest is the ID of the oldest message that has not been forgotten.
	Oldest string `json:"oldest,omitempty"`
	// Messages are new or edited, oldest first.
	Messages []Message `json:"messages"`
}

func (h *history) since(version int, reader User) Changes {
	h.mu.Lock()
	defer h.mu.Unlock()
	changes := Changes{Version: h.version, Messages: []Message{}}
	if len(h.messages) > 0 {
		changes.Oldest = h.messages[0].ID
	}
	for _, m := range h.messages {
		if m.version > version && reader.canRead(m.Thread) {
			changes.Messages = append(changes.Messages, m)
		}
	}
	return changes
}
