package assistant

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"hubbub/agent/fill"
	"hubbub/conversation"
	"hubbub/guardrails"
	"hubbub/hub/input"
	"hubbub/hub/spec"
)

// carryOn reads a message as the answer to the person's open question. It
// reports false if the message is about something else.
func (t *turn) carryOn(intent intent) (done bool, err error) {
	q, a := t.draft.Question, t.Hub.Catalog.Get(t.draft.Automation)
	in := t.askedInput()
	if in.Secret && t.refusesReply(intent) {
		if q.expired() {
			t.close(expiredNote)
		}
		return true, nil
	}
	candidates := []*spec.Automation{a}
	if q.Stage == choosing {
		for _, id := range q.Options {
			candidates = append(candidates, t.Hub.Catalog.Get(id))
		}
	}
	t.hideSecrets(candidates...)
	if q.expired() {
		t.close(expiredNote)
		return false, nil
	}
	if in.Unlisted() {
		inputs, err := t.listed(a, t.draft.Request.Channel, t.draft.Inputs)
		if err != nil {
			return true, err
		}
		if in, _ = input.Find(inputs, in.Name); intent.kind == request && t.narrow(a, in) {
			return true, nil
		}
	}
	if _, err := in.Parse(t.message.Text, input.Context{}); err == nil && (in.Type == input.Boolean || in.Type == input.Choice) {
		return true, t.fillIn() // "no" and "stop" can be values
	}
	if q.Stage == filling && (len(t.message.Files) > 0 && in.Type == input.File || intent.loose && in.Type == input.Text) {
		return true, t.fillIn()
	}
	repeatsVerb := q.Stage == controlling && intent.kind == control && intent.verb == t.draft.Verb && intent.topic == "" &&
		intent.runID == "" && intent.lead != "cancel" && intent.lead != "abort"
	switch {
	case intent.kind == yes || repeatsVerb:
		return true, t.agree()
	case intent.cancels():
		t.close("Cancelled.")
		t.say(conversation.Card{Text: "Cancelled. I have done nothing."})
		return true, nil
	case t.draft.Change != nil && q.Stage == confirming: // it has no values to correct
		return false, nil
	case q.Stage == confirming && len(t.message.Files) > 0:
		return t.correct()
	case in.Secret, intent.kind != request && (intent.topic == "" || q.Stage != filling):
		return false, nil
	case q.Stage == filling:
		return t.answerInput(in)
	case q.Stage == confirming:
		return t.correct()
	}
	if i := t.pickedOption(); i >= 0 {
		if q.Stage == controlling {
			return true, t.ifSeen(func() error { return t.choose(i) })
		}
		return true, t.choose(i)
	}
	return false, nil
}

func (t *turn) askedInput() (in input.Spec) {
	if t.draft == nil || t.draft.Question.Stage != filling {
		return in
	}
	if a := t.Hub.Catalog.Get(t.draft.Automation); a != nil {
		in, _ = input.Find(a.Inputs, t.draft.Question.Input) // if it has gone, there is nothing to fill
	}
	return in
}

func (t *turn) asksForPerson() bool {
	return t.askedInput().Type == input.Person
}

func (t *turn) automation() (*spec.Automation, error) { return t.automationOf(t.draft) }

func (t *turn) automationOf(d *draft) (*spec.Automation, error) {
	if a := t.Hub.Catalog.Get(d.Automation); a != nil {
		return a, nil
	}
	return nil, guardrails.Errorf(guardrails.NotFound, "The automation %s is no longer there.", d.Automation)
}

func (t *turn) fillRequest(a *spec.Automation, text string) fill.Request {
	return fillRequest(a, text, t.Hub.InputContext(t.ctx, t.who.Person))
}

func (t *turn) agree() error {
	switch q := t.draft.Question; {
	case q.Stage == confirming || q.Stage == controlling && len(q.Options) == 1:
		return t.ifSeen(t.confirm)
	case q.Stage == choosing && len(q.Options) == 1:
		return t.ifSeen(func() error { return t.choose(0) })
	case q.Stage == filling:
		t.say(conversation.Card{Text: "I still need " + q.Input + " before I can go on."})
	default:
		t.say(conversation.Card{Text: "Which one? Click it, or reply with its number."})
	}
	return nil
}

// ifSeen lets a typed answer count only for a question that came before it.
func (t *turn) ifSeen(act func() error) error {
	q, m := t.draft.Question, t.message
	sent, err := m.Key.Sent(t.tx, q.ID)
	switch {
	case err != nil:
		return err
	case sent.At.IsZero(): // it is on its way, or its delivery is about to be recorded
		return &Postponed{time.Now().Add(max(time.Since(m.ReceivedAt)/2, 10*time.Millisecond))}
	case m.ReceivedAt.Before(sent.At) || !m.SentAt.IsZero() && m.SentAt.Before(q.After):
		t.say(conversation.Card{Text: "That came before my question, so I have not acted on it. Please look at the question and answer again."})
		return nil
	}
	return act()
}

var skipping = regexp.MustCompile(`(?i)^(?:skip(?: it)?|(?:use )?(?:the )?default|leave it (?:empty|blank|out))[.!]?$`)

