package bolt

import (
	"context"
	"time"

	"go.etcd.io/bbolt"

	"hubbub/store"
)

// A claim is a job that is running, or whose outcome is not yet on disk.
type claim struct {
	name     jobName
	failures int
	again    time.Time // the earliest call asked for since this one began
	ended    bool      // its outcome waits for the writer
	woken    store.Bell
}

// Work implements store.Store.
func (s *Store) Work(ctx context.Context, kind string, limit int, h store.Handler) error {
	look := store.NewBell()
	s.mu.Lock()
	s.workers[kind] = look
	s.mu.Unlock()

	running := crew{tasks: make(chan func())}
	defer running.dismiss()
	slots := make(chan struct{}, limit)
	timer := time.NewTimer(0)
	defer timer.Stop()
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-look:
		case <-timer.C:
		}
		next, err := s.claimDue(kind, limit-len(slots), func(c *claim, repeat bool) {
			slots <- struct{}{}
			running.do(func() {
				s.call(ctx, h, c, repeat)
				<-slots
				look.Ring()
			})
		})
		if err != nil {
			return err
		}
		if !next.IsZero() {
			// The cap lets a clock that was set, or a machine that slept, catch up.
			timer.Reset(min(time.Until(next), time.Minute))
		}
	}
}

// claimDue starts up to room jobs, and returns when the next one falls due.
func (s *Store) claimDue(kind string, room int, start func(c *claim, repeat bool)) (next time.Time, err error) {
	s.mu.Lock() // before the snapshot, or it could show a job whose claim was just released
	defer s.mu.Unlock()
	err = s.db.View(func(tx *bbolt.Tx) error {
		jobs, now := jobsIn(tx), time.Now()
		for name, at := range jobs.inOrder(kind) {
			switch {
			case room == 0:
				return nil
			case s.claims[name] != nil:
				continue
			case at.After(now):
				next = at
				return nil
			}
			_, failures := jobs.find(name)
			s.claims[name] = &claim{name: name, failures: failures, woken: store.NewBell()}
			start(s.claims[name], failures > 0 || at.Before(s.opened.Truncate(time.Microsecond)))
			room--
		}
		return nil
	})
	return next, err
}

// call runs a job, and runs it again at once if it was woken meanwhile.
func (s *Store) call(ctx context.Context, h store.Handler, c *claim, repeat bool) {
	for {
		again, failed := h.Call(ctx, c.name.kind, store.Job{Key: c.name.key, Repeat: repeat, Woken: c.woken}, c.failures)
		if repeat = failed; failed {
			c.failures++
		} else {
			c.failures = 0
		}
		if !s.goesOn(ctx, c, again) {
			return
		}
	}
}

// goesOn reports whether the job is due again. If not, its outcome is left for the writer.
func (s *Store) goesOn(ctx context.Context, c *claim, again time.Time) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	c.again = store.Earliest(c.again, again)
	if !c.again.IsZero() && !c.again.After(time.Now()) && ctx.Err() == nil {
		c.again = time.Time{}
		return true
	}
	c.ended, s.outcomes = true, append(s.outcomes, c)
	s.ended.Ring()
	return false
}

func (s *Store) takeOutcomes() []*claim {
	s.mu.Lock()
	defer s.mu.Unlock()
	outcomes := s.outcomes
	s.outcomes = nil
	return outcomes
}

func (s *Store) returnOutcomes(outcomes []*claim) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.outcomes = append(s.outcomes, outcomes...)
}

// announce tells workers and running jobs what has just been committed. It reports
// whether a job was woken just after it ended, and so waits on its own outcome.
func (s *Store) announce(outcomes []*claim, group []*commit) (urgent bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, c := range outcomes {
		delete(s.claims, c.name)
		if !c.again.IsZero() {
			s.workers[c.name.kind].Ring()
		}
	}
	for _, c := range group {
		if c.refusal != nil {
			continue
		}
		for _, wake := range c.batch.Wakes {
			if running := s.claims[jobName{wake.Kind, wake.Key}]; running != nil {
				running.again = store.Earliest(running.again, wake.At)
				if !wake.At.After(time.Now()) {
					running.woken.Ring()
				}
				urgent = urgent || running.ended && time.Until(wake.At) < outcomeDelay
			} else {
				s.workers[wake.Kind].Ring()
			}
		}
	}
	return urgent
}
