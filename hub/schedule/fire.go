package schedule

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"hubbub/guardrails"
	"hubbub/hub/audit"
	"hubbub/hub/catalog"
	"hubbub/hub/engine"
	"hubbub/hub/notice"
	"hubbub/hub/people"
	"hubbub/hub/run"
	"hubbub/hub/spec"
	"hubbub/store"
)

const (
	// job brings the trigger that its key names up to date.
	job = "schedule"
	// grace is how late an occurrence may still fire, as after a restart.
	grace = 2 * time.Minute
	// catalogPoll is how soon a change to the catalog is noticed.
	catalogPoll = 5 * time.Second

	skipped audit.Event = "skipped"
)

// Work fires schedules until ctx ends.
func (s *Scheduler) Work(ctx context.Context) error {
	work, ctx := errgroup.WithContext(ctx)
	work.Go(func() error {
		return s.hub.Store.Work(ctx, job, 16, func(ctx context.Context, due store.Job) (again time.Time, err error) {
			err = store.Update(ctx, s.hub.Store, func(tx *store.Tx) error {
				again, err = s.settle(tx, due.Key)
				return err
			})
			if err != nil {
				return time.Time{}, err // it backs off, and does not wait for the next occurrence
			}
			return again, nil
		})
	})
	work.Go(func() error {
		s.followCatalog(ctx)
		return nil
	})
	return work.Wait()
}

// followCatalog wakes every trigger at the start, and whenever the catalog has changed.
func (s *Scheduler) followCatalog(ctx context.Context) {
	var seen []*spec.Automation
	for poll := time.Tick(catalogPoll); ; {
		if all := s.hub.Catalog.List(catalog.Everything); !slices.Equal(all, seen) {
			if err := store.Update(ctx, s.hub.Store, s.wakeAll); err == nil {
				seen = all
			} else if ctx.Err() == nil {
				slog.Error("the schedules could not be brought up to date", "error", err)
			}
		}
		select {
		case <-ctx.Done():
			return
		case <-poll:
		}
	}
}

func (s *Scheduler) wakeAll(tx *store.Tx) error {
	records, err := s.records(tx)
	for _, r := range records {
		tx.Wake(job, r.ID, time.Now())
	}
	return err
}

// settle fires a trigger if it is due, and returns when it next is. The run and
// the step to the next occurrence are one commit, so that each fires once.
func (s *Scheduler) settle(tx *store.Tx, id string) (again time.Time, err error) {
	t, err := s.load(tx, id)
	if t == nil {
		tx.Delete(key(id))
		return again, err
	}
	disarmed := t.state() == Disarmed
	if disarmed && !t.Told {
		t.tell(tx, t.whyDisarmed())
	}
	t.Told = disarmed
	if now := time.Now(); t.Kind == Schedule && !t.Next.After(now) {
		if t.state() == Armed {
			if err := s.catchUp(tx, t, now); err != nil {
				return again, err
			}
		}
		if t.Next = s.Next(t.Timing, now); t.Next.IsZero() {
			tx.Delete(key(id))
			return again, nil
		}
	}
	tx.Put(key(id), t.record)
	return t.Next, nil
}

func (t *trigger) whyDisarmed() string {
	why := "Its agent holds " + strings.Join(t.tools, ", ") + ", and nobody has armed it as it is now defined."
	if t.tools == nil {
		why = "It needs a person to act as."
	}
	return fmt.Sprintf("The %s of %s is disarmed, and starts nothing. %s %s", t.Kind, t.spec.Name, why, t.howToArm())
}

// catchUp fires the latest occurrence unless it is stale, and reports all others as skipped.
func (s *Scheduler) catchUp(tx *store.Tx, t *trigger, now time.Time) error {
	var latest time.Time
	at := t.Next
	if stale := now.Add(-grace); at.Before(stale) {
		at = s.Next(t.Timing, stale)
	}
	for ; !at.IsZero() && !at.After(now); at = s.Next(t.Timing, at) {
		latest = at
	}
	if !latest.Equal(t.Next) {
		why := "hubbub could not start it in time."
		if second := s.Next(t.Timing, t.Next); !second.IsZero() && second.Before(cmp.Or(latest, now)) {
			why += " The same goes for the other times that have passed since."
		}
		s.skip(tx, t, t.Next, why)
	}
	if latest.IsZero() {
		return nil
	}
	err := s.fire(tx, t)
	// A failed look-up is tried again while there is time.
	if refusal, ok := guardrails.AsError(err); ok && (!refusal.Retryable || now.Sub(latest) > grace/2) {
		s.skip(tx, t, latest, refusal.Message)
		return nil
	}
	return err
}

func (s *Scheduler) fire(tx *store.Tx, t *trigger) error {
	if t.LastRun != "" {
		last, err := run.Load(store.Begin(tx.Context(), s.hub.Store), t.LastRun) // apart, as its progress must not void tx
		if err == nil && !last.Status.Ended() {
			return guardrails.Errorf(guardrails.Conflict, "Its last run, %s, is still %s.", last.ID, strings.ReplaceAll(string(last.Status), "_", " "))
		} else if err != nil && !guardrails.IsType(err, guardrails.NotFound) {
			return err
		}
	}
	by, err := s.actor(tx.Context(), t)
	if err != nil {
		return err
	}
	by.Zone = t.Timing.Zone // in which "yesterday" is meant
	origin := t.Origin
	origin.Trigger, origin.Text = Schedule, "On schedule: "+t.Timing.Words
	r, err := s.hub.Start(tx, engine.Request{By: by, Automation: t.Automation, Inputs: t.Inputs, Origin: origin})
	if err == nil {
		t.LastRun = r.ID
	}
	return err
}

func (s *Scheduler) skip(tx *store.Tx, t *trigger, at time.Time, why string) {
	text := s.hub.Masker.Text(fmt.Sprintf("I skipped %s, which was due on %s. %s", t.spec.Name, Show(at.In(s.zone(t.Timing))), why))
	s.hub.Audit.Add(tx, audit.Entry{Event: skipped, Where: Schedule, Automation: t.Automation, Detail: text})
	t.tell(tx, text)
}

// tell reaches a schedule's maker, or else the trigger's channel, or else whoever looks after it.
func (t *trigger) tell(tx *store.Tx, text string) {
	n := notice.Notice{Text: text}
	switch {
	case !t.inFile():
		n.People = []string{t.Maker.Via}
	case t.Origin.Channel != "":
		n.Channel = t.Origin.Channel
	case t.Armer != nil:
		n.People = []string{t.Armer.ID}
	default:
		n.People = []string{cmp.Or(t.owner, people.Admins)}
	}
	n.Send(tx)
}

// Show writes an occurrence for people.
func Show(at time.Time) string { return at.Format("Mon 2 Jan 2006 at 15:04 MST") }
