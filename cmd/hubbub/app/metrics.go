package app

import (
	"context"
	"crypto/subtle"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/VictoriaMetrics/metrics"

	"hubbub/hub/audit"
	"hubbub/hub/catalog"
	"hubbub/hub/run"
	"hubbub/store"
)

const scanPage = 500

// counts holds numbers by the name of their series.
type counts map[string]uint64

// metrics works everything out from the store when it is asked, so runs pay nothing for it.
func (a *App) metrics() http.HandlerFunc {
	events := newTally(a.hub.Audit)
	return func(w http.ResponseWriter, r *http.Request) {
		scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		if !strings.EqualFold(scheme, "Bearer") || subtle.ConstantTimeCompare([]byte(token), []byte(a.setup.MetricsToken)) != 1 {
			w.Header().Set("WWW-Authenticate", "Bearer")
			http.Error(w, "Send the header Authorization: Bearer TOKEN, with the config's metricsToken.", http.StatusUnauthorized)
			return
		}
		var counters counts
		gauges, err := a.gauges(r.Context())
		if err == nil {
			counters, err = events.read(r.Context())
		}
		if err != nil {
			slog.Error("the metrics could not be read", "error", err)
			http.Error(w, "The store cannot be read.", http.StatusInternalServerError)
			return
		}
		w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
		for _, series := range slices.Sorted(maps.Keys(gauges)) {
			metrics.WriteGaugeUint64(w, series, gauges[series])
		}
		for _, series := range slices.Sorted(maps.Keys(counters)) {
			metrics.WriteCounterUint64(w, series, counters[series])
		}
		metrics.WriteProcessMetrics(w)
		metrics.WriteFDMetrics(w)
	}
}

func (a *App) gauges(ctx context.Context) (counts, error) {
	gauges := counts{"hubbub_automations": uint64(len(a.setup.Catalog.List(catalog.Everything))), "hubbub_ready": 1}
	if a.ready() != nil {
		gauges["hubbub_ready"] = 0
	}
	tx := store.Begin(ctx, a.hub.Store)
	for _, status := range slices.DeleteFunc(slices.Clone(run.Statuses), run.Status.Ended) {
		n, err := run.ByStatus(status).Count(tx)
		if err != nil {
			return nil, err
		}
		gauges[fmt.Sprintf("hubbub_runs{status=%q}", status)] = uint64(n)
	}
	return gauges, nil
}

// tally counts the audit log's entries since the start.
type tally struct {
	log audit.Log

	mu      sync.Mutex
	settled counts
	upTo    string // the newest id that settled takes in
}

// settleAfter is how long an entry may take from getting its id to being committed.
// Younger ones are read again each time, as another may yet turn up among them.
const settleAfter = time.Minute

var eventSeries = map[audit.Event]string{
	audit.Requested:         "hubbub_runs_requested_total",
	audit.Refused:           "hubbub_refusals_total",
	audit.ApprovalRequested: "hubbub_approvals_requested_total",
	audit.Approved:          `hubbub_decisions_total{decision="approve"}`,
	audit.Rejected:          `hubbub_decisions_total{decision="reject"}`,
	audit.StepEnded:         "hubbub_steps_ended_total",
	audit.ToolCalled:        "hubbub_tool_calls_total",
}

func endedSeries(status run.Status) string {
	return fmt.Sprintf("hubbub_runs_ended_total{status=%q}", status)
}

// newTally starts every series at 0, or Prometheus would miss its first increase.
func newTally(log audit.Log) *tally {
	t := &tally{log: log, settled: counts{}, upTo: store.NewID()}
	for _, series := range eventSeries {
		t.settled[series] = 0
	}
	for _, status := range run.Statuses {
		if status.Ended() {
			t.settled[endedSeries(status)] = 0
		}
	}
	return t
}

func (c counts) add(entry audit.Entry) {
	if entry.Event == audit.RunEnded {
		status, _, _ := strings.Cut(entry.Detail, ":")
		c[endedSeries(run.Status(status))]++
	} else if series, counted := eventSeries[entry.Event]; counted {
		c[series]++
	}
}

func (t *tally) read(ctx context.Context) (counts, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	all, settled, upTo := maps.Clone(t.settled), maps.Clone(t.settled), t.upTo
	horizon := time.Now().Add(-settleAfter)
	for after := ""; ; {
		entries, err := t.log.Page(ctx, after, scanPage) // newest first
		if err != nil {
			return nil, err
		}
		entries = slices.DeleteFunc(entries, func(e audit.Entry) bool { return e.ID <= t.upTo })
		for _, entry := range entries {
			if all.add(entry); entry.ID < upTo || entry.At.Before(horizon) {
				settled.add(entry)
				upTo = max(upTo, entry.ID)
			}
		}
		if len(entries) < scanPage {
			t.settled, t.upTo = settled, upTo
			return all, nil
		}
		after = entries[scanPage-1].ID
	}
}
