package faketeams_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"testing/synctest"

	"hubbub/testutil/faketeams"
	"hubbub/testutil/memnet"
)

const ops = "19:ops@thread.tacv2"

func tenant() *faketeams.Teams {
	fake := faketeams.New()
	fake.AddUser(faketeams.User{ID: "ana"})
	fake.AddChannel(faketeams.Channel{ID: ops, MentionsOnly: true})
	return fake
}

func signIn(t *testing.T, fake *faketeams.Teams, resource string) string {
	form := url.Values{
		"grant_type": {"client_credentials"}, "scope": {resource + "/.default"},
		"client_id": {faketeams.AppID}, "client_secret": {faketeams.AppPassword},
	}
	w := httptest.NewRecorder()
	fake.ServeHTTP(w, httptest.NewRequest(http.MethodPost, fake.TokenURL(), strings.NewReader(form.Encode())))
	var reply struct {
		Token string `json:"access_token"`
	}
	if err := json.Unmarshal(w.Body.Bytes(), &reply); err != nil {
		t.Fatal(err)
	}
	return reply.Token
}

func call(fake *faketeams.Teams, token, method, path, body string) int {
	req := httptest.NewRequest(method, "/amer/v3/conversations/"+path, strings.NewReader(body))
	req.Header.Set("Authorization", "Bearer "+token)
	req.Header.Set("Content-Type", "application/json")
	w := httptest.NewRecorder()
	fake.ServeHTTP(w, req)
	return w.Code
}

func card(elements string) string {
	return `{"type":"message","attachments":[{"contentType":"application/vnd.microsoft.card.adaptive",
		"content":{"type":"AdaptiveCard","version":"1.5","body":[` + elements + `]}}]}`
}

func text(s string) string { return card(fmt.Sprintf(`{"type":"TextBlock","text":%q}`, s)) }

func TestRefusals(t *testing.T) {
	const input, send = `{"type":"Input.Text","id":"a","label":"a"}`, ops + "/activities"
	for _, c := range []struct {
		name, path, body   string
		status, violations int
	}{
		{"a good card", send, text("hello"), 200, 0},
		{"unknown channel", "19:x@thread.tacv2/activities", text("hello"), 404, 0},
		{"unknown thread", ops + ";messageid=1/activities", text("hello"), 404, 0},
		{"unknown endpoint", ops + "/replyChains/1", text("hello"), 404, 1},
		{"too large", send, text(strings.Repeat("a", 50_000)), 413, 1},
		{"Markdown", send, text("[a](b)"), 400, 1},
		{"half a mention", send, text("<at>ana</at>"), 400, 1},
		{"a date macro", send, text("{{DATE(2027-01-01T00:00:00Z)}}"), 400, 1},
		{"unknown element", send, card(`{"type":"Banner"}`), 400, 1},
		{"misspelt property", send, card(`{"type":"TextBlock","text":"a","colour":"good"}`), 400, 1},
		{"bad enumeration", send, card(`{"type":"TextBlock","text":"a","size":"huge"}`), 400, 1},
		{"one id twice", send, card(input + "," + input), 400, 1},
		{"a file in a channel", send, `{"type":"message","attachments":[{"name":"a","content":{"sizeInBytes":1},
			"contentType":"application/vnd.microsoft.teams.card.file.consent"}]}`, 400, 1},
	} {
		fake := tenant()
		status := call(fake, signIn(t, fake, "https://api.botframework.com"), http.MethodPost, c.path, c.body)
		if status != c.status || len(fake.Violations()) != c.violations || status != 200 && len(fake.Messages()) > 0 {
			t.Errorf("%s: status %d, violations %q, %d messages", c.name, status, fake.Violations(), len(fake.Messages()))
		}
	}
}

func TestTokensOwnershipAndLimits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fake := tenant()
		token := signIn(t, fake, "https://api.botframework.com")
		want := func(status int, token, method, path string) {
			t.Helper()
			if got := call(fake, token, method, ops+"/activities"+path, text("hello")); got != status {
				t.Errorf("got %d, want %d", got, status)
			}
		}
		theirs, err := fake.Say("ana", ops, "", "not for the bot, so not delivered")
		if err != nil {
			t.Fatal(err)
		}
		want(401, signIn(t, fake, fake.GraphURL()), http.MethodPost, "")
		want(403, token, http.MethodPut, "/"+theirs.ID)
		fake.EnforceRateTiers()
		fake.LoseReply(faketeams.Send, 1)
		want(502, token, http.MethodPost, "")
		for range 6 {
			want(200, token, http.MethodPost, "")
		}
		want(429, token, http.MethodPost, "")
		if len(fake.Messages()) != 7 || len(fake.Violations()) != 3 {
			t.Errorf("%d messages, violations %q", len(fake.Messages()), fake.Violations())
		}
	})
}

func TestSlowBot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fake, network := tenant(), memnet.New()
		network.Listen("bot.test:80") // and never accept
		fake.DeliverTo("http://bot.test/", network.Client())
		if _, err := fake.Say("ana", ops, "", faketeams.Mention); !errors.Is(err, faketeams.ErrNoAck) || len(fake.Violations()) != 1 {
			t.Errorf("got %v, violations %q", err, fake.Violations())
		}
	})
}
