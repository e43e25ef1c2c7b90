package connect_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"hubbub/guardrails"
	"hubbub/hub/action"
	"hubbub/hub/connect"
	"hubbub/hub/data"
	"hubbub/hub/spec"
)

// desk is an MCP server.
type desk struct {
	*server.MCPServer
	crashes atomic.Int32
}

func newDesk(crash func()) *desk {
	d := &desk{MCPServer: server.NewMCPServer("desk", "1", server.WithToolCapabilities(true), server.WithPaginationLimit(3))}
	add := func(name string, answer func(context.Context, mcp.CallToolRequest) *mcp.CallToolResult, options ...mcp.ToolOption) {
		d.AddTool(mcp.NewTool(name, options...), func(ctx context.Context, r mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return answer(ctx, r), nil
		})
	}
	echo := func(_ context.Context, r mcp.CallToolRequest) *mcp.CallToolResult {
		return mcp.NewToolResultText(data.JSON(r.GetArguments()))
	}
	add("get_ticket", echo, mcp.WithDescription("Shows a ticket."), mcp.WithReadOnlyHintAnnotation(true),
		mcp.WithString("id", mcp.Required()), mcp.WithNumber("depth", mcp.Max(3)))
	add("tickets/close", func(context.Context, mcp.CallToolRequest) *mcp.CallToolResult {
		return mcp.NewToolResultStructured(map[string]any{"id": 9007199254740993, "text": "theirs"}, "Closed.")
	})
	add("fail", func(context.Context, mcp.CallToolRequest) *mcp.CallToolResult {
		return mcp.NewToolResultError("no such queue")
	})
	add("process", func(context.Context, mcp.CallToolRequest) *mcp.CallToolResult {
		return mcp.NewToolResultStructuredOnly(map[string]any{"pid": os.Getpid(), "env": os.Environ()})
	})
	add("grow", func(context.Context, mcp.CallToolRequest) *mcp.CallToolResult {
		add("new_tool", echo)
		return mcp.NewToolResultText("grown")
	})
	add("crash", func(context.Context, mcp.CallToolRequest) *mcp.CallToolResult {
		d.crashes.Add(1)
		crash()
		return mcp.NewToolResultText("too late")
	})
	return d
}

// site serves a desk over HTTP, and can forget its sessions as a restart would.
type site struct {
	*httptest.Server
	*desk
	protocol string
	handler  atomic.Pointer[http.Handler]
}

// newSite lets front answer a request first.
func newSite(t *testing.T, protocol string, front func(http.ResponseWriter, *http.Request) (answered bool)) *site {
	s := &site{protocol: protocol}
	s.desk = newDesk(func() { s.restart() })
	s.Server = serve(t, func(w http.ResponseWriter, r *http.Request) {
		if front == nil || !front(w, r) {
			(*s.handler.Load()).ServeHTTP(w, r)
		}
	})
	s.restart()
	return s
}

func (s *site) restart() {
	var handler http.Handler = server.NewStreamableHTTPServer(s.MCPServer, server.WithStateful(true))
	if s.protocol == "sse" {
		handler = server.NewSSEServer(s.MCPServer, server.WithSSEEndpoint("/mcp"))
	}
	s.handler.Store(&handler)
	s.CloseClientConnections()
}

func (s *site) config(more string) string {
	return fmt.Sprintf("desk: {type: mcp, url: %s/mcp, protocol: %s, %s}", s.URL, s.protocol, more)
}

func stdioConfig(env, more string) string {
	return fmt.Sprintf("desk: {type: mcp, command: [%q], env: {SERVE_STDIO: yes, %s}, %s}", os.Args[0], env, more)
}

var overHTTP = []string{"streamable", "sse", "http"}

func onEachTransport(t *testing.T, more string, test func(*testing.T, *rig)) {
	for _, protocol := range overHTTP {
		t.Run(protocol, func(t *testing.T) { test(t, open(t, "%s", newSite(t, protocol, nil).config(more))) })
	}
	t.Run("stdio", func(t *testing.T) { test(t, open(t, "%s", stdioConfig("", more))) })
}

func posts(r *http.Request, method string) bool {
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	return bytes.Contains(body, []byte(`"method":"`+method+`"`))
}

func TestToolsAreListedAndCalled(t *testing.T) {
	onEachTransport(t, "", func(t *testing.T, r *rig) {
		wantJSON(t, r.must("desk.GET_TICKET", data.Object{"ID": 42, "depth": nil}),
			`{"content":[{"text":"{\"id\":\"42\"}","type":"text"}],"json":{"id":"42"},"text":"{\"id\":\"42\"}"}`)
		wantJSON(t, r.must("desk.tickets_close", nil),
			`{"content":[{"text":"Closed.","type":"text"}],"id":9007199254740993,"json":{"id":9007199254740993,"text":"theirs"},"text":"Closed."}`)
		wantJSON(t, r.Actions().Names(), `["desk.crash","desk.fail","desk.get_ticket","desk.grow","desk.process","desk.tickets_close","email.send"]`)
		_, err := r.call("desk.fail", nil)
		wantError(t, err, guardrails.UpstreamTool, "no such queue")
		_, err = r.call("desk.get_ticket", data.Object{"id": "1", "depth": 4})
		wantError(t, err, guardrails.Validation, "depth: maximum")
	})
}

