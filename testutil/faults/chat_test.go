package faults

import (
	"regexp"
	"slices"
	"sync"
)

// A message is one of the bot's, as it stood at one moment.
type message struct {
	thread  string
	onlyFor string // the account, if it is a notice to one who clicked
	text    string
	buttons []string

	current func() message
	click   func(person, label string) error
}

func (m message) has(button string) bool { return slices.Contains(m.buttons, button) }

// live reports whether it has buttons besides a failure's Retry, which stays good.
func (m message) live() bool {
	return len(m.buttons) > 0 && (!slices.Equal(m.buttons, []string{"Retry"}) || endingOf(m.text) == unreported)
}

// A form is an open Edit form. Its submit returns the bot's objection, if any.
type form struct {
	task   string
	submit func(amount string) (objection string, err error)
}

// A platform is what people can do and see on a fake.
type platform interface {
	name() string
	account(person string) string
	channel(desk string) string // as REST names it
	// say returns the thread, a way to deliver the same event again, and how the first delivery went.
	say(desk, thread, text string) (string, func() error, error)
	messagesFrom(n int) []message
	form(person string) form
	// answersClicks reports whether a refusal comes with the acknowledgement, and not after it.
	answersClicks() bool
	violations() []string
}

var taskName = regexp.MustCompile(`\bt\d+\b`)

// chat indexes a platform's messages, reading each one once.
type chat struct {
	platform

	mu      sync.Mutex
	read    int
	threads map[string][]message
	ofTask  map[string][]string // threads
}

func newChat(p platform) *chat {
	return &chat{platform: p, threads: map[string][]message{}, ofTask: map[string][]string{}}
}

// claim says that a thread is about a task.
func (c *chat) claim(task, thread string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.link(task, thread)
}

func (c *chat) link(task, thread string) {
	if task != "" && !slices.Contains(c.ofTask[task], thread) {
		c.ofTask[task] = append(c.ofTask[task], thread)
	}
}

func (c *chat) catchUp() {
	for _, m := range c.messagesFrom(c.read) {
		c.read++
		c.threads[m.thread] = append(c.threads[m.thread], m)
		c.link(taskName.FindString(m.text), m.thread) // the bot opens the thread of a run from REST
	}
}

// about returns the messages in a task's threads as they stand now.
func (c *chat) about(task string) (all []message) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.catchUp()
	for _, thread := range c.ofTask[task] {
		for _, m := range c.threads[thread] {
			all = append(all, m.current())
		}
	}
	return all
}

// strays returns the messages that are in no task's thread.
func (c *chat) strays() []message {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.catchUp()
	claimed := map[string]bool{}
	for _, threads := range c.ofTask {
		for _, thread := range threads {
			claimed[thread] = true
		}
	}
	return slices.DeleteFunc(c.messagesFrom(0), func(m message) bool { return claimed[m.thread] })
}
