package slack

import (
	"errors"
	"fmt"
	"time"

	slackapi "github.com/slack-go/slack"

	"hubbub/bot"
)

// caution is how long after a pause calls of its kind go one at a time. All that
// has waited wakes together, and would otherwise meet the limit together.
const caution = time.Minute

// pause is a 429.
type pause struct {
	until time.Time
	turn  chan struct{} // shared by all pauses of a kind
}

func (a *Adapter) lastPause(kind string) pause {
	stored, _ := a.pauses.Load(kind)
	last, _ := stored.(pause)
	return last
}

// call makes a Web API call unless Slack has asked for a pause in its kind, and
// translates its error.
func call[T any](a *Adapter, kind string, do func() (T, error)) (answer T, err error) {
	if last := a.lastPause(kind); time.Since(last.until) < caution {
		last.turn <- struct{}{}
		defer func() { <-last.turn }()
	}
	if until := a.lastPause(kind).until; time.Now().Before(until) {
		return answer, &bot.RateLimited{Until: until}
	}
	answer, err = do()
	if limited, ok := errors.AsType[*slackapi.RateLimitedError](err); ok {
		until := time.Now().Add(max(limited.RetryAfter, time.Second))
		if last, loaded := a.pauses.LoadOrStore(kind, pause{until, make(chan struct{}, 1)}); loaded && until.After(last.(pause).until) {
			a.pauses.Store(kind, pause{until, last.(pause).turn})
		}
		return answer, &bot.RateLimited{Until: until}
	}
	switch code := errorCode(err); code {
	case "", "internal_error", "fatal_error", "service_unavailable", "request_timeout", "ratelimited", "rate_limited":
		return answer, err
	case "invalid_auth", "not_authed", "token_revoked", "token_expired", "account_inactive":
		return answer, fmt.Errorf("%w (%s)", ErrBadToken, code) // not a refusal: messages wait for a new token
	case "not_in_channel", "channel_not_found":
		return answer, &bot.Refused{Reason: "I am not in that channel, or it does not exist (" + code + "): /invite me there"}
	case "missing_scope":
		return answer, &bot.Refused{Reason: "the Slack app lacks a scope for " + kind + ": update it from `hubbub manifest slack`"}
	default:
		return answer, &bot.Refused{Reason: "Slack answered " + code}
	}
}

func errorCode(err error) string {
	answer, _ := errors.AsType[slackapi.SlackErrorResponse](err)
	return answer.Err
}
