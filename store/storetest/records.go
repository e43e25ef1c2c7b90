// Package storetest is the conformance suite: a store is whatever passes it.
package storetest

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"hubbub/store"
)

// Subject is the store under test.
type Subject struct {
	store.Store
	// Reopen closes the store and opens its data again.
	Reopen func() store.Store
}

// Run checks a store. The function with calls each case on a new, empty one, and
// may do so on a fake clock.
func Run(t *testing.T, with func(t *testing.T, test func(*testing.T, Subject))) {
	for name, test := range map[string]func(*testing.T, Subject){
		"a conflict writes nothing":             conflictWritesNothing,
		"a version is never reused":             versionIsNeverReused,
		"scans page in both directions":         scansPage,
		"racing updates all count":              racingUpdatesAllCount,
		"a count stops at its ceiling":          countStopsAtCeiling,
		"a sweep visits only old records":       sweepVisitsOldRecords,
		"a job waits for its time":              jobWaitsForItsTime,
		"wakes during a call collapse into one": wakesCollapse,
		"a call hears that its job is woken":    callHearsOfAWake,
		"an unhurried commit needs no other":    unhurriedCommitNeedsNoOther,
		"keys and values may hold any byte":     anyBytes,
		"an absent record is a condition too":   absenceIsACondition,
		"a failed job is repeated":              failedJobIsRepeated,
		"no more jobs run than the limit":       limitHolds,
		"records and jobs outlive the process":  outliveTheProcess,
	} {
		t.Run(name, func(t *testing.T) { with(t, test) })
	}
}

func update(t *testing.T, s store.Store, change func(*store.Tx)) {
	t.Helper()
	if err := store.Update(t.Context(), s, func(tx *store.Tx) error { change(tx); return nil }); err != nil {
		t.Error(err)
	}
}

func get(t *testing.T, s store.Store, key string) store.Record {
	t.Helper()
	record, err := s.Get(t.Context(), key)
	if err != nil {
		t.Fatal(err)
	}
	return record
}

func conflictWritesNothing(t *testing.T, s Subject) {
	calls, _ := work(t, s, 1, nil)
	update(t, s, func(tx *store.Tx) { tx.Put("a", 1) })
	err := s.Commit(t.Context(), &store.Batch{
		Expect: map[string]int64{"a": 0},
		Writes: map[string][]byte{"a": nil, "b": []byte("2")},
		Wakes:  []store.Wake{{Kind: kind, Key: "x", At: time.Now()}},
	})
	if !errors.Is(err, store.ErrConflict) {
		t.Fatalf("got %v, want a conflict", err)
	}
	if a, b := get(t, s, "a"), get(t, s, "b"); string(a.Value) != "1" || b.Version != 0 {
		t.Errorf("after a conflict a = %+v and b = %+v", a, b)
	}
	calls.wantNone(t)
}

func versionIsNeverReused(t *testing.T, s Subject) {
	update(t, s, func(tx *store.Tx) { tx.Put("a", 1) })
	first := get(t, s, "a")
	update(t, s, func(tx *store.Tx) { tx.Delete("a") })
	update(t, s, func(tx *store.Tx) { tx.Put("a", 1) })
	if second := get(t, s, "a"); second.Version == first.Version {
		t.Errorf("version %d came twice", first.Version)
	}
}

func scansPage(t *testing.T, s Subject) {
	update(t, s, func(tx *store.Tx) {
		for _, key := range []string{"a/1", "b/1", "b/2", "b/é", "b0", "c/1"} {
			tx.Put(key, 0)
		}
	})
	for r, want := range map[store.Range]string{
		{Prefix: "b/"}:                              "b/1 b/2 b/é",
		{Prefix: "b/", Limit: 2}:                    "b/1 b/2",
		{Prefix: "b/", After: "b/2"}:                "b/é",
		{Prefix: "b/", After: "a"}:                  "b/1 b/2 b/é",
		{Prefix: "b/", Reverse: true}:               "b/é b/2 b/1",
		{Prefix: "b/", Reverse: true, After: "b/2"}: "b/1",
		{Prefix: "c/", Reverse: true}:               "c/1",
		{Prefix: "d/", Reverse: true}:               "",
	} {
		records, err := s.Scan(t.Context(), r)
		var keys []string
		for _, record := range records {
			keys = append(keys, record.Key)
		}
		if got := strings.Join(keys, " "); err != nil || got != want {
			t.Errorf("%+v: got %q, %v; want %q", r, got, err, want)
		}
	}
}

