package harness

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"hubbub/bot/web"
	"hubbub/conversation"
	"hubbub/hub/data"
)

// webDriver does what the demo's page does.
type webDriver struct {
	read
	*Bot
	order []Message // by first sight, with the notices that clicks were answered with
	index map[string]int
	forms map[string]*conversation.Form
}

func newWebDriver(b *Bot) driver {
	var users []web.User
	for _, person := range People {
		users = append(users, web.User{ID: person, Name: title(person), Email: person + "@example.com"})
	}
	b.web = web.New(users, nil)
	return &webDriver{Bot: b, index: map[string]int{}, forms: map[string]*conversation.Form{}}
}

func (*webDriver) config() string       { return "" }
func (*webDriver) violations() []string { return nil }

func (d *webDriver) post(path string, body, answer any) {
	d.t.Helper()
	d.Request(http.MethodPost, path, data.JSON(body), "Content-Type", "application/json").Want(http.StatusOK).Into(answer)
}

func (d *webDriver) say(person, thread, text string, files []conversation.File) (string, error) {
	var m web.Message
	d.post("/api/messages", web.Draft{User: person, Thread: thread, Text: text, Files: files}, &m)
	return m.Thread, nil
}

func (d *webDriver) press(click web.Click) map[string]string {
	var answer web.Answer
	d.messages()
	if d.post("/api/clicks", click, &answer); answer.Form != nil {
		d.forms[click.User] = answer.Form
	}
	if click.Values != nil && answer.Notice != "" {
		return map[string]string{slices.Min(slices.Collect(maps.Keys(click.Values))): answer.Notice}
	} else if answer.Notice != "" {
		d.order = append(d.order, Message{OnlyFor: click.User, Text: answer.Notice, Raw: answer.Notice})
	}
	return answer.Errors
}

func (d *webDriver) click(person string, m Message, label string) error {
	for _, button := range m.native.(web.Message).Card.Buttons {
		if button.Label == label {
			d.press(web.Click{User: person, Action: button.Action, Ref: button.Ref})
			return nil
		}
	}
	return fmt.Errorf("%q has no button %q", m.Text, label)
}

func (d *webDriver) form(person string) (map[string]string, bool) {
	values := map[string]string{}
	for _, field := range cmp.Or(d.forms[person], &conversation.Form{}).Fields {
		values[field.Name] = field.Value
	}
	return values, d.forms[person] != nil
}

func (d *webDriver) submit(person string, changes map[string]string) (map[string]string, error) {
	values, _ := d.form(person)
	maps.Copy(values, changes)
	faults := d.press(web.Click{User: person, Action: d.forms[person].Action, Ref: d.forms[person].Ref, Values: values})
	if len(faults) == 0 {
		delete(d.forms, person)
	}
	return faults, nil
}

// fetch returns the bot's messages that anyone can see, each with someone who does.
func (d *webDriver) fetch() (all []web.Message, readers map[string]string) {
	readers = map[string]string{}
	for _, person := range People {
		var changes web.Changes
		d.Request(http.MethodGet, "/api/messages?user="+person, "").Want(http.StatusOK).Into(&changes)
		for _, m := range changes.Messages {
			if m.From == "" && readers[m.ID] == "" {
				all, readers[m.ID] = append(all, m), person
			}
		}
	}
	number := func(m web.Message) int { n, _ := strconv.Atoi(m.ID); return n }
	slices.SortFunc(all, func(a, b web.Message) int { return number(a) - number(b) })
	return all, readers
}

func (d *webDriver) messages() []Message {
	all, _ := d.fetch()
	for _, m := range all {
		if m.Card == nil {
			continue
		}
		// As the fakes of the other platforms read a fact.
		shown := *m.Card
		shown.Facts = nil
		for _, fact := range m.Card.Facts {
			shown.Quote += "\n" + fact.Name + " " + fact.Value
		}
		message := Message{Thread: m.Thread, Text: strings.ReplaceAll(shown.Plain(), "\n\n", "\n"), Raw: data.JSON(m.Card), native: m}
		for _, button := range m.Card.Buttons {
			message.Buttons = append(message.Buttons, button.Label)
		}
		if _, seen := d.index[m.ID]; !seen {
			d.index[m.ID], d.order = len(d.order), append(d.order, message)
		}
		d.order[d.index[m.ID]] = message
	}
	return d.order
}

func (d *webDriver) files() (files []conversation.File) {
	all, readers := d.fetch()
	for _, m := range all {
		for _, file := range m.Files {
			content := d.Request(http.MethodGet, "/api/files/"+file.ID+"?user="+readers[m.ID], "").Want(http.StatusOK).Body
			files = append(files, conversation.File{Name: file.Name, Content: []byte(content)})
		}
	}
	return files
}
