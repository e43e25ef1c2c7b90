package harness

import (
	"slices"
	"strings"

	"hubbub/conversation"
)

// Platform names a fake platform and its way of delivering.
type Platform string

// Slack is in Socket Mode.
const (
	Slack     Platform = "slack"
	SlackHTTP Platform = "slack-http"
	Teams     Platform = "teams"
	Web       Platform = "web"
)

var drivers = map[Platform]func(*Bot) driver{
	Slack:     func(b *Bot) driver { return newSlackDriver(b, false) },
	SlackHTTP: func(b *Bot) driver { return newSlackDriver(b, true) },
	Teams:     newTeamsDriver,
	Web:       newWebDriver,
}

// A driver plays people on one platform. Threads are in one channel that they
// all share; a person's direct chat is the thread Direct(person).
type driver interface {
	config() string
	// say returns the message's thread, which is a new one if none was given.
	say(person, thread, text string, files []conversation.File) (string, error)
	click(person string, m Message, label string) error
	// form returns the values of the person's open form, by label.
	form(person string) (map[string]string, bool)
	submit(person string, values map[string]string) (faults map[string]string, err error)
	// messages returns all that the bot has said, in order and as it stands now.
	messages() []Message
	files() []conversation.File
	violations() []string
	cursor() *int
}

// read counts the messages that the test has looked at.
type read int

func (r *read) cursor() *int { return (*int)(r) }

// Direct names a person's direct chat with the bot.
func Direct(person string) string { return "direct-" + person }

// Message is something that the bot said.
type Message struct {
	Thread string
	// OnlyFor is set on a private notice.
	OnlyFor string
	Text    string
	Buttons []string
	// Raw is the message as the platform has it.
	Raw string

	index  int
	native any // the fake's own form of it, so that a stale copy can be clicked
}

// Chat is a conversation on one platform.
type Chat struct {
	*Bot
	driver driver
	// Thread is where Say speaks and Want listens. If it is empty, Say opens one.
	Thread string
}

// On returns a new conversation on one of the bot's platforms.
func (b *Bot) On(platform Platform) *Chat { return &Chat{Bot: b, driver: b.drivers[platform]} }

// In returns the conversation in another thread, or with "" in a new one.
func (c *Chat) In(thread string) *Chat { return &Chat{Bot: c.Bot, driver: c.driver, Thread: thread} }

// Say addresses the bot.
func (c *Chat) Say(person, text string, files ...conversation.File) {
	c.t.Helper()
	thread, err := c.driver.say(person, c.Thread, text, files)
	c.must(err)
	c.Thread = thread
	c.Settle()
}

// Click presses a button, on the message as it was when it was read.
func (c *Chat) Click(person string, m Message, label string) {
	c.t.Helper()
	if err := c.driver.click(person, m, label); err != nil && c.store.broken.Load() {
		c.excused = append(c.excused, err.Error()) // what cannot be stored is not acknowledged
	} else {
		c.must(err)
	}
	c.Settle()
}

// Form returns the values in the person's open form.
func (c *Chat) Form(person string) map[string]string {
	c.t.Helper()
	values, open := c.driver.form(person)
	if !open {
		c.t.Fatalf("%s has no form open", person)
	}
	return values
}

// Submit sends the person's open form with these changes, and returns its faults by field.
func (c *Chat) Submit(person string, values map[string]string) map[string]string {
	c.t.Helper()
	c.Form(person)
	faults, err := c.driver.submit(person, values)
	c.must(err)
	c.Settle()
	return faults
}

func (c *Chat) next(parts []string) Message {
	c.t.Helper()
	all, n := c.driver.messages(), c.driver.cursor()
	if *n == len(all) {
		c.t.Fatalf("the bot said nothing more, want %q", parts)
	}
	m := all[*n]
	m.index = *n
	*n++
	if part := lacking(m.Text, parts); part != "" {
		c.t.Fatalf("the bot said:\n%s\nwhich lacks %q", m.Text, part)
	}
	return m
}

// Want reads the bot's next message, which must be in this thread and hold each
// of the parts. A conversation without a thread moves to the message's.
func (c *Chat) Want(parts ...string) Message {
	c.t.Helper()
	m := c.next(parts)
	if c.Thread == "" {
		c.Thread = m.Thread
	}
	if m.Thread != c.Thread || m.OnlyFor != "" {
		c.t.Fatalf("%q is in thread %q, for %q; want it in %q, for all", m.Text, m.Thread, m.OnlyFor, c.Thread)
	}
	return m
}

// WantNotice is Want for a message that only one person sees.
func (c *Chat) WantNotice(person string, parts ...string) {
	c.t.Helper()
	if m := c.next(parts); m.OnlyFor != person {
		c.t.Fatalf("%q is for %q, want it for %s alone", m.Text, m.OnlyFor, person)
	}
}

// WantSilence checks that every message has been read.
func (c *Chat) WantSilence() {
	c.t.Helper()
	c.Settle()
	if unread := c.driver.messages()[*c.driver.cursor():]; len(unread) > 0 {
		c.t.Fatalf("the bot also said:\n%s", unread[0].Text)
	}
}

// Now returns a message as it stands now.
func (c *Chat) Now(m Message) Message {
	now := c.driver.messages()[m.index]
	now.index = m.index
	return now
}

// WantButtons checks which buttons a message has now.
func (c *Chat) WantButtons(m Message, labels ...string) {
	c.t.Helper()
	if now := c.Now(m); !slices.Equal(now.Buttons, labels) {
		c.t.Fatalf("%q has the buttons %q, want %q", now.Text, now.Buttons, labels)
	}
}

// WantClosed checks that a message has lost its buttons, and now holds each of the parts.
func (c *Chat) WantClosed(m Message, parts ...string) {
	c.t.Helper()
	c.WantButtons(m)
	if now := c.Now(m); lacking(now.Text, parts) != "" {
		c.t.Fatalf("the message now reads:\n%s\nwant %q in it", now.Text, parts)
	}
}

// Files returns the files that the bot has sent.
func (c *Chat) Files() []conversation.File { return c.driver.files() }

// Transcript returns all that the platform has from the bot, raw.
func (c *Chat) Transcript() string {
	var all strings.Builder
	for _, m := range c.driver.messages() {
		all.WriteString(m.Raw)
	}
	for _, file := range c.Files() {
		all.Write(file.Content)
	}
	return all.String()
}

func title(person string) string { return strings.ToUpper(person[:1]) + person[1:] }
