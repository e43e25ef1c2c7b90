package spec_test

import (
	"slices"
	"strings"
	"testing"

	"hubbub/hub/input"
)

func withInputs(inputs string) string {
	return "name: Report\ninputs: [" + inputs + "]\nsteps:\n" + oneStep
}

func TestAnUnlistedChoiceAcceptsNothing(t *testing.T) {
	a := mustParse(t, withInputs(`{name: zone}, {name: note},
  {name: host, default: web-1, optionsFrom: {action: shell, with: {command: [hosts, "{{ inputs.zone }}", "{{ secrets.PAGER_KEY }}"]}}}`))
	host := a.Inputs[2]
	if host.Type != input.Choice || !host.Unlisted() || !slices.Equal(host.Source.Needs(), []string{"zone"}) {
		t.Errorf("got %+v, which needs %q", host, host.Source.Needs())
	}
	if values, _, _ := input.Resolve(a.Inputs, map[string]any{"host": "web-2"}, input.Context{}); values["host"] != nil {
		t.Errorf("it took %v", values["host"])
	}
}

func TestFaultsOfLiveListsAndSecrets(t *testing.T) {
	from := func(source string) string { return "{name: host, optionsFrom: {" + source + "}}" }
	for inputs, want := range map[string]string{
		from(`action: shel`):                                                                         "unknown action",
		from(`action: wait, with: {for: 1s}`):                                                        "only in a run",
		from(`action: chat.post, with: {text: hi}`):                                                  "only in a run",
		from(`action: http, with: {url: "https://a.test", method: DELETE}`):                          "may change something",
		from(`action: shell, with: {command: ["{{ run.dir }}"]}`):                                    "before there is a run",
		from(`action: shell, with: {run: ls}, pick: secrets.PAGER_KEY`):                              "sees only output",
		from(`action: shell, with: {command: ["{{ inputs.zone }}"]}`) + ", {name: zone}":             "there is no inputs.zone",
		"{name: key, secret: true}, " + from(`action: shell, with: {command: ["{{ inputs.key }}"]}`): "only steps can read key",
		`{name: host, options: [a], optionsFrom: {action: shell, with: {run: ls}}}`:                  "in place of options",
		`{name: key, secret: true, type: number}`:                                                    "a single `type: text`",
		`{name: key, secret: true, default: abcd}`:                                                   "has no default",
	} {
		if _, faults := parse(withInputs(inputs)); faults.Err() == nil || !strings.Contains(faults.Err().Error(), want) {
			t.Errorf("%s gave %v, want %q", inputs, faults.Err(), want)
		}
	}
}
