package bolt

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strconv"
	"time"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"hubbub/store"
)

const (
	maxGroup = 512
	// outcomeDelay is how long a job's outcome or an unhurried commit waits to share
	// the sync of another. Losing an outcome costs only one needless call of the job.
	outcomeDelay = 20 * time.Millisecond
	// Most of a transaction's cost is the same for one commit as for thirty. So after
	// a crowd, the next group waits to fill: a little for each commit of the last.
	crowd, delayEach, maxDelay = 8, 200 * time.Microsecond, 3 * time.Millisecond
)

type commit struct {
	batch   *store.Batch
	refusal error
	done    chan error
}

// Commit implements store.Store.
func (s *Store) Commit(ctx context.Context, b *store.Batch) error {
	if err := b.Check(); err != nil { // or it would fail the group that it joins
		return err
	}
	c := &commit{batch: b, done: make(chan error, 1)}
	select {
	case s.commits <- c:
	case <-s.closing:
		return bolterrors.ErrDatabaseNotOpen
	case <-ctx.Done():
		return ctx.Err()
	}
	select {
	case err := <-c.done:
		return err
	case <-b.Hurry:
		s.hurry.Ring()
		return <-c.done
	}
}

// write is the one writer. Commits that arrive during a sync share the next one.
func (s *Store) write() {
	defer close(s.closed)
	var group []*commit
	var overdue <-chan time.Time
	lastSize := 0
	for {
		select {
		case c := <-s.commits:
			if group = append(group, c); len(group) < maxGroup && c.batch.Hurry != nil {
				overdue = cmp.Or(overdue, time.After(outcomeDelay))
				continue
			}
		case <-s.ended:
			overdue = cmp.Or(overdue, time.After(outcomeDelay))
			continue
		case <-s.hurry:
		case <-overdue:
		case <-s.closing:
			s.flush(group)
			return
		}
		if lastSize >= crowd {
			time.Sleep(min(time.Duration(lastSize)*delayEach, maxDelay))
		}
		group = s.gather(group)
		lastSize = len(group)
		overdue, group = s.flush(group), nil
	}
}

func (s *Store) gather(group []*commit) []*commit {
	for len(group) < maxGroup {
		select {
		case c := <-s.commits:
			group = append(group, c)
		default:
			return group
		}
	}
	return group
}

// flush writes the waiting outcomes and the group in one transaction. It returns
// when to flush again even without a commit, or nil.
func (s *Store) flush(group []*commit) (again <-chan time.Time) {
	outcomes := s.takeOutcomes()
	if len(outcomes)+len(group) == 0 {
		return nil
	}
	err := s.db.Update(func(tx *bbolt.Tx) error {
		records, jobs := tx.Bucket(recordsBucket), jobsIn(tx)
		records.FillPercent = 0.9 // most keys end in a rising id, so a page that is split gets no more
		// Outcomes go first, or they would delete a job that the group wakes.
		for _, c := range outcomes {
			if err := jobs.reschedule(c.name, c.again, c.failures); err != nil {
				return err
			}
		}
		for _, c := range group {
			if c.refusal = admit(records, c.batch); c.refusal != nil {
				continue
			}
			if err := apply(records, jobs, c.batch); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		err = fmt.Errorf("write the store: %w", err)
		slog.Error("the store cannot be written", "error", err)
		s.returnOutcomes(outcomes)
		again = time.After(time.Second)
	} else if s.announce(outcomes, group) {
		again = time.After(0)
	}
	for _, c := range group {
		if err != nil {
			c.refusal = err
		}
		c.done <- c.refusal
	}
	return again
}

func admit(records *bbolt.Bucket, b *store.Batch) error {
	for key, version := range b.Expect {
		if versionOf(records.Get([]byte(key))) != version {
			return store.ErrConflict
		}
	}
	for _, count := range b.Counts {
		if counted(records, count.Key) >= count.Ceiling {
			return store.ErrConflict
		}
	}
	return nil
}

func apply(records *bbolt.Bucket, jobs jobTable, b *store.Batch) error {
	version, err := records.NextSequence()
	if err != nil {
		return err
	}
	now := time.Now()
	set := func(key string, value []byte) error {
		if value == nil {
			return records.Delete([]byte(key))
		}
		return records.Put([]byte(key), encodeRecord(version, now, value))
	}
	for _, key := range slices.Sorted(maps.Keys(b.Writes)) { // out of order, each insert would shift the page's others
		if err := set(key, b.Writes[key]); err != nil {
			return err
		}
	}
	for _, count := range b.Counts {
		if err := set(count.Key, []byte(strconv.Itoa(counted(records, count.Key)+1))); err != nil {
			return err
		}
	}
	for _, wake := range b.Wakes {
		if err := jobs.wake(jobName{wake.Kind, wake.Key}, wake.At); err != nil {
			return err
		}
	}
	return nil
}

func counted(records *bbolt.Bucket, key string) int {
	stored := records.Get([]byte(key))
	if stored == nil {
		return 0
	}
	n, _ := strconv.Atoi(string(stored[recordHeader:])) // any other value counts from zero
	return n
}
