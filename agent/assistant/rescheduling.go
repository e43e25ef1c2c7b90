package assistant

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"hubbub/conversation"
	"hubbub/conversation/present"
	"hubbub/guardrails"
	"hubbub/hub/data"
	"hubbub/hub/schedule"
	"hubbub/hub/search"
)

const triggers = `(?:schedules?|scheduled(?: runs?| jobs?| automations?)?|web ?hooks?)`

var (
	listingSchedules = pattern(
		`(?:(?:list|show)(?: me)? )?(?:all |the |my |our )*`+triggers+`(?: and `+triggers+`)?(?: (?:of|for) (.*))?`,
		`what(?:'s| is| have i| do i have| did i) scheduled?`, `(?:what|which) `+triggers+` (?:are there|exist|do (?:i|we|you) have)`,
		`when (?:does|will|is) (.*) (?:run next|next run|scheduled|due)`)
	changingSchedule = pattern(`(pause|suspend|disable|disarm|resume|unpause|enable|arm|re-?arm|remove|delete|cancel|stop|unschedule) (.*)`)
	triggerWord      = regexp.MustCompile(`\b` + triggers + `\b`)

	// "Stop" and "cancel" remove what can be removed, and pause the rest.
	scheduleVerbs = map[string]schedule.Verb{
		"pause": schedule.Pause, "suspend": schedule.Pause, "disable": schedule.Pause, "disarm": schedule.Pause,
		"resume": schedule.Arm, "unpause": schedule.Arm, "enable": schedule.Arm, "arm": schedule.Arm, "rearm": schedule.Arm, "re-arm": schedule.Arm,
		"remove": schedule.Remove, "delete": schedule.Remove, "cancel": schedule.Remove, "stop": schedule.Remove, "unschedule": schedule.Remove,
	}
)

// A change is what a draft would do to a schedule or a webhook.
type change struct {
	Verb  schedule.Verb `json:"verb"`
	Entry string        `json:"entry,omitempty"` // once it is known which
}

// manageSchedules lists schedules and webhooks, or asks whether to change one.
func (t *turn) manageSchedules(text string) (done bool, err error) {
	listing, order := listingSchedules.FindStringSubmatch(text), changingSchedule.FindStringSubmatch(text)
	if listing == nil && order == nil {
		return false, nil
	}
	named := triggerWord.FindString(text)
	if listing == nil && named == "" && order[1] != "unschedule" && order[1] != "arm" {
		return false, nil
	}
	// "Delete the webhook" and "arm the alarm" may be automations.
	if r := t.read(intent{}); r.Certain && (r.Exact || order != nil && r.names(order[1]) && (named == "" || r.names(named))) {
		return false, nil
	}
	entries, err := schedule.New(t.Hub).List(t.ctx, t.who.Person)
	if err != nil {
		return true, err
	}
	if listing != nil {
		topic := listing[1] + listing[2]
		if entries = fitting(entries, topic); entries == nil && topic != "" && t.read(intent{}).names("schedule") {
			return false, nil
		}
		t.say(t.listSchedules(entries))
		return true, nil
	}
	entries = slices.DeleteFunc(entries, func(e schedule.Entry) bool {
		return named != "" && strings.HasPrefix(named, "web") != (e.Kind == schedule.Webhook)
	})
	t.offerChange(scheduleVerbs[order[1]], fitting(entries, triggerWord.ReplaceAllString(order[2], "")))
	return true, nil
}

// fitting keeps the entries that fit the words about as well as the best one does.
func fitting(entries []schedule.Entry, words string) (kept []schedule.Entry) {
	if search.Terms(fillers.ReplaceAllString(words, "")) == nil || len(entries) == 0 {
		return entries
	}
	docs := make([]search.Document, len(entries))
	for i, e := range entries {
		docs[i] = search.Document{ID: e.Automation, Name: e.Name, Description: e.When + " " + data.JSON(e.Inputs)}
	}
	hits := search.NewIndex(docs).Search(words, len(docs), nil).Hits
	for i, e := range entries {
		if slices.ContainsFunc(hits, func(hit search.Hit) bool { return hit.Doc == i && hit.Score >= 0.8*hits[0].Score }) {
			kept = append(kept, e)
		}
	}
	return kept
}

func (t *turn) listSchedules(entries []schedule.Entry) conversation.Card {
	const most = 20
	if len(entries) == 0 {
		return conversation.Card{Text: "I know of no such schedule that you can see. To make one, add a time to a request, as in “… every weekday at 9”."}
	}
	card := conversation.Card{Title: "Schedules and webhooks", Note: "Say “pause”, “resume”, “arm” or “remove”, then “the schedule of” and its name."}
	var lines []string
	for _, e := range entries[:min(len(entries), most)] {
		lines = append(lines, "• "+t.account(e))
	}
	if len(entries) > most {
		lines = append(lines, fmt.Sprintf("There are %d more. Say “schedules for” and a name.", len(entries)-most))
	}
	card.Text = strings.Join(lines, "\n")
	return card
}

