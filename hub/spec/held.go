package spec

import (
	"slices"
	"strings"

	"hubbub/guardrails"
	"hubbub/hub/action"
	"hubbub/hub/data"
	"hubbub/hub/template"
	"hubbub/hub/yamlfile"
)

// A heldURL is an address with holes that the author sets for one of an agent's tools.
type heldURL struct {
	entry int
	name  string
	text  *template.Text
}

// toolEntries reads an agent's `tools`, where one entry may stand for the list.
func toolEntries(with map[string]any) []any {
	if entries, isList := with["tools"].([]any); isList {
		return entries
	}
	return []any{with["tools"]}
}

// heldTools checks that an agent's tools exist, and returns the addresses that are set for them.
func (p parser) heldTools(step *Step, at yamlfile.Place) (urls []heldURL) {
	if step.About.Fold == nil {
		return nil
	}
	for i, entry := range toolEntries(step.Written) {
		keys, isObject := entry.(map[string]any)
		if !isObject {
			keys = map[string]any{"tool": entry}
		}
		grant := action.Call{With: keys}
		glob := strings.TrimSpace(grant.Text("tool"))
		if strings.Contains(glob, "{{") {
			glob = "*"
		}
		if !guardrails.ValidGlob(glob) || glob == "" { // the action's own check says so
			continue
		}
		tools := slices.DeleteFunc(p.Actions.Names(), func(name string) bool { return !guardrails.Rule{Tool: glob}.Names(name) })
		if len(tools) == 0 && !p.knownLater(glob) {
			at.Key("tools").Index(i).Faultf("there is no tool %q: %s", glob, yamlfile.Suggest(glob, p.Actions.Names()))
		}
		for name, value := range grant.Object("set") {
			written, _ := template.ParseValue(value) // a fault in it is one in `tools`
			if text := written.Text(); text != nil && p.takesURL(tools, name) {
				urls = append(urls, heldURL{i, name, text})
				step.OpenHost = step.OpenHost || slices.ContainsFunc(text.HostExpressions(), p.readsFreeText)
			}
		}
	}
	return urls
}

// knownLater reports whether a glob may stand for automations, or for tools that a connection has yet to list.
func (p parser) knownLater(glob string) bool {
	family, _, _ := strings.Cut(glob, ".")
	for name, known := range p.Actions {
		source, isSource := known.(action.Source)
		if (name == ChildAction || isSource && len(source.Tools()) == 0) && (guardrails.Rule{Tool: family}).Names(name) {
			return glob != family || !strings.EqualFold(family, name)
		}
	}
	return false
}

func (p parser) takesURL(tools []string, name string) bool {
	return slices.ContainsFunc(tools, func(tool string) bool {
		found, _ := p.Actions.Find(tool)
		if found == nil {
			return false
		}
		param, _ := found.Describe().Param(name)
		return param.Kind == action.URL
	})
}

// escapeHeld fills in each address again, with its values escaped for their place.
func escapeHeld(urls []heldURL, with data.Object, facts map[string]any) error {
	for _, u := range urls {
		address, err := u.text.RenderURL(facts)
		if err != nil {
			return guardrails.Errorf(guardrails.Validation, "In the %s of entry %d of tools: %v.", u.name, u.entry+1, err)
		}
		grant := action.Call{With: toolEntries(with)[u.entry].(map[string]any)}
		grant.Object("set")[u.name] = address
	}
	return nil
}
