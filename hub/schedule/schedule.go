// Package schedule starts automations at set times, and keeps the state that
// schedules and webhooks share: whether each is armed, and as whom it acts.
package schedule

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"hubbub/guardrails"
	"hubbub/hub"
	"hubbub/hub/data"
	"hubbub/hub/people"
	"hubbub/store"
)

// The kinds of an Entry.
const (
	Schedule = "schedule"
	Webhook  = "webhook"
)

// The states of an Entry. A disarmed one waits for a person to arm it.
const (
	Armed    = "armed"
	Paused   = "paused"
	Disarmed = "disarmed"
)

// Scheduler keeps all its state in the store, so there can be any number.
type Scheduler struct{ hub *hub.Hub }

// New returns a Scheduler. Schedules fire only while some Work is running.
func New(h *hub.Hub) *Scheduler { return &Scheduler{h} }

// Entry is a schedule or a webhook as it stands.
type Entry struct {
	// ID is for Change. Where there are Tools it also names the definition, so
	// that nobody arms one that they have not seen.
	ID                           string
	Automation, Name, Kind, When string
	// Next is zero unless it is an armed schedule.
	Next  time.Time
	State string
	// By names whom it acts as, unless it is disarmed.
	By string
	// Tools are the destructive ones that its agent holds, to be shown when arming.
	Tools []string
	// Inputs are a schedule's values, as they were written.
	Inputs data.Object
	// InFile is set if the automation's file has it, so that it cannot be removed.
	InFile bool
}

// List returns what someone may see, soonest first: the files' schedules and
// webhooks of the automations that they may run, and all that they may control.
func (s *Scheduler) List(ctx context.Context, who guardrails.Person) ([]Entry, error) {
	records, err := s.records(store.Begin(ctx, s.hub.Store))
	if err != nil {
		return nil, err
	}
	var entries []Entry
	for _, r := range records {
		t := s.current(r)
		if t.gone() {
			continue
		}
		mayRun, mayControl, err := s.rights(ctx, who, t, people.Recent)
		if err != nil {
			return nil, err
		}
		if mayControl || mayRun && t.inFile() {
			entries = append(entries, s.entry(t))
		}
	}
	slices.SortStableFunc(entries, func(a, b Entry) int {
		if a.Next.IsZero() != b.Next.IsZero() {
			return b.Next.Compare(a.Next)
		}
		return cmp.Or(a.Next.Compare(b.Next), strings.Compare(a.Automation, b.Automation))
	})
	return entries, nil
}

// rights says whether someone may run a trigger's automation, and whether it is
// theirs to control: as its maker, the one who armed it, the owner or an admin.
func (s *Scheduler) rights(ctx context.Context, who guardrails.Person, t *trigger, age people.Age) (mayRun, mayControl bool, err error) {
	if who.Standing == guardrails.Departed || !who.Reaches(t.Automation) {
		return false, false, nil
	}
	if mayRun, err = s.hub.Gate.MayRun(ctx, who, t.spec, age); err != nil {
		return false, false, err
	}
	if t.Maker != nil && who.Is(*t.Maker) || t.Armer != nil && who.Is(*t.Armer) {
		return mayRun, true, nil
	}
	mayControl, err = s.hub.People.Among(ctx, who, []string{people.Admins, t.spec.Owner}, age)
	return mayRun, mayControl, err
}

func (s *Scheduler) entry(t *trigger) Entry {
	e := Entry{
		ID: t.ID, Automation: t.Automation, Name: t.spec.Name, Kind: t.Kind, When: t.Timing.Words,
		State: t.state(), Tools: t.tools, Inputs: t.Inputs.Masked(s.hub.Masker.Text), InFile: t.inFile(),
	}
	if t.tools != nil {
		e.ID += "~" + t.definition
	}
	if e.State == Armed {
		e.Next = t.Next
	}
	switch {
	case e.State == Disarmed:
	case t.Armer != nil:
		e.By = t.Armer.Name
	default:
		e.By = cmp.Or(t.owner, "the automation itself")
	}
	return e
}
