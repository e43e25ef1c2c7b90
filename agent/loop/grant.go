package loop

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"hubbub/guardrails"
	"hubbub/hub/action"
	"hubbub/hub/data"
)

// A grant is one entry of `tools`: what the author lets the agent use.
type grant struct {
	glob        string
	description string
	set         data.Object
	omit        []string
}

var grantParams = []action.Param{
	{Name: "tool", Kind: action.Script},
	{Name: "description", Kind: action.Script},
	{Name: "set", Kind: action.Object},
	{Name: "omit", Kind: action.List},
}

// parseGrants reads `tools`. As written, a hole may stand for any part of it.
func parseGrants(with data.Object, written bool) (grants []grant, err error) {
	entries, isList := with["tools"].([]any)
	if !isList && with["tools"] != nil {
		entries = []any{with["tools"]}
	}
	for i, entry := range entries {
		g, err := parseGrant(entry, written)
		if err == nil {
			err = forbidden(g.glob, data.Text(with["agentFileScopeRoot"]) != "")
		}
		if err != nil {
			return nil, fmt.Errorf("in entry %d of tools, %w", i+1, err)
		}
		grants = append(grants, g)
	}
	return grants, nil
}

func parseGrant(entry any, written bool) (grant, error) {
	keys, isObject := entry.(map[string]any)
	if !isObject {
		keys = map[string]any{"tool": entry}
	}
	for _, key := range data.Object(keys).Names() {
		i := slices.IndexFunc(grantParams, func(p action.Param) bool { return p.Name == key })
		if i < 0 {
			return grant{}, fmt.Errorf("%q is not known: use tool, set, omit or description", key)
		}
		if err := grantParams[i].Accepts(keys[key]); err != nil && (!written || !isHole(keys[key])) {
			return grant{}, err
		}
	}
	given := action.Call{With: keys}
	g := grant{strings.TrimSpace(given.Text("tool")), given.Text("description"), given.Object("set"), given.List("omit")}
	switch {
	case g.glob == "":
		return g, errors.New("no tool is named: write a name such as web.fetch, or {tool: NAME, set: {…}}")
	case !guardrails.ValidGlob(g.glob) && (!written || !isHole(g.glob)):
		return g, fmt.Errorf("%q is neither a tool's name nor a pattern such as tickets.*", g.glob)
	case written && strings.EqualFold(g.glob, "shell") && isHole(g.set["run"]):
		return g, errors.New("run is a fixed script, where a {{ value }} would run as code: pass it in env")
	}
	for _, name := range g.omit {
		if _, both := g.set[name]; both {
			return g, fmt.Errorf("%s is under both set and omit: keep one", name)
		}
	}
	return g, nil
}

func isHole(value any) bool {
	text, _ := value.(string)
	return strings.Contains(text, "{{")
}

// forbidden says why no agent of this kind may hold the tool, if that is so.
func forbidden(tool string, scoped bool) error {
	switch {
	case strings.EqualFold(tool, Name):
		return errors.New("an agent cannot hold ai.agent: put the other agent in an automation marked `tool: true`")
	case scoped && strings.EqualFold(tool, "shell"):
		return errors.New("shell could leave agentFileScopeRoot: remove one of the two")
	}
	return nil
}

// reserved lists the properties that the grant takes out of the model's hands.
func (g grant) reserved() []string { return append(g.set.Names(), g.omit...) }

// rank orders the grants that match one tool. Only the highest count, so that
// a broad pattern never offers a way round another entry's `set`.
func (g grant) rank() int {
	switch {
	case len(g.reserved()) == 0:
		return 0
	case strings.ContainsAny(g.glob, "*?["):
		return 1
	}
	return 2
}
