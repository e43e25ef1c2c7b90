package web_test

import (
	"cmp"
	"net/http"
	"strings"
	"testing"
)

func TestOnlyTheLocalBrowserGetsIn(t *testing.T) {
	for name, c := range map[string]struct {
		peer, host, site, origin string
		reads, writes            bool
	}{
		"the page":            {site: "same-origin", origin: "http://localhost:8080", reads: true, writes: true},
		"the address bar":     {site: "none", host: "127.0.0.1:8080", reads: true, writes: true},
		"IPv6":                {peer: "[::1]:50000", host: "[::1]:8080", reads: true, writes: true},
		"another machine":     {peer: "192.0.2.1:50000"},
		"one with a zone":     {peer: "[2001:db8::1%eth0]:50000"},
		"a rebound name":      {host: "example.com:8080", site: "same-origin"},
		"a lookalike name":    {host: "localhost.example.com"},
		"another site":        {site: "cross-site"},
		"another local port":  {site: "same-site"},
		"an older browser":    {origin: "http://example.com", reads: true}, // which keeps the answer from the site
		"a sandboxed frame's": {origin: "null", reads: true},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDemo(t)
			try := func(line, body string, allowed bool) {
				r := local(line, body)
				r.RemoteAddr, r.Host = cmp.Or(c.peer, r.RemoteAddr), cmp.Or(c.host, r.Host)
				r.Header.Set("Sec-Fetch-Site", c.site)
				r.Header.Set("Origin", c.origin)
				want := http.StatusForbidden
				if allowed {
					want = http.StatusOK
				}
				if w := d.serve(r); w.Code != want {
					t.Errorf("%s: got %d, want %d", line, w.Code, want)
				}
			}
			try("GET /", "", c.reads)
			try("GET /api/messages?user=ana", "", c.reads)
			try("POST /api/messages", `{"user": "ana", "text": "help"}`, c.writes)
			try("POST /api/clicks", `{"user": "ben", "action": "approve", "ref": "r"}`, c.writes)
			equal(t, len(d.accepted)+len(d.pressed) > 0, c.writes)
		})
	}
}

func TestPageCannotBeFramedOrRunInlineScript(t *testing.T) {
	policy := newDemo(t).serve(local("GET /", "")).Header().Get("Content-Security-Policy")
	for _, want := range []string{"default-src 'none';", "script-src 'self';", "frame-ancestors 'none';"} {
		if !strings.Contains(policy, want) {
			t.Errorf("%q lacks %q", policy, want)
		}
	}
}

func TestBadRequestsChangeNothing(t *testing.T) {
	const send, click = "POST /api/messages", "POST /api/clicks"
	d := newDemo(t)
	for _, c := range []struct {
		line, body string
		status     int
		says       string
	}{
		{send, `{"user": "ana"`, 400, "not the JSON object"},
		{send, ``, 400, "not the JSON object"},
		{send, `{"user": "ana", "txet": "help"}`, 400, "txet"},
		{send, `{"user": "ana", "text": "help"} {}`, 400, "send just one"},
		{send, `{"user": "zoe", "text": "help"}`, 400, "no user"},
		{send, `{"user": "ana", "text": " \u00a0"}`, 400, "empty"},
		{send, `{"user": "ana", "files": [{"content": ""}]}`, 400, "needs a name"},
		{send, `{"user": "ana", "text": "help", "thread": "9"}`, 404, "no thread"},
		{send, `{"user": "ana", "text": "help", "thread": "direct-ben"}`, 404, "no thread"},
		{send, `{"user": "ana", "text": "` + strings.Repeat("é", 40_001) + `"}`, 413, "40000 characters"},
		{send, `{"user": "ana", "files": [` + strings.Repeat(`{"name": "a"},`, 10) + `{"name": "a"}]}`, 413, "10 files"},
		{send, `{"text": "` + strings.Repeat("a", 16<<20), 413, "16 MiB"},
		{click, `{"ref": "` + strings.Repeat("a", 1<<20), 413, "1 MiB"},
		{click, `{"user": "ben"}`, 400, "needs the action"},
		{"GET /api/clicks?user=ben&action=approve&ref=r", `{"user": "ben", "action": "approve"}`, 405, ""},
		{"GET /api/messages?user=ana&after=soon", "", 400, "must be a number"},
		{"GET /api/files/none?user=ana", "", 404, "no such file"},
	} {
		if w := d.serve(local(c.line, c.body)); w.Code != c.status || !strings.Contains(w.Body.String(), c.says) {
			t.Errorf("%s %.60s: got %d %s, want %d and %q", c.line, c.body, w.Code, w.Body, c.status, c.says)
		}
	}
	equal(t, len(d.accepted)+len(d.pressed)+len(d.seenBy("ana")), 0)
}
