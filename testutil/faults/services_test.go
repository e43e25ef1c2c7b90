package faults

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"hubbub/testutil/fakemodel"
)

// A mishap befalls one call to a service.
type mishap string

const (
	throttled mishap = "429"
	failed    mishap = "500"
	lostReply mishap = "lost reply" // the call is carried out, and the connection dropped
)

var mishaps = []mishap{throttled, failed, lostReply}

func (m mishap) at(service string) string { return service + ": " + string(m) }

// flaky deals calls from a shuffled deck, which has one 429, and so many of each other mishap.
// A 429 is rare because it holds up all calls of its kind.
func (w *world) flaky(service string, next http.Handler, deckSize, each int) http.Handler {
	if !w.setting.flaky {
		return next
	}
	deck := append(slices.Repeat([]mishap{failed, lostReply}, each), throttled)
	deck = append(deck, make([]mishap, deckSize-len(deck))...)
	dice(service).Shuffle(len(deck), func(i, j int) { deck[i], deck[j] = deck[j], deck[i] })
	var calls atomic.Int64
	return http.HandlerFunc(func(reply http.ResponseWriter, r *http.Request) {
		var dealt mishap
		if r.Header.Get("Upgrade") == "" {
			dealt = deck[int(calls.Add(1))%len(deck)]
		}
		if dealt == "" {
			next.ServeHTTP(reply, r)
			return
		}
		switch w.tally.add(dealt.at(service)); dealt {
		case throttled:
			reply.Header().Set("Retry-After", "1")
			reply.WriteHeader(http.StatusTooManyRequests)
		case failed:
			reply.WriteHeader(http.StatusInternalServerError)
		case lostReply:
			next.ServeHTTP(httptest.NewRecorder(), r)
			panic(http.ErrAbortHandler)
		}
	})
}

var vagueRequest = regexp.MustCompile(`task=t(\d+) ` + vaguely)

// model knows the amount that a vague request means. Requests come in any order, so each has a fake of its own.
func (w *world) model(reply http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	found := vagueRequest.FindSubmatch(body)
	if err != nil || found == nil {
		reply.WriteHeader(http.StatusBadRequest)
		return
	}
	n, _ := strconv.Atoi(string(found[1]))
	fake := fakemodel.New("")
	fake.Script(fakemodel.CallTool("run_automation", fmt.Sprintf(`{"automation": "pay", "inputs": {"amount": %d}}`, amountOf(n))))
	r.Body = io.NopCloser(bytes.NewReader(body))
	fake.ServeHTTP(reply, r)
	w.wantNoViolations("the model", fake.Violations())
}

// wantNoViolations excuses only the acknowledgements that a dead, stalled or storeless node did not give.
func (w *world) wantNoViolations(fake string, violations []string) {
	violations = slices.DeleteFunc(violations, func(v string) bool {
		return strings.Contains(v, "not acknowledged within") || strings.Contains(v, "not answered in time")
	})
	if len(violations) > 0 {
		w.t.Errorf("%s objects %d times, first: %s", fake, len(violations), violations[0])
	}
}

// A call is an effect: a step that reached the target.
type call struct {
	Task, Run, Node string
	Amount          int
	step            string
	at              time.Time
}

// target logs every call as it arrives.
type target struct {
	mu    sync.Mutex
	calls map[string][]call // by task
}

func (t *target) ServeHTTP(_ http.ResponseWriter, r *http.Request) {
	c := call{step: path.Base(r.URL.Path)}
	if body, err := io.ReadAll(r.Body); err != nil || json.Unmarshal(body, &c) != nil {
		panic(http.ErrAbortHandler) // the node died mid-request
	}
	t.mu.Lock()
	c.at = time.Now()
	t.calls[c.Task] = append(t.calls[c.Task], c)
	t.mu.Unlock()
	if c.step == "hang" {
		<-r.Context().Done()
		return
	}
	time.Sleep(upTo(dice(c.Task+c.step), 150*time.Millisecond)) // so that kills land in the middle of steps
}

func (t *target) callsFor(task string) []call {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clone(t.calls[task])
}
