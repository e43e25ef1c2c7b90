package assistant

import (
	"fmt"
	"slices"
	"strings"

	"hubbub/conversation"
	"hubbub/guardrails"
	"hubbub/hub/data"
	"hubbub/hub/engine"
	"hubbub/hub/input"
	"hubbub/hub/run"
	"hubbub/hub/spec"
)

// pursue takes a draft as far as it can go: to a question, a confirmation or a run.
func (t *turn) pursue(d *draft) error {
	a, err := t.automationOf(d)
	if err != nil {
		return err
	}
	d.dropSecrets(a.Inputs)
	inputs, err := t.catchUp(d, a)
	if err != nil {
		return err
	}
	byName := func(name string) input.Spec {
		in, _ := input.Find(inputs, name) // the zero Spec for a misspelt name
		return in
	}
	// The input that a list waits for is asked about first.
	premature := func(doubt input.Problem) bool { return byName(doubt.Name).Unlisted() }
	d.Doubts = slices.DeleteFunc(d.Doubts, premature)
	withheld := strings.Contains(t.message.Text, guardrails.Masked) && !slices.ContainsFunc(a.Inputs, isSecret)
	preview, r, err := t.Hub.StartIf(t.tx, t.hubRequest(d), func(p engine.Preview) bool {
		// An approval's card shows every value, and stands in for the confirmation.
		return len(d.Doubts) == 0 && d.When == nil && !withheld && (p.NeedsApproval || p.Automation.Risk == spec.Read && !d.Unsure)
	})
	if err != nil {
		return err
	} else if r != nil {
		t.close("")
		t.started(d, r)
		return nil
	}
	warnings := d.doubt(a, append(slices.DeleteFunc(slices.Clone(preview.Problems), premature), d.Doubts...))
	switch {
	case d.Doubts != nil:
		t.askFor(d, a, byName(d.Doubts[0].Name), append(warnings, d.Doubts[0].Message), nil)
	case len(preview.Missing) > 0:
		t.askFor(d, a, byName(preview.Missing[0]), warnings, preview.Missing[1:])
	case !preview.Complete() && warnings == nil:
		return guardrails.Errorf(guardrails.Conflict, "The options of %s changed while I was reading them. Please ask again.", a.Name)
	case !preview.Complete():
		return t.pursue(d) // without the names that it does not know
	case withheld:
		t.askToConfirm(d, preview, append(warnings, "I have left out the secret in your message."))
	default:
		t.askToConfirm(d, preview, warnings)
	}
	return nil
}

// doubt drops the values that have problems, to be asked about. It returns the
// problems that are about no input in particular, such as a misspelt name.
func (d *draft) doubt(a *spec.Automation, problems []input.Problem) (warnings []string) {
	d.Doubts = nil
	for _, problem := range problems {
		delete(d.Inputs, problem.Name)
		delete(d.Secrets, problem.Name)
		if slices.ContainsFunc(a.Inputs, func(in input.Spec) bool { return in.Name == problem.Name }) {
			d.Doubts = append(d.Doubts, problem)
		} else {
			warnings, d.Unsure = append(warnings, problem.Message), true
		}
	}
	return warnings
}

// confirm acts on the requester's yes.
func (t *turn) confirm() error {
	d := t.draft
	switch a := t.Hub.Catalog.Get(d.Automation); {
	case d.Question.Stage == controlling:
		return t.choose(0)
	case d.Change != nil:
		return t.changeSchedule(*d.Change)
	case a != nil && a.Digest != d.Definition:
		d.Doubts = []input.Problem{{Message: "The automation has changed since I asked."}}
		return t.pursue(d)
	case d.When != nil:
		return t.schedule(d)
	}
	r, err := t.Hub.Start(t.tx, t.hubRequest(d))
	if err == nil {
		t.closeConfirmed()
		t.started(d, r)
	}
	return err
}

func (t *turn) hubRequest(d *draft) engine.Request {
	return engine.Request{
		By: t.who, Automation: d.Automation, Inputs: d.values(),
		Origin: run.Origin{Channel: d.Request.Channel, Thread: string(d.Request.Key), Text: conversation.Clip(d.Request.Text, 1000)},
	}
}

func (t *turn) started(d *draft, r *run.Run) {
	d.Request.Key.AddRun(t.tx, r.ID)
	if t.Model != nil {
		t.said = append(t.said, fmt.Sprintf("(Requested run %s of %s with %s.)", r.ID, r.Automation, data.JSON(r.Inputs)))
	}
}
