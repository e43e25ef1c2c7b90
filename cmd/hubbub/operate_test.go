package main

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"testing/fstest"

	"hubbub/hub/wire"
)

const operatedConfig = `
metricsToken: metrics-token
people: {ana: {token: ana-token}, ben: {token: ben-token, email: ben@example.com}}
groups: {admins: [ben]}
`

const echo = `
name: Echo
risk: read
inputs: [{name: text}, {name: code, default: "0"}]
steps:
  - {id: say, action: shell, with: {run: 'printf "\033[2J\302\233%s" "$T"; exit $C', env: {T: "{{ inputs.text }}", C: "{{ inputs.code }}"}}}
report: "{{ steps.say.output.stdout }}"
`

// office is a server without a chat platform, and the folder that it serves from.
type office struct {
	*process
	t      *testing.T
	dir    string
	config string // besides operatedConfig
}

func openOffice(t *testing.T) *office {
	t.Parallel()
	o := &office{t: t, dir: t.TempDir()}
	must(t, os.CopyFS(o.dir, fstest.MapFS{"automations/restart-web.yaml": {Data: []byte(restartWeb)}, "automations/echo.yaml": {Data: []byte(echo)}}))
	o.serve()
	return o
}

// serve takes any free port, and then notes it in the config for the commands to find.
func (o *office) serve() {
	o.write("hubbub.yaml", "listen: 127.0.0.1:0"+operatedConfig+o.config)
	o.process = serveIn(o.t, o.dir)
	o.write("hubbub.yaml", "listen: "+strings.TrimPrefix(o.url, "http://")+operatedConfig+o.config)
}

func (o *office) write(name, text string) {
	must(o.t, os.WriteFile(filepath.Join(o.dir, name), []byte(text), 0o600))
}

func (o *office) command(who, args string) *exec.Cmd {
	cmd := exec.Command("hubbub", strings.Fields(args)...)
	cmd.Dir, cmd.Env = o.dir, append(os.Environ(), "HUBBUB_URL=", "HUBBUB_TOKEN="+who+"-token")
	return cmd
}

// want runs a command as someone, and returns its standard output.
func (o *office) want(who, args string, code int, texts ...string) string {
	o.t.Helper()
	var out, log strings.Builder
	cmd := o.command(who, args)
	cmd.Stdout, cmd.Stderr = &out, &log
	err := cmd.Run()
	all := log.String() + out.String()
	if cmd.ProcessState.ExitCode() != code || strings.ContainsAny(all, "\x1b\u009b") {
		o.t.Fatalf("%s: got %v, want exit code %d and no escapes:\n%s", args, err, code, all)
	}
	wantTexts(o.t, all, texts...)
	return strings.TrimSpace(out.String())
}

func wantTexts(t *testing.T, got string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(got, text) {
			t.Errorf("%q is missing from:\n%s", text, got)
		}
	}
}

func (o *office) awaitStatus(id, status string) {
	eventually(o.t, status, func() bool { return strings.Contains(o.want("ana", "runs "+id, 0), " is "+status) })
}

