package slack_test

import (
	"testing"

	"hubbub/testutil/fakeslack"
	"hubbub/testutil/harness"
)

const (
	mention = "<@" + fakeslack.BotUserID + "> "
	ops     = harness.SlackChannel
)

var automations = harness.Setup{Automations: map[string]string{
	"notify": `
name: Notify
risk: read
inputs: [{name: text}]
steps: [{id: call, action: http, with: {url: "http://target.test/notify"}}]
report: "Sent [{{ inputs.text }}]"`,
	"restart-web": `
name: Restart Web
inputs: [{name: host}]
steps: [{id: call, action: http, with: {url: "http://target.test/restart/{{ inputs.host }}", method: POST}}]
report: Restarted {{ inputs.host }}.`,
}}

func inBothModes(t *testing.T, setup harness.Setup, test func(*testing.T, *harness.Chat)) {
	for _, mode := range []harness.Platform{harness.Slack, harness.SlackHTTP} {
		t.Run(string(mode), func(t *testing.T) { harness.Run(t, setup, test, mode) })
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// write posts raw markup in #ops, in the chat's thread or as the head of a new one.
func write(t *testing.T, c *harness.Chat, user, markup string) fakeslack.Message {
	t.Helper()
	m, err := c.Slack().Say(user, ops, c.Thread, markup)
	must(t, err)
	if c.Thread == "" {
		c.Thread = m.TS
	}
	c.Settle()
	return m
}
