package schedule

import (
	"strings"
	"time"

	"hubbub/guardrails"
	"hubbub/hub/audit"
	"hubbub/hub/engine"
	"hubbub/hub/input"
	"hubbub/hub/people"
	"hubbub/store"
)

// Verb is a change to a schedule or a webhook.
type Verb string

// Arm also resumes. Only what was made in chat can be removed.
const (
	Arm    Verb = "arm"
	Pause  Verb = "pause"
	Remove Verb = "remove"
)

// scheduled is the audit log's event for a schedule or a webhook that was made or changed.
const scheduled audit.Event = "scheduled"

// maxPerPerson bounds the schedules that one person makes in chat.
const maxPerPerson = 100

// Add makes a schedule that repeats a request, as the one who made it. The caller
// vouches that they have confirmed it, and have seen its DestructiveTools.
func (s *Scheduler) Add(tx *store.Tx, request engine.Request, timing Timing) (Entry, error) {
	entry := request.By.Sign(audit.Entry{Event: scheduled, Automation: request.Automation, Detail: "add schedule: " + timing.Words})
	preview, err := s.hub.Preview(tx.Context(), request)
	if err != nil {
		return Entry{}, err
	}
	t := s.current(record{
		ID: store.NewID(), Kind: Schedule, Automation: preview.Automation.ID, Timing: timing, Next: s.Next(timing, time.Now()),
		Inputs: request.Inputs, Origin: request.Origin, Maker: &request.By.Person,
	})
	if err := s.admit(tx, t, preview); err != nil {
		return Entry{}, s.hub.Audit.Refusal(tx.Context(), entry, err)
	}
	t.Origin.Text, entry.Values = s.hub.Masker.Text(t.Origin.Text), t.Inputs
	t.Armer, t.ArmedFor = t.Maker, t.definition
	s.hub.Audit.Add(tx, entry)
	t.save(tx)
	return s.entry(t), nil
}

func (s *Scheduler) admit(tx *store.Tx, t *trigger, preview engine.Preview) error {
	if !preview.Complete() {
		return guardrails.Errorf(guardrails.Validation, "A schedule of %s needs a valid value for each input.", t.spec.Name)
	}
	if t.Next.IsZero() {
		return guardrails.Errorf(guardrails.Validation, "That time has passed, so I have scheduled nothing. Ask again with a later one.")
	}
	for name, value := range t.Inputs {
		if in, _ := input.Find(t.spec.Inputs, name); in.Secret && value != nil { // Preview has found it
			return guardrails.Errorf(guardrails.Validation, "%s is a secret, which I keep for one run only, so I cannot schedule this.", in.Name)
		}
	}
	records, err := s.records(tx)
	made := 0
	for _, r := range records {
		if !r.inFile() && r.Maker.Is(*t.Maker) {
			made++
		}
	}
	if made >= maxPerPerson {
		return guardrails.Errorf(guardrails.BudgetExceeded, "You have %d schedules, which is the limit. Remove one first.", made)
	}
	return err
}

// Change arms, pauses or removes the Entry with this id. The caller vouches that
// the person has confirmed it, and for Arm that they have seen the Entry's Tools.
func (s *Scheduler) Change(tx *store.Tx, by engine.Caller, id string, verb Verb) error {
	id, seen, _ := strings.Cut(id, "~")
	t, err := s.load(tx, id)
	if err != nil {
		return err
	}
	entry := by.Sign(audit.Entry{Event: scheduled})
	if t == nil || t.gone() {
		return s.hub.Audit.Refusal(tx.Context(), entry, unknown())
	}
	entry.Automation, entry.Detail = t.Automation, string(verb)+" "+t.Kind+": "+t.Timing.Words
	if verb == Arm && t.tools != nil {
		entry.Detail += ", with " + strings.Join(t.tools, ", ")
	}
	if err := s.change(tx, by.Person, t, verb, seen); err != nil {
		return s.hub.Audit.Refusal(tx.Context(), entry, err)
	}
	s.hub.Audit.Add(tx, entry)
	return nil
}

func unknown() error {
	return guardrails.Errorf(guardrails.NotFound, "There is no such schedule or webhook. It may have ended or been removed.")
}

func (s *Scheduler) change(tx *store.Tx, who guardrails.Person, t *trigger, verb Verb, seen string) error {
	mayRun, mayControl, err := s.rights(tx.Context(), who, t, people.Fresh)
	state, what := t.state(), t.Kind+" of "+t.spec.Name
	switch {
	case err != nil:
		return err
	case !mayControl && (!mayRun || !t.inFile()):
		return unknown()
	case !mayControl && (verb != Arm || state != Disarmed || t.Paused):
		return guardrails.Errorf(guardrails.Forbidden, "Only the owner, an admin or whoever armed it can %s the %s.", verb, what)
	case verb == Remove && t.inFile():
		return guardrails.Errorf(guardrails.Conflict, "The %s is written in its file. Pause it, or take it out of the file.", what)
	case verb == Remove:
		tx.Delete(key(t.ID))
		return nil
	case verb == Pause && state != Armed:
		return guardrails.Errorf(guardrails.Conflict, "The %s is already %s.", what, state)
	case verb == Pause:
		t.Paused = true
	case verb != Arm:
		return guardrails.Errorf(guardrails.Validation, "%q is not a change: use arm, pause or remove.", verb)
	case state == Paused && t.tools == nil:
		t.Paused = false // it goes on as whoever it acted as
	case !mayRun:
		return guardrails.Errorf(guardrails.Forbidden, "The %s would act as you, and you are not allowed to run it.", what)
	case t.tools != nil && seen != t.definition:
		return guardrails.Errorf(guardrails.Conflict, "%s has changed since you saw it, so I have not armed it. Look at it again.", t.spec.Name)
	default:
		t.Armer, t.ArmedFor, t.Paused, t.Told = &who, t.definition, false, false
	}
	t.save(tx)
	return nil
}

func (t *trigger) save(tx *store.Tx) {
	tx.Put(key(t.ID), t.record)
	tx.Wake(job, t.ID, time.Now())
}
