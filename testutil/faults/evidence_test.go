package faults

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// evidence is all that was seen of one task from outside.
type evidence struct {
	task, automation, platform string
	lock                       string
	acts                       []act
	calls                      []call
	messages                   []message // as they stand at the end
	status                     string    // REST's word, if the task came that way
	upsets                     int       // how often a node died or lost its lease while the task was under way
}

// An act is one try at a decision.
type act struct {
	who, verb  string
	requester  bool
	amount     int // that the person saw, or typed
	at         time.Time
	answer     answer
	answeredAt time.Time
	words      string
}

type answer string

const (
	unanswered answer = "unanswered" // it may have taken effect
	heard      answer = "heard"      // Slack's acknowledgement: it took effect, or came too late
	accepted   answer = "accepted"
	refused    answer = "refused"
)

func (a act) approves() bool { return a.verb == approve || a.verb == edit && !a.requester }
func (a act) rejects() bool  { return a.verb == reject }
func (a act) stops() bool    { return a.verb == stop || a.verb == withdraw }

// An ending is what a report says.
type ending string

const (
	unreported ending = "unreported"
	completed  ending = "completed"
	rejected   ending = "rejected"
	stopped    ending = "stopped"
	lapsed     ending = "approval timed out"
	unknown    ending = "outcome unknown"
	broken     ending = "failed otherwise"
)

func endingOf(text string) ending {
	title, _, _ := strings.Cut(text, "\n")
	switch {
	case strings.HasPrefix(title, "✅"):
		return completed
	case strings.HasPrefix(title, "❌") && strings.Contains(text, "OUTCOME_UNKNOWN"):
		return unknown
	case strings.HasPrefix(title, "❌"):
		return broken
	case strings.HasSuffix(title, "was rejected"):
		return rejected
	case strings.HasSuffix(title, "was stopped"):
		return stopped
	case strings.HasSuffix(title, "timed out waiting for approval"):
		return lapsed
	}
	return unreported
}

func (e ending) status() string {
	switch e {
	case completed:
		return "completed"
	case unknown, broken:
		return "failed"
	}
	return "cancelled"
}

func isReport(m message) bool { return endingOf(m.text) != unreported }

func (e evidence) reports() (texts []string) {
	for _, m := range e.messages {
		if isReport(m) {
			text, _, _ := strings.Cut(m.text, "\nThe buttons follow") // what a spare copy on Teams says of itself
			texts = append(texts, text)
		}
	}
	return texts
}

func (e evidence) report() string { return append(e.reports(), "")[0] }
func (e evidence) ending() ending { return endingOf(e.report()) }

// arrivals returns when a step reached the target.
func (e evidence) arrivals(step string) (times []time.Time) {
	for _, c := range e.calls {
		if c.step == step {
			times = append(times, c.at)
		}
	}
	return times
}

func (e evidence) repeatedAStep() bool {
	return slices.ContainsFunc(e.calls, func(c call) bool { return len(e.arrivals(c.step)) > 1 })
}

// people counts the different people who did something.
func (e evidence) people(did func(act) bool) int {
	who := map[string]bool{}
	for _, a := range e.acts {
		if did(a) {
			who[a.who] = true
		}
	}
	return len(who)
}

func (e evidence) surely(did func(act) bool) int {
	return e.people(func(a act) bool { return a.answer == accepted && did(a) })
}

func (e evidence) possibly(did func(act) bool) int {
	return e.people(func(a act) bool { return a.answer != refused && did(a) })
}

func (e evidence) String() string {
	const clock = "15:04:05.000"
	lines := []string{fmt.Sprint(e.task, ": ", e.automation, " on ", e.platform, " ", e.lock, " ", e.status)}
	tried := map[string]answer{}
	for _, a := range e.acts {
		if tried[a.who] == unanswered && a.answer == unanswered {
			continue
		}
		tried[a.who] = a.answer
		lines = append(lines, fmt.Sprintf("%s %s: %s %d, %s %.120q", a.at.Format(clock), a.who, a.verb, a.amount, a.answer, a.words))
	}
	for _, c := range e.calls {
		lines = append(lines, fmt.Sprintf("%s %s: %s %d, run %s", c.at.Format(clock), c.Node, c.step, c.Amount, c.Run))
	}
	for _, m := range e.messages {
		lines = append(lines, fmt.Sprintf("%.400q %v", m.text, m.buttons))
	}
	return strings.Join(lines, "\n  ")
}
