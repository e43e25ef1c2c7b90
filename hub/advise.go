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
	"hubbub/hub/spec"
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
			} else if wrong, inputs := unknownInput(rule, all, actions); wrong != "" {
				warn(file, "the rule for %q in the policy %s reads inputs.%s, which nothing that it covers has: %s", rule.Tool, name, wrong, yamlfile.Suggest(wrong, inputs))
			}
		}
	}
	return faults
}

// unknownInput finds a name under `inputs` that a rule reads and no call under it has.
func unknownInput(rule guardrails.Rule, all *catalog.Catalog, actions action.Set) (wrong string, known []string) {
	if rule.When == nil {
		return "", nil
	}
	onAction := false
	for _, name := range slices.DeleteFunc(actions.Names(), func(name string) bool { return !rule.Names(name) }) {
		about := actions[name].Describe()
		if onAction = true; about.Open {
			return "", nil // it takes any argument
		}
		for _, param := range about.Params {
			known = append(known, param.Name)
		}
	}
	// A rule on an action sees the inputs of whichever run calls it.
	for _, a := range all.List(func(a *spec.Automation) bool { return onAction || rule.Names(a.Tool()) }) {
		for _, in := range a.Inputs {
			known = append(known, in.Name)
		}
	}
	for _, path := range rule.When.Paths() {
		if path[0] == "inputs" && len(path) > 1 && !slices.Contains(known, path[1]) {
			return path[1], slices.Compact(slices.Sorted(slices.Values(known)))
		}
	}
	return "", nil
}
