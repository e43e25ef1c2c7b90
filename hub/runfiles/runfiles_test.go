package runfiles_test

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"hubbub/guardrails"
	"hubbub/hub/run"
	"hubbub/hub/runfiles"
	"hubbub/store"
	"hubbub/store/bolt"
)

const id = "r1"

// A pair is two nodes, and a store that counts the chunks that go in and out.
type pair struct {
	store.Store
	t        *testing.T
	a, b     *runfiles.Folders
	up, down int
}

func newPair(t *testing.T) *pair {
	file, err := bolt.Open(filepath.Join(t.TempDir(), "db"))
	p := &pair{Store: file, t: t}
	p.must(err)
	p.a, p.b = runfiles.New(p, t.TempDir()), runfiles.New(p, t.TempDir())
	t.Cleanup(func() { p.must(p.a.Remove(id), p.b.Remove(id), file.Close()) })
	return p
}

func (p *pair) Commit(ctx context.Context, b *store.Batch) error {
	for key, value := range b.Writes {
		if strings.HasPrefix(key, "runchunk/") && value != nil {
			p.up++
		}
	}
	return p.Store.Commit(ctx, b)
}

func (p *pair) Get(ctx context.Context, key string) (store.Record, error) {
	if strings.HasPrefix(key, "runchunk/") {
		p.down++
	}
	return p.Store.Get(ctx, key)
}

func (p *pair) must(errs ...error) {
	p.t.Helper()
	for _, err := range errs {
		if err != nil {
			p.t.Fatal(err)
		}
	}
}

func (p *pair) step(node *runfiles.Folders, id, script string) {
	p.t.Helper()
	p.must(os.MkdirAll(node.Path(id), 0o700))
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = node.Path(id)
	if output, err := cmd.CombinedOutput(); err != nil {
		p.t.Fatalf("%s: %v: %s", script, err, output)
	}
}

func (p *pair) describe(node *runfiles.Folders) (all string) {
	p.must(filepath.Walk(node.Path(id), func(path string, info fs.FileInfo, err error) error {
		if err != nil || path == node.Path(id) {
			return err
		}
		target, _ := os.Readlink(path)
		all += fmt.Sprintln(path, info.Mode(), target)
		if info.Mode().IsRegular() {
			content, _ := os.ReadFile(path)
			all += fmt.Sprintln(store.Digest(string(content)), info.ModTime())
		}
		return nil
	}))
	return strings.ReplaceAll(all, node.Path(id), "")
}

func (p *pair) count(prefix string) int {
	records, err := p.Scan(p.t.Context(), store.Range{Prefix: prefix})
	p.must(err)
	return len(records)
}

func (p *pair) record(id string, status run.Status) {
	tx := store.Begin(p.t.Context(), p)
	(&run.Run{ID: id, Status: status}).Save(tx)
	p.must(tx.Commit())
}

func TestOnlyChangesTravel(t *testing.T) {
	p, outside := newPair(t), t.TempDir()
	p.must(os.WriteFile(filepath.Join(outside, "private"), []byte("private"), 0o600))
	from, to := p.a, p.b
	for _, c := range []struct {
		script         string
		up, down, kept int
	}{
		{"mkdir -p d/e empty; echo one > d/e/f; : > zero; seq 400000 > big", 4, 4, 4},
		{"true", 0, 0, 4},
		{"chmod 755 d/e/f; chmod 555 d/e; touch -t 200101010000 big", 0, 0, 4},
		{"cp -p d/e/f was; echo two > d/e/f; touch -r was d/e/f; rm was", 1, 1, 4},
		{"echo more >> big", 1, 3, 4},
		{`ln -s ` + outside + ` out; ln -s "$(pwd)/big" absolute; ln -s nowhere dangling`, 0, 0, 4},
		{"rm out big; mkdir out big; echo mine > out/private", 1, 1, 2},
		{"chmod 700 d/e; rm -r d out; echo file > d; ln -s " + outside + " out", 1, 1, 1},
		{`rm -r "$(pwd)"/*`, 0, 0, 0},
	} {
		p.up, p.down = 0, 0
		p.step(from, id, c.script)
		p.must(from.Save(t.Context(), id), to.Restore(t.Context(), id), from.Restore(t.Context(), id))
		if got, want := p.describe(to), p.describe(from); got != want {
			t.Fatalf("after %s, got\n%swant\n%s", c.script, got, want)
		}
		if kept := p.count("runchunk/"); p.up != c.up || p.down != c.down || kept != c.kept {
			t.Errorf("after %s, %d chunks went up, %d came down and %d are kept", c.script, p.up, p.down, kept)
		}
		from, to = to, from
	}
	if content, _ := os.ReadFile(filepath.Join(outside, "private")); string(content) != "private" {
		t.Errorf("the file outside now holds %q", content)
	}
}

func TestAFolderPastTheLimitIsRefusedAndPutBack(t *testing.T) {
	p := newPair(t)
	p.step(p.a, id, "echo one > f")
	p.must(p.a.Save(t.Context(), id))
	before := p.describe(p.a)
	p.step(p.a, id, "echo two > f; : > huge")
	p.must(os.Truncate(filepath.Join(p.a.Path(id), "huge"), runfiles.MaxBytes))
	if err := p.a.Save(t.Context(), id); !guardrails.IsType(err, guardrails.BudgetExceeded) || !strings.Contains(err.Error(), "1 GiB") || p.up != 1 {
		t.Errorf("got %v, after %d chunks", err, p.up)
	}
	if p.must(p.a.Restore(t.Context(), id)); p.describe(p.a) != before {
		t.Errorf("it holds\n%s", p.describe(p.a))
	}
}

func TestWhichRunsKeepTheirFiles(t *testing.T) {
	p := newPair(t)
	for _, status := range run.Statuses {
		p.record(string(status), status)
		p.step(p.a, string(status), "echo one > f")
	}
	p.step(p.a, "unknown", "true")
	p.step(p.a, "abandoned", "true")
	p.must(os.Chtimes(p.a.Path("abandoned"), time.Time{}, time.Now().AddDate(-1, 0, 0)))

	p.must(runfiles.Import(t.Context(), p, p.a.Path("")), p.a.Sweep(t.Context()))
	for name, want := range map[string]struct{ stored, local bool }{
		"paused": {true, true}, "failed": {true, false}, "completed": {}, "cancelled": {}, "unknown": {false, true}, "abandoned": {},
	} {
		p.must(p.b.Discard(t.Context(), name), p.b.Restore(t.Context(), name))
		_, notStored := os.Stat(filepath.Join(p.b.Path(name), "f"))
		_, notLocal := os.Stat(p.a.Path(name))
		if want.stored != (notStored == nil) || want.local != (notLocal == nil) {
			t.Errorf("%s: in the store %v, on its node %v", name, notStored, notLocal)
		}
	}
	p.record("failed", run.Completed)
	if p.must(runfiles.Import(t.Context(), p, p.a.Path(""))); p.count("runchunk/failed/")+p.count("runfiles/failed/") > 0 {
		t.Error("a completed run's files are still stored")
	}
}
