package assistant

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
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
	}
	if t.message.Addressed {
		if done, err := t.manageSchedules(intent.words); done || err != nil {
			return done, err
		}
	}
	return t.requestLater(t.message, intent.quiet)
}

// requestLater handles a request that says when it is to run.
func (t *turn) requestLater(request conversation.Message, quiet bool) (done bool, err error) {
	reading, phrase := readLater(t.Hub.Catalog, t.visible(), request.Text, t.Hub.InputContext(t.ctx, t.who.Person))
	if phrase == nil || quiet && !reading.Exact || phrase.Problem != nil && reading.Close == 0 && t.Model == nil {
		return false, nil
	}
	d := t.newDraft()
	d.Request = request
	if phrase.Problem == nil {
		d.Request.Text, t.message.Text, d.When = phrase.Rest, phrase.Rest, &phrase.Timing
		return true, t.request(reading, d)
	}
	if t.hideSecrets(reading.Ranked...) {
		d.Request.Text = redact(request.Text, reading.Ranked)
	}
	if !errors.Is(phrase.Problem, when.ErrNoClock) {
		return true, guardrails.Errorf(guardrails.Validation, "%v", phrase.Problem)
	}
	t.ask(d, question{Stage: clocking, Card: conversation.Card{Text: phrase.Problem.Error()}})
	return true, nil
}

const secondLook = "Before I schedule it"

// schedule makes a confirmed draft's schedule, or its change to one.
func (t *turn) schedule(d *draft) error {
	a, err := t.automation()
	if err != nil {
		return err
	}
	scheduler, request := schedule.New(t.Hub), t.hubRequest(d)
	var remarks []string
	if d.When.Cron != "" {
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
	entry, err := scheduler.Add(t.tx, request, *d.When)
	if err != nil {
		return err
	}
	t.closeConfirmed()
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
