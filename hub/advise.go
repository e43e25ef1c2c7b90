package hub

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"hubbub/guardrails"
	"hubbub/hub/action"
	"hubbub/hub/catalog"
	"hubbub/hub/gate"
	"hubbub/hub/people"
	"hubbub/hub/yamlfile"
)

// Advise warns where the config, which is in the named file, and the automations
// do not fit together.
func (c Config) Advise(file string, all *catalog.Catalog, actions action.Set) (faults yamlfile.Faults) {
	warn := func(file, format string, args ...any) {
		faults = append(faults, yamlfile.Fault{File: file, Warning: true, Message: fmt.Sprintf(format, args...)})
	}
	directory, tools := people.New(c.Config, nil), map[string]bool{}
	for _, a := range all.List(catalog.Everything) {
		tools[a.Tool()] = true
		if _, sole := directory.Sole(a.Owner); !sole && (a.Schedule != nil || a.Webhook != nil) && a.Owner != "" {
			warn(a.Source.Path, "its owner is not one person, so its schedule or webhook acts with only the rights that every member has")
		}
		var policies []guardrails.Policy
		for name, policy := range c.Policies {
			if gate.Covers(name, policy, a) {
				policies = append(policies, policy)
			}
		}
		for _, q := range gate.Quorums(a, guardrails.Merge(c.Policies[gate.DefaultPolicy], policies...)) {
			if approvers, platformGroups := directory.Expand(q.By); len(approvers) < q.Count && platformGroups == nil {
				warn(a.Source.Path, "nobody can approve it, so it will be refused: it takes %d of %s, and there are %d; add approvers under `groups` in the config",
					q.Count, strings.Join(q.By, ", "), len(approvers))
				break
			}
		}
	}
	for _, name := range actions.Names() {
		tools[name] = true
	}
	// A misspelt tool would leave a guard that never fires.
	for _, name := range slices.Sorted(maps.Keys(c.Policies)) {
		for _, rule := range c.Policies[name].Rules {
			family, _, _ := strings.Cut(strings.TrimPrefix(rule.Tool, "automation."), ".")
			if _, isConnection := actions[family].(action.Source); isConnection {
				continue // its tools are not known until it is up
			}
			if known := slices.Collect(maps.Keys(tools)); !slices.ContainsFunc(known, rule.Names) {
				warn(file, "the rule for %q in the policy %s matches no automation and no action: %s", rule.Tool, name, yamlfile.Suggest(rule.Tool, known))
			}
		}
	}
	return faults
}
