package assistant

import (
	"errors"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"hubbub/agent/assistant/when"
	"hubbub/conversation"
	"hubbub/guardrails"
	"hubbub/hub/catalog"
	"hubbub/hub/input"
	"hubbub/hub/schedule"
	"hubbub/hub/spec"
)

const longestTimed = 2000 // bytes of a message in which a time is looked for

// readLater reads a request without the phrase that says when it is to run. The
// phrase is nil if there is none, or if its words are better taken as a name or a value.
func readLater(all *catalog.Catalog, keep catalog.Filter, text string, c input.Context) (Reading, *when.Phrase) {
	if len(text) > longestTimed {
		return Reading{}, nil
	}
	phrase, found := when.Find(text, c.Now, false)
	if !found {
		return Reading{}, nil
	}
	readAs := func(text string) Reading { return read(all, keep, text, classify(text), c) }
	whole, reading := readAs(text), readAs(phrase.Rest)
	if slices.ContainsFunc(slices.Concat(reading.Ranked[:reading.Close], whole.Ranked[:whole.Close]), takesDate) {
		if phrase, found = when.Find(text, c.Now, true); !found {
			return Reading{}, nil
		}
		reading = readAs(phrase.Rest)
	}
	if !reading.overrides(classify(phrase.Rest)) || phrase.Weak && (reading.Close == 0 || whole.needs(text, phrase.Rest, reading)) {
		return Reading{}, nil
	}
	return reading, new(phrase)
}

func takesDate(a *spec.Automation) bool {
	return slices.ContainsFunc(a.Inputs, func(in input.Spec) bool { return in.Type == input.Date })
}

// needs reports whether the reading of a whole text has a use for the words that
// its rest lacks: as part of an automation's name, or as a value.
func (r Reading) needs(text, rest string, without Reading) bool {
	if a := r.Automation(); a != nil && a == without.Automation() && !reflect.DeepEqual(r.Values, without.Values) {
		return true
	}
	kept := strings.Fields(strings.ToLower(plainly(rest)))
	cut := slices.DeleteFunc(strings.Fields(strings.ToLower(plainly(text))), func(word string) bool { return slices.Contains(kept, word) })
	return len(cut) > 0 && slices.ContainsFunc(r.Ranked[:r.Close], func(a *spec.Automation) bool {
		known := strings.ToLower(strings.Join(append([]string{a.ID, a.Name}, a.Examples...), " "))
		return strings.Contains(known, strings.Join(cut, " "))
	})
}

var (
	bareClock = regexp.MustCompile(`(?i)^(?:\d\d?(?:[:.]\d\d)?(?:[ap]m)?|noon|midday|midnight)\b`)
	// plainClock cannot be meant as a number.
	plainClock = regexp.MustCompile(`(?i)^(?:\d\d?:\d\d|\d\d?(?:\.\d\d)? ?[ap]m\b|noon|midday|midnight)`)
	rewording  = regexp.MustCompile(`(?i)^(?:(?:no|nope|sorry|actually|rather|better|but|i meant?|(?:make|do|run|schedule) (?:it|that)|` +
		`(?:change|move) (?:it|that|the time) to)[ ,.!]+)+|[ ,]+instead$`)
	atOnce = regexp.MustCompile(`(?i)^(?:now|right (?:now|away)|at once|immediately)$`)
)

// retime reads the answer to a confirmation as another time, such as "no, at 5pm".
// It reports false if the answer is better taken as a value or as a new request.
func (t *turn) retime(a *spec.Automation) (done bool, err error) {
	d, reply := t.draft, rewording.ReplaceAllString(plainly(t.message.Text), "")
	if d.When != nil && atOnce.MatchString(reply) {
		d.When, d.Unsure = nil, true
		return true, t.pursue(d)
	}
	if d.When != nil && plainClock.MatchString(reply) {
		reply = "at " + reply
	}
	now := time.Now().In(t.Hub.ZoneOf(t.who.Person))
	phrase, found := when.Find(reply[:min(len(reply), longestTimed)], now, takesDate(a))
	if !found {
		return false, nil
	}
	if phrase.Weak { // "tomorrow" may be a date, and "at 5" a number
		values, err := t.correction(a, t.message.Text)
		if len(values.Values) > 0 && !strings.HasPrefix(strings.ToLower(reply), "at ") || err != nil {
			return false, err
		}
	}
	values, err := t.correction(a, phrase.Rest)
	if phrase.Rest != "" && (len(values.Values) == 0 || t.read(intent{}).Certain) || err != nil {
		return false, err
	}
	if d.When != nil {
		phrase = amend(*d.When, phrase, reply, now.In(t.Hub.ZoneOf(guardrails.Person{Zone: d.When.Zone})))
	}
	switch {
	case errors.Is(phrase.Problem, when.ErrNoClock):
		t.say(conversation.Card{Text: "I have not changed the time. Say it with an hour, as in “" + reply + " at 9am”."})
	case phrase.Problem != nil:
		t.say(conversation.Card{Text: "I have not changed the time. " + phrase.Problem.Error()})
	default:
		d.When = &phrase.Timing
		d.take(values)
		return true, t.pursue(d)
	}
	return true, nil
}

// amend completes a reply's phrase from the old timing: an hour keeps its days, and a day its hour.
func amend(old schedule.Timing, phrase when.Phrase, reply string, now time.Time) when.Phrase {
	days, clock, timed := strings.Cut(old.Words, " at ")
	if !timed { // "every 15 minutes"
		return phrase
	}
	if clock, _, _ = strings.Cut(clock, " "); old.Cron == "" {
		days = "on " + old.At.In(now.Location()).Format(time.DateOnly)
	}
	if errors.Is(phrase.Problem, when.ErrNoClock) {
		reply = "at " + clock + " " + reply
	} else {
		reply = days + " " + reply
	}
	if whole, found := when.Find(reply, now, false); found && whole.Problem == nil && whole.Rest == phrase.Rest {
		return whole
	}
	return phrase
}
