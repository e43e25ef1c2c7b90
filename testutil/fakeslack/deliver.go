package fakeslack

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"time"
)

const (
	ackWait    = 3 * time.Second
	socketWait = 10 * time.Second
)

// ErrNoAck means that the bot got a delivery and let three seconds pass.
var ErrNoAck = errors.New("not acknowledged within 3 s")

type event struct {
	wrapper object
	sent    atomic.Int32
}

type delivery struct {
	kind    string // the envelope type: events_api, interactive or slash_commands
	payload object
	retry   int
}

// sender hands a delivery to the bot and returns the payload of its ack.
type sender func(delivery) ([]byte, error)

type endpoint struct {
	url    string
	client *http.Client
}

// DeliverTo switches from Socket Mode to signed HTTP requests: events, clicks and commands all go to url.
func (s *Slack) DeliverTo(url string, client *http.Client) {
	s.locked(func() { s.endpoint = &endpoint{url, cmp.Or(client, http.DefaultClient)} })
}

// ExpectNoAck keeps the next missing ack out of the Violations, for a bot that is right to withhold it.
func (s *Slack) ExpectNoAck() { s.locked(func() { s.excused = true }) }

func (s *Slack) newEvent(c Channel, inner object) *event {
	return &event{wrapper: object{
		"type": "event_callback", "team_id": TeamID, "api_app_id": AppID, "event": inner,
		"event_id": s.newID("Ev"), "event_time": time.Now().Unix(), "is_ext_shared_channel": c.ExtShared,
		"authorizations": []object{{"team_id": TeamID, "user_id": BotUserID, "is_bot": true}},
	}}
}

func (s *Slack) sendEvents(events ...*event) error {
	for _, e := range events {
		if err := s.sendEvent(e, socketWait); err != nil {
			return err
		}
	}
	return nil
}

func (s *Slack) sendEvent(e *event, patience time.Duration) error {
	retry := int(e.sent.Add(1)) - 1
	send, err := s.route(patience)
	if err == nil {
		_, err = send(delivery{kind: "events_api", payload: e.wrapper, retry: retry})
	}
	return err
}

// echo tells the bot of its own doing, in the background. A bot that is away misses it.
func (s *Slack) echo(e *event) {
	if s.ctx.Err() != nil || s.channels[str(child(e.wrapper, "event"), "channel")].WithoutBot {
		return
	}
	if s.echoes = append(s.echoes, e); len(s.echoes) > 1 {
		return // the goroutine that has the first will get to this one
	}
	s.background.Go(func() {
		for next := e; next != nil; {
			_ = s.sendEvent(next, 0) // a missing ack is recorded as a violation
			s.locked(func() {
				if s.echoes, next = s.echoes[1:], nil; len(s.echoes) > 0 {
					next = s.echoes[0]
				}
			})
		}
	})
}

// route finds the way to the bot, waiting as long as patience allows for a socket.
func (s *Slack) route(patience time.Duration) (sender, error) {
	ctx, cancel := context.WithTimeout(s.ctx, patience)
	defer cancel()
	for {
		s.mu.Lock()
		to, sock, usable := s.endpoint, s.nextSocket(), s.usable
		s.mu.Unlock()
		switch {
		case to != nil:
			return s.timed(to.post), nil
		case sock != nil:
			return s.timed(sock.send), nil
		}
		select {
		case <-usable:
		case <-ctx.Done():
			return nil, fmt.Errorf("the bot had no working socket for %v, and DeliverTo was not called", patience)
		}
	}
}

// timed holds a transport to the deadline for acks.
func (s *Slack) timed(transport func(context.Context, delivery) ([]byte, error)) sender {
	return func(d delivery) ([]byte, error) {
		ctx, cancel := context.WithTimeout(s.ctx, ackWait)
		defer cancel()
		ack, err := transport(ctx, d)
		if errors.Is(err, context.DeadlineExceeded) {
			what := cmp.Or(str(child(d.payload, "event"), "type"), str(d.payload, "type"), str(d.payload, "command"))
			err = fmt.Errorf("%s %s: %w", d.kind, what, ErrNoAck)
			s.locked(func() {
				if !s.excused {
					s.violate("%v", err)
				}
				s.excused = false
			})
		}
		return ack, err
	}
}

func (e *endpoint) post(ctx context.Context, d delivery) ([]byte, error) {
	contentType, body := d.httpBody()
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, e.url, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	now := strconv.FormatInt(time.Now().Unix(), 10)
	mac := hmac.New(sha256.New, []byte(SigningSecret))
	fmt.Fprintf(mac, "v0:%s:%s", now, body)
	req.Header.Set("Content-Type", contentType)
	req.Header.Set("X-Slack-Request-Timestamp", now)
	req.Header.Set("X-Slack-Signature", fmt.Sprintf("v0=%x", mac.Sum(nil)))
	if d.retry > 0 {
		req.Header.Set("X-Slack-Retry-Num", strconv.Itoa(d.retry))
		req.Header.Set("X-Slack-Retry-Reason", "http_timeout")
	}
	resp, err := e.client.Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	ack, err := io.ReadAll(resp.Body)
	if resp.StatusCode/100 != 2 {
		return nil, fmt.Errorf("the bot answered %s: %.200s", resp.Status, ack)
	}
	return ack, err
}

func (d delivery) httpBody() (contentType, body string) {
	form := url.Values{}
	switch d.kind {
	case "events_api":
		return "application/json", encode(d.payload)
	case "interactive":
		form.Set("payload", encode(d.payload))
	default:
		for key := range d.payload {
			form.Set(key, str(d.payload, key))
		}
	}
	return "application/x-www-form-urlencoded", form.Encode()
}
