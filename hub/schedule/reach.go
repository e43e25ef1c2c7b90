package schedule

import (
	"net/http"
	"slices"
	"strings"

	"hubbub/hub/action"
	"hubbub/hub/data"
	"hubbub/hub/spec"
	"hubbub/hub/yamlfile"
)

// reach is what arming an automation lets loose.
type reach struct {
	// tools are the destructive ones that its agents hold, or those of the automations that it runs.
	tools []string
	// definition changes whenever it or one of those automations does.
	definition string
}

// DestructiveTools lists what a person must be shown before they arm an automation.
func (s *Scheduler) DestructiveTools(a *spec.Automation) []string { return s.reachOf(a).tools }

func (s *Scheduler) reachOf(root *spec.Automation) reach {
	var tools, digests []string
	queue, reached := []*spec.Automation{root}, map[*spec.Automation]bool{root: true}
	follow := func(id string) *spec.Automation {
		a := s.hub.Catalog.Get(id)
		if a != nil && !reached[a] {
			queue, reached[a] = append(queue, a), true
		}
		return a
	}
	for ; len(queue) > 0; queue = queue[1:] {
		digests = append(digests, queue[0].Digest)
		for _, step := range writtenSteps(queue[0]) {
			if strings.EqualFold(step.Action, spec.ChildAction) {
				follow(data.Text(step.With.ID))
			}
			if !strings.EqualFold(step.Action, "ai.agent") {
				continue
			}
			grants, isList := step.With.Tools.([]any)
			if !isList && step.With.Tools != nil {
				grants = []any{step.With.Tools}
			}
			for _, grant := range grants {
				name, set := readGrant(grant)
				risk := s.worstCall(name, set)
				if id, ok := strings.CutPrefix(strings.ToLower(name), "automation."); ok {
					if a := follow(id); a != nil {
						risk = a.Risk
					}
				}
				if risk == action.Destructive {
					tools = append(tools, name)
				}
			}
		}
	}
	slices.Sort(tools)
	return reach{slices.Compact(tools), digest(digests...)}
}

type writtenStep struct {
	Action string `yaml:"action"`
	With   struct {
		ID    any `yaml:"id"`
		Tools any `yaml:"tools"`
	} `yaml:"with"`
}

// writtenSteps reads the source again, as a compiled step does not show its holes.
func writtenSteps(a *spec.Automation) []writtenStep {
	var written struct {
		Steps     []writtenStep `yaml:"steps"`
		OnFailure []writtenStep `yaml:"onFailure"`
		Finally   []writtenStep `yaml:"finally"`
	}
	new(yamlfile.File).Decode(a.Source.Text, &written) // its only faults are the keys left out here
	return slices.Concat(written.Steps, written.OnFailure, written.Finally)
}

func readGrant(grant any) (name string, set data.Object) {
	if keys, ok := grant.(map[string]any); ok {
		grant = keys["tool"]
		set, _ = keys["set"].(map[string]any)
	}
	return strings.TrimSpace(data.Text(grant)), set
}

// worstCall rates a tool by the most that a model could do with it. What is not
// known now, such as a glob or a tool yet to be listed, could be anything.
func (s *Scheduler) worstCall(name string, set data.Object) action.Risk {
	if strings.ContainsAny(name, "*?[{") {
		return action.Destructive
	}
	tool, name := s.hub.World.Actions.Find(name)
	if tool == nil {
		return action.Destructive
	}
	about := tool.Describe()
	if about.Open && about.Schema == nil || name == "git" && data.Text(set["operation"]) == "" ||
		name == "http" && !strings.EqualFold(data.Text(set["method"]), http.MethodGet) {
		return action.Destructive
	}
	return about.RiskOf(set)
}
