package harness

import (
	"context"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"hubbub/hub/builtin"
)

// connections are those that one life of the bot has opened.
type connections struct {
	mu   sync.Mutex
	open []net.Conn
	dead bool
}

func (c *connections) track(dial builtin.Dial) builtin.Dial {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.dead {
			return nil, net.ErrClosed
		}
		conn, err := dial(ctx, network, address)
		if err == nil {
			c.open = append(c.open, conn)
		}
		return conn, err
	}
}

func (c *connections) cut() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.dead = true
	for _, conn := range c.open {
		conn.Close()
	}
}

// Target is the system that automations act on. It answers {"result": "ok"}
// unless a test has queued something else.
type Target struct {
	t       *testing.T
	mu      sync.Mutex
	calls   []string
	answers []http.HandlerFunc
}

// Next queues the answers to the coming calls.
func (g *Target) Next(answers ...http.HandlerFunc) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.answers = append(g.answers, answers...)
}

// Answer is an answer with a status and a body.
func Answer(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

// Hang is no answer, until the caller gives up.
func Hang(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

// Drop takes the call and cuts the connection.
func Drop(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

func (g *Target) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	answer := Answer(http.StatusOK, `{"result": "ok"}`)
	g.mu.Lock()
	g.calls = append(g.calls, strings.Join(strings.Fields(r.RequestURI+" "+r.Header.Get("Authorization")+" "+string(body)), " "))
	if len(g.answers) > 0 {
		answer, g.answers = g.answers[0], g.answers[1:]
	}
	g.mu.Unlock()
	answer(w, r)
}

// WantCalls checks all the calls since the last check. Each is its path and
// query, then any Authorization header, then any body.
func (g *Target) WantCalls(want ...string) {
	g.t.Helper()
	synctest.Wait()
	g.mu.Lock()
	defer g.mu.Unlock()
	if !slices.Equal(g.calls, want) {
		g.t.Fatalf("the target got %q, want %q", g.calls, want)
	}
	g.calls = nil
}

// Reply is the answer to an HTTP request.
type Reply struct {
	Status int
	Body   string
	t      *testing.T
}

// Request calls the bot. Headers are names and values in turn.
func (b *Bot) Request(method, path, body string, headers ...string) Reply {
	b.t.Helper()
	request, err := http.NewRequestWithContext(b.t.Context(), method, "http://localhost"+path, strings.NewReader(body))
	b.must(err)
	request.Close = true
	for header := range slices.Chunk(headers, 2) {
		request.Header.Set(header[0], header[1])
	}
	response, err := b.Network.Client().Do(request)
	b.must(err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	b.must(err)
	return Reply{response.StatusCode, string(text), b.t}
}

// API calls the REST API as a person, and lets the bot settle. The call is
// such as "POST /runs".
func (b *Bot) API(person, call, body string, headers ...string) Reply {
	b.t.Helper()
	method, path, _ := strings.Cut(call, " ")
	defer b.Settle()
	return b.Request(method, "/api/v2"+path, body, append(headers, "Authorization", "Bearer "+person+"-token")...)
}

// Want checks the status, and that the body holds each of the parts.
func (r Reply) Want(status int, parts ...string) Reply {
	r.t.Helper()
	if r.Status != status || lacking(r.Body, parts) != "" {
		r.t.Fatalf("got %d %s\nwant %d with %q", r.Status, r.Body, status, parts)
	}
	return r
}

// Into decodes the body.
func (r Reply) Into(value any) {
	r.t.Helper()
	if err := json.Unmarshal([]byte(r.Body), value); err != nil {
		r.t.Fatalf("%v in %s", err, r.Body)
	}
}

// RunRef is enough of a run to address it and its pending approval.
type RunRef struct {
	ID              string
	PendingApproval struct{ ApprovalID string }
}

// Path is the run's, under /api/v2.
func (r RunRef) Path() string { return "/runs/" + r.ID }

// ApprovalPath is that of the run's pending approval.
func (r RunRef) ApprovalPath() string { return r.Path() + "/approvals/" + r.PendingApproval.ApprovalID }

// Run reads the body as a run.
func (r Reply) Run() (run RunRef) {
	r.t.Helper()
	r.Into(&run)
	return run
}

// LastRun returns the newest run, as an admin sees it.
func (b *Bot) LastRun() RunRef {
	b.t.Helper()
	var page struct{ Items []RunRef }
	if b.API("ben", "GET /runs?limit=1", "").Want(http.StatusOK).Into(&page); len(page.Items) == 0 {
		b.t.Fatal("there is no run")
	}
	return page.Items[0]
}

func lacking(text string, parts []string) string {
	for _, part := range parts {
		if !strings.Contains(text, part) {
			return part
		}
	}
	return ""
}
