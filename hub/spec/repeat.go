package spec

import (
	"cmp"
	"strings"
	"time"

	"hubbub/hub/input"
	"hubbub/hub/template"
	"hubbub/hub/yamlfile"
)

// Interval is the time between the polls of a step.
type Interval time.Duration

// UnmarshalText implements encoding.TextUnmarshaler.
func (i *Interval) UnmarshalText(text []byte) error {
	d, err := input.ParseDuration(string(text))
	*i = Interval(d)
	return err
}

// Duration is ten seconds where the file does not say.
func (i Interval) Duration() time.Duration { return cmp.Or(time.Duration(i), 10*time.Second) }

// repetition checks `forEach`, `until`, `every` and `progress`. It returns the
// parser for the rest of the step, which may read the item.
func (p parser) repetition(step *Step, at yamlfile.Place, index int) parser {
	if list := step.WrittenList; list != nil {
		if bare, ok := list.(string); ok && !strings.Contains(bare, "{{") {
			list = "{{ " + bare + " }}"
		}
		value, err := template.ParseValue(list)
		if err != nil {
			at.Key("forEach").Faultf("%v", err)
			return p
		}
		p.checkNames(at.Key("forEach"), index, value.Expressions()...)
		step.ForEach, p.locals = &value, []string{"item", "index"}
	}
	if step.Sensitive && step.WrittenList != nil {
		at.Key("sensitive").Faultf("a step cannot be both sensitive and forEach: loop inside its script instead")
	}
	if at.Key("every").Written() && step.Until == nil {
		at.Key("every").Faultf("every goes with until, which says when to stop polling")
	}
	own := p
	own.locals, own.polling = append(own.locals, "output"), step
	own.checkNames(at.Key("until"), index+1, step.Until)
	own.checkNames(at.Key("progress"), index+1, step.Progress.Expressions()...)
	return p
}
