package harness

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"html"
	"slices"
	"strings"

	"hubbub/conversation"
	"hubbub/testutil/faketeams"
)

// TeamsChannel is the channel of a Chat on Teams.
const TeamsChannel = "19:ops@thread.tacv2"

// TeamsID returns a person's or a group's object id.
func TeamsID(name string) string {
	sum := sha256.Sum256([]byte(name))
	return fmt.Sprintf("%x-0000-4000-8000-%x", sum[:4], sum[4:10])
}

// NewTeams returns a tenant with the People and the channel.
func NewTeams() *faketeams.Teams {
	fake := faketeams.New()
	fake.AddChannel(faketeams.Channel{ID: TeamsChannel, Name: "ops"})
	for _, person := range People {
		fake.AddUser(faketeams.User{ID: TeamsID(person), Name: title(person), Email: person + "@example.com", TZ: "UTC"})
	}
	return fake
}

// TeamsConfig returns the config's section for a fake.
func TeamsConfig(fake *faketeams.Teams) string {
	return fmt.Sprintf("teams: {appId: %s, tenantId: %s, appPassword: '%s', openIdUrl: '%s', tokenUrl: '%s', graphUrl: '%s'}",
		faketeams.AppID, faketeams.TenantID, faketeams.AppPassword, fake.OpenIDURL(), fake.TokenURL(), fake.GraphURL())
}

type teamsDriver struct {
	read
	*Bot
	fake *faketeams.Teams
	// fetching holds the messages that are steps on the way to a file, and have been dealt with.
	fetching map[string]bool
	clickers map[string]string // by object id, as a test may add people
}

// Teams returns the fake behind a Chat on Teams.
func (c *Chat) Teams() *faketeams.Teams { return c.driver.(*teamsDriver).fake }

func newTeamsDriver(b *Bot) driver {
	fake := NewTeams()
	fake.EnforceRateTiers()
	b.Network.Serve(b.t, faketeams.Host, fake)
	fake.DeliverTo("http://localhost/teams/messages", b.Network.Client())
	return &teamsDriver{Bot: b, fake: fake, fetching: map[string]bool{}, clickers: map[string]string{}}
}

func (d *teamsDriver) install() error       { return d.fake.Install(TeamsID("ana"), TeamsChannel) }
func (d *teamsDriver) config() string       { return TeamsConfig(d.fake) }
func (d *teamsDriver) violations() []string { return d.fake.Violations() }

func (d *teamsDriver) say(person, thread, text string, files []conversation.File) (string, error) {
	var shared []faketeams.File
	for _, file := range files {
		shared = append(shared, faketeams.File{Name: file.Name, Content: file.Content})
	}
	user, text := TeamsID(person), html.EscapeString(text)
	if thread == Direct(person) {
		_, err := d.fake.Say(user, d.fake.DM(user), "", text, shared...)
		return thread, err
	}
	m, err := d.fake.Say(user, TeamsChannel, thread, faketeams.Mention+" "+text, shared...)
	return cmp.Or(thread, m.ID), err
}

func (d *teamsDriver) click(person string, m Message, label string) error {
	d.clickers[TeamsID(person)] = person
	return d.fake.Click(TeamsID(person), m.native.(faketeams.Message), label)
}

func (d *teamsDriver) form(person string) (map[string]string, bool) {
	view, open := d.fake.Modal(TeamsID(person))
	values := map[string]string{}
	for _, field := range view.Fields {
		values[field.Label] = field.Initial
	}
	return values, open
}

func (d *teamsDriver) submit(person string, values map[string]string) (map[string]string, error) {
	view, _ := d.fake.Modal(TeamsID(person))
	return d.fake.Submit(TeamsID(person), view, values)
}

// posted lets time pass while a place is at its limit, as the bot may be holding something back.
func (d *teamsDriver) posted() []faketeams.Message {
	for d.fake.AtSendLimit() {
		d.Settle()
	}
	return d.fake.Messages()
}

const askForFile = "Send me the file"

// messages leaves out the cards that carry files, which other platforms do not need.
func (d *teamsDriver) messages() (all []Message) {
	for _, m := range d.posted() {
		if m.File != "" || slices.Contains(m.Buttons, askForFile) || d.fetching[m.ID] {
			continue
		}
		message := Message{Thread: cmp.Or(m.ThreadID, m.ID), OnlyFor: cmp.Or(d.clickers[m.EphemeralTo], m.EphemeralTo), Text: m.Text, Buttons: m.Buttons, Raw: m.Raw, native: m}
		if strings.HasSuffix(m.Channel, "@thread.v2") {
			message.Thread = m.Channel // a group chat is one thread
		}
		for _, person := range People {
			if m.Channel == d.fake.DM(TeamsID(person)) {
				message.Thread = Direct(person)
			}
		}
		all = append(all, message)
	}
	return all
}

// files has Ana ask for each file on offer, and everyone accept those that they are sent.
func (d *teamsDriver) files() (all []conversation.File) {
	for _, label := range []string{askForFile, "Allow"} {
		for _, m := range d.posted() {
			if slices.Contains(m.Buttons, label) && !d.fetching[m.ID] {
				d.fetch(m, label)
			}
		}
	}
	for _, file := range d.fake.Files() {
		all = append(all, conversation.File{Name: file.Name, Content: file.Content})
	}
	return all
}

func (d *teamsDriver) fetch(m faketeams.Message, label string) {
	reader := max(slices.IndexFunc(People, func(person string) bool { return m.Channel == d.fake.DM(TeamsID(person)) }), 0)
	before := len(d.posted())
	d.must(d.fake.Click(TeamsID(People[reader]), m, label))
	d.fetching[m.ID] = true
	for _, answer := range d.fake.MessagesFrom(before) {
		d.fetching[answer.ID] = answer.EphemeralTo != ""
	}
}
