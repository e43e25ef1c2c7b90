package bench_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"hubbub/testutil/harness"
	"hubbub/testutil/pgtest"
)

// Ben is the admin and the approver. Ana and Dan are ordinary people.
const baseConfig = `
groups: {admins: [ben]}
policies: {default: {maxRunsPerHour: 1000000, maxToolCalls: 1000}}
metricsToken: metrics-token
people:
  ana: {email: ana@example.com, token: ana-token, mcpToken: ana-mcp-token}
  ben: {email: ben@example.com, token: ben-token}
  dan: {email: dan@example.com, token: dan-token}
`

const restart = `
name: Restart Web
description: Restarts a web server.
owner: ben
inputs: [{name: host, pattern: 'web-\d+'}]
steps: [{id: call, name: Restart it, action: http, with: {url: "TARGET/restart/{{ inputs.host }}", method: POST}}]
report: Restarted {{ inputs.host }}.
`

var binary string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "hubbub-bench")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	binary = filepath.Join(dir, "hubbub")
	m.Run()
}

var build = sync.OnceValue(func() error {
	if output, err := exec.Command("go", "build", "-o", binary, "hubbub/cmd/hubbub").CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, output)
	}
	return nil
})

// A bot is a config and a store, which the binary can be started on again and again.
type bot struct {
	dir, url, store string
	// config is added to baseConfig.
	config string
	target string
	// clients holds each person's own, which keeps their session.
	clients map[string]*http.Client

	process *exec.Cmd
	log     strings.Builder
}

func newBot(b *testing.B) *bot {
	if _, err := os.Stat("/proc/self/status"); err != nil {
		b.Skip("these benchmarks need Linux's /proc")
	}
	must(b, build())
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(b, err)
	h := &bot{dir: b.TempDir(), url: "http://" + listener.Addr().String(), clients: map[string]*http.Client{}}
	must(b, errors.Join(listener.Close(), os.Mkdir(filepath.Join(h.dir, "automations"), 0o700)))
	h.store, h.target = filepath.Join(h.dir, "hubbub.db"), serveOnLoopback(b, harness.Answer(http.StatusOK, `{"result": "ok"}`))
	transport := &http.Transport{MaxIdleConnsPerHost: 2 * tasksAtOnce}
	for _, person := range []string{"", "ana", "ben", "dan", "metrics"} {
		jar, _ := cookiejar.New(nil) // it never fails
		h.clients[person] = &http.Client{Transport: transport, Jar: jar}
	}
	h.add(b, "restart-web", restart)
	return h
}

// onEachStore gives measure a bot that has yet to be started.
func onEachStore(b *testing.B, measure func(*testing.B, *bot)) {
	b.Run("bbolt", func(b *testing.B) { measure(b, newBot(b)) })
	b.Run("postgres", func(b *testing.B) {
		h := newBot(b)
		h.store = pgtest.Database(b)
		measure(b, h)
	})
}

func (h *bot) add(b *testing.B, id, automation string) {
	must(b, os.WriteFile(filepath.Join(h.dir, "automations", id+".yaml"), []byte(strings.ReplaceAll(automation, "TARGET", h.target)), 0o600))
}

// start returns once the bot is ready. It is stopped by the end of b at the latest.
func (h *bot) start(b *testing.B) {
	config := filepath.Join(h.dir, "hubbub.yaml")
	must(b, os.WriteFile(config, fmt.Appendf(nil, "%slisten: %s\nstore: '%s'\n%s\n", baseConfig, strings.TrimPrefix(h.url, "http://"), h.store, h.config), 0o600))
	h.log.Reset()
	h.process = exec.Command(binary, "serve", "--config", config)
	h.process.Stderr = &h.log
	must(b, h.process.Start())
	b.Cleanup(func() { h.stop(b) })
	must(b, poll(b.Context(), time.Millisecond, func() (bool, error) {
		_, err := h.call(b.Context(), "", "GET /readyz", "")
		return err == nil, nil
	}))
}

func (h *bot) stop(b *testing.B) {
	if h.process == nil {
		return
	}
	h.clients[""].CloseIdleConnections()
	if err := errors.Join(h.process.Process.Signal(os.Interrupt), h.process.Wait()); err != nil || b.Failed() {
		b.Errorf("the bot ended with %v; its log:\n%s", err, &h.log)
	}
	h.process = nil
}

// call makes a request such as "GET /console/runs". A body is JSON, or else a form.
func (h *bot) call(ctx context.Context, person, call, body string) (string, error) {
	method, path, _ := strings.Cut(call, " ")
	request, err := http.NewRequestWithContext(ctx, method, h.url+path, strings.NewReader(body))
	if err != nil {
		return "", err
	}
	token, contentType := person+"-token", "application/x-www-form-urlencoded"
	if path == "/mcp" {
		token = person + "-mcp-token"
	}
	if strings.HasPrefix(body, "{") {
		contentType = "application/json"
	}
	request.Header = http.Header{"Authorization": {"Bearer " + token}, "Content-Type": {contentType}, "Accept": {"application/json, text/event-stream"}}
	response, err := h.clients[person].Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if response.StatusCode/100 != 2 {
		err = fmt.Errorf("%s: %s %s", call, response.Status, text)
	}
	return string(text), err
}

func (h *bot) signIn(b *testing.B, people ...string) {
	for _, person := range people {
		_, err := h.call(b.Context(), person, "POST /console/signin", "token="+person+"-token")
		must(b, err)
	}
}

// A runState is as much of a run as REST, MCP and the CLI are read for.
type runState struct {
	harness.RunRef
	Status string
}

func (r runState) completed() (bool, error) {
	if r.Status == "failed" || r.Status == "cancelled" {
		return false, fmt.Errorf("run %s is %s", r.ID, r.Status)
	}
	return r.Status == "completed", nil
}

func (h *bot) rest(ctx context.Context, person, call, body string) (r runState, err error) {
	text, err := h.call(ctx, person, strings.Replace(call, " ", " /api/v2", 1), body)
	if err != nil {
		return r, err
	}
	return r, json.Unmarshal([]byte(text), &r)
}

func (h *bot) mcp(ctx context.Context, tool, arguments string) (runState, error) {
	text, err := h.call(ctx, "ana", "POST /mcp", fmt.Sprintf(`{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": %q, "arguments": %s}}`, tool, arguments))
	var answer struct {
		Result struct{ StructuredContent *runState }
	}
	if err == nil && (json.Unmarshal([]byte(text), &answer) != nil || answer.Result.StructuredContent == nil) {
		err = fmt.Errorf("%s answered %s", tool, text)
	}
	if err != nil {
		return runState{}, err
	}
	return *answer.Result.StructuredContent, nil
}

// command runs the CLI as a person, and returns what it prints.
func (h *bot) command(ctx context.Context, person string, args ...string) (string, error) {
	cli := exec.CommandContext(ctx, binary, args...)
	cli.Env = append(os.Environ(), "HUBBUB_URL="+h.url, "HUBBUB_TOKEN="+person+"-token")
	output, err := cli.Output()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("hubbub %s: %w: %s", args[0], err, failed.Stderr)
	}
	return string(output), err
}

func serveOnLoopback(b *testing.B, handler http.Handler) (url string) {
	server := httptest.NewServer(handler)
	b.Cleanup(server.Close)
	return server.URL
}

func must(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

const patience = time.Minute

func poll(ctx context.Context, pause time.Duration, done func() (bool, error)) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for ; ctx.Err() == nil; time.Sleep(pause) {
		if ok, err := done(); ok || err != nil {
			return err
		}
	}
	return ctx.Err()
}
