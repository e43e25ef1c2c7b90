package postgres

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"hubbub/store"
	"hubbub/testutil/pgtest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func receive[T any](t *testing.T, c <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-c:
	case <-time.After(time.Minute):
		t.Fatal("waited in vain")
	}
	return value
}

func wake(t *testing.T, s *Store) {
	t.Helper()
	must(t, s.Commit(t.Context(), &store.Batch{Wakes: []store.Wake{{Kind: "test", Key: "a", At: time.Now()}}}))
}

// A call is a handler's, which lasts until its test ends or closes end.
type call struct {
	store.Job
	ctx context.Context
	end chan struct{}
}

func work(t *testing.T, s *Store) <-chan call {
	calls := make(chan call, 10)
	serve(t, s, func(ctx context.Context, job store.Job) (time.Time, error) {
		c := call{job, ctx, make(chan struct{})}
		calls <- c
		select {
		case <-c.end:
		case <-t.Context().Done():
		}
		return time.Time{}, nil
	})
	return calls
}

func serve(t *testing.T, s *Store, h store.Handler) {
	var worker sync.WaitGroup
	worker.Go(func() {
		if err := s.Work(t.Context(), "test", 8, h); err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(worker.Wait)
}

func TestAJobRunsOnOneNodeAtATimeAndMissesNoWake(t *testing.T) {
	t.Parallel()
	const keys, wakes = 4, 100
	url := pgtest.Database(t)
	var busy [keys]atomic.Bool
	var nodes []*Store
	caughtUp := make(chan string, keys*wakes)
	for range 3 {
		s, _ := open(t, url)
		nodes = append(nodes, s)
		serve(t, s, func(ctx context.Context, job store.Job) (time.Time, error) {
			own := &busy[job.Key[0]-'0']
			if own.Swap(true) {
				t.Errorf("job %s runs twice at once", job.Key)
			}
			defer own.Store(false)
			count, err := s.Get(ctx, job.Key)
			if time.Sleep(time.Millisecond); string(count.Value) == fmt.Sprint(wakes) {
				caughtUp <- job.Key
			}
			return time.Time{}, err
		})
	}
	for i := range keys * wakes {
		key := fmt.Sprint(i % keys)
		must(t, nodes[i%3].Commit(t.Context(), &store.Batch{
			Counts: []store.Count{{Key: key, Ceiling: wakes}}, Wakes: []store.Wake{{Kind: "test", Key: key, At: time.Now()}},
		}))
	}
	for seen := map[string]bool{}; len(seen) < keys; {
		seen[receive(t, caughtUp)] = true
	}
}

func TestAStalledNodeLosesItsJobAndCannotWrite(t *testing.T) {
	t.Parallel()
	url := pgtest.Database(t)
	stalled, _ := open(t, url)
	wake(t, stalled)
	old := receive(t, work(t, stalled))

	// Its own clock has stood still, so only the database can refuse it.
	stalled.stopKeeping()
	stalled.keeping.Wait()
	store.LeaseOf(old.ctx).Extend(time.Now().Add(time.Hour))
	pgtest.Exec(t, url, `UPDATE hubbub_lease SET expires = now()`)

	if err := put(old.ctx, stalled, "late"); !errors.Is(err, store.ErrFenced) {
		t.Errorf("got %v, want it fenced", err)
	}
	receive(t, old.ctx.Done())
	other, _ := open(t, url)
	if next := receive(t, work(t, other)); next.Key != "a" || !next.Repeat {
		t.Errorf("the other node got %+v, want a repeat of a", next.Job)
	}

	must(t, stalled.keepLease(t.Context()))
	must(t, put(t.Context(), stalled, "anew"))
	if err := put(context.WithoutCancel(old.ctx), stalled, "late"); !errors.Is(err, store.ErrFenced) {
		t.Errorf("once the node has joined again, its old job got %v", err)
	}
	if late, err := other.Get(t.Context(), "late"); late.Version != 0 || err != nil {
		t.Errorf("got %+v, %v; want no such record", late, err)
	}
}

func TestALostTicketIsReplaced(t *testing.T) {
	t.Parallel()
	url := pgtest.Database(t)
	s, _ := open(t, url)
	wake(t, s)
	pgtest.Exec(t, url, `UPDATE river_job SET state = 'running', attempted_at = now()`) // by a node that then died
	if got := receive(t, work(t, s)); got.Key != "a" || got.Repeat {
		t.Errorf("got %+v, want a first call of a", got.Job)
	}
}

func TestAJobGetsItsTicketOnlyAsItDrawsNear(t *testing.T) {
	t.Parallel()
	url := pgtest.Database(t)
	s, _ := open(t, url)
	must(t, s.Commit(t.Context(), &store.Batch{Wakes: []store.Wake{{Kind: "test", Key: "a", At: time.Now().Add(time.Hour)}}}))
	var tickets int
	if pgtest.Exec(t, url, `SELECT count(*) FROM river_job`, &tickets); tickets != 0 {
		t.Errorf("River has %d tickets an hour early", tickets)
	}
	var due time.Time
	pgtest.Exec(t, url, `UPDATE hubbub_job SET due = now() + interval '2 seconds' RETURNING due`, &due)
	if got := receive(t, work(t, s)); got.Key != "a" || got.Repeat || time.Now().Before(due) {
		t.Errorf("got %+v with %v to go, want a first call of a when it is due", got.Job, time.Until(due))
	}
}

func TestACrashOfTheDatabaseIsOnlyAPause(t *testing.T) {
	server := pgtest.NewServer(t)
	s, _ := open(t, server.URL)
	calls := work(t, s)
	wake(t, s)
	running := receive(t, calls)
	store.LeaseOf(running.ctx).Extend(time.Now().Add(time.Hour)) // however slow this machine is to restart it
	pgtest.Exec(t, server.URL, `UPDATE hubbub_lease SET expires = 'infinity'`)

	server.Crash()
	committed := make(chan error)
	go func() { committed <- put(running.ctx, s, "during") }()
	server.Start()
	must(t, receive(t, committed))
	wake(t, s)
	receive(t, running.Woken)
	close(running.end)
	if next := receive(t, calls); next.Repeat {
		t.Error("the job was taken from its node")
	}
}

func TestACommitWhoseReplyIsLostCountsOnce(t *testing.T) {
	t.Parallel()
	address, lost := losingOneReply(t, pgtest.Database(t), "marker")
	s, _ := open(t, address)
	must(t, s.Commit(t.Context(), &store.Batch{Expect: map[string]int64{"marker": 0}, Counts: []store.Count{{Key: "marker", Ceiling: 9}}}))
	if got, err := s.Get(t.Context(), "marker"); string(got.Value) != "1" || err != nil || !lost.Load() {
		t.Errorf("got %q, %v, and a lost reply: %v; want 1 after one", got.Value, err, lost.Load())
	}
}

// losingOneReply returns the URL of a proxy that hangs up on the answer to the first request that holds marker.
func losingOneReply(t *testing.T, database, marker string) (string, *atomic.Bool) {
	address, err := url.Parse(database)
	must(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { listener.Close() })
	host, lost := address.Host, new(atomic.Bool)
	go func() {
		for node, err := listener.Accept(); err == nil; node, err = listener.Accept() {
			server, err := net.Dial("tcp", host)
			if err != nil {
				t.Error(err)
				return
			}
			var doomed atomic.Bool
			go relay(server, node, func(request []byte) bool {
				doomed.Store(bytes.Contains(request, []byte(marker)) && !lost.Swap(true))
				return true
			})
			go relay(node, server, func([]byte) bool { return !doomed.Load() })
		}
	}()
	address.Host, address.RawQuery = listener.Addr().String(), "sslmode=disable"
	return address.String(), lost
}

func relay(to io.WriteCloser, from io.Reader, pass func([]byte) bool) {
	defer to.Close()
	for buffer := make([]byte, 1<<16); ; {
		n, err := from.Read(buffer)
		if err != nil || !pass(buffer[:n]) {
			return
		}
		if _, err := to.Write(buffer[:n]); err != nil {
			return
		}
	}
}