func (o *office) get(path, token string) (status int, body string) {
	request, err := http.NewRequestWithContext(o.t.Context(), http.MethodGet, o.url+path, nil)
	must(o.t, err)
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	must(o.t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	must(o.t, err)
	return response.StatusCode, string(text)
}

func TestRunEndsAsTheRunDoes(t *testing.T) {
	o := openOffice(t)
	if got := o.want("ana", "run echo text=a,b=c", 0, "say: completed"); got != `\u001b[2J\u009ba,b=c` {
		t.Errorf("the report is %q", got)
	}
	var r wire.Run
	must(t, json.Unmarshal([]byte(o.want("ana", "run echo text=x --json", 0)), &r))
	if *r.Report != "\x1b[2J\u009bx" {
		t.Errorf("in JSON, the report is %q", *r.Report)
	}
	o.want("ana", "run echo text=x code=7", exitFailed, "say: failed", "UPSTREAM_TOOL_ERROR")
	o.want("ana", "run echo", 1, "text")
	o.want("ana", "run echo last month", 1, "is not name=value")
	o.want("ana", "run echo text=a text=b", 1, "given twice")
	o.want("ana", "run echo text=a --channel slack:C0OPS", 1, "not set up")
	o.want("eve", "runs", 1, "does not know that token")
	o.want("ana", "audit", 1, "Only admins")
	o.want("ben", "audit --limit 0", 0, `who="ana" automation="echo"`, "run_ended")
	for args, lines := range map[string]int{"runs": 3, "runs --json --limit 2": 2, "runs --status failed": 1, "audit --json --limit 4": 4} {
		if got := o.want("ben", args, 0); strings.Count(got, "\n")+1 != lines {
			t.Errorf("%s: want %d lines, got:\n%s", args, lines, got)
		}
	}

	o.want("ana", "run restart-web host=a --no-wait", 0)
	_, page := o.get("/metrics", "metrics-token")
	wantTexts(t, page, "hubbub_automations 2\n", "hubbub_ready 1\n", "go_goroutines", `hubbub_runs{status="awaiting_approval"} 1`, `hubbub_runs{status="paused"} 0`,
		`hubbub_runs_ended_total{status="completed"} 2`, `hubbub_runs_ended_total{status="failed"} 1`, `hubbub_runs_ended_total{status="cancelled"} 0`)
	for _, token := range []string{"", "ben-token"} {
		if status, _ := o.get("/metrics", token); status != http.StatusUnauthorized {
			t.Errorf("the token %q gets %d from /metrics", token, status)
		}
	}
}

func TestDeciding(t *testing.T) {
	o := openOffice(t)
	id := o.want("ana", "run restart-web host=web-3 --no-wait", 0)
	o.want("ana", "approve "+id, 1, "your own request")
	o.want("ben", "approve "+id+" --approval earlier", 1, "nothing was decided")
	o.want("ben", "approve "+id+" host=web-4", 0, "host = web-3", "With your changes:\n  host = web-4")
	o.awaitStatus(id, "completed")
	o.want("ben", "reject "+id, 1, "waits for no approval")

	follower := &process{Cmd: o.command("ana", "run restart-web host=web-5")}
	follower.Stderr = &follower.output
	must(t, follower.Start())
	t.Cleanup(follower.kill)
	eventually(t, "the wait", func() bool { return strings.Contains(follower.output.String(), "Waiting for approval by admins") })
	o.want("ben", "reject --reason frozen "+strings.Fields(follower.output.String())[1], 0, "is cancelled")
	if err := follower.Wait(); follower.ProcessState.ExitCode() != exitCancelled {
		t.Errorf("the follower ended with %v", err)
	}
	o.want("ben", "audit", 0, `detail="frozen"`)
	if ran, _ := os.ReadFile(filepath.Join(o.dir, "ran")); string(ran) != "web-4\n" {
		t.Errorf("the step ran for %q", ran)
	}
}

func TestABackupRestoresAPendingApproval(t *testing.T) {
	o := openOffice(t)
	id := o.want("ana", "run restart-web host=web-3 --no-wait", 0)
	o.want("ana", "backup refused.db", 1, "Only admins")
	o.want("eve", "backup refused.db", 1, "does not know that token")
	o.want("ben", "backup data/hubbub.db", 1, "hubbub's own files")
	o.want("ben", "backup live.db", 0)
	o.want("ben", "audit", 0, `backed_up          who="ben"`, "Only admins can take a backup")
	must(t, o.Process.Signal(syscall.SIGTERM))
	must(t, o.Wait())
	o.want("nobody", "backup cold.db", 0)
	if left, _ := filepath.Glob(filepath.Join(o.dir, "*refused*")); left != nil {
		t.Errorf("a refused backup left %q", left)
	}

	for _, name := range []string{"live.db", "cold.db"} {
		backup := filepath.Join(o.dir, name)
		if info, err := os.Stat(backup); err != nil || info.Mode().Perm() != 0o600 {
			t.Fatalf("%s: %v, %v", name, info, err)
		}
		must(t, os.Rename(backup, filepath.Join(o.dir, "data/hubbub.db")))
		o.serve()
		o.want("ben", "approve "+id, 0, "host = web-3")
		o.awaitStatus(id, "completed")
		o.kill()
	}
}

func TestAServerThatIsDownOrIsNotHubbub(t *testing.T) {
	o := &office{t: t, dir: t.TempDir()}
	o.want("ben", "runs", 1, "name the server with --url")
	o.want("ben", "runs --url example", 1, "is not a server's URL")
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/api/v2/backup" {
			w.Header().Set("Content-Type", "application/octet-stream")
			w.Header().Set("Content-Length", "1000")
		}
		_, _ = io.WriteString(w, "<html>")
	}))
	o.want("ben", "runs --url "+other.URL, 1, "from something else")
	o.write("old.db", "old")
	o.want("ben", "backup old.db --url "+other.URL, 1, "cut short")
	if kept, _ := os.ReadFile(filepath.Join(o.dir, "old.db")); string(kept) != "old" {
		t.Errorf("the older backup is now %q", kept)
	}
	other.Close()
	o.want("ben", "runs --url "+other.URL, 1, "no answer from hubbub at "+other.URL, "hubbub serve")
}

func TestServeReloads(t *testing.T) {
	o := openOffice(t)
	awaitAutomation := func(id, text string) {
		eventually(t, id, func() bool {
			_, body := o.get("/api/v2/automations/"+id, "ana-token")
			return strings.Contains(body, text)
		})
	}
	o.write("elsewhere.yaml", echo)
	must(t, os.Symlink("../elsewhere.yaml", filepath.Join(o.dir, "automations/linked.yaml")))
	awaitAutomation("linked", `"Echo"`)

	o.write("elsewhere.yaml", strings.Replace(echo, "Echo", "Parrot", 1)) // where nothing watches
	must(t, o.Process.Signal(syscall.SIGHUP))
	awaitAutomation("linked", `"Parrot"`)

	o.write("automations/echo.yaml", "name: [")
	eventually(t, "the fault", func() bool { return strings.Contains(o.output.String(), "automations/echo.yaml:") })
	o.want("ana", "run echo text=still", 0)
}
