package slack

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"time"

	"hubbub/bot"
	"hubbub/conversation"
)

// cannedSlack answers every call alike, so that only the adapter is measured.
type cannedSlack string

func (c cannedSlack) RoundTrip(*http.Request) (*http.Response, error) {
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader(string(c)))}, nil
}

type countingSink struct {
	bot.Sink
	taken int
}

func (s *countingSink) Accept(context.Context, conversation.Message) (*conversation.Card, error) {
	s.taken++
	return nil, nil
}

func (s *countingSink) Press(context.Context, conversation.Click) conversation.Response {
	s.taken++
	return conversation.Response{}
}

// signed returns a function that delivers body.
func signed(ctx context.Context, to http.Handler, secret, contentType, body string) func() {
	now, mac := strconv.FormatInt(time.Now().Unix(), 10), hmac.New(sha256.New, []byte(secret))
	fmt.Fprintf(mac, "v0:%s:%s", now, body)
	request := httptest.NewRequestWithContext(ctx, http.MethodPost, "/", strings.NewReader(body))
	request.Header = http.Header{
		"Content-Type": {contentType}, "X-Slack-Request-Timestamp": {now}, "X-Slack-Signature": {fmt.Sprintf("v0=%x", mac.Sum(nil))},
	}
	return func() {
		request.Body = io.NopCloser(strings.NewReader(body))
		to.ServeHTTP(httptest.NewRecorder(), request)
	}
}

// BenchmarkTask is the adapter's part in one approved task.
func BenchmarkTask(b *testing.B) {
	echo := `{"ts":"1.2","thread_ts":"1.1","blocks":[` + strings.Repeat(`{"type":"section","text":{"type":"mrkdwn","text":"*Approval needed*"}},`, 12) + `{}]}`
	client := &http.Client{Transport: cannedSlack(`{"ok":true,"team_id":"T1","user_id":"UBOT","ts":"1.2","message":` + echo + `}`)}
	a, sink, ctx := New(Config{SigningSecret: "secret"}, client), &countingSink{}, b.Context()
	ask := signed(ctx, a.Handler(sink), "secret", "application/json",
		`{"type":"event_callback","event":{"type":"app_mention","user":"U1","channel":"C1","ts":"1.1","text":"<@UBOT> run restart host=web-3"}}`)
	click := signed(ctx, a.Handler(sink), "secret", "application/x-www-form-urlencoded", "payload="+url.QueryEscape(
		`{"type":"block_actions","user":{"id":"U2"},"channel":{"id":"C1"},"message":`+echo+`,"actions":[{"action_id":"approve:0","value":"ref"}]}`))
	thread := bot.Destination{Thread: "slack:T1:C1:1.1"}
	card := conversation.Card{
		Title: "Approval needed: Restart Web", Text: "Ana asks to restart a web server.", Quote: "run restart host=web-3", Note: "It expires in 24h.",
		Facts:   []conversation.Fact{{Name: "host", Value: "web-3"}, {Name: "Approvers", Value: "admins"}},
		Buttons: []conversation.Button{{Label: "Approve", Ref: "ref"}, {Label: "Edit", Ref: "ref"}, {Label: "Reject", Ref: "ref"}},
	}
	closed := card
	closed.Buttons = nil
	for b.Loop() {
		ask()
		posted, cardErr := a.Post(ctx, bot.Outgoing{To: thread, Card: card, Tag: "card"})
		click()
		_, reportErr := a.Post(ctx, bot.Outgoing{To: thread, Card: conversation.Card{Text: "Restarted web-3."}, Tag: "report"})
		if err := a.Edit(ctx, posted.ID, bot.Outgoing{Card: closed, Tag: "card"}); err != nil || cardErr != nil || reportErr != nil {
			b.Fatal(cardErr, reportErr, err)
		}
	}
	if sink.taken != 2*b.N {
		b.Fatalf("%d of %d deliveries were taken", sink.taken, 2*b.N)
	}
}
