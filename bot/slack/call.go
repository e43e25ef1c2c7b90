package slack

import (
	"context"
	"errors"
	"fmt"
	"time"

	slackapi "github.com/slack-go/slack"

	"hubbub/bot"
	"hubbub/store"
)

// call makes a Web API call unless Slack has asked for a pause in its method, and
// translates its error.
func (a *Adapter) call[T any](ctx context.Context, method string, do func() (T, error)) (answer T, err error) {
	limit := a.limits.of(method)
	taken, err := limit.enter(ctx)
	if err != nil {
		return answer, err
	}
	defer limit.calls.Release(taken)
	if err := store.LeaseOf(ctx).Err(); err != nil { // the node may have stalled while the call waited its turn
		return answer, err
	}
	if answer, err = do(); err == nil {
		return answer, nil
	}
	if wait, limited := retryAfter(err); limited {
		return answer, a.limits.pause(ctx, method, wait)
	}
	switch code := errorCode(err); code {
	case "", "internal_error", "fatal_error", "service_unavailable", "request_timeout",
		"team_added_to_org", "org_login_required": // while a workspace moves into an organisation
		return answer, err
	case "invalid_auth", "not_authed", "token_revoked", "token_expired", "account_inactive":
		return answer, fmt.Errorf("%w (%s)", ErrBadToken, code) // not a refusal: messages wait for a new token
	case "not_in_channel", "channel_not_found":
		return answer, &bot.Refused{Reason: "I am not in that channel, or it does not exist (" + code + "): /invite me there"}
	case "missing_scope":
		return answer, &bot.Refused{Reason: "the Slack app lacks a scope for " + method + ": update it from `hubbub manifest slack`"}
	default:
		return answer, &bot.Refused{Reason: "Slack answered " + code}
	}
}

// retryAfter recognises a rate limit, which can also come as an error code without a time.
func retryAfter(err error) (wait time.Duration, limited bool) {
	if answer, ok := errors.AsType[*slackapi.RateLimitedError](err); ok {
		return max(answer.RetryAfter, time.Second), true
	}
	code := errorCode(err)
	return 5 * time.Second, code == "ratelimited" || code == "rate_limited"
}

func errorCode(err error) string {
	answer, _ := errors.AsType[slackapi.SlackErrorResponse](err)
	return answer.Err
}

func refused(err error) bool {
	_, is := errors.AsType[*bot.Refused](err)
	return is
}
