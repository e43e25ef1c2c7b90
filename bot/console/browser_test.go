package console_test

import (
	"html"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"hubbub/testutil/harness"
)

// A browser keeps cookies and follows redirects, on the harness's network.
type browser struct {
	t      *testing.T
	bot    *harness.Bot
	client http.Client
}

type page struct {
	t          *testing.T
	status     int
	path, body string
	header     http.Header
}

func newBrowser(t *testing.T, c *harness.Chat) *browser {
	b := &browser{t: t, bot: c.Bot, client: *c.Network.Client()}
	b.client.Jar, _ = cookiejar.New(nil)
	return b
}

func signIn(t *testing.T, c *harness.Chat, person string) *browser {
	t.Helper()
	b := newBrowser(t, c)
	b.post("/console/signin", "token", person+"-token").want(http.StatusOK, "Sign out")
	return b
}

func (b *browser) send(method, path, body string, headers ...string) page {
	b.t.Helper()
	request, err := http.NewRequestWithContext(b.t.Context(), method, "http://localhost"+path, strings.NewReader(body))
	must(b.t, err)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	defer b.bot.Settle()
	defer b.client.CloseIdleConnections()
	response, err := b.client.Do(request)
	must(b.t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	must(b.t, err)
	return page{b.t, response.StatusCode, response.Request.URL.Path, string(text), response.Header}
}

func (b *browser) get(path string) page {
	b.t.Helper()
	return b.send(http.MethodGet, path, "")
}

const formType = "application/x-www-form-urlencoded"

// post sends a form of names and values in turn.
func (b *browser) post(path string, fields ...string) page {
	b.t.Helper()
	form := url.Values{}
	for i := 0; i < len(fields); i += 2 {
		form.Add(fields[i], fields[i+1])
	}
	return b.send(http.MethodPost, path, form.Encode(), "Content-Type", formType)
}

func (p page) want(status int, parts ...string) page {
	p.t.Helper()
	if p.status != status {
		p.t.Fatalf("%s answered %d, want %d:\n%s", p.path, p.status, status, p.body)
	}
	for _, part := range parts {
		if !strings.Contains(p.body, part) {
			p.t.Fatalf("%s lacks %q:\n%s", p.path, part, p.body)
		}
	}
	return p
}

func (p page) without(parts ...string) page {
	p.t.Helper()
	for _, part := range parts {
		if strings.Contains(p.body, part) {
			p.t.Fatalf("%s holds %q:\n%s", p.path, part, p.body)
		}
	}
	return p
}

// find returns what the pattern's one group matches.
func (p page) find(pattern string) string {
	p.t.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(p.body)
	if match == nil {
		p.t.Fatalf("%s has no %s:\n%s", p.path, pattern, p.body)
	}
	return html.UnescapeString(match[1])
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
