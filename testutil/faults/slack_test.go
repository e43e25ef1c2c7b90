package faults

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"hubbub/testutil/fakeslack"
	"hubbub/testutil/harness"
)

type slack struct{ fake *fakeslack.Slack }

func newSlack(w *world) (s slack, config string) {
	s.fake = harness.NewSlack()
	url := w.serve(w.flaky(s.name(), s.fake, 500, 10))
	w.t.Cleanup(s.fake.Close)
	if s.fake.SetBaseURL(url); !w.socketMode {
		s.fake.DeliverTo(botURL+"/slack/events", w.client)
	}
	add := func(person string) string {
		s.fake.AddUser(fakeslack.User{ID: s.account(person), Name: person, Email: person + "@example.com", TZ: "UTC"})
		return s.account(person)
	}
	var members []string
	for _, person := range regulars() {
		members = append(members, add(person))
	}
	for n := range desks {
		s.fake.AddChannel(fakeslack.Channel{ID: "C" + s.account(desk(n)), Members: append(members, add(desk(n)))})
	}
	return s, harness.SlackConfig(url, !w.socketMode)
}

func (slack) name() string                 { return "Slack" }
func (slack) account(person string) string { return harness.SlackID(person) }
func (s slack) channel(desk string) string { return "slack:C" + s.account(desk) }
func (slack) answersClicks() bool          { return false }
func (s slack) violations() []string       { return s.fake.Violations() }

func (s slack) say(desk, thread, text string) (string, func() error, error) {
	m, err := s.fake.Say(s.account(desk), "C"+s.account(desk), thread, "<@"+fakeslack.BotUserID+"> "+text)
	return cmp.Or(thread, m.TS), func() error { return s.fake.Redeliver(m) }, err
}

func (s slack) messagesFrom(n int) (all []message) {
	for _, m := range s.fake.MessagesFrom(n) {
		all = append(all, s.message(m))
	}
	return all
}

func (s slack) message(m fakeslack.Message) message {
	return message{
		thread: cmp.Or(m.ThreadTS, m.TS), onlyFor: m.EphemeralTo, text: m.Text, buttons: m.Buttons,
		current: func() message { return s.message(s.fake.Current(m)) },
		click:   func(person, label string) error { return s.fake.Click(s.account(person), m, label) },
	}
}

func (s slack) form(person string) form {
	view, _ := s.fake.Modal(s.account(person))
	if len(view.Fields) == 0 {
		return form{}
	}
	return form{view.Fields[0].Initial, func(amount string) (string, error) {
		return objection(s.fake.Submit(s.account(person), view, map[string]string{"amount": amount}))
	}}
}

func objection(byField map[string]string, err error) (string, error) {
	return strings.Join(slices.Collect(maps.Values(byField)), " "), err
}
