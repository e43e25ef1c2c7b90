package spec

import (
	"slices"
	"strings"
	"time"

	"hubbub/guardrails"
	"hubbub/hub/data"
	"hubbub/hub/input"
	"hubbub/hub/schedule/cron"
	"hubbub/hub/template"
	"hubbub/hub/yamlfile"
)

// Triggers are the ways in which an automation starts with nobody present.
type Triggers struct {
	Schedule *Schedule `yaml:"schedule"`
	Webhook  *Webhook  `yaml:"webhook"`
}

// Reporting says where and when a trigger's runs speak.
type Reporting struct {
	Channel string `yaml:"channel"`
	Notify  string `yaml:"notify"`
}

// Quiet reports whether good runs say nothing.
func (r Reporting) Quiet() bool { return strings.EqualFold(r.Notify, "failure") }

// Schedule starts the automation at set times.
type Schedule struct {
	Cron     cron.Cron `yaml:"cron"`
	Timezone string    `yaml:"timezone"`
	// Inputs are kept as written, so that "last month" is read at each firing.
	Inputs map[string]any `yaml:"inputs"`
	Reporting
}

// Webhook starts the automation on a POST.
type Webhook struct {
	// Secret is the name of one of the config's secrets.
	Secret    string         `yaml:"secret"`
	Written   map[string]any `yaml:"inputs"`
	ThreadKey *template.Text `yaml:"threadKey"`
	Reporting

	Inputs template.Value
}

func (p parser) triggers(root yamlfile.Place) {
	if at := root.Key("schedule"); p.Schedule != nil {
		p.schedule(p.Schedule, at)
		p.trigger("schedule", p.Schedule.Reporting, at)
	} else if at.Written() {
		at.Faultf(`schedule is empty: give it a cron, as in {cron: "0 9 * * mon-fri"}`)
	}
	if at := root.Key("webhook"); p.Webhook != nil {
		p.webhook(p.Webhook, at)
		p.trigger("webhook", p.Webhook.Reporting, at)
	} else if at.Written() {
		at.Faultf("webhook is empty: name its secret, as in {secret: HOOK_KEY}")
	}
}

func (p parser) trigger(kind string, r Reporting, at yamlfile.Place) {
	if err := guardrails.CheckChannel(r.Channel); r.Channel != "" && err != nil {
		at.Key("channel").Faultf("%v", err)
	}
	if r.Notify != "" && !r.Quiet() && !strings.EqualFold(r.Notify, "always") {
		at.Key("notify").Faultf("notify is always or failure, not %q", r.Notify)
	}
	switch {
	case p.Owner != "" && p.CheckName(p.Owner) == nil && !strings.Contains(p.Owner, ":@"):
	case p.Allow == nil:
		at.Warnf("no one person is the owner, so the %s acts as the automation itself, with the rights that every member has", kind)
	default:
		at.Warnf("no one person is the owner, so the %s stays disarmed until someone on the allow list says “arm the %s of %s”", kind, kind, p.ID)
	}
}

func (p parser) schedule(s *Schedule, at yamlfile.Place) {
	if s.Cron.String() == "" && !at.Key("cron").Faulty() {
		at.Faultf(`a schedule needs a cron, as in cron: "0 9 * * mon-fri"`)
	}
	if _, err := time.LoadLocation(s.Timezone); err != nil {
		at.Key("timezone").Faultf("%q is not a time zone: use a name such as Europe/Berlin or UTC", s.Timezone)
	}
	for name, in := range p.triggerInputs(s.Inputs, at.Key("inputs")) {
		at := at.Key("inputs", name)
		if in.Secret {
			at.Faultf("%s is a secret, which does not belong in a file: use one of the config's secrets in the step", name)
		} else if strings.Contains(data.Text(s.Inputs[name]), "{{") {
			at.Faultf("a schedule's values are not templates: write the value itself, or words such as last month")
		} else if err := checkValue(in, s.Inputs[name]); err != nil {
			at.Faultf("%s: %v", name, err)
		}
	}
}

func (p parser) webhook(w *Webhook, at yamlfile.Place) {
	if w.Secret == "" {
		at.Faultf("a webhook needs a secret: name one from the config's secrets")
	} else if !slices.Contains(p.Secrets, w.Secret) { // not quoted, as it may be the secret itself
		at.Key("secret").Faultf("the config has no secret of this name: %s", yamlfile.Suggest(w.Secret, p.Secrets))
	}
	for name, in := range p.triggerInputs(w.Written, at.Key("inputs")) {
		at := at.Key("inputs", name)
		value, err := template.ParseValue(w.Written[name])
		if err == nil && value.Expressions() == nil {
			err = checkValue(in, w.Written[name])
		}
		if err != nil {
			at.Faultf("%s: %v", name, err)
			continue
		}
		checkRequestNames(at, value.Expressions())
	}
	w.Inputs, _ = template.ParseValue(w.Written) // its faults are recorded above, each at its line
	checkRequestNames(at.Key("threadKey"), w.ThreadKey.Expressions())
	if w.ThreadKey != nil && w.Channel == "" {
		at.Key("threadKey").Warnf("threadKey has no effect without a channel")
	}
}

// triggerInputs returns the inputs that a trigger gives, by the names that it
// gives them. Nobody is there to ask, so it faults those that are left out.
func (p parser) triggerInputs(given data.Object, at yamlfile.Place) map[string]input.Spec {
	named, has := map[string]input.Spec{}, map[string]bool{}
	for _, name := range given.Names() {
		in, err := input.Find(p.Inputs, name)
		if err != nil {
			at.Key(name).Faultf("%v", err)
			continue
		}
		named[name], has[in.Name] = in, given[name] != nil
	}
	for _, in := range p.Inputs {
		if in.Required && in.Default == nil && !has[in.Name] {
			at.Faultf("nobody is there to ask for %s: give it under inputs, or give it a default", in.Name)
		}
	}
	return named
}

// checkValue leaves a live choice to be checked when its list is known.
func checkValue(in input.Spec, value any) (err error) {
	if value != nil && !in.Unlisted() {
		_, err = in.Parse(value, input.Context{Now: time.Now()})
	}
	return err
}

func checkRequestNames(at yamlfile.Place, expressions []*guardrails.Expression) {
	for _, e := range expressions {
		for _, path := range e.Paths() {
			if !slices.Contains([]string{"body", "headers", "query"}, path[0]) {
				at.Faultf("there is no %s here: a webhook sees body, headers and query", path[0])
			}
		}
	}
}
