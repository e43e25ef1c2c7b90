package present

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"hubbub/conversation"
	"hubbub/hub/data"
	"hubbub/hub/input"
	"hubbub/hub/run"
)

// Values lists the inputs that have a value, in the author's order.
func Values(inputs []input.Spec, values data.Object) (facts []conversation.Fact) {
	for _, in := range inputs {
		if values[in.Name] != nil {
			facts = append(facts, conversation.Fact{Name: in.Name, Value: in.Show(values[in.Name])})
		}
	}
	return facts
}

// Inline writes facts as "host web-3 and count 2".
func Inline(facts []conversation.Fact) string {
	parts := make([]string, len(facts))
	for i, fact := range facts {
		parts[i] = fact.Name + " " + conversation.Clip(fact.Value, 60)
	}
	return And(parts)
}

// And joins items as a sentence does.
func And(items []string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + " and " + items[len(items)-1]
}

// Sentences joins the parts that are not empty.
func Sentences(parts ...string) string { return join(" ", parts) }

func lines(parts ...string) string { return join("\n", parts) }

func join(separator string, parts []string) string {
	return strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), separator)
}

func (v Run) clock(t time.Time) string { return t.In(v.Zone).Format("2 Jan 15:04 MST") }

func (v Run) stepTitle(id string) string {
	for i := range v.Spec.Steps {
		if v.Spec.Steps[i].ID == id {
			return v.Spec.Steps[i].Title()
		}
	}
	return id
}

// position names the current step: step 2 of 3, “Send the email”.
func (v Run) position() string {
	next := min(v.Next, v.Spec.Main-1)
	position := fmt.Sprintf("step %d of %d, “%s”", next+1, v.Spec.Main, v.Spec.Steps[next].Title())
	if v.Current.Items > 1 {
		position += fmt.Sprintf(", item %d of %d", v.Current.Item+1, v.Current.Items)
	}
	return position
}

func (v Run) titles(journal []run.Step, status run.Status) (titles []string) {
	for i, step := range journal {
		if step.Status == status && i < v.Next {
			titles = append(titles, v.Spec.Steps[i].Title())
		}
	}
	return titles
}

func (v Run) alreadyDone(journal []run.Step) string {
	if done := v.titles(journal, run.Completed); done != nil {
		return conversation.Clip(And(done), 1000)
	}
	return "Nothing"
}
