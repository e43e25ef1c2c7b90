package webfetch_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"unicode/utf8"

	"hubbub/guardrails"
	"hubbub/hub/action"
	"hubbub/hub/builtin"
	"hubbub/hub/data"
	"hubbub/hub/webfetch"
)

// site is a loopback server that counts its requests.
type site struct {
	url, host string
	requests  atomic.Int32
}

func serve(t *testing.T, handler http.Handler) *site {
	s := &site{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.requests.Add(1)
		handler.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	s.url, s.host = server.URL, server.Listener.Addr().String()
	return s
}

func answer(status int, contentType, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func fetch(t *testing.T, url string, allowHosts ...any) (data.Object, error) {
	result, err := webfetch.New(builtin.Actions(nil)["http"]).Run(t.Context(), action.Call{With: data.Object{"url": url, "allowHosts": allowHosts}})
	return result.Output, err
}

func fetchBody(t *testing.T, contentType, body string) (content string, truncated bool, err error) {
	s := serve(t, answer(http.StatusOK, contentType, body))
	output, err := fetch(t, s.url+"/docs/page", s.host)
	return strings.ReplaceAll(data.Text(output["content"]), s.url, "SITE"), output["truncated"] == true, err
}

func TestPagesBecomeMarkdownAndTextPasses(t *testing.T) {
	for name, c := range map[string]struct{ contentType, body, want string }{
		"page": {"text/HTML; charset=utf-8", `<script>x()</script><h1>Café</h1><p>See <a href="next">this</a>.<img src="data:image/png;base64,AAAA">`,
			"# Café\n\nSee [this](SITE/docs/next)."},
		"table":       {"text/html", "<table><tr><th>Host<th>Load<tr><td>db<td>3</table>", "| Host | Load |\n|---|---|\n| db | 3 |"},
		"unlabelled":  {"", "<html><h2>Hello</h2>", "## Hello"},
		"json":        {"application/problem+json", `{"a": "<b>"}`, `{"a": "<b>"}`},
		"text":        {"text/plain", "\uFEFF<b>é</b>", "<b>é</b>"},
		"iso-2022-jp": {"text/plain; charset=iso-2022-jp", "\x1b$BF|K\\\x1b(B", "日本"},
		"empty":       {"text/html", "", ""},
		"latin-1":     {"text/plain; charset=iso-8859-1", "caf\xe9", "café"},
	} {
		if got, truncated, err := fetchBody(t, c.contentType, c.body); got != c.want || truncated || err != nil {
			t.Errorf("%s: got %q, truncated %v, %v; want %q", name, got, truncated, err, c.want)
		}
	}
}

func TestBinaryIsRefused(t *testing.T) {
	for contentType, body := range map[string]string{"application/pdf": "%PDF-1.7", "text/plain": "a\x00b", "": "\x89PNG\r\n\x1a\n\x00"} {
		if got, _, err := fetchBody(t, contentType, body); got != "" || !guardrails.IsType(err, guardrails.Validation) {
			t.Errorf("%q: got %q, %v", contentType, got, err)
		}
	}
}

func TestLongPagesGiveAMarkedExcerpt(t *testing.T) {
	for name, c := range map[string]struct{ contentType, body string }{
		"text":       {"text/plain", strings.Repeat("日", 100_000)},
		"paragraphs": {"text/html", strings.Repeat("<p>Some words.", 50_000)},
		"markup":     {"text/html", "Start" + strings.Repeat("<span></span>", 40_000) + "End"},
		"quotations": {"text/html", strings.Repeat("<blockquote>", 400) + "<pre>" + strings.Repeat("a\n", 50_000)},
	} {
		got, truncated, err := fetchBody(t, c.contentType, c.body)
		if err != nil || !truncated || len(got) > 65<<10 || !utf8.ValidString(got) || !strings.HasSuffix(got, "the rest is left out]") {
			t.Errorf("%s: %d bytes, truncated %v, %v", name, len(got), truncated, err)
		}
	}
}

func TestAnAbsurdTableKeepsItsTextOnly(t *testing.T) {
	for _, body := range []string{
		`<table><tr><td colspan=2000 rowspan=2000>cell</table>`,
		"<table><tr><td>cell" + strings.Repeat("<td>", 3000) + strings.Repeat("<tr>", 3000),
	} {
		if got, _, err := fetchBody(t, "text/html", body); got != "cell" || err != nil {
			t.Errorf("got %.80q, %v", got, err)
		}
	}
}

func TestLoopbackIsRefusedUnlessListed(t *testing.T) {
	private := serve(t, answer(http.StatusOK, "text/plain", "internal"))
	hop := serve(t, http.RedirectHandler(private.url, http.StatusFound))
	for name, c := range map[string]struct {
		url     string
		allowed []any
	}{
		"by address":      {private.url, nil},
		"by name":         {strings.Replace(private.url, "127.0.0.1", "localhost", 1), nil},
		"on another port": {private.url, []any{hop.host}},
		"by redirect":     {hop.url, []any{hop.host}},
	} {
		if output, err := fetch(t, c.url, c.allowed...); output != nil || !guardrails.IsType(err, guardrails.Forbidden) {
			t.Errorf("%s: got %v, %v", name, output, err)
		}
	}
	if n := private.requests.Load(); n != 0 {
		t.Errorf("the private server got %d requests", n)
	}
	if output, err := fetch(t, hop.url, hop.host, private.host); output["content"] != "internal" {
		t.Errorf("with both listed, got %v, %v", output, err)
	}
}

func TestFailuresAreShortAndTyped(t *testing.T) {
	s := serve(t, answer(http.StatusNotFound, "text/html", strings.Repeat("gone ", 10_000)))
	if _, err := fetch(t, s.url, s.host); !guardrails.IsType(err, guardrails.NotFound) || len(err.Error()) > 1200 {
		t.Errorf("got %.200v", err)
	}
	for _, url := range []string{"", s.host, "file://" + t.TempDir()} {
		if _, err := fetch(t, url, s.host); !guardrails.IsType(err, guardrails.Validation) {
			t.Errorf("%q: got %v", url, err)
		}
	}
}
