// Package gate is the one place that says whether something may happen now,
// needs approval first, or is refused. It brings the facts to package guardrails.
package gate

import (
	"context"
	"maps"
	"slices"
	"strings"

	"hubbub/guardrails"
	"hubbub/hub/people"
	"hubbub/hub/run"
	"hubbub/hub/spec"
)

// DefaultPolicy is the name of the policy that always applies.
const DefaultPolicy = "default"

// Gate judges runs under the current config.
type Gate struct {
	Policies map[string]guardrails.Policy
	People   *people.Directory
	Masker   *guardrails.Masker
}

// MayRun reports whether someone may find and run an automation.
func (g *Gate) MayRun(ctx context.Context, who guardrails.Person, a *spec.Automation, age people.Age) (bool, error) {
	if a.Allow == nil {
		return who.Standing == guardrails.Member && who.Reaches(a.ID), nil
	}
	named, err := g.People.Among(ctx, who, a.Allow, age)
	return named && who.Reaches(a.ID), err
}

// Pass is the gate as it stands for one run.
type Pass struct {
	Policy guardrails.Policy

	*Gate
	run        *run.Run
	automation *spec.Automation
	age        people.Age
}

// Enter checks that the requester may run the automation, and merges the
// policies that apply.
func (g *Gate) Enter(ctx context.Context, r *run.Run, a *spec.Automation, age people.Age) (*Pass, error) {
	who, err := g.People.Identify(ctx, r.Requester.Via, age)
	if err != nil {
		return nil, err
	}
	if ok, err := g.MayRun(ctx, who, a, age); err != nil {
		return nil, err
	} else if !ok {
		return nil, guardrails.Errorf(guardrails.Forbidden, "%s is not allowed to run %s.", who.Name, a.Name)
	}
	governed := a
	if r.Lineage != nil {
		governed = &spec.Automation{Name: a.Name, Workspace: a.Workspace, Policies: slices.Concat(a.Policies, r.Lineage.Policies)}
	}
	policy, err := g.PolicyFor(ctx, who, r.Origin.Channel, governed, age)
	return &Pass{Policy: policy, Gate: g, run: r, automation: a, age: age}, err
}

// ForCleanup is Enter for a run that is ending, which is never turned away. If a
// look-up fails, it is under the policies that cover its automation.
func (g *Gate) ForCleanup(ctx context.Context, r *run.Run, a *spec.Automation) *Pass {
	policy, err := g.PolicyFor(ctx, r.Requester, r.Origin.Channel, a, people.Recent)
	if err != nil {
		policy = guardrails.Merge(g.Policies[DefaultPolicy])
		for _, name := range g.Covering(a) {
			policy = guardrails.Merge(policy, g.Policies[name])
		}
	}
	return &Pass{Policy: policy, Gate: g, run: r, automation: a, age: people.Recent}
}

// PolicyFor merges the policies for someone in a channel. The automation may be nil.
func (g *Gate) PolicyFor(ctx context.Context, who guardrails.Person, channel string, a *spec.Automation, age people.Age) (guardrails.Policy, error) {
	if a == nil {
		a = &spec.Automation{}
	}
	for _, name := range a.Policies {
		if _, ok := g.Policies[name]; !ok && name != DefaultPolicy {
			return guardrails.Policy{}, guardrails.Errorf(guardrails.Configuration, "The policy %q of %s is no longer in the config.", name, a.Name)
		}
	}
	who.Standing = guardrails.Member // leaving the organisation lifts no policy
	var applying []guardrails.Policy
	for _, name := range slices.Sorted(maps.Keys(g.Policies)) { // so that a refusal always gives the same reason
		policy := g.Policies[name]
		scope := policy.AppliesTo
		applies := Covers(name, policy, a) || slices.Contains(scope.Channels, channel)
		if !applies && scope.People != nil {
			var err error
			if applies, err = g.People.Among(ctx, who, scope.People, age); err != nil {
				return guardrails.Policy{}, err
			}
		}
		if applies && name != DefaultPolicy {
			applying = append(applying, policy)
		}
	}
	return guardrails.Merge(g.Policies[DefaultPolicy], applying...), nil
}

// Covers reports whether a policy applies to an automation wherever it runs, and for whomever.
func Covers(name string, policy guardrails.Policy, a *spec.Automation) bool {
	return slices.Contains(a.Policies, name) ||
		slices.ContainsFunc(policy.AppliesTo.Workspaces, func(w string) bool { return strings.EqualFold(w, a.Workspace) })
}

// Covering names the policies that cover an automation.
func (g *Gate) Covering(a *spec.Automation) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(g.Policies)), func(name string) bool { return !Covers(name, g.Policies[name], a) })
}

// AdmitVoter refuses someone who may not decide an approval of the run.
func (g *Gate) AdmitVoter(ctx context.Context, r *run.Run, approval *run.Approval, via string) (guardrails.Person, error) {
	voter, err := g.People.Identify(ctx, via, people.Fresh)
	if err != nil {
		return voter, err
	}
	approvers, err := g.People.Roster(ctx, approval.Quorum.By, people.Fresh)
	if err != nil {
		return voter, err
	}
	if named, err := g.People.Among(ctx, voter, approval.Quorum.By, people.Fresh); err != nil {
		return voter, err
	} else if !named || !voter.Reaches(r.Automation) {
		approvers = nil
	}
	return voter, approval.Quorum.Admits(voter, r.Requester, approvers)
}

// RecheckVoters refuses to go on if someone whose approval the run stands on
// could not give it today.
func (g *Gate) RecheckVoters(ctx context.Context, r *run.Run) error {
	for _, approval := range r.Grants() {
		for _, voter := range approval.Votes {
			_, err := g.AdmitVoter(ctx, r, &approval, voter.Via)
			if guardrails.IsType(err, guardrails.Forbidden) {
				return guardrails.Errorf(guardrails.Forbidden, "%s approved this, but is no longer an approver.", voter.Name)
			} else if err != nil {
				return err
			}
		}
	}
	return nil
}
