package engine

import (
	"maps"
	"net/url"
	"slices"
	"strings"

	"hubbub/hub/action"
	"hubbub/hub/data"
	"hubbub/hub/run"
)

// An invocation is a call on its way through the gate.
type invocation struct {
	action.Invocation
	record callRecord
	tool   action.Action
	about  action.Description
	with   data.Object
	edited data.Object
}

// resolve works out the tool's arguments: those that were approved, if any were.
func (in *invocation) resolve(tool action.Action, granted *run.Approval) error {
	in.tool, in.about, in.with = tool, tool.Describe(), data.Object{}
	chosen := in.Chosen
	if granted != nil && granted.Edit != nil {
		chosen = maps.Clone(granted.Input)
		maps.DeleteFunc(chosen, func(name string, _ any) bool { return in.sets(name) })
		in.edited = chosen
	}
	for name, value := range chosen {
		if param, _ := in.about.Param(name); !param.AuthorOnly && !in.sets(name) {
			in.with[name] = value
		}
	}
	maps.Copy(in.with, in.Set)
	return in.about.Validate(in.with)
}

func (in *invocation) sets(name string) bool {
	return slices.ContainsFunc(in.Set.Names(), func(set string) bool { return strings.EqualFold(set, name) })
}

// chosenTargets returns the hosts and recipients that are the model's choice.
func (in *invocation) chosenTargets() []action.Param {
	return slices.DeleteFunc(slices.Clone(in.about.Params), func(p action.Param) bool {
		return !p.Target || in.sets(p.Name) || in.with[p.Name] == nil
	})
}

func (in *invocation) allowedHosts() []string {
	return append(action.Call{With: in.Set}.List("allowHosts"), in.AllowHosts...)
}

// risk is at least Write where the model decides where data goes, as even a read
// can carry it out in a URL.
func (in *invocation) risk() action.Risk {
	for _, target := range in.chosenTargets() {
		address, err := url.Parse(data.Text(in.with[target.Name]))
		if target.Kind != action.URL || err != nil || !action.HostAllowed(in.allowedHosts(), address) {
			return in.about.RiskOf(in.with).AtLeast(action.Write)
		}
	}
	return in.about.RiskOf(in.with)
}

func (in *invocation) repeatable() bool {
	return in.about.Harmless || in.about.Durable || in.about.RiskOf(in.with) == action.Read
}

// openHost reports whether the model chose the host, or free text did in an address that the author set.
func (in *invocation) openHost(freeText bool) bool {
	return slices.ContainsFunc(in.about.Params, func(p action.Param) bool {
		return p.Kind == action.URL && p.Target && in.with[p.Name] != nil && (freeText || !in.sets(p.Name))
	})
}