// account says what an entry runs, when, and how it stands.
func (t *turn) account(e schedule.Entry) string {
	text := describeEntry(e) + ": " + e.State
	if e.By != "" {
		text += ", as " + e.By
	}
	if next := schedule.Show(e.Next.In(t.Hub.ZoneOf(t.who.Person))); !e.Next.IsZero() && !strings.Contains(text, next) {
		text += ", next on " + next
	}
	return text + "."
}

func describeEntry(e schedule.Entry) string {
	var values []conversation.Fact
	for _, name := range e.Inputs.Names() {
		if value := data.Text(e.Inputs[name]); value != "" && len(values) < 4 {
			values = append(values, conversation.Fact{Name: name, Value: conversation.Clip(value, 40)})
		}
	}
	if values == nil {
		return e.Name + ", " + e.When
	}
	return e.Name + " with " + present.Inline(values) + ", " + e.When
}

func (t *turn) offerChange(verb schedule.Verb, entries []schedule.Entry) {
	suited := slices.DeleteFunc(slices.Clone(entries), func(e schedule.Entry) bool {
		return verb == schedule.Pause && e.State != schedule.Armed || verb == schedule.Arm && e.State == schedule.Armed ||
			verb == schedule.Remove && e.InFile && e.State != schedule.Armed
	})
	if len(suited) == 0 && verb == schedule.Arm && len(entries) == 1 {
		suited = entries // arming it again takes it over
	}
	switch {
	case len(entries) == 0:
		t.say(conversation.Card{Text: "I can't find a schedule or webhook like that among those you can see. Say “list schedules”."})
	case len(suited) == 0:
		t.say(conversation.Card{Text: fmt.Sprintf("There is nothing to %s. %s", verb, t.account(entries[0]))})
	case len(suited) == 1:
		t.askToChange(t.newDraft(), verb, suited[0])
	default:
		d, q := t.newDraft(), question{Stage: picking, Card: conversation.Card{Text: fmt.Sprintf("Which one should I %s?", verb)}}
		d.Change = &change{Verb: verb}
		for i, e := range suited[:min(len(suited), maxCandidates)] {
			q.Options = append(q.Options, e.ID)
			q.Card.Text += fmt.Sprintf("\n%d. %s", i+1, t.account(e))
			q.Card.Buttons = append(q.Card.Buttons, optionButton(strconv.Itoa(i+1), i))
		}
		if len(suited) > maxCandidates {
			q.Card.Note = "There are more. To reach them, add a name, a day or a value."
		}
		t.ask(d, q)
	}
}

func (t *turn) pick(id string) error {
	entry, err := t.findEntry(id)
	if err == nil {
		t.askToChange(t.draft, t.draft.Change.Verb, entry)
	}
	return err
}

func (t *turn) findEntry(id string) (schedule.Entry, error) {
	entries, err := schedule.New(t.Hub).List(t.ctx, t.who.Person)
	if err != nil {
		return schedule.Entry{}, err
	}
	if i := slices.IndexFunc(entries, func(e schedule.Entry) bool { return e.ID == id }); i >= 0 {
		return entries[i], nil
	}
	return schedule.Entry{}, guardrails.Errorf(guardrails.Conflict, "That has changed or ended since I asked, so I have done nothing. Please ask again.")
}

func (t *turn) askToChange(d *draft, verb schedule.Verb, e schedule.Entry) {
	var before, after string
	if verb == schedule.Remove && e.InFile {
		verb, before = schedule.Pause, "It is written in the automation's file, so I can only pause it."
	}
	label := map[schedule.Verb]string{schedule.Arm: "Arm", schedule.Pause: "Pause", schedule.Remove: "Remove"}[verb]
	switch {
	case verb != schedule.Arm:
	case e.Tools != nil:
		after = holds(e.Tools) + " It will act as you."
	case e.State == schedule.Paused:
		label = "Resume"
	default:
		after = "It will act as you."
	}
	d.Automation, d.Change = e.Automation, &change{verb, e.ID}
	t.ask(d, question{Stage: confirming, Card: conversation.Card{
		Title: "Change a schedule or webhook", Text: present.Sentences(before, fmt.Sprintf("%s the %s of %s?", label, e.Kind, describeEntry(e)), after),
		Buttons: []conversation.Button{{Label: label, Action: conversation.Confirm, Style: conversation.Primary}},
	}})
}

func (t *turn) changeSchedule(c change) error {
	e, err := t.findEntry(c.Entry)
	if err == nil {
		err = schedule.New(t.Hub).Change(t.tx, t.who, e.ID, c.Verb)
	}
	if err != nil {
		return err
	}
	t.closeConfirmed()
	done := map[schedule.Verb]string{schedule.Arm: "armed", schedule.Pause: "paused", schedule.Remove: "removed"}[c.Verb]
	t.say(conversation.Card{Text: fmt.Sprintf("The %s of %s is %s.", e.Kind, e.Name, done)})
	return nil
}
