package connect_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"hubbub/guardrails"
	"hubbub/hub/connect"
)

func TestEachFaultInAConfigIsNamedOnce(t *testing.T) {
	const mcp, smtp = "type: mcp, url: 'https://a.example', ", "type: smtp, host: a, from: a@b.c, "
	for config, want := range map[string]string{
		"a: {}":                                     "needs a type",
		"Git: {" + mcp + "}":                        "built-in",
		"a.b: {" + mcp + "}":                        "cannot be a connection's name",
		"{a: {" + mcp + "}, A: {" + mcp + "}}":      "letter case",
		"a: {type: mcp}":                            "url is required",
		"a: {type: mcp, url: a.example}":            "https://",
		"a: {" + mcp + "protocol: ws}":              "unknown protocol",
		"a: {" + mcp + "command: [x]}":              "takes no url",
		"a: {" + mcp + "host: x}":                   "not for a connection of type mcp",
		"a: {" + mcp + "tools: []}":                 "tools is empty",
		"a: {" + mcp + "risk: {'[': read}}":         "glob",
		"a: {" + mcp + "risk: {x: low}}":            "not a risk",
		"a: {" + mcp + "allow: [ops]}":              "publish: true",
		"a: {" + mcp + "publish: true, allow: []}":  "allow is empty",
		"a: {" + mcp + "auth: {clientId: x}}":       "clientSecret is required",
		"a: {" + mcp + "auth: {apiKeyHeader: X}}":   "apiKey is required",
		"a: {" + mcp + "auth: {headers: {a b: c}}}": "cannot be sent",
		"a: {type: openapi}":                        "spec is required",
		"a: {" + smtp + "tls: maybe}":               "starttls, implicit",
		"a: {" + smtp + "username: x}":              "go together",
		"a: {type: smtp, host: 'a:25', from: a@b}":  "as port",
	} {
		if _, faults := parse(config); len(faults) != 1 || !strings.Contains(faults.Error(), want) {
			t.Errorf("%s gave %q, want %q", config, faults.Error(), want)
		}
	}
}

func TestSecretsAreTheCredentialsAndNothingElse(t *testing.T) {
	configs, _ := parse(`
a: {type: mcp, url: "https://u:in-url@a.example?key=in-query&v=2026", auth: {token: a-token, apiKey: a-key, headers: {Authorization: Basic in-header}}}
b: {type: mcp, command: [server, --api-key, a-flag, --token=b-flag, --mode, fast], env: {GH_TOKEN: in-env, MODE: production, DB: "postgres://u:in-dsn@db"}}
c: {type: smtp, username: mailer, password: a-password}
d: {type: openapi, auth: {clientId: public, clientSecret: a-secret}}`)
	wantJSON(t, connect.Secrets(configs), `["a-flag","a-key","a-password","a-secret","a-token","b-flag","in-dsn","in-env","in-header","in-query","in-url"]`)
}

func TestAConnectionThatIsDownIsTriedLessAndLessOften(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var dials atomic.Int32
		r := openIn(t, t.TempDir(), func(context.Context, string, string) (net.Conn, error) {
			dials.Add(1)
			return nil, errors.New("refused")
		}, "desk: {type: mcp, url: 'http://desk.invalid/mcp?key=private', publish: true}")
		time.Sleep(130 * time.Second)
		if dials.Load() != 8 || len(r.published) > 0 { // at 0, 1, 3, 7, 15, 31, 63 and 123 seconds
			t.Errorf("it dialled %d times and published %d", dials.Load(), len(r.published))
		}
		wantError(t, r.Await(t.Context(), "Desk"), guardrails.UpstreamTool, "desk could not be reached: refused.")
	})
}

func TestEmailWithoutAConnectionFailsItsCheck(t *testing.T) {
	r := open(t, "{}")
	if err := r.find("email.send").Describe().Check(nil, true); !strings.Contains(fmt.Sprint(err), "type: smtp") || r.Searcher() != nil {
		t.Errorf("the check gave %v, and the searcher is %v", err, r.Searcher())
	}
}

func TestSearch(t *testing.T) {
	searx := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/search" || r.FormValue("format") != "json" || r.Header.Get("Authorization") != "Bearer t0ken" {
			w.WriteHeader(http.StatusForbidden)
		}
		fmt.Fprintf(w, `{"results": [{"url": "https://a.example/x", "title": "X", "content": %q}]}`, r.FormValue("q"))
	})
	results, err := open(t, "web: {type: searxng, url: %s/, auth: {token: t0ken}}", searx.URL).Searcher().Search(t.Context(), "R&D", []string{"a.example", "b.example"})
	if want := (connect.SearchResult{URL: "https://a.example/x", Title: "X", Snippet: "R&D site:a.example OR site:b.example"}); len(results) != 1 || results[0] != want {
		t.Errorf("got %v, %v", results, err)
	}
	wantError(t, open(t, "web: {type: searxng, url: %q}", searx.URL).Try(t.Context())[0].Err, guardrails.Configuration, "search.formats")
}