func racingUpdatesAllCount(t *testing.T, s Subject) {
	var racers sync.WaitGroup
	for range 20 {
		racers.Go(func() {
			update(t, s, func(tx *store.Tx) {
				var n int
				if _, err := tx.Get("n", &n); err != nil {
					t.Error(err)
				}
				tx.Put("n", n+1)
			})
		})
	}
	racers.Wait()
	if n := string(get(t, s, "n").Value); n != "20" {
		t.Errorf("n = %s, want 20", n)
	}
}

func countStopsAtCeiling(t *testing.T, s Subject) {
	results := make([]error, 20)
	var racers sync.WaitGroup
	for i := range results {
		racers.Go(func() {
			results[i] = s.Commit(t.Context(), &store.Batch{Counts: []store.Count{{Key: "n", Ceiling: 7}}})
		})
	}
	racers.Wait()
	passed := slices.DeleteFunc(results, func(err error) bool { return errors.Is(err, store.ErrConflict) })
	if n := string(get(t, s, "n").Value); n != "7" || len(passed) != 7 {
		t.Errorf("n = %s after %d commits, want 7", n, len(passed))
	}
}

func sweepVisitsOldRecords(t *testing.T, s Subject) {
	update(t, s, func(tx *store.Tx) {
		for range 450 {
			tx.Put("x/"+store.NewID(), 0)
		}
	})
	time.Sleep(tick)
	cutoff := time.Now()
	time.Sleep(tick)
	update(t, s, func(tx *store.Tx) { tx.Put("x/0new", 0) })
	err := store.Sweep(t.Context(), s, "x/", cutoff, store.Discard)
	if left, _ := s.Scan(t.Context(), store.Range{Prefix: "x/"}); err != nil || len(left) != 1 || left[0].Key != "x/0new" {
		t.Errorf("%d records are left, %v; want only the new one", len(left), err)
	}
}

func anyBytes(t *testing.T, s Subject) {
	const key, value = "a/\x00'\\é", "\x00\xff\\"
	calls, _ := work(t, s, 1, nil)
	err := s.Commit(t.Context(), &store.Batch{Writes: map[string][]byte{key: []byte(value)}, Wakes: []store.Wake{{Kind: kind, Key: key, At: time.Now()}}})
	if got := get(t, s, key); err != nil || string(got.Value) != value {
		t.Errorf("got %q, %v; want %q", got.Value, err, value)
	}
	calls.want(t, store.Job{Key: key})
}

// absenceIsACondition races pairs that each write their own record only if the other's is absent.
func absenceIsACondition(t *testing.T, s Subject) {
	var racers sync.WaitGroup
	for i := range 80 {
		own, other := fmt.Sprint("x/", i), fmt.Sprint("x/", i^1)
		racers.Go(func() {
			batch := &store.Batch{Expect: map[string]int64{other: 0}, Writes: map[string][]byte{own: []byte("1")}}
			for n := range i % 3 * 100 { // large batches may take another way
				batch.Writes[fmt.Sprint("padding/", i, "/", n)] = []byte("1")
			}
			if err := s.Commit(t.Context(), batch); err != nil && !errors.Is(err, store.ErrConflict) {
				t.Error(err)
			}
		})
	}
	racers.Wait()
	if written, err := s.Scan(t.Context(), store.Range{Prefix: "x/"}); err != nil || len(written) != 40 {
		t.Errorf("%d records were written, %v; want one of each pair, 40", len(written), err)
	}
}
