package storetest

import (
	"context"
	"errors"
	"sync"
	"testing"
	"time"

	"hubbub/store"
)

const (
	kind = "test"
	tick = 200 * time.Millisecond // longer than any store takes to hand a job over
)

type calls chan store.Job

// work reports each call as it begins, and then runs h if there is one.
func work(t *testing.T, s store.Store, limit int, h store.Handler) (c calls, stop func()) {
	c = make(calls, 100)
	ctx, cancel := context.WithCancel(t.Context())
	var worker sync.WaitGroup
	worker.Go(func() {
		err := s.Work(ctx, kind, limit, func(ctx context.Context, job store.Job) (time.Time, error) {
			if c <- job; h == nil {
				return time.Time{}, nil
			}
			return h(ctx, job)
		})
		if err != nil {
			t.Error(err)
		}
	})
	stop = func() { cancel(); worker.Wait() }
	t.Cleanup(stop)
	return c, stop
}

func (c calls) want(t *testing.T, want store.Job) {
	t.Helper()
	select {
	case got := <-c:
		if got.Key != want.Key || got.Repeat != want.Repeat {
			t.Fatalf("got job %+v, want %+v", got, want)
		}
	case <-time.After(50 * tick):
		t.Fatalf("job %+v never ran", want)
	}
}

func (c calls) wantNone(t *testing.T) {
	t.Helper()
	select {
	case got := <-c:
		t.Fatalf("job %+v ran", got)
	case <-time.After(tick):
	}
}

func wake(t *testing.T, s store.Store, key string, in time.Duration) {
	update(t, s, func(tx *store.Tx) { tx.Wake(kind, key, time.Now().Add(in)) })
}

// until is a handler that holds its job until release is closed.
func until(release chan struct{}) store.Handler {
	return func(ctx context.Context, _ store.Job) (time.Time, error) {
		select {
		case <-release:
		case <-ctx.Done():
		}
		return time.Time{}, ctx.Err()
	}
}

func jobWaitsForItsTime(t *testing.T, s Subject) {
	calls, _ := work(t, s, 1, nil)
	wake(t, s, "a", time.Hour)
	wake(t, s, "a", 3*tick)
	wake(t, s, "a", time.Hour) // does not put it off
	update(t, s, func(tx *store.Tx) { tx.Wake("other", "b", time.Now()) })
	calls.wantNone(t)
	calls.want(t, store.Job{Key: "a"})
	calls.wantNone(t)
}

func wakesCollapse(t *testing.T, s Subject) {
	release := make(chan struct{})
	calls, _ := work(t, s, 4, until(release))
	wake(t, s, "a", 0)
	calls.want(t, store.Job{Key: "a"})
	for range 5 {
		wake(t, s, "a", 0)
	}
	calls.wantNone(t)
	close(release)
	calls.want(t, store.Job{Key: "a"})
	calls.wantNone(t)
}

func callHearsOfAWake(t *testing.T, s Subject) {
	calls, _ := work(t, s, 1, func(ctx context.Context, job store.Job) (time.Time, error) {
		select {
		case <-job.Woken:
		case <-ctx.Done():
		}
		return time.Time{}, nil
	})
	wake(t, s, "a", 0)
	calls.want(t, store.Job{Key: "a"})
	calls.wantNone(t)
	wake(t, s, "a", 0)
	calls.want(t, store.Job{Key: "a"})
	calls.wantNone(t)
}

func unhurriedCommitNeedsNoOther(t *testing.T, s Subject) {
	update(t, s, func(tx *store.Tx) {
		tx.Unhurried(store.Job{Woken: store.NewBell()})
		tx.Wake(kind, "a", time.Now())
	})
	calls, _ := work(t, s, 1, nil)
	calls.want(t, store.Job{Key: "a"})
}

func failedJobIsRepeated(t *testing.T, s Subject) {
	n := 0
	calls, _ := work(t, s, 1, func(context.Context, store.Job) (time.Time, error) {
		switch n++; n {
		case 1:
			return time.Time{}, errors.New("not yet")
		case 2:
			return time.Now().Add(2 * tick), nil
		}
		return time.Time{}, nil
	})
	wake(t, s, "a", 0)
	calls.want(t, store.Job{Key: "a"})
	calls.want(t, store.Job{Key: "a", Repeat: true})
	calls.wantNone(t)
	calls.want(t, store.Job{Key: "a"})
	calls.wantNone(t)
}

func limitHolds(t *testing.T, s Subject) {
	release := make(chan struct{})
	calls, _ := work(t, s, 2, until(release))
	for _, key := range []string{"a", "b"} {
		wake(t, s, key, 0)
		calls.want(t, store.Job{Key: key})
	}
	wake(t, s, "c", 0)
	calls.wantNone(t)
	close(release)
	calls.want(t, store.Job{Key: "c"})
}

func outliveTheProcess(t *testing.T, s Subject) {
	calls, stop := work(t, s, 1, until(nil))
	update(t, s, func(tx *store.Tx) { tx.Put("a", 1) })
	wake(t, s, "interrupted", 0)
	wake(t, s, "later", 10*tick)
	calls.want(t, store.Job{Key: "interrupted"})
	stop()

	reopened := s.Reopen()
	if a := get(t, reopened, "a"); string(a.Value) != "1" {
		t.Errorf("a = %q, want 1", a.Value)
	}
	calls, _ = work(t, reopened, 1, nil)
	calls.want(t, store.Job{Key: "interrupted", Repeat: true})
	calls.want(t, store.Job{Key: "later"})
}
