package spec

import (
	"slices"

	"hubbub/guardrails"
	"hubbub/hub/action"
	"hubbub/hub/data"
	"hubbub/hub/input"
	"hubbub/hub/yamlfile"
)

type writtenSource struct {
	Action string                 `yaml:"action"`
	With   map[string]any         `yaml:"with"`
	Pick   *guardrails.Expression `yaml:"pick"`
}

// OptionSource is a choice's `optionsFrom`: the read-only call that lists its options.
type OptionSource struct {
	Action string
	Arguments
	// OpenHost is set if a free-text input decides the host of a URL.
	OpenHost bool
	// Pick finds the list in the call's output. It may be nil.
	Pick *guardrails.Expression

	needs []string
}

// Needs implements input.Source.
func (s *OptionSource) Needs() []string { return s.needs }

// OnlyReads reports whether a call changes nothing. What a script does is its author's word.
func OnlyReads(name string, about action.Description, with data.Object) bool {
	return name == "shell" || about.RiskOf(with) == Read
}

// optionSource is called while p.Inputs holds only the earlier inputs.
func (p parser) optionSource(w *writtenSource, at yamlfile.Place) *OptionSource {
	known, name := p.Actions.Find(w.Action)
	source := &OptionSource{Action: name, Pick: w.Pick}
	if known == nil {
		at.Key("action").Faultf("unknown action %q: %s", w.Action, yamlfile.Suggest(w.Action, p.Actions.Names()))
		return source
	}
	about := known.Describe()
	unrated := about.Open && about.Schema == nil // until its connection has listed its tools
	switch {
	case about.Durable || about.Scratch || about.Family == "ai" || name == "wait" || name == "chat.post":
		at.Key("action").Faultf("%s works only in a run, so it cannot list options: use shell, http or a connection's tool", name)
		return source
	case !unrated && !OnlyReads(name, about, w.With):
		at.Key("action").Faultf("this call of %s may change something, and options are listed before anyone confirms: use one that only reads", name)
	}
	call := Step{Action: name, Written: w.With, About: about}
	p.arguments(&call, at.Key("with"), 0)
	source.Arguments, source.OpenHost = call.Arguments, call.OpenHost
	for _, arg := range call.given {
		for _, hole := range arg.value.Expressions() {
			for _, path := range hole.Paths() {
				source.needs = append(source.needs, p.inputsRead(path, at.Key("with").Key(arg.Name))...)
			}
		}
	}
	if w.Pick != nil && slices.ContainsFunc(w.Pick.Paths(), func(path guardrails.Path) bool { return path[0] != "output" }) {
		at.Key("pick").Faultf("pick sees only output, as in output.json.items")
	}
	return source
}

// inputsRead names the inputs behind a path, and faults what does not exist ahead of a run.
func (p parser) inputsRead(path guardrails.Path, at yamlfile.Place) (names []string) {
	if path[0] == "run" || path[0] == "steps" {
		at.Faultf("options are listed before there is a run: use secrets, requester and earlier inputs, not %s", path[0])
	}
	for _, in := range p.Inputs {
		if path[0] != "inputs" || len(path) > 1 && path[1] != in.Name {
			continue
		}
		if in.Secret || in.Type == input.File {
			at.Faultf("only steps can read %s, as it is a secret or a file", in.Name)
		}
		names = append(names, in.Name)
	}
	return names
}
