// The tests' own certificate stands in for the machine's roots.
//go:debug x509usefallbackroots=1

package connect_test

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/mark3labs/mcp-go/server"

	"hubbub/guardrails"
	"hubbub/hub/action"
	"hubbub/hub/builtin"
	"hubbub/hub/connect"
	"hubbub/hub/data"
	"hubbub/hub/spec"
	"hubbub/hub/yamlfile"
)

// certificate is good for example.com and for loopback.
var certificate tls.Certificate

func TestMain(m *testing.M) {
	if os.Getenv("SERVE_STDIO") != "" {
		if complaint := os.Getenv("COMPLAIN"); complaint != "" {
			fmt.Fprintln(os.Stderr, complaint, os.Getenv("DESK_TOKEN"))
			os.Exit(1)
		}
		_ = server.ServeStdio(newDesk(func() { os.Exit(1) }).MCPServer)
		return
	}
	donor := httptest.NewTLSServer(nil)
	donor.Close()
	roots := x509.NewCertPool()
	roots.AddCert(donor.Certificate())
	x509.SetFallbackRoots(roots)
	certificate = donor.TLS.Certificates[0]
	m.Run()
}

func parse(text string) (map[string]connect.Config, yamlfile.Faults) {
	var configs map[string]connect.Config
	file := yamlfile.File{Name: "hubbub.yaml"}
	file.Decode([]byte(text), &configs)
	connect.Check(configs, file.Root())
	return configs, file.Faults
}

// rig is a running Set.
type rig struct {
	*connect.Set
	t         *testing.T
	published chan []spec.Source
	stop      func()
}

func open(t *testing.T, config string, values ...any) *rig {
	t.Helper()
	return openIn(t, t.TempDir(), nil, fmt.Sprintf(config, values...))
}

func openIn(t *testing.T, dir string, dial builtin.Dial, config string) *rig {
	t.Helper()
	configs, faults := parse(config)
	if faults.Err() != nil {
		t.Fatal(faults)
	}
	ctx, cancel := context.WithCancel(t.Context())
	r := &rig{Set: connect.New(configs, dir, dial), t: t, published: make(chan []spec.Source, 100)}
	var running sync.WaitGroup
	running.Go(func() { r.Run(ctx, func(_ string, sources []spec.Source) { r.published <- sources }) })
	r.stop = func() { cancel(); running.Wait() }
	t.Cleanup(r.stop)
	return r
}

func (r *rig) find(name string) action.Action {
	r.t.Helper()
	found, _ := r.Actions().Find(name)
	if found == nil {
		r.t.Fatalf("there is no %s among %v", name, r.Actions().Names())
	}
	return found
}

func (r *rig) call(name string, with data.Object) (data.Object, error) {
	r.t.Helper()
	result, err := r.find(name).Run(r.t.Context(), action.Call{With: with})
	return result.Output, err
}

func (r *rig) must(name string, with data.Object) data.Object {
	r.t.Helper()
	output, err := r.call(name, with)
	if err != nil {
		r.t.Fatalf("%s: %v", name, err)
	}
	return output
}

func wantError(t *testing.T, err error, kind guardrails.ErrorType, part string) {
	t.Helper()
	if !guardrails.IsType(err, kind) || !strings.Contains(err.Error(), part) {
		t.Errorf("got %#v, want %s with %q", err, kind, part)
	}
}

func wantJSON(t *testing.T, got any, want string) {
	t.Helper()
	if data.JSON(got) != want {
		t.Errorf("got  %s\nwant %s", data.JSON(got), want)
	}
}

func serve(t *testing.T, handler http.HandlerFunc) *httptest.Server {
	s := httptest.NewServer(handler)
	t.Cleanup(s.Close)
	return s
}

// issuer is an OAuth server whose nth token is access-n.
func issuer(t *testing.T) (address string, issued *atomic.Int32) {
	issued = new(atomic.Int32)
	return serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if id, secret, _ := r.BasicAuth(); id != "bot" || secret != "hush-hush" || r.FormValue("scope") != "a b" || r.FormValue("audience") != "desk" {
			w.WriteHeader(http.StatusUnauthorized)
			fmt.Fprint(w, `{"error": "invalid_client"}`)
			return
		}
		fmt.Fprintf(w, `{"access_token": "access-%d", "expires_in": 3600}`, issued.Add(1))
	}).URL, issued
}

const oauth = "{clientId: bot, clientSecret: hush-hush, scopes: [a, b], audience: desk, tokenUrl: %q}"
