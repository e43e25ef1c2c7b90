package hub

import (
	"maps"
	"slices"
	"strings"

	"hubbub/guardrails"
	"hubbub/hub/action"
	"hubbub/hub/gate"
	"hubbub/hub/people"
	"hubbub/hub/spec"
	"hubbub/hub/yamlfile"
)

// Config is the hub's part of hubbub.yaml.
type Config struct {
	people.Config
	Secrets  map[string]string            `yaml:"secrets"`
	Policies map[string]guardrails.Policy `yaml:"policies"`
}

// World returns what automations may refer to under this config.
func (c Config) World(actions action.Set) spec.World {
	return spec.World{
		Actions: actions, Secrets: slices.Collect(maps.Keys(c.Secrets)),
		Policies: append(slices.Collect(maps.Keys(c.Policies)), gate.DefaultPolicy), CheckName: c.CheckName,
	}
}

// Check records the faults of the hub's sections.
func (c Config) Check(root yamlfile.Place) {
	c.Config.Check(root)
	for name, value := range c.Secrets {
		if len(strings.TrimSpace(value)) < 4 {
			root.Key("secrets", name).Faultf("the secret %s is under 4 characters, too short to mask", name)
		}
	}
	for name, policy := range c.Policies {
		if name != gate.DefaultPolicy && strings.EqualFold(name, gate.DefaultPolicy) {
			root.Key("policies", name).Faultf("write %q in lower case: that is the policy that always applies", name)
		}
		c.checkPolicy(policy, root.Key("policies", name))
	}
}

func (c Config) checkPolicy(policy guardrails.Policy, at yamlfile.Place) {
	for i, name := range policy.AppliesTo.People {
		if err := c.CheckName(name); err != nil {
			at.Key("appliesTo", "people").Index(i).Faultf("%v", err)
		}
	}
	for i, channel := range policy.AppliesTo.Channels {
		if err := guardrails.CheckChannel(channel); err != nil {
			at.Key("appliesTo", "channels").Index(i).Faultf("%v", err)
		}
	}
	if policy.Destructive == guardrails.Allow && c.Policies[gate.DefaultPolicy].Destructive != guardrails.Allow {
		at.Key("destructiveApprovalMode").Warnf("allow has no effect here: the default policy always applies, and it asks")
	}
	if cost := at.Key("costBudget"); cost.Written() && !cost.Faulty() && policy.Cost <= 0 {
		cost.Faultf("costBudget must be a number above 0")
	}
	for i, rule := range policy.Rules {
		at := at.Key("rules").Index(i)
		if !guardrails.ValidGlob(rule.Tool) {
			at.Key("tool").Faultf(`a rule needs a tool: an action, automation.ID, or a glob such as "automation.*"`)
		}
		if when := at.Key("when"); rule.When == nil && when.Written() && !when.Faulty() {
			when.Faultf("when is empty: give a condition, or leave it out for every call")
		} else if rule.When != nil {
			spec.CheckRule(when, rule.When, slices.Collect(maps.Keys(c.Secrets)))
		}
		if rule.Outcome == 0 && !at.Key("outcome").Faulty() {
			at.Faultf("a rule needs an outcome: allow, ask or deny")
		}
	}
}
