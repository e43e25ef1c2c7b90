package schedule

import (
	"net/http"
	"slices"
	"strings"

	"hubbub/hub/action"
	"hubbub/hub/data"
	"hubbub/hub/spec"
)

// reach is what arming an automation lets loose.
type reach struct {
	// tools are the destructive ones that its agents hold, or those of the automations that it runs.
	tools []string
	// definition changes whenever it or one of those automations does.
	definition string
	// partial is set if one of those is not in the catalog, as before a connection has published it.
	partial bool
}

// DestructiveTools lists what a person must be shown before they arm an automation.
func (s *Scheduler) DestructiveTools(a *spec.Automation) []string { return s.reachOf(a).tools }

func (s *Scheduler) reachOf(root *spec.Automation) reach {
	var tools, digests []string
	partial := false
	queue, reached := []*spec.Automation{root}, map[*spec.Automation]bool{root: true}
	follow := func(id string) *spec.Automation {
		a := s.hub.Catalog.Get(id)
		if partial = partial || a == nil; a != nil && !reached[a] {
			queue, reached[a] = append(queue, a), true
		}
		return a
	}
	for ; len(queue) > 0; queue = queue[1:] {
		digests = append(digests, queue[0].Digest)
		for _, step := range queue[0].Steps {
			if step.Action == spec.ChildAction {
				follow(data.Text(step.Written["id"]))
			}
			if step.Action != "ai.agent" {
				continue
			}
			grants, isList := step.Written["tools"].([]any)
			if !isList && step.Written["tools"] != nil {
				grants = []any{step.Written["tools"]}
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
	return reach{slices.Compact(tools), digest(digests...), partial}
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
