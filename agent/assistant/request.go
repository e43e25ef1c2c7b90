package assistant

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"hubbub/agent/fill"
	"hubbub/conversation"
	"hubbub/guardrails"
	"hubbub/hub/catalog"
	"hubbub/hub/data"
	"hubbub/hub/input"
	"hubbub/hub/spec"
)

// request acts on a message that asks for something to be run.
func (t *turn) request(reading Reading, d *draft) (err error) {
	named, sure := lookUp(t.Hub.Catalog, catalog.Everything, fill.WithoutValues(t.message.Text))
	if candidates := slices.Concat(reading.Ranked, named); t.hideSecrets(candidates...) {
		d.Request.Text = redact(d.Request.Text, candidates)
	}
	if t.settledByOptions(reading, d) {
		reading.Certain, reading.Close = true, 1
	}
	a := reading.Automation()
	if a != nil && slices.ContainsFunc(a.Inputs, func(in input.Spec) bool { return in.Secret || in.Unlisted() }) {
		if reading.Result, err = t.readLive(d, a, t.message.Text, fill.Sentence); err != nil {
			return err
		}
	}
	if a != nil {
		d.Unsure = reading.mayNameAValue(t.message.Text)
		if err := t.adopt(d, a, reading.Result); err != nil {
			return err
		}
	}
	if t.Model != nil && !t.settles(reading, d) {
		if done, err := t.consult(reading.Ranked, d); done || err != nil {
			return err
		}
	}
	switch {
	case a != nil:
		return t.pursue(d)
	case sure && len(named) == 1 && t.refused(named[0]):
	case reading.Close > 0:
		t.offer(d, reading.Ranked[:reading.Close])
		return nil
	}
	text := "I found no automation for that which you can run here. Say “list” to see what there is."
	if t.who.Standing != guardrails.Member {
		text += " Guests and people from other organisations can run only what names them."
	}
	t.say(conversation.Card{Text: text})
	return nil
}

// settles reports whether a model could add nothing to a reading.
func (t *turn) settles(reading Reading, d *draft) bool {
	a := reading.Automation()
	if a == nil {
		return reading.Close > 1 && !reading.saysMore(t.message.Text)
	}
	lacks := slices.ContainsFunc(a.Inputs, func(in input.Spec) bool {
		return in.Required && in.Type != input.File && !in.Secret && d.Inputs[in.Name] == nil
	})
	return !lacks || len(d.Doubts) > 0 || !reading.saysMore(t.message.Text)
}

// refused reports whether the gate turns the person away from an automation that they
// named and cannot find. The attempt is audited, though the answer gives nothing away.
func (t *turn) refused(a *spec.Automation) bool {
	d := t.newDraft()
	d.Automation = a.ID
	_, err := t.Hub.Preview(t.ctx, t.hubRequest(d))
	return err != nil
}

func (t *turn) offer(d *draft, candidates []*spec.Automation) {
	q := question{Stage: choosing, Card: conversation.Card{Text: "Which one do you mean?"}}
	if len(candidates) == 1 {
		q.Card.Text = "Did you mean this one?"
	}
	for i, a := range candidates {
		label := a.Name
		if slices.ContainsFunc(candidates, func(other *spec.Automation) bool { return other != a && other.Name == a.Name }) {
			label = a.ID
		}
		q.Options = append(q.Options, a.ID)
		q.Card.Text += fmt.Sprintf("\n%d. %s", i+1, headline(a))
		q.Card.Buttons = append(q.Card.Buttons, optionButton(label, i))
	}
	t.ask(d, q)
}

func optionButton(label string, i int) conversation.Button {
	return conversation.Button{Label: label, Action: conversation.Choose, Ref: strconv.Itoa(i)}
}

// adopt settles a draft's automation, with what its request says of the inputs.
func (t *turn) adopt(d *draft, a *spec.Automation, found fill.Result) error {
	d.Automation = a.ID
	d.take(found)
	t.hideStrays(d, a, found.Unused)
	return t.attach(d, a, d.Request.Files, "")
}

func (d *draft) take(found fill.Result) {
	if d.Inputs == nil {
		d.Inputs = data.Object{}
	}
	maps.Copy(d.Inputs, found.Values)
	d.Doubts = slices.DeleteFunc(d.Doubts, func(doubt input.Problem) bool {
		_, answered := found.Values[doubt.Name]
		return answered || slices.ContainsFunc(found.Problems, func(p input.Problem) bool { return p.Name == doubt.Name })
	})
	d.Doubts = append(slices.Clip(found.Problems), d.Doubts...)
	d.Unsure = d.Unsure || len(found.Unused) > 0
}

// attach gives a message's files to the input that was asked about, or else to
// the only file input there is.
func (t *turn) attach(d *draft, a *spec.Automation, files []conversation.Attachment, asked string) error {
	takers := slices.DeleteFunc(slices.Clone(a.Inputs), func(in input.Spec) bool { return in.Type != input.File })
	if i := slices.IndexFunc(takers, func(in input.Spec) bool { return in.Name == asked }); i >= 0 {
		takers = takers[i : i+1]
	}
	if len(files) == 0 || len(takers) != 1 {
		return nil
	}
	in := takers[0]
	doubt := func(format string, args ...any) error {
		d.take(fill.Result{Problems: []input.Problem{{Name: in.Name, Message: fmt.Sprintf(format, args...)}}})
		return nil
	}
	if len(files) > 1 && !in.Multiple {
		return doubt("I need one file, and got %d.", len(files))
	}
	var references []any
	for _, file := range files {
		content, err := t.Download(t.ctx, d.Request.Key, file)
		if err != nil {
			return doubt("I could not get %s: %v.", file.Name, err)
		}
		reference, err := t.Hub.Upload(t.ctx, t.who.Person, conversation.File{Name: file.Name, Content: content})
		if err != nil {
			return err
		}
		references = append(references, reference)
	}
	value := references[0]
	if in.Multiple {
		value = references
	}
	d.take(fill.Result{Values: map[string]any{in.Name: value}})
	return nil
}

func headline(a *spec.Automation) string {
	if a.Description == "" {
		return a.Name
	}
	return a.Name + " — " + conversation.Clip(strings.Join(strings.Fields(a.Description), " "), 140)
}

// sentence ends text with a full stop if it has no such mark.
func sentence(text string) string {
	if text = strings.TrimSpace(text); text == "" || strings.ContainsAny(text[len(text)-1:], ".?!") {
		return text
	}
	return text + "."
}
