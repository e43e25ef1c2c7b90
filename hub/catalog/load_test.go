package catalog_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"hubbub/hub/builtin"
	"hubbub/hub/catalog"
	"hubbub/hub/spec"
)

const valid = `{"name": "Nap", "steps": [{"action": "wait", "with": {"for": "1s"}}]}`

func folderOf(t *testing.T, files map[string]string) string {
	t.Helper()
	dir, tree := t.TempDir(), fstest.MapFS{}
	for path, text := range files {
		tree[path] = &fstest.MapFile{Data: []byte(text)}
	}
	if err := os.CopyFS(dir, tree); err != nil {
		t.Fatal(err)
	}
	return dir
}

func load(dir string) (ids []string, err error) {
	loaded, faults := catalog.Load(dir, spec.World{Actions: builtin.Actions(nil)})
	for _, a := range loaded.List(catalog.Everything) {
		ids = append(ids, a.ID)
	}
	return ids, faults.Err()
}

func TestLoadReadsEveryAutomationAndNothingElse(t *testing.T) {
	dir := folderOf(t, map[string]string{
		"a.yaml": valid, "team/b.YML": valid, "team/deep/c.json": valid, "..data/d.yaml": valid,
		"notes.txt": "{", "_values.yaml": "{", ".#a.yaml": "{", "~$a.yaml": "{", "a.yaml~": "{", "a.yaml.bak": "{", "_data/e.json": "{",
	})
	if err := os.Symlink("..data/d.yaml", filepath.Join(dir, "d.yaml")); err != nil { // as Kubernetes mounts a ConfigMap
		t.Fatal(err)
	}
	if ids, err := load(dir); err != nil || !slices.Equal(ids, []string{"a", "b", "c", "d"}) {
		t.Errorf("got %v, %v", ids, err)
	}
}

func TestLoadNamesEveryBadFileAtOnce(t *testing.T) {
	ids, err := load(folderOf(t, map[string]string{
		"good.yaml": valid, "other/GOOD.json": valid, "empty.yaml": "", "broken.yaml": "name: A\nsteps: [",
	}))
	for _, want := range []string{"GOOD.json: it has the same id as", "empty.yaml: name is required", "broken.yaml:"} {
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("the faults lack %q:\n%v", want, err)
		}
	}
	if !slices.Equal(ids, []string{"good"}) {
		t.Errorf("loaded %v", ids)
	}
}

func TestLoadNamesAMissingFolder(t *testing.T) {
	if _, err := load(filepath.Join(t.TempDir(), "gone")); !strings.Contains(fmt.Sprint(err), "gone: cannot read the automations folder") {
		t.Errorf("got %v", err)
	}
}

func TestLoadWarnsOfACopy(t *testing.T) {
	_, faults := catalog.Load(folderOf(t, map[string]string{"nap.yaml": valid, "nap copy.yaml": valid}), spec.World{Actions: builtin.Actions(nil)})
	if faults.Err() != nil || !strings.Contains(faults.Error(), "nap.yaml: warning: it has the same name as") {
		t.Errorf("got %v", faults)
	}
}
