package faults

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"
)

type restRun struct {
	ID, Status string
	Approvals  []struct{ ApprovalID string }
}

// rest makes a call such as "GET /runs/ID". After a 5xx the caller cannot know whether it took effect.
func (k *task) rest(person, call, body string, into *restRun) (answer, string) {
	ctx, cancel := context.WithTimeout(k.ctx, 5*time.Second)
	defer cancel()
	method, path, _ := strings.Cut(call, " ")
	request, err := http.NewRequestWithContext(ctx, method, botURL+"/api/v2"+path, strings.NewReader(body))
	if err != nil {
		return unanswered, err.Error()
	}
	request.Header.Set("Authorization", "Bearer "+person+"-token")
	request.Header.Set("Idempotency-Key", k.name)
	response, err := k.world.client.Do(request)
	if err != nil {
		return unanswered, err.Error()
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	switch {
	case err != nil || response.StatusCode >= http.StatusInternalServerError:
		return unanswered, response.Status + string(text)
	case response.StatusCode >= http.StatusBadRequest:
		return refused, string(text)
	}
	k.world.ok(json.Unmarshal(text, into))
	return accepted, ""
}

func (k *task) askOverREST() {
	site := ""
	if k.site != "" {
		site = fmt.Sprintf(`, "site": %q`, k.site)
	}
	body := fmt.Sprintf(`{"automation": %q, "channel": %q, "inputs": {"task": %q, "amount": %d%s}}`,
		k.automation, k.chat.channel(k.desk), k.name, amountOf(k.number), site)
	await(k.ctx, func() bool {
		got, words := k.rest(robot, "POST /runs", body, &k.run)
		if got == refused {
			k.world.t.Errorf("%s was refused: %s", k.name, words)
		}
		return got != unanswered
	})
}

func (k *task) overRESTTry(a act) try {
	if len(k.run.Approvals) == 0 {
		return nil
	}
	call := "POST /runs/" + k.run.ID + "/approvals/" + k.run.Approvals[0].ApprovalID
	body := fmt.Sprintf(`{"decision": %q}`, strings.ToLower(a.verb))
	switch a.verb {
	case edit:
		body = fmt.Sprintf(`{"decision": "approve", "modifiedInput": {"amount": %d}}`, a.amount)
	case stop:
		a.who, call, body = robot, "POST /runs/"+k.run.ID+"/stop", ""
	}
	return func() (answer, string) { return k.rest(a.who, call, body, new(restRun)) }
}

func (k *task) readStatus() {
	await(k.ctx, func() bool {
		got, _ := k.rest(robot, "GET /runs/"+k.run.ID, "", &k.run)
		return got != unanswered
	})
	k.status = k.run.Status
}
