package hub_test

import (
	"strings"
	"testing"

	"hubbub/hub"
	"hubbub/hub/builtin"
	"hubbub/hub/catalog"
	"hubbub/hub/spec"
	"hubbub/hub/yamlfile"
)

func TestCheckFindsGuardsThatWouldNotWork(t *testing.T) {
	const admins = "groups: {admins: [ben@example.com]}\n"
	for _, c := range []struct{ source, want string }{
		{admins + "policies: {default: {rules: [&ask {tool: http, outcome: ask}, {<<: *ask, tool: automation.job}]}}", ""},
		{"", "job.yaml: warning: nobody can approve it"},
		{admins + "secrets: {PIN: 12}", "hubbub.yaml:2: the secret PIN is under 4 characters"},
		{admins + "policies: {Default: {}}", "hubbub.yaml:2: write \"Default\" in lower case"},
		{admins + "policies: {p: {appliesTo: {channels: ['#prod']}}}", "hubbub.yaml:2: \"#prod\" is not a channel"},
		{admins + "policies: {p: {destructiveApprovalMode: allow}}", "hubbub.yaml:2: warning: allow has no effect"},
		{admins + policy("rules: [{tool: http}]"), "hubbub.yaml:2: a rule needs an outcome"},
		{admins + policy("rules: [{tool: http, outcome: block}]"), "hubbub.yaml:2: \"block\" is not an outcome"},
		{admins + policy("rules: [{tool: http, when: inputs.method == requester.id, outcome: deny}]"), ""},
		{admins + policy("rules: [{tool: http, when: , outcome: allow}]"), "hubbub.yaml:2: when is empty"},
		{admins + policy("rules: [{tool: http, when: input.url == '', outcome: deny}]"), `hubbub.yaml:2: there is no input: did you mean "inputs"?`},
		{admins + policy("rules: [{tool: http, when: requester.mail == '', outcome: deny}]"), "hubbub.yaml:2: there is no requester.mail"},
		{admins + policy("rules: [{tool: http, when: inputs.ulr == '', outcome: deny}]"), `hubbub.yaml: warning: the rule for "http" in the policy default reads inputs.ulr`},
		{admins + policy("rules: [{tool: automation.job, when: inputs.url == '', outcome: deny}]"), `hubbub.yaml: warning: the rule for "automation.job" in the policy default reads inputs.url`},
		{admins + policy("rules: [{tool: automation.jbo, outcome: deny}]"), "hubbub.yaml: warning: the rule for \"automation.jbo\""},
	} {
		var config hub.Config
		file := yamlfile.File{Name: "hubbub.yaml"}
		file.Decode([]byte(c.source), &config)
		config.Check(file.Root())
		a, _ := spec.Parse(spec.Source{Path: "job.yaml", Text: []byte(job("", call("a")))}, "job.yaml", config.World(builtin.Actions(nil)))
		faults := append(config.Advise(file.Name, catalog.New([]*spec.Automation{a}), builtin.Actions(nil)), file.Faults...)
		if !strings.HasPrefix(faults.Error(), c.want) || len(faults) != min(len(c.want), 1) {
			t.Errorf("%s\ngives %q, want %q", c.source, faults, c.want)
		}
	}
}
