package slack

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	slackapi "github.com/slack-go/slack"

	"hubbub/bot"
)

const maxPayload = 4 << 20

// Handler serves /slack/events. It needs the signing secret.
func (a *Adapter) Handler(sink bot.Sink) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := a.verified(w, r)
		if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
			http.Error(w, "the body is over the limit of 4 MiB", http.StatusRequestEntityTooLarge)
			return
		} else if err != nil {
			http.Error(w, "the signature is missing, stale, or not made with slack.signingSecret", http.StatusUnauthorized)
			return
		}
		ctx := context.WithoutCancel(r.Context())
		answer, afterAck, err := a.dispatch(ctx, sink, r.Header.Get("Content-Type"), body)
		status := http.StatusOK
		switch {
		case errors.Is(err, errMalformed):
			w.Header().Set("X-Slack-No-Retry", "1")
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		case errors.Is(err, errUnsaved):
			status = http.StatusServiceUnavailable
		case err != nil:
			slog.Error("an event could not be stored, so Slack will send it again", "error", err)
			http.Error(w, "the event could not be stored", http.StatusServiceUnavailable)
			return
		}
		if len(answer) > 0 {
			w.Header().Set("Content-Type", "application/json")
		}
		if afterAck != nil {
			w.Header().Set("Connection", "close") // or Slack's next request would wait behind it
		}
		w.Header().Set("Content-Length", strconv.Itoa(len(answer)))
		w.WriteHeader(status)
		_, _ = w.Write(answer)
		if afterAck != nil {
			_ = http.NewResponseController(w).Flush() // if Slack has hung up, the person is still owed an answer
			afterAck(ctx)
		}
	})
}

func (a *Adapter) verified(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	verifier, err := slackapi.NewSecretsVerifier(r.Header, a.config.SigningSecret)
	if err != nil {
		return nil, err
	}
	var body bytes.Buffer
	body.Grow(int(min(max(r.ContentLength, 0), 64<<10)) + bytes.MinRead) // the length is only a claim so far
	if _, err := body.ReadFrom(io.TeeReader(http.MaxBytesReader(w, r.Body, maxPayload), &verifier)); err != nil {
		return nil, err
	}
	return body.Bytes(), verifier.Ensure()
}

var errMalformed = errors.New("the body is not a Slack event, interaction or command")

func (a *Adapter) dispatch(ctx context.Context, sink bot.Sink, contentType string, body []byte) (answer []byte, afterAck func(context.Context), err error) {
	if !strings.HasPrefix(contentType, "application/x-www-form-urlencoded") {
		var event eventPayload
		if json.Unmarshal(body, &event) != nil {
			if event.Type == "event_callback" {
				return nil, nil, nil // an event of another shape, and failures count against the app
			}
			return nil, nil, errMalformed
		}
		if event.Type == "url_verification" {
			answer, err = json.Marshal(map[string]string{"challenge": event.Challenge})
			return answer, nil, err
		}
		afterAck, err = a.onEvent(ctx, sink, event)
		return nil, afterAck, err
	}
	var reply *ack
	var interaction interactionPayload
	switch form, _ := url.ParseQuery(string(body)); {
	case form.Has("ssl_check"):
	case form.Has("command") && form.Get("user_id") != "" && form.Get("channel_id") != "":
		reply = a.onCommand(ctx, sink, commandPayload{form.Get("text"), form.Get("user_id"), form.Get("channel_id"), form.Get("trigger_id")})
	case json.Unmarshal([]byte(form.Get("payload")), &interaction) == nil:
		reply, afterAck, err = a.onInteraction(ctx, sink, interaction)
	default:
		return nil, nil, errMalformed
	}
	if reply != nil {
		answer, err = json.Marshal(reply)
	}
	return answer, afterAck, err
}
