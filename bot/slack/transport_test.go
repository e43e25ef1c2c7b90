package slack_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"hubbub/testutil/fakeslack"
	"hubbub/testutil/harness"
)

const (
	asJSON = "application/json"
	asForm = "application/x-www-form-urlencoded"

	notifyEvent = `{"type": "event_callback", "event": {"type": "app_mention", "user": "UANA", "channel": "C0OPS", "ts": "1.1", "text": "run notify text=hi"}}`
)

func signedPost(c *harness.Chat, secret string, at time.Time, contentType, body string) harness.Reply {
	mac := hmac.New(sha256.New, []byte(secret))
	fmt.Fprintf(mac, "v0:%d:%s", at.Unix(), body)
	defer c.Settle()
	return c.Request(http.MethodPost, "/slack/events", body, "Content-Type", contentType,
		"X-Slack-Request-Timestamp", fmt.Sprint(at.Unix()), "X-Slack-Signature", fmt.Sprintf("v0=%x", mac.Sum(nil)))
}

func post(c *harness.Chat, contentType, body string) harness.Reply {
	return signedPost(c, fakeslack.SigningSecret, time.Now(), contentType, body)
}

func TestOnlyAFreshSignatureIsTaken(t *testing.T) {
	harness.Run(t, automations, func(_ *testing.T, c *harness.Chat) {
		c.Request(http.MethodPost, "/slack/events", notifyEvent).Want(http.StatusUnauthorized, "signingSecret")
		signedPost(c, "another secret", time.Now(), asJSON, notifyEvent).Want(http.StatusUnauthorized)
		for _, off := range []time.Duration{-6 * time.Minute, 6 * time.Minute} {
			signedPost(c, fakeslack.SigningSecret, time.Now().Add(off), asJSON, notifyEvent).Want(http.StatusUnauthorized)
		}
		c.Request(http.MethodGet, "/slack/events", "").Want(http.StatusMethodNotAllowed)
		c.WantSilence()

		post(c, asJSON, `{"type": "url_verification", "challenge": "abc"}`).Want(http.StatusOK, `"challenge":"abc"`)
		post(c, asJSON, notifyEvent).Want(http.StatusOK)
		c.Want("Sent [hi]")
		c.Target.WantCalls("/notify")
	}, harness.SlackHTTP)
}

func TestSocketModeTakesNothingOverHTTP(t *testing.T) {
	harness.Run(t, automations, func(_ *testing.T, c *harness.Chat) {
		signedPost(c, "", time.Now(), asJSON, notifyEvent).Want(http.StatusNotFound)
	}, harness.Slack)
}

func TestMalformedPayloads(t *testing.T) {
	harness.Run(t, automations, func(_ *testing.T, c *harness.Chat) {
		for _, body := range []string{"", "[]", notifyEvent[:40]} {
			post(c, asJSON, body).Want(http.StatusBadRequest, "not a Slack event")
		}
		for _, body := range []string{"", "%zz", "payload=%7B", "command=/hubbub&text=help"} {
			post(c, asForm, body).Want(http.StatusBadRequest, "not a Slack event")
		}
		for _, payload := range []string{`{}`, `{"type": "block_actions", "user": {"id": "UANA"}}`, `{"type": "shortcut", "user": {"id": "UANA"}}`} {
			post(c, asForm, "payload="+url.QueryEscape(payload)).Want(http.StatusOK)
		}
		post(c, asForm, "ssl_check=1").Want(http.StatusOK)
		post(c, asJSON, strings.Repeat(" ", 4<<20+1)).Want(http.StatusRequestEntityTooLarge, "4 MiB")
	}, harness.SlackHTTP)
}

func TestANoticeAboutAThreadsHeadShowsInTheChannel(t *testing.T) {
	harness.Run(t, automations, func(t *testing.T, c *harness.Chat) {
		post(c, asForm, "payload="+url.QueryEscape(`{"type": "block_actions", "user": {"id": "UBEN"},
			"container": {"channel_id": "C0OPS", "message_ts": "1.1", "thread_ts": "1.1"},
			"actions": [{"action_id": "approve:0", "value": "no.such"}]}`)).Want(http.StatusOK)
		if c.WantNotice("ben"); c.Slack().Messages()[0].ThreadTS != "" {
			t.Error("the notice is hidden in the thread")
		}
	}, harness.SlackHTTP)
}

func TestARefreshOpensTheSuccessorFirst(t *testing.T) {
	harness.Run(t, automations, func(t *testing.T, c *harness.Chat) {
		c.Slack().RefreshSocket()
		if c.Settle(); c.Slack().Sockets() != 2 {
			t.Fatalf("%d sockets are open, want the old and the new", c.Slack().Sockets())
		}
		for range 2 {
			c.Request(http.MethodGet, "/readyz", "").Want(http.StatusOK)
			c.Say("ana", "run notify text=hi")
			c.Want("Sent [hi]")
			c.Target.WantCalls("/notify")
			c.Wait(time.Hour)
		}
		if open, dialled := c.Slack().Sockets(), c.Slack().Calls("apps.connections.open"); open != 1 || dialled != 2 {
			t.Errorf("%d sockets are open after %d dials, want 1 after 2", open, dialled)
		}
	}, harness.Slack)
}

func TestASilentSocketIsReplaced(t *testing.T) {
	harness.Run(t, automations, func(_ *testing.T, c *harness.Chat) {
		c.Slack().EnforceRateTiers()
		c.Slack().GoSilent()
		for range 4 {
			c.Wait(31 * time.Second)
			c.Request(http.MethodGet, "/readyz", "").Want(http.StatusServiceUnavailable, "socket")
			c.Request(http.MethodGet, "/healthz", "").Want(http.StatusOK)
		}
		c.Slack().Recover()
		c.Wait(5 * time.Minute)
		c.Request(http.MethodGet, "/readyz", "").Want(http.StatusOK)
		c.Say("ana", "run notify text=hi")
		c.Want("Sent [hi]")
		c.Target.WantCalls("/notify")
	}, harness.Slack)
}
