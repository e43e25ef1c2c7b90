package deliver_test

import (
	"net/http"
	"testing"

	"hubbub/testutil/harness"
)

const (
	restart = `
name: Restart Web
inputs: [{name: host}]
steps: [{id: call, action: http, with: {url: "http://target.test/restart", method: POST}}]
report: Restarted {{ inputs.host }}.
`
	request = "run job host=web-3"
)

// inBothModes gives the bot one automation, whose id is job.
func inBothModes(t *testing.T, job string, test func(*testing.T, *harness.Chat)) {
	for _, mode := range []harness.Platform{harness.Slack, harness.SlackHTTP} {
		t.Run(string(mode), func(t *testing.T) {
			harness.Run(t, harness.Setup{Automations: map[string]string{"job": job}}, test, mode)
		})
	}
}

func startIn(t *testing.T, c *harness.Chat, channel string) {
	t.Helper()
	reply := c.API("ana", "POST /runs", `{"automation": "job", "inputs": {"host": "web-3"}, "channel": "slack:`+channel+`"}`)
	if reply.Status >= http.StatusMultipleChoices {
		t.Fatal(reply.Body)
	}
}

// wantIn reads the next message, which must be in this channel.
func wantIn(t *testing.T, c *harness.Chat, channel string, parts ...string) harness.Message {
	t.Helper()
	m := c.In("").Want(parts...)
	for _, posted := range c.Slack().Messages() {
		if posted.Channel == channel && posted.Raw == m.Raw {
			return m
		}
	}
	t.Fatalf("%q is not in %s", m.Text, channel)
	return m
}
