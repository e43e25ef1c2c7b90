package slack

import (
	"bytes"
	"context"
	jsonv1 "encoding/json"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"io"
	"net/http"
	"strconv"
	"time"

	slackapi "github.com/slack-go/slack"

	"hubbub/bot"
)

type chatRequest struct {
	Channel     string `json:"channel"`
	Thread      string `json:"thread_ts,omitzero"`
	TS          string `json:"ts,omitzero"`
	User        string `json:"user,omitzero"`
	Parse       string `json:"parse,omitzero"` // only chat.update does not default to none
	UnfurlLinks *bool  `json:"unfurl_links,omitzero"`
	UnfurlMedia *bool  `json:"unfurl_media,omitzero"`

	Text   string           `json:"text"`
	Blocks []slackapi.Block `json:"blocks"`
}

// lenient replaces what is not UTF-8, and reads omitempty as slack-go means it.
var lenient = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true), jsonv1.OmitEmptyWithLegacySemantics(true))

// chat calls one of the chat.* methods with a card, and returns the message's ts.
// slack-go's own calls decode the whole message that Slack echoes, which took a
// tenth of all the CPU of a task.
func (a *Adapter) chat(ctx context.Context, method string, m bot.Outgoing, args chatRequest) (string, error) {
	if m.Progress {
		if err := a.limits.of(method).admitProgress(); err != nil {
			return "", err
		}
	}
	args.Text, args.Blocks = fallback(m.Card), blocks(m.Card, m.Tag)
	body, err := json.Marshal(&args, lenient)
	if err != nil {
		return "", err
	}
	return a.call(ctx, method, func() (string, error) {
		request, err := http.NewRequestWithContext(ctx, http.MethodPost, a.config.APIURL+method, bytes.NewReader(body))
		if err != nil {
			return "", err
		}
		request.Header.Set("Authorization", "Bearer "+a.config.BotToken)
		request.Header.Set("Content-Type", "application/json; charset=utf-8")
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
	body := io.LimitReader(response.Body, maxPayload)
	defer func() { _, _ = io.Copy(io.Discard, body) }() // so that the connection is used again
	switch {
	case response.StatusCode == http.StatusTooManyRequests:
		seconds, _ := strconv.Atoi(response.Header.Get("Retry-After")) // without one, call waits a second
		return "", &slackapi.RateLimitedError{RetryAfter: time.Duration(seconds) * time.Second}
	case response.StatusCode != http.StatusOK:
		return "", slackapi.StatusCodeError{Code: response.StatusCode, Status: response.Status}
	}
	var answer struct {
		OK    bool   `json:"ok"`
		Error string `json:"error"`
		TS    string `json:"ts"`
	}
	if err := json.UnmarshalRead(body, &answer, lenient); err != nil || answer.OK {
		return answer.TS, err
	}
	return "", slackapi.SlackErrorResponse{Err: answer.Error}
}
