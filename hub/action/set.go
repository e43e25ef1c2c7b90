package action

import (
	"maps"
	"slices"
	"strings"
)

// Set is the actions that automations can name. A Source in it, under a
// connection's name, stands for all of CONNECTION.TOOL.
type Set map[string]Action

// Source is a connection, whose tools can come and go. As an Action itself, it
// only describes the connection and cannot be run.
type Source interface {
	Action
	// Tool returns the named tool. Until the connection has listed its tools, any
	// name gives an Open one; after that, an unknown name gives nil.
	Tool(name string) Action
	// Tools returns the names that it has listed so far.
	Tools() []string
}

// Find returns the action with this name and the name as it is properly spelt, or nil.
func (s Set) Find(name string) (Action, string) {
	connection, tool, _ := strings.Cut(name, ".")
	for known, action := range s {
		source, isSource := action.(Source)
		if !isSource && strings.EqualFold(known, name) {
			return action, known
		}
		if isSource && tool != "" && strings.EqualFold(known, connection) {
			if found := source.Tool(tool); found != nil {
				return found, known + "." + tool
			}
		}
	}
	return nil, name
}

// Names lists every action that is known now, sorted.
func (s Set) Names() (names []string) {
	for _, name := range slices.Sorted(maps.Keys(s)) {
		source, isSource := s[name].(Source)
		if !isSource {
			names = append(names, name)
			continue
		}
		for _, tool := range source.Tools() {
			names = append(names, name+"."+tool)
		}
	}
	return names
}
