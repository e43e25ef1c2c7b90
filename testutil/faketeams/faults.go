package faketeams

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"strconv"
	"time"
)

// The operations, wherever a method's name is asked for.
const (
	Metadata           = "metadata"
	Keys               = "keys"
	Token              = "token"
	CreateConversation = "createConversation" // a personal chat, or a thread with its first message
	Send               = "send"
	Update             = "update"
	Delete             = "delete"
	Member             = "member"
	Members            = "members"
	Download           = "download"
	Upload             = "upload"
	Graph              = "graph"
)

// inFlight is how long after a 429 other calls may still arrive that were already on their way.
const inFlight = 250 * time.Millisecond

// traffic is what has happened, and is to happen, to the calls of one operation.
type traffic struct {
	calls        int
	failures     int
	failure      refusal
	lostReplies  int
	limitedUntil time.Time
	refusedAt    map[string]time.Time // the first 429 of the current limit, by URL
}

type refusal struct {
	status        int
	code, message string
	mistake       bool // the bot should have known
	wait          time.Duration
}

func (r refusal) Error() string { return r.code + ": " + r.message }

func malformed(format string, args ...any) error {
	return refusal{status: http.StatusBadRequest, code: "BadArgument", message: fmt.Sprintf(format, args...), mistake: true}
}

func notFound(code string) error { return refusal{status: http.StatusNotFound, code: code} }

func forbidden(code string) error { return refusal{status: http.StatusForbidden, code: code} }

func throttled(wait time.Duration) refusal {
	return refusal{status: http.StatusTooManyRequests, code: "Throttled", wait: wait}
}

// RateLimit answers an operation with 429 from now until d has passed.
// The same call again before the Retry-After is over is a violation.
func (t *Teams) RateLimit(operation string, d time.Duration) {
	t.locked(func() {
		tr := t.trafficOf(operation)
		tr.limitedUntil, tr.refusedAt = time.Now().Add(d), map[string]time.Time{}
	})
}

// EnforceRateTiers applies the published limits on sending to a channel or chat from now on.
// Passing one is a violation.
func (t *Teams) EnforceRateTiers() { t.locked(func() { t.sent = map[string][]time.Time{} }) }

// Fail refuses the next calls of an operation without carrying them out. The failure is an HTTP
// status, such as "503", or the code of a 403, such as "MessageWritesBlocked". Zero times ends it.
func (t *Teams) Fail(operation string, times int, failure string) {
	t.locked(func() {
		tr := t.trafficOf(operation)
		tr.failures, tr.failure = times, refusal{status: http.StatusForbidden, code: failure}
		if status, err := strconv.Atoi(failure); err == nil {
			tr.failure = refusal{status: status, code: "ServiceError"}
		}
	})
}

// LoseReply carries out the next calls of an operation but answers them with a 502.
func (t *Teams) LoseReply(operation string, times int) {
	t.locked(func() { t.trafficOf(operation).lostReplies = times })
}

// Calls counts the calls of an operation, refused ones included.
func (t *Teams) Calls(operation string) int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.trafficOf(operation).calls
}

func (t *Teams) trafficOf(operation string) *traffic {
	if t.traffic[operation] == nil {
		t.traffic[operation] = &traffic{}
	}
	return t.traffic[operation]
}

type request struct {
	*http.Request
	body        []byte
	permissions []string // in its token
}

// route serves an operation under the lock. It answers with bytes as they are, and anything else as JSON.
func (t *Teams) route(pattern, operation, audience string, serve func(*request) (any, error)) {
	t.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return
		}
		var reply any
		var refused refusal
		t.locked(func() {
			reply, err = t.withFaults(operation, audience, &request{Request: r, body: body}, serve)
			if errors.As(err, &refused) && refused.mistake {
				t.violate("%s: %v", operation, err)
			}
		})
		if content, raw := reply.([]byte); raw && err == nil {
			_, _ = w.Write(content)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		if err != nil {
			reply = object{"error": object{"code": refused.code, "message": refused.message}}
			if operation == Token {
				reply = object{"error": refused.code, "error_description": refused.message}
			} else if refused.code == "MessageWritesBlocked" { // which comes from another service, in a shape of its own
				reply = object{"errorCode": 209, "message": encode(object{"subCode": refused.code})}
			}
			if refused.wait > 0 {
				w.Header().Set("Retry-After", fmt.Sprint(math.Ceil(refused.wait.Seconds())))
			}
			w.WriteHeader(refused.status)
		}
		_, _ = io.WriteString(w, encode(reply))
	})
}

func (t *Teams) withFaults(operation, audience string, r *request, serve func(*request) (any, error)) (any, error) {
	tr := t.trafficOf(operation)
	tr.calls++
	if err := t.authorize(r, audience); err != nil {
		return nil, err
	}
	if wait := time.Until(tr.limitedUntil); wait > 0 {
		call := r.URL.Path
		if operation == CreateConversation {
			call += string(r.body) // which is what names the place
		}
		tr.refusedAt[call] = cmp.Or(tr.refusedAt[call], time.Now())
		if time.Since(tr.refusedAt[call]) > inFlight {
			t.violate("%s: called %v before its Retry-After was over", operation, wait)
		}
		return nil, throttled(wait)
	}
	if tr.failures > 0 {
		tr.failures--
		return nil, tr.failure
	}
	reply, err := serve(r)
	if err == nil && tr.lostReplies > 0 {
		tr.lostReplies--
		return nil, refusal{status: http.StatusBadGateway, code: "ServiceError"}
	}
	return reply, err
}

var sendsPerWindow = map[time.Duration]int{time.Second: 7, 2 * time.Second: 8, 30 * time.Second: 60, time.Hour: 1800}

// AtSendLimit reports whether some channel or chat could not take another message now.
func (t *Teams) AtSendLimit() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	for channel := range t.sent {
		if t.sendWait(channel) > 0 {
			return true
		}
	}
	return false
}

func (t *Teams) sendWait(channel string) (wait time.Duration) {
	sent := t.sent[channel]
	for window, most := range sendsPerWindow {
		if len(sent) >= most {
			wait = max(wait, time.Until(sent[len(sent)-most].Add(window)))
		}
	}
	return wait
}

// countSend goes by channel, not by thread, as Microsoft's limits do.
func (t *Teams) countSend(channel string) error {
	if wait := t.sendWait(channel); wait > 0 {
		t.violate("more sends to %s than its limits allow, %v too early", channel, wait)
		return throttled(wait)
	}
	if t.sent != nil {
		t.sent[channel] = append(t.sent[channel], time.Now())
	}
	return nil
}
