package scoped_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"hubbub/guardrails"
	"hubbub/hub/action"
	"hubbub/hub/data"
	"hubbub/hub/scoped"
)

// secret is in every file that no call may show.
const secret = "hunter2"

// rig is a scope, top/repo, in which hubbub's own files also lie.
type rig struct {
	*testing.T
	top, dir string
	call     action.Call
	actions  action.Set
}

func newRig(t *testing.T) *rig {
	top, err := filepath.EvalSymlinks(t.TempDir())
	r := &rig{T: t, top: top, dir: filepath.Join(top, "repo")}
	r.must(err)
	r.call = action.Call{Scope: r.dir, Scratch: r.path("hubbub.db.runs/mine")}
	r.must(os.MkdirAll(r.call.Scratch, 0o755))
	r.actions = scoped.Actions(r.path("hubbub.yaml"), r.path("hubbub.db"), r.path("hubbub.db.runs"), r.path("automations"))
	return r
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) path(name string) string { return filepath.Join(r.dir, name) }

func (r *rig) put(name, content string) {
	r.Helper()
	r.must(os.MkdirAll(filepath.Dir(r.path(name)), 0o755))
	r.must(os.WriteFile(r.path(name), []byte(content), 0o755))
}

func (r *rig) wantFile(name, want string) {
	r.Helper()
	if got, err := os.ReadFile(r.path(name)); string(got) != want {
		r.Errorf("%s holds %q (%v), want %q", name, got, err, want)
	}
}

func (r *rig) wantNoFile(name string) {
	r.Helper()
	if _, err := os.Lstat(r.path(name)); err == nil {
		r.Errorf("%s exists", name)
	}
}

// try fails the test if the secret comes back in any form.
func (r *rig) try(name string, with data.Object) (data.Object, error) {
	r.Helper()
	call := r.call
	call.With = with
	result, err := r.actions[name].Run(r.Context(), call)
	if strings.Contains(data.JSON(result.Output), secret) || err != nil && strings.Contains(err.Error(), secret) {
		r.Fatalf("%s %v leaked: %v, %v", name, with, result.Output, err)
	}
	return result.Output, err
}

// do returns the gist of a call that has to succeed.
func (r *rig) do(name string, with data.Object) string {
	r.Helper()
	output, err := r.try(name, with)
	r.must(err)
	return data.Text(output[r.actions[name].Describe().Gist])
}

func (r *rig) want(name string, with data.Object, want string) {
	r.Helper()
	if got := r.do(name, with); got != want {
		r.Errorf("%s %v gave %q, want %q", name, with, got, want)
	}
}

func (r *rig) refused(kind guardrails.ErrorType, name string, with data.Object) {
	r.Helper()
	if output, err := r.try(name, with); !guardrails.IsType(err, kind) {
		r.Errorf("%s %.100v gave %v, %v; want %s", name, with, output, err, kind)
	}
}

// closed checks that no file tool takes the path.
func (r *rig) closed(path string) {
	r.Helper()
	for _, name := range []string{"file.read", "file.write", "file.list", "code.search"} {
		r.refused(guardrails.Forbidden, name, data.Object{"path": path, "content": "changed", "query": "hunter"})
	}
}
