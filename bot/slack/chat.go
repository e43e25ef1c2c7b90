package slack

import (
	"context"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/v1"
	slackapi "github.com/slack-go/slack"

	"hubbub/bot"
)

// chat calls one of the chat.* methods with a card, and returns the message's ts.
// slack-go's own calls decode the whole message that Slack echoes, which took a
// tenth of all the CPU of a task.
func (a *Adapter) chat(ctx context.Context, method string, m bot.Outgoing, form url.Values) (string, error) {
	drawn, err := json.Marshal(blocks(m.Card, m.Tag))
	if err != nil {
		return "", err
	}
	form.Set("text", fallback(m.Card))
	form.Set("blocks", string(drawn))
	if form.Get("thread_ts") == "" {
		form.Del("thread_ts")
	}
	return call(a, method, func() (string, error) {
		request, err := http.NewRequestWithContext(ctx, http.MethodPost, a.config.APIURL+method, strings.NewReader(form.Encode()))
		if err != nil {
			return "", err
		}
		request.Header.Set("Authorization", "Bearer "+a.config.BotToken)
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		response, err := a.client.Do(request)
		if err != nil {
			return "", err
		}
		defer response.Body.Close()
		return readTS(response)
	})
}

// readTS fails with slack-go's error types, as every other call does.
func readTS(response *http.Response) (string, error) {
	body, err := io.ReadAll(io.LimitReader(response.Body, maxPayload))
	switch {
	case response.StatusCode == http.StatusTooManyRequests:
		seconds, _ := strconv.Atoi(response.Header.Get("Retry-After")) // without one, call waits a second
		return "", &slackapi.RateLimitedError{RetryAfter: time.Duration(seconds) * time.Second}
	case response.StatusCode != http.StatusOK:
		return "", slackapi.StatusCodeError{Code: response.StatusCode, Status: response.Status}
	case err != nil:
		return "", err
	}
	var answer struct {
		OK    bool   `json:"ok"`
		Error string `json:"error"`
		TS    string `json:"ts"`
	}
	if err := json.Unmarshal(body, &answer); err != nil || answer.OK {
		return answer.TS, err
	}
	return "", slackapi.SlackErrorResponse{Err: answer.Error}
}
