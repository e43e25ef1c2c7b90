package assistant

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"hubbub/agent/assistant/when"
	"hubbub/conversation"
	"hubbub/conversation/present"
	"hubbub/guardrails"
	"hubbub/hub/data"
	"hubbub/hub/input"
	"hubbub/hub/schedule"
	"hubbub/hub/spec"
)

// The questions about schedules, whose answers come to aboutSchedules.
const (
	clocking stage = "clocking" // at what time of day
	picking  stage = "picking"  // which schedule
)

// timing is when a draft is to run, if not now.
type timing struct {
	// Words end the sentence that asks for confirmation.
	Words  string          `json:"words"`
	Timing schedule.Timing `json:"timing"`
	// Verb makes the draft a change to one of the Entries, and no new schedule.
	Verb    schedule.Verb `json:"verb,omitempty"`
	Entries []string      `json:"entries,omitempty"`
}

var bareClock = regexp.MustCompile(`(?i)^(?:\d\d?(?:[:.]\d\d)?|noon|midday|midnight)\b`)

// aboutSchedules reports false if the message is about something else.
func (t *turn) aboutSchedules(intent intent) (done bool, err error) {
	if d := t.draft; d != nil && d.Question.Stage == clocking {
		reply := bareClock.ReplaceAllString(plainly(t.message.Text), "at $0")
		if phrase, found := when.Find(reply, time.Now(), false); found && phrase.Rest == "" {
			request := d.Request
			head, _, _ := strings.Cut(request.Text, ": ") // what follows a colon is a value
			request.Text = plainly(head) + " " + reply + request.Text[len(head):]
			return t.requestLater(request, false)
		}
	} else if d != nil && d.Question.Stage == picking {
		if i := t.pickedEntry(); i >= 0 {
			return true, t.pick(i)
		}
	}
	if t.message.Addressed {
		if done, err := t.manageSchedules(); done || err != nil {
			return done, err
		}
	}
	return t.requestLater(t.message, intent.quiet)
}

// requestLater handles a request that says when it is to run.
func (t *turn) requestLater(request conversation.Message, quiet bool) (done bool, err error) {
	const longest = 2000
	if len(request.Text) > longest {
		return false, nil
	}
	c := t.Hub.InputContext(t.ctx, t.who.Person)
	phrase, found := when.Find(request.Text, c.Now, false)
	if !found {
		return false, nil
	}
	readAs := func(text string) Reading { return read(t.Hub.Catalog, t.visible(), text, classify(text), c) }
	whole, reading := readAs(request.Text), readAs(phrase.Rest)
	if slices.ContainsFunc(slices.Concat(reading.Ranked[:reading.Close], whole.Ranked[:whole.Close]), takesDate) {
		if phrase, found = when.Find(request.Text, c.Now, true); !found {
			return false, nil
		}
		reading = readAs(phrase.Rest)
	}
	d := t.newDraft()
	d.Request = request
	switch {
	case !reading.overrides(classify(phrase.Rest)), quiet && !reading.Exact,
		phrase.Weak && (reading.Close == 0 || whole.needs(request.Text, phrase.Rest, reading)),
		phrase.Problem != nil && reading.Close == 0 && t.Model == nil:
		return false, nil
	case errors.Is(phrase.Problem, when.ErrNoClock):
		t.ask(d, question{Stage: clocking, Card: conversation.Card{Text: phrase.Problem.Error()}})
		return true, nil
	case phrase.Problem != nil:
		return true, guardrails.Errorf(guardrails.Validation, "%v", phrase.Problem)
	}
	d.Request.Text, t.message.Text = phrase.Rest, phrase.Rest
	d.When = &timing{Words: phrase.Words, Timing: phrase.Timing}
	return true, t.request(reading, d)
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

const secondLook = "Before I schedule it"

// schedule makes a confirmed draft's schedule, or its change to one.
func (t *turn) schedule(d *draft) error {
	if d.When.Verb != "" {
		return t.changeSchedule(d)
	}
	a, err := t.automation()
	if err != nil {
		return err
	}
	scheduler, request := schedule.New(t.Hub), t.hubRequest(d)
	var remarks []string
	if d.When.Timing.Cron != "" {
		request.Inputs, remarks = t.moving(a, d)
	}
	if tools := scheduler.DestructiveTools(a); tools != nil {
		remarks = append(remarks, holds(tools))
	}
	if remarks != nil && d.Question.Card.Title != secondLook {
		t.ask(d, question{Stage: confirming, Card: conversation.Card{
			Title: secondLook, Text: present.Sentences(append(remarks, "Run", a.Name, d.When.Words+"?")...),
			Buttons: []conversation.Button{{Label: "Schedule", Action: conversation.Confirm, Style: conversation.Primary}},
		}})
		return nil
	}
	entry, err := scheduler.Add(t.tx, request, d.When.Timing)
	if err != nil {
		return err
	}
	t.close("Confirmed by " + t.who.Name + ".")
	t.say(conversation.Card{Text: "Scheduled " + t.account(entry), Note: "It reports here. Say “list schedules” to see it, or “remove the schedule” to end it."})
	return nil
}

func holds(tools []string) string {
	return "Its agent holds destructive tools, and nobody will be watching: " + strings.Join(tools, ", ") + "."
}

// moving returns a draft's inputs with their dates and months back in words, so
// that "last month" moves with each firing. It remarks on those whose words it
// has had to infer, as it keeps only the request's and not those of a later answer.
func (t *turn) moving(a *spec.Automation, d *draft) (inputs data.Object, remarks []string) {
	inputs = maps.Clone(d.Inputs)
	c := t.Hub.InputContext(t.ctx, t.who.Person)
	c.Now = cmp.Or(d.Request.ReceivedAt, time.Now()).In(c.Now.Location())
	for _, in := range a.Inputs {
		if in.Type != input.Date && in.Type != input.Month || inputs[in.Name] == nil {
			continue
		}
		gives := func(words string) bool {
			value, err := in.Parse(words, c)
			return err == nil && data.Equal(value, d.Inputs[in.Name])
		}
		said, usual := append(phrases(d.Request.Text), data.Text(in.Default)), []string{"today", "yesterday", "tomorrow", "this month", "last month", "next month"}
		if i := slices.IndexFunc(said, gives); i >= 0 {
			inputs[in.Name] = said[i]
		} else if i := slices.IndexFunc(usual, gives); i >= 0 {
			inputs[in.Name] = usual[i]
			remarks = append(remarks, fmt.Sprintf("I will take %s as “%s” at each run. To keep it at %s, cancel and put that in the request.",
				in.Name, usual[i], in.Show(d.Inputs[in.Name])))
		}
	}
	return inputs, remarks
}

// phrases lists the short runs of words in a text, the longest first.
func phrases(text string) (all []string) {
	words := strings.Fields(strings.NewReplacer("=", " ", `"`, " ", "“", " ", "”", " ", ",", " ").Replace(plainly(text)))
	for n := 5; n > 0; n-- {
		for i := 0; i+n <= len(words); i++ {
			all = append(all, strings.Join(words[i:i+n], " "))
		}
	}
	return all
}
