package schedule

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"hubbub/guardrails"
	"hubbub/hub/catalog"
	"hubbub/hub/data"
	"hubbub/hub/engine"
	"hubbub/hub/people"
	"hubbub/hub/run"
	"hubbub/hub/schedule/cron"
	"hubbub/hub/spec"
	"hubbub/store"
)

// Timing is when a schedule fires: once At a time, or whenever its Cron says.
type Timing struct {
	At   time.Time `json:"at,omitzero"`
	Cron string    `json:"cron,omitempty"`
	Zone string    `json:"zone,omitempty"`
	// Words say it to people.
	Words string `json:"words"`
}

// A record is what the store has of a schedule or a webhook.
type record struct {
	ID         string      `json:"id"`
	Kind       string      `json:"kind"`
	Automation string      `json:"automation"`
	Timing     Timing      `json:"timing"`
	Inputs     data.Object `json:"inputs,omitempty"`
	Origin     run.Origin  `json:"origin"`
	// Maker asked for it in chat. A file's trigger has none.
	Maker *guardrails.Person `json:"maker,omitempty"`
	// Armer last armed it, when its definition was ArmedFor.
	Armer    *guardrails.Person `json:"armer,omitempty"`
	ArmedFor string             `json:"armedFor,omitempty"`
	Paused   bool               `json:"paused,omitempty"`
	// Told is set once people have heard that it is disarmed.
	Told bool `json:"told,omitempty"`
	// Next is the first occurrence that has been neither fired nor skipped.
	Next    time.Time `json:"next,omitzero"`
	LastRun string    `json:"lastRun,omitempty"`
	// Settled is when an occurrence was last fired or skipped.
	Settled time.Time `json:"settled,omitzero"`
	// Version names the definition that it follows, and is empty once its file no
	// longer has it. Former is the one that Version replaced, at Since.
	Version string    `json:"version,omitempty"`
	Former  string    `json:"former,omitempty"`
	Since   time.Time `json:"since,omitzero"`
}

func key(id string) string { return store.Key("schedule", id) }

func (r record) inFile() bool { return r.Maker == nil }

// fileRecord is the record of a file's trigger before anything has happened to it.
func fileRecord(kind string, a *spec.Automation) record {
	return record{ID: digest(kind, strings.ToLower(a.ID)), Kind: kind, Automation: a.ID}
}

// digest is short enough to travel in a button.
func digest(parts ...string) string {
	return store.Digest(parts...)[:24]
}

// fileRecords lists a fileRecord for each trigger in the catalog.
func (s *Scheduler) fileRecords() (records []record) {
	for _, a := range s.hub.Catalog.List(catalog.Everything) {
		if a.Schedule != nil {
			records = append(records, fileRecord(Schedule, a))
		}
		if a.Webhook != nil {
			records = append(records, fileRecord(Webhook, a))
		}
	}
	return records
}

// records returns those in the store, and those that the catalog has gained since.
func (s *Scheduler) records(tx *store.Tx) ([]record, error) {
	records, err := tx.Values[record](store.Range{Prefix: key("")})
	stored := map[string]bool{}
	for _, r := range records {
		stored[r.ID] = true
	}
	return append(records, slices.DeleteFunc(s.fileRecords(), func(r record) bool { return stored[r.ID] })...), err
}

// load returns the trigger with this id, or nil.
func (s *Scheduler) load(tx *store.Tx, id string) (*trigger, error) {
	var r record
	found, err := tx.Get(key(id), &r)
	if err != nil {
		return nil, err
	}
	if !found {
		files := s.fileRecords()
		i := slices.IndexFunc(files, func(r record) bool { return r.ID == id })
		if i < 0 {
			return nil, nil
		}
		r = files[i]
	}
	return s.current(r), nil
}

// A trigger is a record with what this node's catalog says of it.
type trigger struct {
	record
	spec *spec.Automation
	reach
	// version is what Version would be if the record followed this node.
	version string
	// owner is a roster entry, if one person owns the automation.
	owner string
}

