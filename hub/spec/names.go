package spec

import (
	"fmt"
	"slices"

	"hubbub/guardrails"
	"hubbub/hub/yamlfile"
)

// checkNames faults the names that will not exist when the expressions run,
// which is after the steps before the given index.
func (p parser) checkNames(at yamlfile.Place, step int, expressions ...*guardrails.Expression) {
	for _, e := range expressions {
		if e == nil {
			continue
		}
		for _, path := range e.Paths() {
			p.UsesScratch = p.UsesScratch || path[0] == "run" && (len(path) == 1 || path[1] == "dir")
			if err := p.checkPath(path, step); err != nil {
				at.Faultf("%v", err)
				break
			}
		}
	}
}

// CheckRule faults the names that a policy rule can read in no run. Which inputs
// and steps there are depends on the automation.
func CheckRule(at yamlfile.Place, when *guardrails.Expression, secrets []string) {
	p := parser{Secrets: secrets, locals: []string{"item", "index"}}
	for _, path := range when.Paths() {
		if path[0] == "inputs" || path[0] == "steps" {
			continue
		}
		if err := p.checkPath(path, 0); err != nil {
			at.Faultf("%v", err)
		}
	}
}

func (p parser) checkPath(path guardrails.Path, step int) error {
	for i, name := range path {
		known, closed := p.fields(path[:i], step)
		if !closed {
			return nil
		}
		if slices.Contains(known, name) {
			continue
		}
		hint := yamlfile.Suggest(name, known)
		for _, field := range known {
			if len(field) > len(name) && field[:len(name)+1] == name+"-" {
				hint = fmt.Sprintf(`a name with a dash is written %s["%s"]`, path[:i], field)
			}
		}
		if i == 1 && path[0] == "steps" && slices.ContainsFunc(p.Steps, func(s Step) bool { return s.ID == name }) {
			hint = "that step has not run by then"
		}
		return fmt.Errorf("there is no %s: %s", path[:i+1], hint)
	}
	return nil
}

// fields lists the names under a path, unless they show only at run time.
func (p parser) fields(path guardrails.Path, step int) (names []string, closed bool) {
	switch path.String() {
	case "":
		return append([]string{"inputs", "steps", "secrets", "run", "requester"}, p.locals...), true
	case "run":
		return []string{"id", "automation", "dir", "channel", "conversationKey", "status", "error"}, true
	case "requester":
		return []string{"id", "name", "email"}, true
	case "secrets":
		return p.Secrets, true
	case "inputs":
		for _, in := range p.Inputs {
			names = append(names, in.Name)
		}
		return names, true
	case "steps":
		for i := range step {
			names = append(names, p.Steps[i].ID)
		}
		return names, true
	}
	switch {
	case path[0] != "steps" || len(path) > 3:
		return nil, false
	case len(path) == 2:
		return []string{"output", "error", "status"}, true
	case path[2] == "error":
		return []string{"errorType", "retryable", "message", "step"}, true
	}
	named := &p.Steps[slices.IndexFunc(p.Steps, func(s Step) bool { return s.ID == path[1] })]
	if named.ForEach != nil && named != p.polling {
		return []string{"items"}, path[2] == "output"
	}
	about := named.About
	return about.Outputs, path[2] == "output" && about.Outputs != nil
}