func (t *turn) answerInput(in input.Spec) (done bool, err error) {
	// Any words can be a text's value, so only a named automation is a new request then.
	reading := t.read(intent{})
	freeText := in.Type == input.Text && in.Pattern == nil
	if a := reading.Automation(); a != nil && (reading.Exact && runWord.MatchString(plainly(t.message.Text)) || !freeText && a.ID != t.draft.Automation) {
		return false, nil
	}
	return true, t.fillIn()
}

func (t *turn) fillIn() error {
	d, asked := t.draft, t.draft.Question.Input
	a, err := t.automation()
	if err != nil {
		return err
	}
	in := t.askedInput()
	var found fill.Result
	switch {
	case !in.Required && skipping.MatchString(t.message.Text):
		found.Values = map[string]any{asked: nil}
	case len(t.message.Files) == 0 || in.Type != input.File:
		if found, err = t.readLive(d, a, t.message.Text, func(r fill.Request) fill.Result { return fill.Answer(r, asked) }); err != nil {
			return err
		}
	}
	if len(found.Values) == 0 && len(t.message.Files) == 0 && !attempts(in, t.message.Text, t.Hub.InputContext(t.ctx, t.who.Person)) {
		if changed, err := t.correction(a, t.message.Text); err != nil {
			return err
		} else if len(changed.Values) > 0 {
			found = changed
		} else if done, err := t.consult([]*spec.Automation{a}, d); done || err != nil {
			return err
		}
	}
	d.take(found)
	if err := t.attach(d, a, t.message.Files, asked); err != nil {
		return err
	}
	return t.pursue(d)
}

func (t *turn) correction(a *spec.Automation, text string) (fill.Result, error) {
	return t.readLive(t.draft, a, text, func(r fill.Request) fill.Result { return fill.Correction(r, t.draft.Inputs) })
}

func (t *turn) correct() (done bool, err error) {
	d := t.draft
	a, err := t.automation()
	if err != nil {
		return true, err
	}
	if done, err := t.retime(a); done || err != nil {
		return true, err
	}
	found, err := t.correction(a, t.message.Text)
	if err != nil {
		return true, err
	}
	if len(found.Values)+len(found.Problems)+len(t.message.Files) > 0 {
		d.take(found)
		if err := t.attach(d, a, t.message.Files, ""); err != nil {
			return true, err
		}
		return true, t.pursue(d)
	}
	if !t.message.Addressed || t.read(intent{}).Certain {
		return false, nil
	}
	if done, err := t.consult([]*spec.Automation{a}, d); done || err != nil {
		return true, err
	}
	if t.read(intent{}).Close > 0 {
		return false, nil
	}
	t.say(conversation.Card{Text: "I did not follow that. Say “yes” to run it, “cancel” to drop it, or change a value with name=value."})
	return true, nil
}

var (
	ordinals = []string{"first", "second", "third", "fourth", "fifth"}
	position = regexp.MustCompile(`^(?:the |number |option |no\.? |#)?(\d|first|second|third|fourth|fifth|last)(?:st|nd|rd|th)?(?: one)?$`)
)

// pickedOption returns the index of the option that the message means, or -1.
func (t *turn) pickedOption() int {
	q := t.draft.Question
	if match := position.FindStringSubmatch(strings.ToLower(plainly(t.message.Text))); match != nil {
		n, err := strconv.Atoi(match[1])
		if match[1] == "last" {
			n = len(q.Options)
		} else if err != nil {
			n = slices.Index(ordinals, match[1]) + 1
		}
		if n <= len(q.Options) {
			return n - 1
		}
	}
	if q.Stage != choosing {
		return -1
	}
	// "The database one" says little alone, so it is read along with the request.
	offered := func(a *spec.Automation) bool { return slices.Contains(q.Options, a.ID) }
	if a := t.read(intent{}).Automation(); a != nil && !offered(a) {
		return -1
	}
	for _, text := range []string{t.message.Text, t.draft.Request.Text + " " + t.message.Text} {
		if a := find(t.Hub.Catalog, offered, text).Automation(); a != nil && (len(q.Options) > 1 || text == t.message.Text) {
			t.draft.Request.Text += "\n" + t.message.Text // it may hold values too
			return slices.Index(q.Options, a.ID)
		}
	}
	return -1
}

// choose acts on one of the open question's options.
func (t *turn) choose(i int) error {
	d, option := t.draft, t.draft.Question.Options[i]
	switch d.Question.Stage {
	case controlling:
		return t.control(option)
	case picking:
		return t.pick(option)
	case filling:
		d.take(fill.Result{Values: map[string]any{d.Question.Input: option}})
		t.close("You chose " + option + ".")
		return t.pursue(d)
	}
	d.Automation = option
	a, err := t.automation()
	if err != nil {
		return err
	}
	found, err := t.readLive(d, a, d.Request.Text, fill.Sentence)
	if err == nil {
		err = t.adopt(d, a, found)
	}
	if err != nil {
		return err
	}
	t.close("You chose " + a.Name + ".")
	return t.pursue(d)
}

// attempts reports whether text is a try at the input's type, right or wrong.
// What is wrong with 30 February is for the person to hear, not for a model to mend.
func attempts(in input.Spec, text string, c input.Context) bool {
	_, err := in.Parse(text, c)
	return !in.Unlisted() && !errors.Is(err, input.ErrWrongKind)
}
