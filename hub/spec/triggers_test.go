package spec_test

import (
	"fmt"
	"strings"
	"testing"

	"hubbub/hub/builtin"
	"hubbub/hub/spec"
)

func TestTriggersAreCheckedByLine(t *testing.T) {
	const head = "name: Report\ninputs: [{name: month, type: month}]\nsteps: [{action: wait, with: {for: 1s}}]\n"
	world := spec.World{Actions: builtin.Actions(nil), Secrets: []string{"HOOK_KEY"}, CheckName: func(string) error { return nil }}
	for trigger, want := range map[string]string{
		"schedule:":                                     "4 schedule is empty",
		"schedule:\n  timezone: UTC":                    "4 a schedule needs a cron",
		"schedule:\n  cron: 0 9 * *":                    "5 \"0 9 * *\" is not a cron",
		"schedule:\n  timezone: Mars":                   "5 \"Mars\" is not a time zone",
		"schedule:\n  notify: never":                    "5 notify is always or failure",
		"schedule:\n  channel: '#ops'":                  "5 \"#ops\" is not a channel",
		"schedule: {cron: '@daily'}":                    "4 nobody is there to ask for month",
		"schedule:\n  inputs:\n    month: soon":         "6 month: ",
		"schedule: {cron: '@hourly'}":                   "4 no one person is the owner, so the schedule acts as the automation",
		"allow: [ops]\nwebhook: {secret: HOOK_KEY}":     "5 no one person is the owner, so the webhook stays disarmed",
		"webhook: {notify: always}":                     "4 a webhook needs a secret",
		"webhook:\n  secret: HOOK":                      "5 the config has no secret",
		"webhook:\n  threadKey: '{{ secrets.HOOK }}'":   "5 there is no secrets here",
		"webhook:\n  inputs:\n    month: '{{ bdy.m }}'": "6 there is no bdy here",
	} {
		_, faults := spec.Parse(spec.Source{Path: "/report.yaml", Text: []byte(head + trigger)}, "report.yaml", world)
		var got strings.Builder
		for _, fault := range faults {
			fmt.Fprintln(&got, fault.Line, fault.Message)
		}
		if !strings.Contains(got.String(), want) {
			t.Errorf("%q gave\n%swant %q", trigger, got.String(), want)
		}
	}
}
