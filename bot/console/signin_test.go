package console_test

import (
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"hubbub/store"
	"hubbub/testutil/fakeslack"
	"hubbub/testutil/harness"
)

var linkForm = regexp.MustCompile(`http://127\.0\.0\.1:8080(/console/signin/\w+)`)

func askForLink(t *testing.T, c *harness.Chat, words string) (path string) {
	t.Helper()
	c.Say("ana", words)
	// The answer in the thread and the link travel apart, in either order.
	all := linkForm.FindAllStringSubmatch(c.Transcript(), -1)
	if all == nil {
		t.Fatalf("no link was sent:\n%s", c.Transcript())
	}
	for range 2 {
		m := c.In("").Want()
		if private := m.Thread == harness.Direct("ana"); private != linkForm.MatchString(m.Text) {
			t.Fatalf("%q went to %s", m.Text, m.Thread)
		}
	}
	return all[len(all)-1][1]
}

func passes(t *testing.T, c *harness.Chat) (stored string) {
	records, err := c.Store().Scan(t.Context(), store.Range{Prefix: "console/"})
	must(t, err)
	for _, record := range records {
		stored += record.Key + string(record.Value)
	}
	return stored
}

func TestALinkIsPrivateAndWorksOnce(t *testing.T) {
	harness.OnEachPlatform(t, harness.Setup{}, func(t *testing.T, c *harness.Chat) {
		link, ana, preview := askForLink(t, c, "Console, please!"), newBrowser(t, c), newBrowser(t, c)
		if strings.Contains(passes(t, c), store.LastPart(link)) {
			t.Error("the link's secret is in the store")
		}
		preview.get(link).want(http.StatusOK, "Sign in as Ana")
		preview.get("/console/").want(http.StatusUnauthorized)
		ana.post(link).want(http.StatusOK, "Ana", "Sign out")
		preview.post(link).want(http.StatusUnauthorized, "already used")
	})
}

func TestLinksAndSessionsExpireAndAreSwept(t *testing.T) {
	harness.Run(t, harness.Setup{}, func(t *testing.T, c *harness.Chat) {
		link, ben := askForLink(t, c, "log in"), signIn(t, c, "ben")
		c.Wait(10 * time.Minute)
		newBrowser(t, c).post(link).want(http.StatusUnauthorized, "expired")
		c.Restart()
		ben.get("/console/runs").want(http.StatusOK)
		c.Wait(12 * time.Hour)
		ben.get("/console/runs").want(http.StatusUnauthorized)
		if left := passes(t, c); left != "" {
			t.Error("still stored:", left)
		}
	}, harness.Web)
}

func TestSigningOutEndsTheSessionOnTheServer(t *testing.T) {
	harness.Run(t, harness.Setup{Config: "publicUrl: https://hubbub.example.com"}, func(t *testing.T, c *harness.Chat) {
		b := newBrowser(t, c)
		b.client.Jar, b.client.CheckRedirect = nil, func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
		for next, want := range map[string]string{"/console/runs?mine=on": "/console/runs?mine=on", "//example.com": "/console/", `/console/../\example.com`: "/console/"} {
			if got := b.post("/console/signin", "token", "ana-token", "next", next).header.Get("Location"); got != want {
				t.Errorf("next=%s led to %s", next, got)
			}
		}
		cookie, err := http.ParseSetCookie(b.post("/console/signin", "token", " ana-token\n").header.Get("Set-Cookie"))
		must(t, err)
		if !cookie.HttpOnly || !cookie.Secure || cookie.SameSite != http.SameSiteLaxMode {
			t.Error("the cookie is", cookie)
		}
		if stored := passes(t, c); strings.Contains(stored, cookie.Value) || strings.Contains(stored, "ana-token") {
			t.Error("a credential is readable in the store:", stored)
		}
		session := cookie.Name + "=" + cookie.Value
		b.send(http.MethodGet, "/console/signout", "", "Cookie", session).want(http.StatusNotFound, "Sign out")
		b.send(http.MethodPost, "/console/signout", "", "Cookie", session).want(http.StatusSeeOther)
		b.send(http.MethodGet, "/console/", "", "Cookie", session).want(http.StatusUnauthorized)
	})
}

func TestEveryPageNeedsASession(t *testing.T) {
	harness.Run(t, with(restart), func(t *testing.T, c *harness.Chat) {
		b := newBrowser(t, c)
		for _, path := range []string{"", "automations/restart", "runs", "runs/1", "runs/1/log", "runs/1/edit/2", "approvals", "schedules", "audit", "audit.csv", "audit.jsonl"} {
			b.get("/console/"+path).want(http.StatusUnauthorized, "API token").without("Restart Web")
		}
		b.post("/console/automations/restart", "value.host", "web-1").want(http.StatusUnauthorized, "nothing was done")
		b.post("/console/signin", "token", "wrong-token").want(http.StatusUnauthorized).without("wrong-token")
		b.post("/console/signin").want(http.StatusUnauthorized)
		if home := b.get("/"); home.path != "/console/" || !strings.Contains(home.header.Get("Content-Security-Policy"), "default-src 'none'") {
			t.Error("/ led to", home.path, home.header)
		}
	})
}

func TestSomeoneWhoLeavesIsSignedOut(t *testing.T) {
	harness.Run(t, harness.Setup{}, func(t *testing.T, c *harness.Chat) {
		ana := newBrowser(t, c)
		ana.post(askForLink(t, c, "Sign me in")).want(http.StatusOK, "Sign out")
		c.Slack().AddUser(fakeslack.User{ID: harness.SlackID("ana"), Name: "Ana", Deleted: true})
		c.Wait(time.Minute)
		ana.get("/console/").want(http.StatusUnauthorized)
	}, harness.Slack)
}
