package bench_test

import (
	"flag"
	"strings"
	"testing"
	"time"

	"hubbub/store/bolt"
	"hubbub/store/postgres"
	"hubbub/testutil/fakeslack"
	"hubbub/testutil/harness"
	"hubbub/testutil/pgtest"
)

var storedRuns = flag.Int("runs", 20_000, "how many finished runs BenchmarkScale stores, beside a tenth as many pending approvals")

const pageSize = 50

// BenchmarkScale sets a full store beside one that holds a page of each kind of run.
// The oldest page is Dan's, who may see no other. Ben may see all, and they wait for him.
func BenchmarkScale(b *testing.B) {
	for _, size := range []struct {
		name              string
		finished, pending int
	}{{"empty", pageSize, pageSize}, {"full", max(*storedRuns, pageSize), max(*storedRuns/10, pageSize)}} {
		b.Run(size.name, func(b *testing.B) {
			h := newBot(b)
			w, file := newWorkspace(b, h, true), h.store
			h.fillStore(b, w, size.finished, size.pending)
			b.Run("postgres", func(b *testing.B) {
				h.store = copyToPostgres(b, file)
				h.measureAtScale(b, w)
			})
			b.Run("bbolt", func(b *testing.B) {
				h.store = file
				h.measureAtScale(b, w)
			})
		})
	}
}

func copyToPostgres(b *testing.B, file string) (database string) {
	database = pgtest.Database(b)
	from, err := bolt.Open(file)
	must(b, err)
	defer from.Close()
	jobs, err := from.Jobs()
	must(b, err)
	_, err = postgres.Import(b.Context(), database, from, jobs)
	must(b, err)
	pgtest.Exec(b, database, "VACUUM") // or it would happen during the measurements
	return database
}

func (h *bot) measureAtScale(b *testing.B, w workspace) {
	h.catchUp(b)
	b.Run("start", h.measureStart)
	h.start(b)
	h.signIn(b, "ben", "dan")
	for _, reader := range []struct{ role, name string }{{"admin", "ben"}, {"member", "dan"}} {
		b.Run("rest-runs-"+reader.role, h.measureGet(reader.name, "/api/v2/runs", `"automation"`, pageSize))
		b.Run("console-runs-"+reader.role, h.measureGet(reader.name, "/console/runs", "/console/runs/", pageSize))
	}
	b.Run("home-approver", func(b *testing.B) { h.measureHome(b, w, "ben", "Waiting for your approval") })
	b.Run("home-member", func(b *testing.B) { h.measureHome(b, w, "dan", "Your latest runs") })
	b.Run("click", func(b *testing.B) { // last, as it adds runs
		h.measureClick(b, w)
		h.reportHeap(b)
	})
}

// catchUp lets the bot do what has fallen due while the store was filled, which is the daily tidying.
func (h *bot) catchUp(b *testing.B) {
	const idle = 150 * time.Millisecond // of CPU a second: on PostgreSQL a node never quite rests, as River polls
	h.start(b)
	for spent := -time.Second; h.cpu(b) > spent+idle; time.Sleep(time.Second) {
		spent = h.cpu(b)
	}
	b.Logf("starting and catching up took %v of CPU", h.cpu(b))
	h.stop(b)
}

func (h *bot) measureHome(b *testing.B, w workspace, person, text string) {
	defer h.meter(b)()
	user := harness.SlackID(person)
	for b.Loop() {
		before := w.homes.Load()
		must(b, w.OpenHome(user))
		w.await(b, func() bool { return w.homes.Load() > before })
	}
	if home, _ := w.Home(user); !strings.Contains(home.Text, text) {
		b.Fatalf("the Home tab lacks %q: %s", text, home.Text)
	}
}

// measureClick times a click until its report. The request ahead of it is left out.
func (h *bot) measureClick(b *testing.B, w workspace) {
	var acknowledged time.Duration
	for n, earlier := 0, len(w.Messages()); b.Loop(); n++ {
		b.StopTimer()
		card, await := w.awaitCard(b, n, earlier+n*messagesPerTask)
		b.StartTimer()
		clicked := time.Now()
		must(b, w.approve(card))
		acknowledged += time.Since(clicked)
		await("Restarted web-3.")
	}
	b.ReportMetric(millisecondsEach(b, acknowledged), "ack-ms/op")
}

// awaitCard makes a request from a desk. It returns its card, and how to wait for more in its thread.
func (w workspace) awaitCard(b *testing.B, desk, earlier int) (card fakeslack.Message, await func(text string) fakeslack.Message) {
	find, err := w.ask(deskName(desk), earlier)
	must(b, err)
	await = func(text string) (m fakeslack.Message) {
		w.await(b, func() (found bool) { m, found = find(text); return found })
		return m
	}
	return await(cardButton), await
}

// await looks after each of the bot's calls, as polling would blur times of a millisecond or two.
func (w workspace) await(b *testing.B, done func() bool) {
	for giveUp := time.After(patience); !done(); {
		select {
		case <-w.called:
		case <-giveUp:
			b.Fatal("the bot did not answer in Slack")
		}
	}
}
