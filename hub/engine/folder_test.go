package engine_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"hubbub/hub/action"
	"hubbub/hub/builtin"
	"hubbub/hub/catalog"
	"hubbub/hub/engine"
	"hubbub/hub/run"
	"hubbub/hub/spec"
	"hubbub/store"
)

// node returns an engine on the bench's store, with folders of its own.
func (b *bench) node(clustered bool, automations map[string]string) *engine.Engine {
	parts, home := b.engine.Parts, b.t.TempDir()
	parts.World = spec.World{Actions: builtin.Actions(nil)}
	parts.World.Actions[engine.ChildAction] = engine.Child{}
	var all []*spec.Automation
	for id, text := range automations {
		a, faults := spec.Parse(spec.Source{Path: filepath.Join(home, id+".yaml"), Text: []byte(text)}, id, parts.World)
		b.must(faults.Err())
		all = append(all, a)
	}
	parts.Catalog, parts.Scratch, parts.Clustered = catalog.New(all), filepath.Join(home, "its runs"), clustered
	return engine.New(parts)
}

func (b *bench) start(e *engine.Engine, id string, inputs map[string]any) {
	b.engine = e
	b.update(func(tx *store.Tx) (*run.Run, error) {
		return e.Start(tx, engine.Request{By: b.ana, Automation: id, Inputs: inputs})
	})
}

func (b *bench) records(prefix string) int {
	records, err := b.engine.Store.Scan(context.Background(), store.Range{Prefix: prefix})
	b.must(err)
	return len(records)
}

func (b *bench) wantReport(want string) {
	b.t.Helper()
	if report, err := b.run.Report(store.Begin(b.t.Context(), b.engine.Store)); report.Text != want || err != nil {
		b.t.Fatalf("the run is %s (%v), and reports %q, %v", b.run.Status, b.run.Error, report.Text, err)
	}
}

// Each wait outlasts one call of work, so that a test can change nodes there.
var travellers = map[string]string{
	"parent": `
name: Parent
risk: write
inputs: [{name: sheet, type: file}]
steps:
  - {id: make, action: shell, with: {run: 'echo made > "$D/f"; echo "$D/f"', env: {D: "{{ run.dir }}"}}}
  - {id: first, action: wait, with: {for: 90s}}
  - {id: hand, action: automation, with: {id: child, inputs: {path: "{{ steps.make.output.stdout }}", sheet: "{{ inputs.sheet }}"}}}
  - {id: second, action: wait, with: {for: 60s}}
  - {id: read, action: shell, with: {command: [cat, "{{ steps.make.output.stdout }}", "{{ inputs.sheet }}"]}}`,
	"child": `
name: Child
risk: write
inputs: [{name: path}, {name: sheet, type: file}]
steps:
  - {id: rest, action: wait, with: {for: 60s}}
  - {id: add, action: shell, with: {run: 'cat "$S" >> "$P"', env: {P: "{{ inputs.path }}", S: "{{ inputs.sheet }}"}}}`,
	"failing": `
name: Failing
risk: write
steps:
  - {id: twice, action: shell, with: {dir: "{{ run.dir }}", run: 'cat tried || { echo once > tried; exit 1; }'}}`,
	"hoarder": `
name: Hoarder
risk: write
steps:
  - {id: fill, action: shell, with: {dir: "{{ run.dir }}", run: 'dd if=/dev/null of=huge bs=1048576 seek=1025'}}`,
}

func TestFilesAndTheirPathsFollowARunFromNodeToNode(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := queue(t)
		b.work()
		first := b.node(true, travellers)
		sheet, err := first.Upload(t.Context(), b.ana.Person, action.File{Name: "a.csv", Content: []byte("a,b\n")})
		b.must(err)
		b.start(first, "parent", map[string]any{"sheet": sheet})
		b.work()
		b.must(os.Rename(filepath.Dir(first.Scratch), filepath.Dir(first.Scratch)+".away"))
		for range 3 {
			b.engine = b.node(true, travellers)
			b.work()
		}
		b.wantReport("made\na,b\na,b")

		b.must(os.Rename(filepath.Dir(first.Scratch)+".away", filepath.Dir(first.Scratch)))
		b.engine = first
		b.work()
		if left, _ := os.ReadDir(first.Scratch); len(left)+b.records("runfiles/")+b.records("runchunk/") > 0 {
			t.Errorf("left are %v and %d chunks", left, b.records("runchunk/"))
		}
	})
}

func TestAFailedRunKeepsItsFilesForARetry(t *testing.T) {
	for _, clustered := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			b := queue(t)
			b.work()
			b.start(b.node(clustered, travellers), "failing", nil)
			if b.work(); (b.records("runchunk/") > 0) != clustered {
				t.Errorf("%d chunks are stored", b.records("runchunk/"))
			}
			if clustered {
				b.engine = b.node(true, travellers)
			}
			b.control(engine.Retry)
			b.work()
			b.wantReport("once")

			b.start(b.engine, "failing", nil)
			b.work()
			b.must(b.engine.Forget(t.Context(), time.Now()))
			b.start(b.engine, "hoarder", nil)
			if b.work(); b.records("runchunk/") > 0 {
				t.Error("a forgotten run's files are still stored")
			}
			if refused := b.run.Error != nil && strings.Contains(b.run.Error.Message, "more than 1 GiB"); refused != clustered {
				t.Errorf("a huge file gives %v", b.run.Error)
			}
		})
	}
}

func TestRetentionRemovesTheDefinitionsThatNoRunUses(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := queue(t)
		b.control(engine.Pause)
		b.work()
		sweeper, other := b.engine, b.node(false, travellers)
		b.start(other, "failing", nil)
		b.work()
		time.Sleep(48 * time.Hour)
		if b.must(sweeper.Forget(t.Context(), time.Now().Add(-24*time.Hour))); b.records("definition/") != 1 {
			t.Fatalf("%d definitions are left, and only the paused run needs one", b.records("definition/"))
		}

		b.start(other, "failing", nil) // on a node that has not heard of the sweep
		b.must(sweeper.Forget(t.Context(), time.Now()))
		_, _, err := sweeper.Load(store.Begin(t.Context(), sweeper.Store), b.run.ID)
		b.must(err)
	})
}
