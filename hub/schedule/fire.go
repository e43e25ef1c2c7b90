package schedule

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"hubbub/guardrails"
	"hubbub/hub/audit"
	"hubbub/hub/engine"
	"hubbub/hub/notice"
	"hubbub/hub/people"
	"hubbub/hub/run"
	"hubbub/store"
)

const (
	// job brings the trigger that its key names up to date.
	job = "schedule"
	// grace is how late an occurrence may still fire, as after a restart.
	grace = 2 * time.Minute
	// takeover is how long another node may take to go on from one that died.
	// Occurrences that fall within it fire as one, and count as none missed.
	takeover = 30 * time.Second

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
			if errors.Is(err, errForAnotherNode) {
				return time.Now().Add(time.Second/4 + rand.N(time.Second/2)), nil // uneven, or it may always fall to this one
			} else if err != nil {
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

// errForAnotherNode puts off an occurrence that this node's catalog is the wrong one for.
var errForAnotherNode = errors.New("the schedule follows another node's catalog")

// settle fires a trigger if it is due, and returns when it next is. The run and
// the step to the next occurrence are one commit, so that each fires once.
func (s *Scheduler) settle(tx *store.Tx, id string) (again time.Time, err error) {
	var r record
	if found, err := tx.Get(key(id), &r); !found || err != nil {
		return again, err
	}
	t, now := s.current(r), time.Now()
	if t.gone() {
		if again = t.Since.Add(deployment); again.After(now) { // until then it tells an older node not to bring it back
			return again, nil
		}
		tx.Delete(key(id))
		return time.Time{}, nil
	}
	if disarmed := t.state() == Disarmed; t.agreed() && disarmed != t.Told {
		if t.Told = disarmed; disarmed {
			t.tell(tx, t.whyDisarmed())
		}
		tx.Put(key(id), t.record)
	}
	if !t.due(now) {
		return t.Next, nil
	}
	if !t.Paused && !t.Told {
		if err := s.catchUp(tx, t, now); err != nil {
			return again, err
		}
	}
	if t.Next, t.Settled = s.Next(t.Timing, now), now; t.Next.IsZero() {
		tx.Delete(key(id))
	} else {
		tx.Put(key(id), t.record)
	}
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
	if !latest.Equal(t.Next) && now.Sub(t.Next) > takeover {
		why := "hubbub could not start it in time."
		if second := s.Next(t.Timing, t.Next); !second.IsZero() && second.Before(cmp.Or(latest, now)) {
			why += " The same goes for the other times that have passed since."
		}
		s.skip(tx, t, t.Next, why)
	}
	if latest.IsZero() {
		return nil
	}
	// While there is time, a failed look-up is tried again, and what is refused
	// under this node's catalog is left for a node that has the schedule's.
	inTime := now.Sub(latest) <= grace/2
	elsewhere := inTime && s.hub.Clustered && !t.agreed()
	if elsewhere && (t.state() == Disarmed || s.hub.Catalog.Get(t.Automation) == nil) {
		return errForAnotherNode
	}
	err := s.fire(tx, t)
	switch refusal, ok := guardrails.AsError(err); {
	case !ok, refusal.Retryable && inTime:
		return err
	case elsewhere && refusal.Type != guardrails.Conflict && refusal.Type != guardrails.BudgetExceeded:
		return errForAnotherNode
	default:
		s.skip(tx, t, latest, refusal.Message)
		return nil
	}
}

func (s *Scheduler) fire(tx *store.Tx, t *trigger) error {
	if t.state() == Disarmed {
		return guardrails.Errorf(guardrails.Forbidden, "%s", t.whyDisarmed())
	}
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
