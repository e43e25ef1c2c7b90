package faketeams

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"
)

const (
	messageWait = 15 * time.Second
	invokeWait  = 5 * time.Second
)

// ErrNoAck means that the bot got an activity and let its time pass: 5 s for an invoke, else 15 s.
var ErrNoAck = errors.New("not answered in time")

var errNotSent = errors.New("the bot is not sent that message")

// DeliverTo sets the bot's messaging endpoint.
func (t *Teams) DeliverTo(url string, client *http.Client) {
	t.locked(func() { t.botURL, t.client = url, cmp.Or(client, http.DefaultClient) })
}

// invoke sends a click on a message, and settles the bot's answer under the lock.
func (t *Teams) invoke(user string, on Message, name string, value object, settle func(answer object) error) error {
	activity, err := t.reaction("invoke", user, on, value)
	if err != nil {
		return err
	}
	activity["name"] = name
	body, err := t.deliver(t.Token(), activity)
	if err != nil {
		return err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	var answer object
	if len(body) > 0 && json.Unmarshal(body, &answer) != nil {
		err = malformed("%.80q is not JSON", body)
	} else {
		err = settle(answer)
	}
	if err != nil {
		t.violate("the answer to %s: %v", name, err)
	}
	return err
}

func (t *Teams) deliver(token string, activity object) ([]byte, error) {
	status, body, err := t.postToBot(token, activity)
	if err == nil && status/100 != 2 {
		err = fmt.Errorf("the bot answered %d: %.200s", status, body)
	}
	return body, err
}

func (t *Teams) postToBot(token string, activity object) (status int, body []byte, err error) {
	t.mu.Lock()
	url, client := t.botURL, t.client
	t.mu.Unlock()
	if url == "" {
		return 0, nil, errors.New("DeliverTo was not called")
	}
	wait := messageWait
	if activity["type"] == "invoke" {
		wait = invokeWait
	}
	ctx, cancel := context.WithTimeout(context.Background(), wait)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, url, strings.NewReader(encode(activity)))
	if err != nil {
		return 0, nil, err
	}
	req.Header.Set("Content-Type", "application/json; charset=utf-8")
	if token != "" {
		req.Header.Set("Authorization", "Bearer "+token)
	}
	resp, err := client.Do(req)
	if errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("%s %s: %w", str(activity, "type"), str(activity, "name"), ErrNoAck)
		t.locked(func() { t.violate("%v", err) })
	}
	if err != nil {
		return 0, nil, err
	}
	defer resp.Body.Close()
	body, err = io.ReadAll(resp.Body)
	return resp.StatusCode, body, err
}
