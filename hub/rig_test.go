package hub_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"hubbub/testutil/harness"
)

// A rig is a whole bot, driven through REST, whose main automation is `job`.
type rig struct {
	*harness.Chat
	t *testing.T
}

// call is a step that posts to the target's /ID, with any more keys.
func call(id string, keys ...string) string {
	return fmt.Sprintf("- {id: %s, action: http, with: {method: POST, url: 'http://target.test/%[1]s'}, %s}", id, strings.Join(keys, ", "))
}

func nap(length string) string { return "- {id: nap, action: wait, with: {for: " + length + "}}" }

// job is an automation with these keys and steps.
func job(keys string, steps ...string) string {
	return "name: Job\n" + keys + "\nsteps:\n" + strings.Join(steps, "\n")
}

func policy(keys string) string { return "policies: {default: {" + keys + "}}" }

func play(t *testing.T, automation, config string, test func(rig)) {
	t.Helper()
	setup := harness.Setup{Automations: map[string]string{"job": automation}, Config: config}
	harness.Run(t, setup, func(t *testing.T, c *harness.Chat) { test(rig{c, t}) })
}

// request has Ana ask for the job, with the members of its inputs as JSON.
func (r rig) request(inputs ...string) harness.Reply {
	r.t.Helper()
	return r.API("ana", "POST /runs", `{"automation": "job", "inputs": {`+strings.Join(inputs, ",")+`}}`)
}

// start returns the run once it has got as far as it can.
func (r rig) start(inputs ...string) harness.RunRef {
	r.t.Helper()
	return r.want(r.request(inputs...).Want(http.StatusCreated).Run())
}

// want checks that the run's JSON holds each of the parts, and returns it as it stands.
func (r rig) want(run harness.RunRef, parts ...string) harness.RunRef {
	r.t.Helper()
	return r.API("ana", "GET "+run.Path(), "").Want(http.StatusOK, parts...).Run()
}

func (r rig) approve(person string, run harness.RunRef) harness.Reply {
	r.t.Helper()
	return r.API(person, "POST "+run.ApprovalPath(), `{"decision": "approve"}`)
}

func (r rig) edit(person string, run harness.RunRef, changes string) harness.Reply {
	r.t.Helper()
	return r.API(person, "POST "+run.ApprovalPath(), `{"decision": "approve", "modifiedInput": `+changes+`}`)
}

func (r rig) control(person string, run harness.RunRef, verb string) harness.Reply {
	r.t.Helper()
	return r.API(person, "POST "+run.Path()+"/"+verb, "")
}

// race makes n calls at once, and counts their statuses.
func race(n int, do func(i int) harness.Reply) map[int]int {
	replies, statuses := make([]harness.Reply, n), map[int]int{}
	var racers sync.WaitGroup
	for i := range n {
		racers.Go(func() { replies[i] = do(i) })
	}
	racers.Wait()
	for _, reply := range replies {
		statuses[reply.Status]++
	}
	return statuses
}

// These tell a run's status from its steps' by the field that follows it.
const (
	running   = `"status":"running","requester"`
	awaiting  = `"status":"awaiting_approval","requester"`
	paused    = `"status":"paused","requester"`
	completed = `"status":"completed","requester"`
	failed    = `"status":"failed","requester"`
	stopped   = `"cancelReason":"stopped"`
)

func step(id, status string) string { return fmt.Sprintf(`"id":%q,"status":%q`, id, status) }

func errorType(name string) string { return fmt.Sprintf(`"errorType":%q`, name) }
