// Package web is the local chat of `hubbub demo`: a page, a small JSON API, and the
// adapter behind them. Nobody signs in, so it serves this machine's browser alone.
package web

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"

	"hubbub/bot"
	"hubbub/conversation"
	"hubbub/guardrails"
	"hubbub/hub/people"
)

// Platform is the adapter's name, and Channel its only channel.
const (
	Platform = "web"
	Channel  = prefix + "demo"

	prefix = Platform + ":"
)

// User is someone whom the visitor can be. Their account is "web:" + ID, and Role
// is a caption. The page hints at whom to switch to by the roles "requester" and "approver".
type User struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	Role string `json:"role"`
	// Email, if any, ties the user to an entry of the config's `people`.
	Email string `json:"-"`
}

func (u User) account() string { return prefix + u.ID }

// direct is the thread of the user's own chat with the bot.
func (u User) direct() string { return directPrefix + u.ID }

const directPrefix = "direct-"

// canRead leaves it to the history whether the thread exists.
func (u User) canRead(thread string) bool {
	return thread == u.direct() || !strings.HasPrefix(thread, directPrefix)
}

// Chat is one channel of threads and a direct chat for each user, all in memory.
type Chat struct {
	users       []User
	suggestions []string
	// instance lets a page that was left open notice a new process.
	instance string
	history  *history
}

var _ bot.Platform = (*Chat)(nil)

// New returns an empty chat. The page starts as the first user, and offers the
// suggestions as requests to try.
func New(users []User, suggestions []string) *Chat {
	return &Chat{users: users, suggestions: suggestions, instance: rand.Text(), history: newHistory()}
}

func (c *Chat) find(matches func(User) bool) (User, bool) {
	if i := slices.IndexFunc(c.users, matches); i >= 0 {
		return c.users[i], true
	}
	return User{}, false
}

func (c *Chat) user(id string) (User, bool) {
	return c.find(func(u User) bool { return u.ID == id })
}

// readers is empty for a thread that does not exist.
func (c *Chat) readers(thread string) (readers []User) {
	opened := c.history.hasThread(thread)
	for _, u := range c.users {
		if thread == u.direct() || opened && u.canRead(thread) {
			readers = append(readers, u)
		}
	}
	return readers
}

func keyOf(thread string) conversation.Key { return conversation.Key(prefix + thread) }

func (c *Chat) threadOf(key conversation.Key) (string, error) {
	thread, ours := strings.CutPrefix(string(key), prefix)
	if !ours || c.readers(thread) == nil {
		return "", refuse("The web chat has no thread %s.", key)
	}
	return thread, nil
}

// route returns the thread to post in, or "" to open one.
func (c *Chat) route(to bot.Destination) (string, error) {
	if to.Thread != "" {
		return c.threadOf(to.Thread)
	}
	if u, ok := c.find(func(u User) bool { return u.account() == to.Account }); ok {
		return u.direct(), nil
	}
	if to.Channel != Channel {
		return "", refuse("The web chat has no %s: its only channel is %s.", to, Channel)
	}
	return "", nil
}

func refuse(format string, args ...any) error {
	return &bot.Refused{Reason: fmt.Sprintf(format, args...)}
}

// Post implements bot.Platform.
func (c *Chat) Post(_ context.Context, out bot.Outgoing) (bot.Posted, error) {
	thread, err := c.route(out.To)
	if err != nil {
		return bot.Posted{}, err
	}
	m := c.history.add(Message{Thread: thread, Card: withoutFiles(out.Card), tag: out.Tag})
	return bot.Posted{ID: m.ID, Thread: keyOf(m.Thread)}, nil
}

// Find implements bot.Finder.
func (c *Chat) Find(_ context.Context, out bot.Outgoing) (bot.Posted, error) {
	if m, ok := c.history.find(func(m Message) bool { return m.tag == out.Tag }); ok && out.Tag != "" {
		return bot.Posted{ID: m.ID, Thread: keyOf(m.Thread)}, nil
	}
	return bot.Posted{}, nil
}

// Edit implements bot.Platform.
func (c *Chat) Edit(_ context.Context, id string, out bot.Outgoing) error {
	if !c.history.change(id, func(m *Message) { m.Card = withoutFiles(out.Card) }) {
		return refuse("The web chat no longer has message %s.", id)
	}
	return nil
}

func withoutFiles(card conversation.Card) *conversation.Card {
	card.Files = nil
	return &card
}

// Upload implements bot.Platform.
func (c *Chat) Upload(_ context.Context, key conversation.Key, file conversation.File) error {
	thread, err := c.threadOf(key)
	if err != nil {
		return err
	}
	if len(file.Content) > maxKeptBytes/2 {
		return refuse("%s is over the web chat's limit of %d MiB.", file.Name, maxKeptBytes/2>>20)
	}
	c.history.add(Message{Thread: thread, Files: []File{newFile(file.Name, file.Content)}})
	return nil
}

// Download implements bot.Platform.
func (c *Chat) Download(_ context.Context, attachment conversation.Attachment, limit int) ([]byte, error) {
	file, _, ok := c.history.file(attachment.Ref)
	switch {
	case !ok:
		return nil, refuse("The web chat no longer has %s. Attach it again.", attachment.Name)
	case file.Size > limit:
		return nil, refuse("%s has %d bytes, and the limit is %d.", file.Name, file.Size, limit)
	}
	return slices.Clone(file.content), nil
}

// Members implements bot.Platform.
func (c *Chat) Members(_ context.Context, key conversation.Key) (accounts []string, err error) {
	thread, err := c.threadOf(key)
	if err != nil {
		return nil, err
	}
	for _, u := range c.readers(thread) {
		accounts = append(accounts, u.account())
	}
	return accounts, nil
}

// Shared implements bot.Platform. There is no other organisation.
func (*Chat) Shared(context.Context, string) (bool, error) { return false, nil }

// Profile implements people.Source.
func (c *Chat) Profile(_ context.Context, id string) (people.Profile, error) {
	if u, ok := c.user(id); ok {
		return people.Profile{Name: u.Name, Email: u.Email, Standing: guardrails.Member}, nil
	}
	return people.Profile{Standing: guardrails.Departed}, nil
}

// Group implements people.Source.
func (*Chat) Group(_ context.Context, name string) ([]string, error) {
	return nil, guardrails.Errorf(guardrails.Configuration, "The web chat has no user groups: list the members of %s under `groups` in the config.", name)
}

// FindByEmail implements people.Source.
func (c *Chat) FindByEmail(_ context.Context, email string) (string, error) {
	for _, u := range c.users {
		if strings.EqualFold(u.Email, email) {
			return u.ID, nil
		}
	}
	return "", nil
}
