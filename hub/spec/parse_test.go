package spec_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"hubbub/hub/builtin"
	"hubbub/hub/data"
	"hubbub/hub/people"
	"hubbub/hub/spec"
	"hubbub/hub/yamlfile"
)

var world = spec.World{
	Actions: builtin.Actions(nil), Secrets: []string{"PAGER_KEY"}, Policies: []string{"production"},
	CheckName: people.Config{Groups: map[string][]string{"managers": nil}}.CheckName,
}

// head takes three lines, so that a case's own text starts on line 4.
const head = `name: Report
inputs: [{name: month}, {name: dry-run, type: boolean}, {name: zone, options: [eu, us]}]
steps:
`

const oneStep = "- {id: build, action: shell, with: {run: make}}\n"

func parse(text string) (*spec.Automation, yamlfile.Faults) {
	return spec.Parse(spec.Source{Path: "/automations/report.yaml", Text: []byte(text)}, "report.yaml", world)
}

func mustParse(t *testing.T, text string) *spec.Automation {
	t.Helper()
	a, faults := parse(text)
	if err := faults.Err(); err != nil {
		t.Fatal(err)
	}
	return a
}

func TestANameAndStepsAreEnough(t *testing.T) {
	a := mustParse(t, "Name: Tidy\nSTEPS: [{Action: Shell, With: {Run: make clean}, approval: }]")
	if step := a.Steps[0]; a.ID != "report" || a.Risk != spec.Destructive || step.ID != "step1" || step.Action != "shell" || step.Approval == nil {
		t.Errorf("got %+v", a)
	}
}

func TestFaultsHaveFileAndLine(t *testing.T) {
	for _, c := range []struct {
		text string
		line int
		want string
	}{
		{"steps:\n" + oneStep, 1, "name is required"},
		{head, 3, "from 1 to 1000 steps"},
		{head + strings.Repeat("- {action: wait}\n", 1001), 3, "from 1 to 1000 steps"},
		{head + oneStep + oneStep, 5, `already has the id "build"`},
		{head + oneStep + "approvals: {}", 5, `did you mean "approval"?`},
		{head + oneStep + "risk: low", 5, "not a risk"},
		{head + oneStep + "allow: []", 5, "allow is empty"},
		{head + oneStep + "allow: [manager]", 5, `did you mean "managers"?`},
		{head + oneStep + "policies: [prodution]", 5, `did you mean "production"?`},
		{head + oneStep + "approval: {count: 0}", 5, "a whole number from 1"},
		{head + oneStep + "approval: {channel: '#ops'}", 5, "not a channel"},
		{head + oneStep + "approval: {when: inputs.mnth == 1}", 5, `no inputs.mnth: did you mean "month"?`},
		{head + oneStep + "confirm: '{{ steps.build.output.stdout }}'", 5, "has not run by then"},
		{head + oneStep + "report: '{{ steps.build.output.stdot }}'", 5, `did you mean "stdout"?`},
		{head + oneStep + "report: '{{ secrets.PAGER }}'", 5, `did you mean "PAGER_KEY"?`},
		{head + oneStep + "report: '{{ input.month }}'", 5, `did you mean "inputs"?`},
		{head + oneStep + "report: '{{ inputs.dry-run }}'", 5, `inputs["dry-run"]`},
		{head + oneStep + "report: {{ inputs.month }}", 5, "put quotes around"},
		{head + "- {action: shel}", 4, `did you mean "shell"?`},
		{head + "- action: shell\n  with:\n    run: make\n    evn: {}", 7, `did you mean "env"?`},
		{head + "- action: shell\n  with:\n    run: echo {{ inputs.month }}", 6, "pass it in env"},
		{head + "- action: shell\n  with:\n    run: ['{{ inputs.month }}']", 6, "pass it in env"},
		{head + "- {action: shell, with: {run: [make, clean]}}", 4, "run must be text"},
		{head + "- {action: shell, with: {command: [sh, -c, 'echo {{ inputs.month }}']}}", 4, "pass it in env"},
		{head + "- {action: shell, with: {command: [sudo, bash, -ec, 'echo {{ inputs.month }}']}}", 4, "pass it in env"},
		{head + "- {action: shell, with: {command: ls -l}}", 4, "a list of arguments"},
		{head + "- {action: shell}", 4, "either run or command"},
		{head + "- {action: http, with: {url: example.test}}", 4, "must start with https://"},
		{head + "- {action: wait, with: {until: soon}}", 4, "not a time"},
		{"name: A\ninputs: [{name: n, type: nubmer}]\nsteps:\n" + oneStep, 2, `did you mean "number"?`},
		{"name: A\ninputs: [{name: n, type: number, max: 5, default: 9}]\nsteps:\n" + oneStep, 2, "the default of n is not valid"},
		{"name: A\ninputs: [{name: n, pattern: 'a)|(b'}]\nsteps:\n" + oneStep, 2, "not a regular expression"},
		{"name: A\ninputs: [{name: n, pattern: '" + strings.Repeat("a{0,1000}", 6) + "'}]\nsteps:\n" + oneStep, 2, "over 5000 parts"},
		{head + "- action: shell\n  if: ! inputs.month\n  with: {run: make}", 5, "a leading !"},
		{head + "- action: shell\n  if: inputs.zone == “eu”\n  with: {run: make}", 5, "straight quotes"},
		{"name: A\ninputs: [{name: n}, {name: n}]\nsteps:\n" + oneStep, 2, "already has the name"},
		{"name: A\ninputs: [" + strings.Repeat("{name: n},", 91) + "]\nsteps:\n" + oneStep, 2, "90 inputs at most"},
	} {
		_, faults := parse(c.text)
		if got := fmt.Sprint(faults.Err()); !strings.HasPrefix(got, fmt.Sprintf("report.yaml:%d: ", c.line)) || !strings.Contains(got, c.want) || strings.Contains(got, "\n") {
			t.Errorf("%.300s\ngives %s\nwant only %q, on line %d", c.text, got, c.want, c.line)
		}
	}
}

