package catalog_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"hubbub/hub"
	"hubbub/hub/action"
	"hubbub/hub/catalog"
	"hubbub/hub/engine"
)

func TestFaultsBetweenAutomations(t *testing.T) {
	running := func(id, risk string) string {
		return "name: X\nrisk: " + risk + "\nsteps: [{action: automation, with: {id: " + id + "}}]"
	}
	for want, files := range map[string][]string{
		"a → b → a":                     {running("b", "write"), running("a", "write")},
		`automation "nope"`:             {running("nope", "write")},
		"risk: read, but runs b, which": {running("b", "read"), running("'{{ run.id }}'", "write")},
	} {
		dir := t.TempDir()
		for i, text := range files {
			if err := os.WriteFile(filepath.Join(dir, string(rune('a'+i))+".yaml"), []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		_, faults := catalog.Load(dir, hub.Config{}.World(action.Set{engine.ChildAction: engine.Child{}}))
		if err := faults.Err(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