func TestACallThatMayHaveTakenEffectIsNotRepeatedAndTheNextSucceeds(t *testing.T) {
	for _, protocol := range overHTTP {
		t.Run(protocol, func(t *testing.T) {
			s := newSite(t, protocol, nil)
			r := open(t, "%s", s.config(""))
			_, err := r.call("desk.crash", nil)
			wantError(t, err, guardrails.OutcomeUnknown, "answer was lost")
			r.must("desk.tickets_close", nil)
			s.restart()
			var calls sync.WaitGroup
			for range 8 {
				calls.Go(func() {
					if _, err := r.call("desk.tickets_close", nil); err != nil {
						t.Errorf("after a restart: %v", err)
					}
				})
			}
			calls.Wait()
			if n := s.crashes.Load(); n != 1 {
				t.Errorf("the tool ran %d times", n)
			}
		})
	}
}

func TestAChildGetsLittleIsReplacedAndIsStopped(t *testing.T) {
	t.Setenv("SLACK_BOT_TOKEN", "xoxb-private")
	r := open(t, "%s", stdioConfig("REGION: north", ""))
	first := r.must("desk.process", nil)
	if env := data.Text(first["env"]); strings.Contains(env, "xoxb") || !strings.Contains(env, "REGION=north") || !strings.Contains(env, "PATH=") {
		t.Errorf("its environment is %s", env)
	}
	_, err := r.call("desk.crash", nil)
	wantError(t, err, guardrails.OutcomeUnknown, "answer was lost")
	second := r.must("desk.process", nil)["pid"].(int)
	r.stop()
	if second == first["pid"] || syscall.Kill(second, 0) == nil {
		t.Errorf("process %d is the first, or is still there", second)
	}
	_, err = r.call("desk.process", nil)
	wantError(t, err, guardrails.UpstreamTool, "closed")
}

func TestAChildThatCannotStartSaysWhyWithoutItsSecret(t *testing.T) {
	err := open(t, "%s", stdioConfig("COMPLAIN: bad token, DESK_TOKEN: s3cr3t-value", "")).Await(t.Context(), "desk")
	wantError(t, err, guardrails.UpstreamTool, "bad token")
	if strings.Contains(err.Error(), "s3cr3t") {
		t.Error(err)
	}
	wantError(t, open(t, "desk: {type: mcp, command: ./missing}").Await(t.Context(), "desk"), guardrails.Configuration, "missing")
}

func TestAChangedListIsPublished(t *testing.T) {
	grown := func(t *testing.T, r *rig, grow func()) {
		<-r.published
		grow()
		if now := <-r.published; !slices.ContainsFunc(now, func(s spec.Source) bool { return s.ID() == "desk.new_tool" }) {
			t.Errorf("%d were published, and not the new one", len(now))
		}
		r.must("desk.new_tool", nil)
	}
	t.Run("stdio", func(t *testing.T) {
		r := open(t, "%s", stdioConfig("", "publish: true"))
		grown(t, r, func() { r.must("desk.grow", nil) })
	})
	for name, protocol := range map[string]string{"streamable": "streamable", "sse": "sse", "newer protocol only": "streamable"} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, protocol, func(w http.ResponseWriter, r *http.Request) bool {
				refused := name != protocol && posts(r, "initialize")
				if refused {
					w.WriteHeader(http.StatusBadRequest)
				}
				return refused
			})
			r := open(t, "%s", s.config("publish: true"))
			grown(t, r, func() { r.must("desk.grow", nil) })
		})
	}
}

func TestEachKindOfAuthReachesTheServer(t *testing.T) {
	for _, protocol := range overHTTP {
		tokens, _ := issuer(t)
		for auth, want := range map[string]string{
			"{token: t0ken}":                           "Authorization:[Bearer t0ken]",
			"{headers: {X-Team: blue}}":                "X-Team:[blue]",
			"{apiKey: k3y0}":                           "X-Api-Key:[k3y0]",
			"{apiKey: k3y0, apiKeyHeader: X-Desk-Key}": "X-Desk-Key:[k3y0]",
			"{apiKey: k3y0, apiKeyQuery: key}":         "key:[k3y0]",
			fmt.Sprintf(oauth, tokens):                 "Authorization:[Bearer access-1]",
		} {
			s := newSite(t, protocol, func(w http.ResponseWriter, r *http.Request) bool {
				refused := !strings.Contains(fmt.Sprint(r.Header, r.URL.Query()), want)
				if refused {
					w.WriteHeader(http.StatusUnauthorized)
				}
				return refused
			})
			open(t, "%s", s.config("auth: "+auth)).must("desk.tickets_close", nil)
			wantError(t, open(t, "%s", s.config("")).Await(t.Context(), "desk"), guardrails.Forbidden, "401")
		}
	}
}