func TestAHostFromFreeTextIsMarked(t *testing.T) {
	for address, want := range map[string]bool{
		"{{ inputs.month }}":                          true,
		"https://{{ lower(inputs.month) }}/up":        true,
		"https://{{ inputs.zone }}.example.test/up":   false,
		"https://example.test/{{ inputs.month }}":     false,
		"{{ secrets.PAGER_KEY }}/{{ inputs.month }}":  false,
		"https://example.test?m={{ inputs.month }}&a": false,
	} {
		if got := mustParse(t, head+"- {action: http, with: {url: '"+address+"'}}").Steps[0].OpenHost; got != want {
			t.Errorf("%s: OpenHost is %v", address, got)
		}
	}
}

func TestAnEditChangesOnlyWhatWasFilledIn(t *testing.T) {
	steps := mustParse(t, head+`
- {action: http, with: {method: POST, url: "https://{{ inputs.zone }}.h.test/m/{{ inputs.month }}?a={{ inputs.month }}", json: {n: 1}}}
- {action: shell, with: {command: [rm, "old-{{ inputs.month }}"], env: {M: "{{ inputs.month }}"}}}`).Steps
	for _, c := range []struct {
		step    int
		changes data.Object
		ok      bool
	}{
		{0, data.Object{"url": "https://eu.h.test/m/june?a=july", "json": map[string]any{"m": 2}}, true},
		{0, data.Object{"url": "https://us.h.test/m/may?a=may"}, false},
		{0, data.Object{"url": "https://other.test/?.h.test/m/may?a=may"}, false},
		{0, data.Object{"url": "https://eu.h.test/m/../admin?a=may"}, false},
		{0, data.Object{"url": "https://eu.h.test/m/%2e%2e?a=may"}, false},
		{0, data.Object{"url": "https://eu.h.test/m/may?a=may&force=1"}, false},
		{0, data.Object{"method": "DELETE"}, false},
		{0, data.Object{"body": "new"}, false},
		{1, data.Object{"command": []any{"rm", "old-june"}, "env": map[string]any{"M": "june"}}, true},
		{1, data.Object{"command": []any{"rm", "new"}}, false},
		{1, data.Object{"command": []any{"rm", "old-may", "more"}}, false},
		{1, data.Object{"env": map[string]any{"M": "may", "PATH": "."}}, false},
	} {
		with, err := steps[c.step].Render(map[string]any{"inputs": map[string]any{"month": "may", "zone": "eu"}})
		if err != nil {
			t.Fatal(err)
		}
		if _, err := steps[c.step].Edit(with, c.changes); (err == nil) != c.ok {
			t.Errorf("%v gives %v", c.changes, err)
		}
	}
}

func TestAMergedBareApprovalStillAsks(t *testing.T) {
	if a := mustParse(t, head+"- &first {action: shell, with: {run: make}, approval: }\n- {<<: *first}"); a.Steps[1].Approval == nil {
		t.Error("the second step has no approval")
	}
}

func FuzzHowAFileIsSavedChangesNothing(f *testing.F) {
	for _, seed := range []string{
		head + oneStep + "report: '{{ steps.build.output.stdout }}'\nfinally: [{action: fail, if: run.error != ''}]",
		head + "- &a {action: http, forEach: [1], until: output.status > 1, every: 2m, with: {url: 'https://a/{{ item }}'}}\n- {<<: *a}",
		head + oneStep + "schedule: {cron: '@daily', inputs: {month: a}}\nwebhook: {secret: PAGER_KEY, inputs: {zone: '{{ body.a }}'}}",
		"name: A\ninputs: [{name: n, type: number, min: 1, default: 2}, {name: o, optionsFrom: {action: shell, with: {run: ls}}}]\nsteps:\n" + oneStep,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		a, faults := parse(text)
		if faults.Err() != nil || strings.ContainsAny(text, "\r\uFEFF") || !utf8.ValidString(text) {
			return
		}
		b, faults := parse("\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n"))
		if faults.Err() != nil || a.Name != b.Name || !slices.EqualFunc(a.Steps, b.Steps, func(x, y spec.Step) bool { return data.Equal(x.Written, y.Written) }) {
			t.Errorf("saved on Windows, it reads as %+v, %v", b, faults.Err())
		}
	})
}
