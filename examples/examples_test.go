package examples_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"hubbub/bot/web"
	"hubbub/examples"
	"hubbub/guardrails"
	"hubbub/hub"
	"hubbub/hub/audit"
	"hubbub/hub/builtin"
	"hubbub/hub/catalog"
	"hubbub/hub/data"
	"hubbub/hub/engine"
	"hubbub/hub/gate"
	"hubbub/hub/people"
	"hubbub/hub/run"
	"hubbub/store"
	"hubbub/store/bolt"
)

var world = hub.Config{}.World(builtin.Actions(nil))

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// load copies the examples to a new folder.
func load(t *testing.T) (_ *catalog.Catalog, dir string) {
	root := t.TempDir()
	must(t, os.CopyFS(root, examples.Automations))
	dir = filepath.Join(root, "automations")
	all, faults := catalog.Load(dir, world)
	must(t, faults.Err())
	return all, dir
}

func TestEachRequestFindsItsAutomation(t *testing.T) {
	all, _ := load(t)
	want := []string{"disk-space", "monthly-sales-report", "restart-service", "clean-up-logs", "sync-customers", "back-up-documents"}
	if n := len(all.List(catalog.Everything)); n != len(want) || n != len(examples.Requests) {
		t.Fatalf("%d automations and %d requests, want %d of each", n, len(examples.Requests), len(want))
	}
	for i, request := range examples.Requests {
		if found := all.Search(request, 3, catalog.Everything); !found.Certain || found.Ranked[0].ID != want[i] {
			t.Errorf("%q is not a certain match for %s", request, want[i])
		}
	}
}

// trial is one run of an example on the real engine, inside a synctest bubble.
type trial struct {
	*hub.Hub
	t        *testing.T
	dir      string
	ana, ben engine.Caller
	run      *run.Run
}

func start(t *testing.T, automation string, inputs data.Object) *trial {
	all, dir := load(t)
	db, err := bolt.Open(filepath.Join(t.TempDir(), "hubbub.db"))
	must(t, err)
	directory := people.New(people.Config{Groups: map[string][]string{people.Admins: {"web:ben"}}},
		map[string]people.Source{web.Platform: web.New([]web.User{{ID: "ana"}, {ID: "ben"}}, nil)})
	masker := guardrails.NewMasker()
	tr := &trial{t: t, dir: dir, Hub: hub.New(engine.Parts{
		Store: db, Catalog: all, World: world, Scratch: t.TempDir(), Zone: time.UTC,
		Gate: &gate.Gate{People: directory, Masker: masker}, Audit: audit.Log{Store: db, Masker: masker},
	})}
	tr.ana, tr.ben = tr.caller("web:ana"), tr.caller("web:ben")

	stopped := make(chan error)
	go func() { stopped <- tr.Work(t.Context()) }()
	t.Cleanup(func() {
		must(t, <-stopped)
		must(t, db.Close())
	})
	tr.act(func(tx *store.Tx) (*run.Run, error) {
		return tr.Start(tx, engine.Request{By: tr.ana, Automation: automation, Inputs: inputs, Origin: run.Origin{Channel: web.Channel}})
	})
	return tr
}

func (tr *trial) caller(account string) engine.Caller {
	person, err := tr.People.Identify(tr.t.Context(), account, people.Fresh)
	must(tr.t, err)
	return engine.Caller{Person: person}
}

func (tr *trial) read() *store.Tx { return store.Begin(tr.t.Context(), tr.Store) }

// act makes a change, and lets the run go as far as it can.
func (tr *trial) act(change func(*store.Tx) (*run.Run, error)) {
	must(tr.t, store.Update(tr.t.Context(), tr.Store, func(tx *store.Tx) (err error) {
		tr.run, err = change(tx)
		return err
	}))
	synctest.Sleep(time.Minute)
	latest, err := run.Load(tr.read(), tr.run.ID)
	must(tr.t, err)
	tr.run = latest
}

func (tr *trial) approve() {
	ballot := engine.Ballot{By: tr.ben, Run: tr.run.ID, Approval: tr.run.Pending().ID}
	tr.act(func(tx *store.Tx) (*run.Run, error) {
		return tr.Decide(tx, engine.Decision{Ballot: ballot, Approve: true})
	})
}

func (tr *trial) wantReport(pattern string) {
	tr.t.Helper()
	report, err := tr.run.Report(tr.read())
	if err != nil || tr.run.Status != run.Completed || !regexp.MustCompile(pattern).MatchString(report.Text) {
		tr.t.Fatalf("the run is %s (%v, %v) and reports %q, want %s", tr.run.Status, tr.run.Error, err, report.Text, pattern)
	}
}

func (tr *trial) wantFiles(folder string, want int) {
	tr.t.Helper()
	if files, _ := os.ReadDir(filepath.Join(tr.dir, "_scratch", folder)); len(files) != want {
		tr.t.Errorf("%s holds %v, want %d files", folder, files, want)
	}
}

func TestDiskSpace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start(t, "disk-space", nil).wantReport(`is \d+% full, with [\d.,]+ GiB free`)
	})
}

func TestSalesReportAttachesItsCSV(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tr := start(t, "monthly-sales-report", data.Object{"month": "March 2026"})
		tr.wantReport(`2026-03, \d{3} orders brought in \$\d+`)
		post, err := tr.run.Post(tr.read(), 0)
		must(t, err)
		if len(post.Files) != 1 || !regexp.MustCompile(`^region,orders,revenue\n(\w+,\d+,\d+\n){4}$`).Match(post.Files[0].Content) {
			t.Errorf("posted %s, want a CSV of four regions", post.Files)
		}
	})
}

func TestRestartWaitsForApproval(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tr := start(t, "restart-service", data.Object{"service": "checkout"})
		tr.wantFiles("services", 0)
		tr.approve()
		tr.wantReport(`checkout service .* running since`)
	})
}

func TestCleanUpShowsADryRun(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tr := start(t, "clean-up-logs", data.Object{"keep": 8})
		if shown := tr.run.Pending().Show; shown != "app-01.log\napp-02.log" {
			t.Errorf("the approver is shown %q, want the two oldest logs", shown)
		}
		tr.wantFiles("logs", 10)
		tr.approve()
		tr.wantReport(`Deleted 2 `)
		tr.wantFiles("logs", 8)
	})
}

func TestSyncTakesHalfAMinute(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tr := start(t, "sync-customers", nil)
		tr.wantReport(`All 500 `)
		if took := tr.run.EndedAt.Sub(tr.run.StartedAt).Round(time.Second); took != 30*time.Second {
			t.Errorf("it took %s", took)
		}
	})
}

func TestBackupFailsAndWorksOnRetry(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tr := start(t, "back-up-documents", nil)
		if tr.run.Status != run.Failed || !strings.Contains(tr.run.Error.Message, "invoices.txt was damaged") {
			t.Fatalf("the run is %s (%v), want it to find the damaged copy", tr.run.Status, tr.run.Error)
		}
		tr.act(func(tx *store.Tx) (*run.Run, error) { return tr.Control(tx, tr.ana, tr.run.ID, engine.Retry) })
		tr.wantReport(`All 3 `)
		tr.wantFiles("backup", 3)
	})
}
