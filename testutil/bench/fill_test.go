package bench_test

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"hubbub/store"
	"hubbub/store/bolt"
)

// fillStore has the bot make Dan's page of runs, then one finished and one pending task
// in Slack. It copies all that those two wrote, under new ids, and leaves the bot stopped.
func (h *bot) fillStore(b *testing.B, w workspace, finished, pending int) {
	h.start(b)
	var tasks errgroup.Group
	for range pageSize {
		tasks.Go(func() error { return h.restTask(b.Context(), "dan") })
	}
	must(b, tasks.Wait())
	known := map[string]bool{}
	h.takeTrace(b, known)

	h.start(b)
	card, await := w.awaitCard(b, 0, 0)
	must(b, w.approve(card))
	await("Restarted web-3.")
	await("Approved by Ben")
	ofFinished := h.takeTrace(b, known)

	h.start(b)
	w.awaitCard(b, 1, 0)
	ofPending := h.takeTrace(b, known)

	s, err := bolt.Open(h.store)
	must(b, err)
	defer s.Close()
	const tasksPerBatch = 250 // bbolt splits pages only as it commits, so more would be slower
	var commits errgroup.Group
	commits.SetLimit(1) // the next batch is made meanwhile, and its keys come after
	for from := 0; from < finished; from += tasksPerBatch {
		batch := &store.Batch{Writes: map[string][]byte{}}
		for n := from; n < min(from+tasksPerBatch, finished); n++ {
			ofFinished.copyTo(batch)
			if (n+1)*pending/finished > n*pending/finished { // spread evenly
				ofPending.copyTo(batch)
			}
		}
		commits.Go(func() error { return s.Commit(b.Context(), batch) })
	}
	must(b, commits.Wait())
	b.Logf("a finished run has %d records and %d jobs, and a pending one %d and %d",
		len(ofFinished.records), len(ofFinished.jobs), len(ofPending.records), len(ofPending.jobs))
}

// A trace is what one task has left in the store.
type trace struct {
	records []store.Record
	jobs    []store.Wake
	// names are the ids and Slack timestamps in them, in order.
	names []string
}

// takeTrace stops the bot, and returns the records and jobs that were not known.
// Those with no name in their key, such as counters, are not a task's own.
func (h *bot) takeTrace(b *testing.B, known map[string]bool) (t trace) {
	const settle = 2500 * time.Millisecond // until the last job that redraws a run has ended
	time.Sleep(settle)
	h.stop(b)
	s, err := bolt.Open(h.store)
	must(b, err)
	defer s.Close()
	records, err := s.Scan(b.Context(), store.Range{})
	must(b, err)
	jobs, err := s.Jobs()
	must(b, err)

	name := regexp.MustCompile(`\b` + store.NewID()[:2] + `[0-9a-z]{14}\b|\d{10}\.\d{6}`)
	isOwn := func(id, key, value string) bool {
		if known[id] || !name.MatchString(key) {
			return false
		}
		known[id], t.names = true, append(t.names, name.FindAllString(key+" "+value, -1)...)
		return true
	}
	t.records = slices.DeleteFunc(records, func(r store.Record) bool { return !isOwn(r.Key, r.Key, string(r.Value)) })
	t.jobs = slices.DeleteFunc(jobs, func(j store.Wake) bool { return !isOwn(j.Kind+" "+j.Key, j.Key, "") })
	slices.Sort(t.names)
	t.names = slices.Compact(t.names)
	return t
}

var copiedTimestamps int

func (t trace) copyTo(batch *store.Batch) {
	fresh := make([]string, len(t.names))
	for n, name := range t.names {
		if fresh[n] = store.NewID(); strings.Contains(name, ".") {
			copiedTimestamps++
			fresh[n] = fmt.Sprintf("%d.000000", 1_000_000_000+copiedTimestamps)
		}
	}
	rename := func(original []byte) []byte {
		text := bytes.Clone(original)
		for n, name := range t.names {
			for rest := text; ; {
				at := bytes.Index(rest, []byte(name))
				if at < 0 {
					break
				}
				rest = rest[at+copy(rest[at:], fresh[n]):] // they are of one length
			}
		}
		return text
	}
	for _, record := range t.records {
		batch.Writes[string(rename([]byte(record.Key)))] = rename(record.Value)
	}
	for _, job := range t.jobs {
		job.Key = string(rename([]byte(job.Key)))
		batch.Wakes = append(batch.Wakes, job)
	}
}
