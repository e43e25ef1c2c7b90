package bolt

import (
	"bytes"
	"encoding/binary"
	"iter"
	"strings"
	"time"

	"go.etcd.io/bbolt"

	"hubbub/store"
)

type jobName struct{ kind, key string }

func (n jobName) bytes() []byte { return []byte(n.kind + "\x00" + n.key) }

func (n jobName) dueKey(at time.Time) []byte {
	return append(appendTime([]byte(n.kind+"\x00"), at), n.key...)
}

// jobTable is the jobs on disk, by name and by due time. A job stays there,
// due, while it runs, so a crash needs no recovery of its own.
type jobTable struct{ byName, byTime *bbolt.Bucket }

func jobsIn(tx *bbolt.Tx) jobTable { return jobTable{tx.Bucket(jobsBucket), tx.Bucket(dueBucket)} }

// find returns the zero time for a job that does not exist.
func (t jobTable) find(name jobName) (at time.Time, failures int) {
	stored := t.byName.Get(name.bytes())
	if stored == nil {
		return time.Time{}, 0
	}
	return readTime(stored), int(binary.BigEndian.Uint32(stored[8:]))
}

// wake never moves a job later.
func (t jobTable) wake(name jobName, at time.Time) error {
	due, failures := t.find(name)
	if !due.IsZero() && !at.Before(due) {
		return nil
	}
	return t.reschedule(name, at, failures)
}

// reschedule removes the job if at is zero.
func (t jobTable) reschedule(name jobName, at time.Time, failures int) error {
	if due, _ := t.find(name); !due.IsZero() {
		if err := t.byTime.Delete(name.dueKey(due)); err != nil {
			return err
		}
	}
	if at.IsZero() {
		return t.byName.Delete(name.bytes())
	}
	if err := t.byTime.Put(name.dueKey(at), nil); err != nil {
		return err
	}
	return t.byName.Put(name.bytes(), binary.BigEndian.AppendUint32(appendTime(nil, at), uint32(failures)))
}

// inOrder yields the jobs of a kind with their due times, earliest first.
func (t jobTable) inOrder(kind string) iter.Seq2[jobName, time.Time] {
	return func(yield func(jobName, time.Time) bool) {
		c, prefix := t.byTime.Cursor(), []byte(kind+"\x00")
		for key, _ := c.Seek(prefix); bytes.HasPrefix(key, prefix); key, _ = c.Next() {
			rest := key[len(prefix):]
			if !yield(jobName{kind, string(rest[8:])}, readTime(rest)) {
				return
			}
		}
	}
}

// Jobs returns every job, for moving them to another store.
func (s *Store) Jobs() (jobs []store.Wake, err error) {
	err = s.db.View(func(tx *bbolt.Tx) error {
		return jobsIn(tx).byName.ForEach(func(name, stored []byte) error {
			kind, key, _ := strings.Cut(string(name), "\x00")
			jobs = append(jobs, store.Wake{Kind: kind, Key: key, At: readTime(stored)})
			return nil
		})
	})
	return jobs, err
}
