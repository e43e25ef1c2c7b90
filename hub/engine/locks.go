package engine

import (
	"context"
	"slices"
	"time"

	"hubbub/guardrails"
	"hubbub/hub/run"
	"hubbub/store"
)

// lockJob hands a lock on once its holder has ended. Its key is the lock's digest.
const lockJob = "lock"

// A lock is the runs that want it, in order. The first one holds it.
type lock []string

func lockKey(name string) string { return store.Key("lock", name) }

// takeLock reports whether the run may go on. If not, it is woken at its turn.
func (s *stint) takeLock(facts map[string]any, patience time.Duration) (held bool, err error) {
	r := s.run
	if s.automation.Lock == nil || r.Lock != nil && r.Lock.Holder == "" {
		return true, nil
	}
	if r.Lock == nil {
		name, err := s.automation.Lock.Render(facts)
		if err != nil {
			return false, guardrails.Errorf(guardrails.Validation, "In lock: %v.", err)
		}
		r.Lock = &run.Lock{Name: s.mask(name), Digest: store.Digest(name), Since: time.Now().UTC()}
	}
	if r.Lineage != nil && slices.Contains(r.Lineage.Locks, r.Lock.Digest) {
		return true, nil // a run above it holds the lock for it
	}
	var queue lock
	if _, err := s.tx.Get(lockKey(r.Lock.Digest), &queue); err != nil {
		return false, err
	}
	if !slices.Contains(queue, r.ID) {
		queue = append(queue, r.ID)
		s.tx.Put(lockKey(r.Lock.Digest), queue)
	}
	if r.Lock.Holder = ""; queue[0] == r.ID {
		return true, nil
	}
	holder, a, err := s.Load(store.Begin(s.tx.Context(), s.Store), queue[0])
	if err != nil {
		return false, err
	}
	r.Lock.Holder = holder.Requester.Name + "'s run of " + a.Name
	if s.again = r.Lock.Since.Add(patience); !time.Now().Before(s.again) {
		return false, guardrails.Errorf(guardrails.BudgetExceeded, "The lock %s was not free within %s. It is held by %s.", r.Lock.Name, span(patience), r.Lock.Holder)
	}
	r.Save(s.tx)
	return false, nil
}

func (e *Engine) handOn(ctx context.Context, job store.Job) (time.Time, error) {
	const told = 20 // waiting runs that learn at once who holds it now
	return time.Time{}, store.Update(ctx, e.Store, func(tx *store.Tx) error {
		var queue lock
		_, err := tx.Get(lockKey(job.Key), &queue)
		for ; err == nil && len(queue) > 0; queue = queue[1:] {
			holder, err := run.Load(tx, queue[0])
			if err == nil && !holder.Status.Ended() && holder.Lock != nil {
				break
			} else if err != nil && !guardrails.IsType(err, guardrails.NotFound) {
				return err
			}
		}
		for _, id := range queue[:min(len(queue), told)] {
			tx.Wake(run.AdvanceJob, id, time.Now())
		}
		if tx.Put(lockKey(job.Key), queue); len(queue) == 0 {
			tx.Delete(lockKey(job.Key))
		}
		return err
	})
}
