package app

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"

	"hubbub/hub/audit"
	"hubbub/hub/notice"
	"hubbub/store"
	"hubbub/store/bolt"
)

const idle = "name: Idle\nrisk: read\nsteps: [{id: a, action: wait, with: {for: 1s}}]\n"

func succeed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// assembled returns a bot that does not serve, so what it commits stays in the store.
func assembled(t *testing.T, config string) *App {
	dir := t.TempDir()
	succeed(t, os.CopyFS(dir, fstest.MapFS{"hubbub.yaml": {Data: []byte(config)}, "automations/a.yaml": {Data: []byte(idle)}}))
	setup, faults := Load(filepath.Join(dir, "hubbub.yaml"), nil)
	succeed(t, faults.Err())
	s, err := bolt.Open(setup.Store)
	succeed(t, err)
	t.Cleanup(func() { succeed(t, s.Close()) })
	a, err := New(setup, s, nil)
	succeed(t, err)
	return a
}

func TestABadReloadChangesNothingAndIsToldOnce(t *testing.T) {
	a := assembled(t, "")
	reloader := a.Reloader()
	for i, c := range []struct {
		file, text string
		hasB       bool
		notices    int
	}{
		{"a.yaml", idle + "rsik: read", false, 1},
		{"b.yaml", idle, false, 1},
		{"a.yaml", idle, true, 1},
		{"a.yaml", idle + "rsik: read", true, 2},
	} {
		succeed(t, os.WriteFile(filepath.Join(a.setup.Automations, c.file), []byte(c.text), 0o600))
		reloader.Reload(t.Context())
		told, err := store.Begin(t.Context(), a.hub.Store).Values[notice.Notice](store.Range{Prefix: notice.Key("")})
		succeed(t, err)
		if a.hub.Catalog.Get("a") == nil || (a.hub.Catalog.Get("b") != nil) != c.hasB {
			t.Errorf("change %d: the catalog is wrong", i)
		}
		if len(told) != c.notices || !strings.Contains(told[0].Text, `a.yaml:4: unknown key "rsik"`) || told[0].People[0] != "admins" {
			t.Errorf("change %d: told %+v", i, told)
		}
	}
}

func TestEveryEntryIsCountedOnceEvenIfCommittedLate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		log := assembled(t, "").hub.Audit
		refusals := func(n int) *store.Tx {
			tx := store.Begin(t.Context(), log.Store)
			for range n {
				log.Add(tx, audit.Entry{Event: audit.Refused})
			}
			return tx
		}
		succeed(t, refusals(3).Commit()) // before the start
		events := newTally(log)
		want := func(n uint64) {
			t.Helper()
			if got, err := events.read(t.Context()); err != nil || got["hubbub_refusals_total"] != n {
				t.Errorf("got %v, %v, want %d refusals", got, err, n)
			}
		}
		late := refusals(1)
		succeed(t, refusals(2*scanPage).Commit())
		want(2 * scanPage)
		succeed(t, late.Commit())
		want(2*scanPage + 1)
		time.Sleep(2 * settleAfter)
		succeed(t, refusals(1).Commit())
		want(2*scanPage + 2)
		want(2*scanPage + 2)
	})
}

func TestThereAreNoMetricsWithoutAToken(t *testing.T) {
	mux, answer := http.NewServeMux(), httptest.NewRecorder()
	assembled(t, "").startOperations(t.Context(), nil, mux)
	if mux.ServeHTTP(answer, httptest.NewRequest(http.MethodGet, "/metrics", nil)); answer.Code != http.StatusNotFound {
		t.Errorf("got %d", answer.Code)
	}
}

func TestTheLogIsAsConfiguredAndMasked(t *testing.T) {
	var out strings.Builder
	logger := assembled(t, "log: {format: JSON, level: Warn}\nmetricsToken: metrics-token").setup.Logger(&out)
	logger.Info("too low")
	logger.Warn("kept", "error", "sent metrics-token")
	var record struct{ Msg string }
	if err := json.Unmarshal([]byte(out.String()), &record); err != nil || record.Msg != "kept" || strings.Contains(out.String(), "metrics-token") {
		t.Errorf("logged %s", out.String())
	}
}