// current takes a new record's timing from the catalog. A stored one keeps its
// own, as another node's catalog may be the later one.
func (s *Scheduler) current(r record) *trigger {
	a := s.hub.Catalog.Get(r.Automation)
	if a == nil { // a connection may publish it again; until then, each firing is refused
		a = &spec.Automation{ID: r.Automation, Name: r.Automation}
	}
	t := &trigger{record: r, spec: a, reach: s.reachOf(a)}
	if entry, ok := s.hub.People.Sole(a.Owner); ok {
		t.owner = entry
	}
	if !t.inFile() || t.Kind == Schedule && a.Schedule != nil || t.Kind == Webhook && a.Webhook != nil {
		t.version = digest(t.definition, s.hub.Zone.String())
	}
	if t.Since.IsZero() {
		s.adopt(t)
	}
	return t
}

// adopt makes the record follow this node's catalog.
func (s *Scheduler) adopt(t *trigger) {
	now, a := time.Now(), t.spec
	t.Version, t.Former, t.Since = t.version, t.Version, now
	if t.lapsed() && !t.partial {
		t.Armer, t.ArmedFor = nil, ""
	}
	switch {
	case !t.inFile():
	case t.gone():
		t.Timing, t.Next = Timing{}, time.Time{}
	case t.Kind == Schedule:
		timing := Timing{Cron: a.Schedule.Cron.String(), Zone: cmp.Or(a.Schedule.Timezone, s.hub.Zone.String())}
		timing.Words = timing.Cron + " (" + timing.Zone + ")"
		if timing != t.Timing && !t.due(now) { // what is due is still owed
			t.Next = s.Next(timing, slices.MaxFunc([]time.Time{now, t.Settled}, time.Time.Compare)) // another node's clock may be ahead
		}
		t.Timing, t.Inputs, t.Origin = timing, a.Schedule.Inputs, run.Origin{Channel: a.Schedule.Channel, Quiet: a.Schedule.Quiet()}
	default:
		t.Timing, t.Origin = Timing{Words: "POST /hooks/" + a.ID}, run.Origin{Channel: a.Webhook.Channel}
	}
}

func (r record) gone() bool { return r.Version == "" }

func (r record) due(now time.Time) bool { return !r.Next.IsZero() && !r.Next.After(now) }

// agreed reports whether this node has the definition that the record follows.
func (t *trigger) agreed() bool { return t.version == t.Version }

// lapsed reports whether it holds tools that nobody has armed it with.
func (t *trigger) lapsed() bool { return t.tools != nil && t.ArmedFor != t.definition }

func (t *trigger) state() string {
	needsPerson := !t.inFile() || t.owner == "" && t.spec.Allow != nil
	switch {
	case t.lapsed(), t.Armer == nil && needsPerson:
		return Disarmed
	case t.Paused:
		return Paused
	}
	return Armed
}

// actor returns who an armed trigger acts as. The gate checks their rights.
func (s *Scheduler) actor(ctx context.Context, t *trigger) (by engine.Caller, err error) {
	switch by.Where = t.Kind; {
	case t.Armer != nil:
		by.Person = *t.Armer
	case t.owner != "":
		by.Person, err = s.hub.People.Absent(ctx, t.owner)
	default:
		by.Person = people.Unowned(t.Automation)
	}
	return by, err
}

// WebhookActor returns who an automation's webhook acts as, and refuses unless it is armed.
func (s *Scheduler) WebhookActor(tx *store.Tx, a *spec.Automation) (engine.Caller, error) {
	r := fileRecord(Webhook, a)
	if _, err := tx.Get(key(r.ID), &r); err != nil {
		return engine.Caller{}, err
	}
	t := s.current(r)
	if t.version == "" {
		return engine.Caller{}, guardrails.Errorf(guardrails.NotFound, "%s no longer has a webhook.", a.Name)
	}
	if t.state() != Armed {
		return engine.Caller{}, guardrails.Errorf(guardrails.Conflict, "The webhook of %s is %s. %s", a.Name, t.state(), t.howToArm())
	}
	return s.actor(tx.Context(), t)
}

func (t *trigger) howToArm() string {
	return "To arm it, tell hubbub “arm the " + t.Kind + " of " + t.Automation + "”."
}

// Next returns a timing's first occurrence after a time, or the zero time if there is none.
func (s *Scheduler) Next(timing Timing, after time.Time) time.Time {
	if c, err := cron.Parse(timing.Cron); err == nil {
		return c.Next(after, s.zone(timing))
	}
	if timing.At.After(after) {
		return timing.At
	}
	return time.Time{}
}

func (s *Scheduler) zone(timing Timing) *time.Location {
	return s.hub.ZoneOf(guardrails.Person{Zone: timing.Zone})
}