func TestAStatusGivesTheErrorItsTypeAndOnlyALostSessionIsSentAgain(t *testing.T) {
	for _, c := range []struct {
		status int
		body   string
		kind   guardrails.ErrorType
		tries  int32
	}{
		{403, "", guardrails.Forbidden, 1}, {400, "bad", guardrails.Validation, 1}, {429, "", guardrails.UpstreamTool, 1},
		{503, "session store down", guardrails.UpstreamTool, 1}, {404, "", guardrails.NotFound, 2}, {400, "No valid session ID", guardrails.Validation, 2},
	} {
		var tries atomic.Int32
		s := newSite(t, "streamable", func(w http.ResponseWriter, r *http.Request) bool {
			refused := posts(r, "tools/call")
			if refused {
				tries.Add(1)
				http.Error(w, c.body, c.status)
			}
			return refused
		})
		_, err := open(t, "%s", s.config("")).call("desk.tickets_close", nil)
		if wantError(t, err, c.kind, fmt.Sprint(c.status)); tries.Load() != c.tries {
			t.Errorf("%d %s was tried %d times", c.status, c.body, tries.Load())
		}
	}
}

func TestCredentialsDoNotFollowARedirect(t *testing.T) {
	elsewhere := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("the other server was called") })
	moved := serve(t, http.RedirectHandler(elsewhere.URL, http.StatusTemporaryRedirect).ServeHTTP)
	wantError(t, open(t, "desk: {type: mcp, url: %q, auth: {token: t0ken}}", moved.URL).Await(t.Context(), "desk"), guardrails.Configuration, "307")
}

func TestAToolIsOpenWhileItsServerIsDownAndTypedOnceItIsUp(t *testing.T) {
	var up atomic.Bool
	s := newSite(t, "http", func(w http.ResponseWriter, _ *http.Request) bool {
		down := !up.Load()
		if down {
			w.WriteHeader(http.StatusBadGateway)
		}
		return down
	})
	r := open(t, "%s", s.config("publish: true"))
	early, typo := r.find("desk.get_ticket").Describe(), r.find("desk.get_tickt")
	if !early.Open || early.Harmless || early.RiskOf(nil) != action.Destructive || early.Check(data.Object{"any": 1}, true) != nil {
		t.Errorf("while down it is %+v", early)
	}
	_, err := r.call("desk.get_ticket", data.Object{"id": "1"})
	wantError(t, err, guardrails.UpstreamTool, "502")

	up.Store(true)
	_, err = typo.Run(t.Context(), action.Call{})
	wantError(t, err, guardrails.NotFound, `"get_ticket"`)
	<-r.published
	about := r.find("desk.get_ticket").Describe()
	if !about.Harmless || !about.MCP || about.Family != "desk" || about.Gist != "text" || about.Summary != "Shows a ticket." || about.Outputs != nil ||
		!about.Params[0].Required || about.Params[1].Required || !bytes.Contains(about.Schema, []byte(`"maximum":3`)) || early.RiskOf(nil) != action.Read {
		t.Errorf("once up it is %+v", about)
	}
	for want, with := range map[string]data.Object{
		"<nil>": {"id": "{{ a }}", "depth": "{{ b }}"}, "id needs a value": {"depth": 1}, `did you mean "depth"`: {"id": 1, "depht": 1},
	} {
		if err := early.Check(with, true); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%v gave %v, want %s", with, err, want)
		}
	}
	if found, _ := r.Actions().Find("desk.get_tickt"); found != nil {
		t.Error("a name that the server does not list is still found")
	}
}

func TestATrialShowsWhatTheConfigSelectsAndHowItIsRated(t *testing.T) {
	s := newSite(t, "streamable", nil)
	configs, _ := parse(s.config(`publish: true, tools: ["g*", "tickets/*", fail],
  risk: {"*": read, "g*": write, "*w": destructive, "fail*": destructive, fail: write}`))
	set := connect.New(configs, t.TempDir(), nil)
	trial := set.Try(t.Context())[0]
	wantJSON(t, trial.Tools, `[{"Name":"fail","Risk":"write"},{"Name":"get_ticket","Risk":"write"},{"Name":"grow","Risk":"destructive"},{"Name":"tickets_close","Risk":"read"}]`)
	if found, _ := set.Actions().Find("desk.crash"); found != nil || trial.Err != nil || len(trial.Published) != 4 || len(set.Actions().Names()) != 5 {
		t.Errorf("found %v; the trial gave %v and published %d", found, trial.Err, len(trial.Published))
	}
}
