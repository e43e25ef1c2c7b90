package faults

import (
	"cmp"
	"sync"

	"hubbub/testutil/faketeams"
	"hubbub/testutil/harness"
)

type teams struct {
	fake *faketeams.Teams
	// A person has one dialog, and that is where an objection to their form shows.
	dialogs map[string]*sync.Mutex
}

func newTeams(w *world) (t teams, config string) {
	t = teams{harness.NewTeams(), map[string]*sync.Mutex{}}
	t.fake.SetBaseURL(w.serve(w.flaky(t.name(), t.fake, 400, 8)))
	t.fake.DeliverTo(botURL+"/teams/messages", w.client)
	add := func(person string) string {
		t.fake.AddUser(faketeams.User{ID: t.account(person), Name: person, Email: person + "@example.com", TZ: "UTC"})
		t.dialogs[person] = new(sync.Mutex)
		return t.account(person)
	}
	var members []string
	for _, person := range regulars() {
		members = append(members, add(person))
	}
	for n := range desks {
		t.fake.AddChannel(faketeams.Channel{ID: teamsChannel(desk(n)), Name: desk(n), Members: append(members, add(desk(n)))})
	}
	return t, harness.TeamsConfig(t.fake)
}

func teamsChannel(desk string) string { return "19:" + desk + "@thread.tacv2" }

func (teams) name() string                 { return "Teams" }
func (teams) account(person string) string { return harness.TeamsID(person) }
func (teams) channel(desk string) string   { return "teams:" + teamsChannel(desk) }
func (teams) answersClicks() bool          { return true }
func (t teams) violations() []string       { return t.fake.Violations() }

func (t teams) install() bool {
	return t.fake.Install(t.account(desk(0)), teamsChannel(desk(0))) == nil
}

func (t teams) say(desk, thread, text string) (string, func() error, error) {
	m, err := t.fake.Say(t.account(desk), teamsChannel(desk), thread, faketeams.Mention+" "+text)
	return cmp.Or(thread, m.ID), func() error { return t.fake.Redeliver(m) }, err
}

func (t teams) messagesFrom(n int) (all []message) {
	for _, m := range t.fake.MessagesFrom(n) {
		all = append(all, t.message(m))
	}
	return all
}

func (t teams) message(m faketeams.Message) message {
	return message{
		thread: cmp.Or(m.ThreadID, m.ID), onlyFor: m.EphemeralTo, text: m.Text, buttons: m.Buttons,
		current: func() message { return t.message(t.fake.Current(m)) },
		click: func(person, label string) error {
			if label == edit || label == reject {
				t.dialogs[person].Lock()
				defer t.dialogs[person].Unlock()
			}
			return t.fake.Click(t.account(person), m, label)
		},
	}
}

func (t teams) form(person string) form {
	view, _ := t.fake.Modal(t.account(person))
	if len(view.Fields) == 0 {
		return form{}
	}
	return form{view.Fields[0].Initial, func(amount string) (string, error) {
		t.dialogs[person].Lock()
		defer t.dialogs[person].Unlock()
		return objection(t.fake.Submit(t.account(person), view, map[string]string{"amount": amount}))
	}}
}
