package main

import (
	"encoding/json"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"hubbub/testutil/harness"
)

// TestMain puts this binary on PATH as hubbub, so that tests run the real main in a process of its own.
func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"hubbub": main}) }

func TestScripts(t *testing.T) {
	fake := harness.NewSlack()
	server := httptest.NewServer(fake)
	t.Cleanup(server.Close)
	t.Cleanup(fake.Close)
	testscript.Run(t, testscript.Params{
		Dir: "testdata", RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("SLACK_API", server.URL+"/api/")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"is-json": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Check(json.Unmarshal([]byte(ts.ReadFile(args[0])), new(any)))
			},
		},
	})
}

// process is a running hubbub.
type process struct {
	*exec.Cmd
	output harness.Log
	url    string
}

var listening = regexp.MustCompile(`(?:listen=|demo is at http://)(\S+)\s`)

// start returns once hubbub has said where it listens.
func start(t *testing.T, dir string, args ...string) *process {
	t.Helper()
	p := &process{Cmd: exec.Command("hubbub", args...)}
	p.Dir, p.Stdout, p.Stderr, p.Env = dir, &p.output, &p.output, append(os.Environ(), "TMPDIR="+t.TempDir())
	must(t, p.Start())
	t.Cleanup(func() {
		if p.kill(); t.Failed() {
			t.Log(p.output.String())
		}
	})
	eventually(t, "an address", func() bool { return listening.MatchString(p.output.String()) })
	p.url = "http://" + listening.FindStringSubmatch(p.output.String())[1]
	return p
}

// kill sends SIGKILL, unless the process has ended.
func (p *process) kill() {
	_ = p.Process.Kill()
	_ = p.Wait()
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("waited in vain for", what)
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
