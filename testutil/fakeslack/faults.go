package fakeslack

import (
	"math"
	"net/http"
	"slices"
	"strconv"
	"time"
)

// ResponseURL stands for posts to any response_url, wherever a method's name is asked for.
const ResponseURL = "response_url"

// inFlight is how long after a 429 other calls may still arrive that were already on their way.
const inFlight = 250 * time.Millisecond

// traffic is what has happened, and is to happen, to the calls of one method.
type traffic struct {
	calls        int
	throttled    int
	failures     int
	failure      error
	lostReplies  int
	delay        time.Duration
	limitedUntil time.Time
	refusedAt    time.Time              // the first 429 of the current limit
	admitted     map[string][]time.Time // by channel; "" is the workspace
}

type httpStatus int

func (h httpStatus) Error() string { return http.StatusText(int(h)) }

// retryAfter is a 429 and its wait in seconds.
type retryAfter int

func (retryAfter) Error() string { return "ratelimited" }

// tier allows so many calls in any window. Long windows leave room for the bursts Slack tolerates.
type tier struct {
	calls  int
	window time.Duration
}

func perMinute(calls int) tier { return tier{calls, time.Minute} }

var postsPerChannel = tier{5, 5 * time.Second}

// RateLimit answers a method with 429 from now until d has passed.
// Calling again before the Retry-After is over is a violation.
func (s *Slack) RateLimit(method string, d time.Duration) {
	s.locked(func() { s.trafficOf(method).limitUntil(time.Now().Add(d)) })
}

// EnforceRateTiers applies Slack's published rate limits from now on.
func (s *Slack) EnforceRateTiers() { s.locked(func() { s.tiered = true }) }

// Fail refuses the next calls of a method without carrying them out. The failure is a Slack
// error code, such as "internal_error", or an HTTP status, such as "503". Zero times ends it.
func (s *Slack) Fail(method string, times int, failure string) {
	s.locked(func() {
		t := s.trafficOf(method)
		t.failures, t.failure = times, refusal(failure)
		if status, err := strconv.Atoi(failure); err == nil {
			t.failure = httpStatus(status)
		}
	})
}

// LoseReply carries out the next calls of a method but answers them with a 500.
func (s *Slack) LoseReply(method string, times int) {
	s.locked(func() { s.trafficOf(method).lostReplies = times })
}

// Delay makes each call of a method take this long.
func (s *Slack) Delay(method string, d time.Duration) {
	s.locked(func() { s.trafficOf(method).delay = d })
}

// Calls counts the calls of a method, refused ones included.
func (s *Slack) Calls(method string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.trafficOf(method).calls
}

// Throttled counts the calls of a method that got a 429.
func (s *Slack) Throttled(method string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.trafficOf(method).throttled
}

func (s *Slack) trafficOf(method string) *traffic {
	if s.traffic[method] == nil {
		s.traffic[method] = &traffic{admitted: map[string][]time.Time{}}
	}
	return s.traffic[method]
}

func (s *Slack) withFaults(method string, args object, serve func(object) (object, error)) (object, error) {
	t := s.trafficOf(method)
	t.calls++
	if m, ok := methods[method]; ok && s.tiered {
		if method == "chat.postMessage" {
			t.admit(str(args, "channel"), postsPerChannel)
		}
		t.admit("", m.tier)
	}
	if wait := time.Until(t.limitedUntil); wait > 0 {
		t.throttled++
		seconds := math.Ceil(wait.Seconds())
		if t.refusedAt.IsZero() {
			t.refusedAt = time.Now()
		} else if time.Since(t.refusedAt) > inFlight {
			s.violate("%s: called %v before its Retry-After was over", method, wait)
		}
		return nil, retryAfter(seconds)
	}
	if t.failures > 0 {
		t.failures--
		return nil, t.failure
	}
	result, err := serve(args)
	if err == nil && t.lostReplies > 0 {
		t.lostReplies--
		return nil, httpStatus(http.StatusInternalServerError)
	}
	return result, err
}

// admit counts a call against a tier, or starts a limit if the tier is used up.
func (t *traffic) admit(key string, limit tier) {
	now := time.Now()
	if now.Before(t.limitedUntil) {
		return
	}
	recent := slices.DeleteFunc(t.admitted[key], func(at time.Time) bool { return now.Sub(at) >= limit.window })
	if len(recent) < limit.calls {
		recent = append(recent, now)
	} else {
		t.limitUntil(recent[0].Add(limit.window))
	}
	t.admitted[key] = recent
}

func (t *traffic) limitUntil(end time.Time) { t.limitedUntil, t.refusedAt = end, time.Time{} }
