package harness

import (
	"cmp"
	"fmt"
	"strings"

	"hubbub/bot/slack"
	"hubbub/conversation"
	"hubbub/testutil/fakeslack"
)

// SlackChannel is the channel of a Chat on Slack.
const SlackChannel = "C0OPS"

// SlackID returns a person's user id.
func SlackID(person string) string { return "U" + strings.ToUpper(person) }

// NewSlack returns a workspace with the People and the channel, which grants
// only the scopes of hubbub's manifest.
func NewSlack() *fakeslack.Slack {
	fake := fakeslack.New()
	fake.GrantScopes(slack.Scopes...)
	fake.AddChannel(fakeslack.Channel{ID: SlackChannel, Name: "ops"})
	for _, person := range People {
		fake.AddUser(fakeslack.User{ID: SlackID(person), Name: title(person), Email: person + "@example.com", TZ: "UTC"})
	}
	return fake
}

// SlackConfig returns the config's section for a fake at base.
func SlackConfig(base string, overHTTP bool) string {
	mode := "appToken: " + fakeslack.AppToken
	if overHTTP {
		mode = "signingSecret: " + fakeslack.SigningSecret
	}
	return fmt.Sprintf("slack: {botToken: %s, %s, apiUrl: '%s/api/'}", fakeslack.BotToken, mode, base)
}

type slackDriver struct {
	read
	fake     *fakeslack.Slack
	overHTTP bool
}

// Slack returns the fake behind a Chat on Slack.
func (c *Chat) Slack() *fakeslack.Slack { return c.driver.(*slackDriver).fake }

func newSlackDriver(b *Bot, overHTTP bool) driver {
	fake := NewSlack()
	b.Network.Serve(b.t, "slack.test:80", fake)
	b.t.Cleanup(fake.Close)
	fake.SetBaseURL("http://slack.test")
	if overHTTP {
		fake.DeliverTo("http://localhost/slack/events", b.Network.Client())
	}
	return &slackDriver{fake: fake, overHTTP: overHTTP}
}

func (d *slackDriver) config() string       { return SlackConfig("http://slack.test", d.overHTTP) }
func (d *slackDriver) violations() []string { return d.fake.Violations() }

func (d *slackDriver) say(person, thread, text string, files []conversation.File) (string, error) {
	var shared []fakeslack.File
	for _, file := range files {
		shared = append(shared, fakeslack.File{Name: file.Name, Content: file.Content})
	}
	text = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(text)
	if thread == Direct(person) {
		_, err := d.fake.Say(SlackID(person), d.fake.DM(SlackID(person)), "", text, shared...)
		return thread, err
	}
	m, err := d.fake.Say(SlackID(person), SlackChannel, thread, "<@"+fakeslack.BotUserID+"> "+text, shared...)
	return cmp.Or(thread, m.TS), err
}

func (d *slackDriver) click(person string, m Message, label string) error {
	return d.fake.Click(SlackID(person), m.native.(fakeslack.Message), label)
}

func (d *slackDriver) form(person string) (map[string]string, bool) {
	view, open := d.fake.Modal(SlackID(person))
	values := map[string]string{}
	for _, field := range view.Fields {
		values[field.Label] = field.Initial
	}
	return values, open
}

func (d *slackDriver) submit(person string, values map[string]string) (map[string]string, error) {
	view, _ := d.fake.Modal(SlackID(person))
	return d.fake.Submit(SlackID(person), view, values)
}

func (d *slackDriver) messages() (all []Message) {
	for _, m := range d.fake.Messages() {
		thread := cmp.Or(m.ThreadTS, m.TS)
		for _, person := range People {
			if m.Channel == d.fake.DM(SlackID(person)) {
				thread = Direct(person)
			}
		}
		only := strings.ToLower(strings.TrimPrefix(m.EphemeralTo, "U"))
		all = append(all, Message{Thread: thread, OnlyFor: only, Text: m.Text, Buttons: m.Buttons, Raw: m.Raw, native: m})
	}
	return all
}

func (d *slackDriver) files() (all []conversation.File) {
	for _, file := range d.fake.Files() {
		all = append(all, conversation.File{Name: file.Name, Content: file.Content})
	}
	return all
}
