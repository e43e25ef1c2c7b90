package spec

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"hubbub/guardrails"
	"hubbub/hub/action"
	"hubbub/hub/input"
	"hubbub/hub/yamlfile"
)

// Limits of one automation.
const (
	maxInputs    = 90 // a Slack form holds 100 blocks
	maxSteps     = 1000
	maxArguments = 500
)

// World is what automations may refer to.
type World struct {
	Actions  action.Set
	Secrets  []string
	Policies []string
	// CheckName finds fault with an entry of a list of people.
	CheckName func(string) error
}

type parser struct {
	World
	*Automation
	// locals are the names that only the expression at hand can read.
	locals []string
	// polling is the step whose own output it can read.
	polling *Step
}

// Parse reads an automation; name is its file as faults should show it. The
// automation is nil only if the text cannot be parsed at all.
func Parse(source Source, name string, world World) (*Automation, yamlfile.Faults) {
	a := &Automation{ID: source.ID(), Source: source, Digest: source.digest()}
	file := yamlfile.File{Name: name}
	var written document
	written.Automation = *a
	if !file.Decode(source.Text, &written) {
		return nil, file.Faults
	}
	*a = written.Automation
	p, root := parser{World: world, Automation: a}, file.Root()

	if strings.TrimSpace(a.Name) == "" {
		root.Key("name").Faultf("name is required: it is what people ask for")
	}
	p.checklist(root)
	a.Risk = cmp.Or(a.Risk, Destructive)
	p.inputs(written.Inputs, root.Key("inputs"))
	p.access(root)
	p.approval(&a.Approval, root.Key("approval"), 0)
	p.checkNames(root.Key("confirm"), 0, a.Confirm.Expressions()...)
	p.checkNames(root.Key("lock"), 0, a.Lock.Expressions()...)
	p.steps(root, written.OnFailure, written.Finally)
	p.checkNames(root.Key("report"), a.Main, a.Report.Expressions()...)
	p.triggers(root)
	return a, file.Faults
}

// checklist advises on what makes an automation easy to find and safe to offer.
func (p parser) checklist(root yamlfile.Place) {
	if p.Description == "" {
		root.Warnf("no description: search and the list of automations rely on one")
	}
	if p.Risk == "" {
		root.Warnf("no risk, so it counts as destructive: say read, write or destructive")
	}
	if p.Owner == "" {
		root.Warnf("no owner: a failure report cannot say whom to ask")
	}
	if p.Allow == nil && p.Risk != Read {
		root.Warnf("no allow list: every full member may request it")
	}
}

func (p parser) access(root yamlfile.Place) {
	if root.Key("allow").Written() && len(p.Allow) == 0 {
		root.Key("allow").Faultf("allow is empty: name who may run it, or leave it out for every full member")
	}
	p.people(p.Allow, root.Key("allow"))
	if p.Owner != "" {
		if err := p.CheckName(p.Owner); err != nil {
			root.Key("owner").Warnf("the owner is shown, but cannot read or control runs: %v", err)
		}
	}
	for i, name := range p.Automation.Policies {
		if !slices.Contains(p.World.Policies, name) {
			root.Key("policies").Index(i).Faultf("the config has no policy %q: %s", name, yamlfile.Suggest(name, p.World.Policies))
		}
	}
}

func (p parser) people(names []string, at yamlfile.Place) {
	for i, name := range names {
		if err := p.CheckName(name); err != nil {
			at.Index(i).Faultf("%v", err)
		}
	}
}

// approval checks a block that can see the steps before the given one.
func (p parser) approval(block **Approval, at yamlfile.Place, step int) {
	if *block == nil && at.Written() {
		*block = &Approval{} // a bare `approval:` must not mean none
	}
	a := *block
	if a == nil {
		return
	}
	p.people(a.By, at.Key("by"))
	p.checkNames(at.Key("when"), step, a.When)
	p.checkNames(at.Key("show"), step, a.Show.Expressions()...)
	if err := guardrails.CheckChannel(a.Channel); a.Channel != "" && err != nil {
		at.Key("channel").Faultf("%v", err)
	}
}

var identifier = regexp.MustCompile(`^[\p{L}_$][\p{L}\p{N}_.$-]*$`)

func isIdentifier(name string) bool { return len(name) <= 200 && identifier.MatchString(name) }

func (p parser) steps(root yamlfile.Place, onFailure, finally []Step) {
	p.Main = len(p.Steps)
	if p.Main == 0 || p.Main+len(onFailure)+len(finally) > maxSteps {
		root.Key("steps").Faultf("steps must list from 1 to %d steps", maxSteps)
		p.Main = 0
		return
	}
	p.Steps = slices.Concat(p.Steps, onFailure, finally)
	for i := range p.Steps {
		step, at := &p.Steps[i], root.Key("steps").Index(i)
		if n := i - p.Main; n >= len(onFailure) {
			at = root.Key("finally").Index(n - len(onFailure))
		} else if n >= 0 {
			step.OnFailure, at = true, root.Key("onFailure").Index(n)
		}
		if i >= p.Main && at.Key("approval").Written() {
			at.Key("approval").Faultf("cleanup never waits for an approval: the run's own covers it")
		}
		step.ID = cmp.Or(step.ID, fmt.Sprint("step", i+1))
		if !isIdentifier(step.ID) {
			at.Key("id").Faultf("%q cannot be a step's id: use letters, digits and _", step.ID)
		}
		if slices.ContainsFunc(p.Steps[:i], func(s Step) bool { return s.ID == step.ID }) {
			at.Key("id").Faultf("another step already has the id %q", step.ID)
		}
		p.checkNames(at.Key("if"), i, step.If)
		known, name := p.Actions.Find(step.Action)
		if known == nil {
			at.Key("action").Faultf("unknown action %q: %s", step.Action, yamlfile.Suggest(step.Action, p.Actions.Names()))
			continue
		}
		step.Action, step.About = name, known.Describe()
		p.UsesScratch = p.UsesScratch || step.About.Scratch
		if id, _ := step.Written["id"].(string); name == ChildAction && !strings.Contains(id, "{{") {
			step.Child = id
		}
		if p.Contradicts(name, step.About, nil) {
			at.Key("action").Faultf("%s sends or changes something, so the automation cannot say risk: read; make it write or destructive", name)
		}
		inner := p.repetition(step, at, i)
		inner.approval(&step.Approval, at.Key("approval"), i)
		inner.arguments(step, at.Key("with"), i)
	}
}

func (p parser) arguments(step *Step, at yamlfile.Place, index int) {
	if len(step.Written) > maxArguments {
		at.Faultf("with can have %d arguments at most", maxArguments)
		return
	}
	var names []string
	unknown, written := maps.Clone(step.Written), map[string]any{}
	params := step.About.Params
	for _, key := range slices.Sorted(maps.Keys(unknown)) {
		if step.About.Open && !slices.ContainsFunc(params, func(p action.Param) bool { return strings.EqualFold(p.Name, key) }) {
			params = append(slices.Clip(params), action.Param{Name: key, Kind: action.JSON})
		}
	}
	for _, param := range params {
		names = append(names, param.Name)
		for key, value := range unknown {
			if strings.EqualFold(key, param.Name) {
				written[param.Name] = value
				delete(unknown, key)
				break
			}
		}
		arg, err := compileArgument(param, written[param.Name])
		if err != nil {
			at.Key(param.Name).Faultf("%v", err)
		}
		if err != nil || written[param.Name] == nil {
			continue
		}
		step.given = append(step.given, arg)
		p.checkNames(at.Key(param.Name), index, arg.value.Expressions()...)
		if text := arg.value.Text(); text != nil && param.Kind == action.URL {
			step.OpenHost = slices.ContainsFunc(text.HostExpressions(), p.readsFreeText)
		}
	}
	for key := range unknown {
		at.Key(key).Faultf("%s has no argument %q: %s", step.Action, key, yamlfile.Suggest(key, names))
	}
	if step.About.Check != nil && len(unknown) == 0 {
		if err := step.About.Check(written, true); err != nil {
			at.Faultf("%v", err)
		}
	}
	step.Written = written // under the names as the action spells them
	step.held = p.heldTools(step, at)
}

func (p parser) readsFreeText(e *guardrails.Expression) bool {
	return slices.ContainsFunc(e.Paths(), func(path guardrails.Path) bool {
		return path[0] == "item" && p.listsFreeText() || path[0] == "inputs" && slices.ContainsFunc(p.Inputs, func(in input.Spec) bool {
			return (len(path) == 1 || path[1] == in.Name) && (in.Type == input.URL || in.Type == input.Text && in.Pattern == nil)
		})
	})
}

// listsFreeText reports whether some forEach takes its items from free-text inputs.
func (p parser) listsFreeText() bool {
	return slices.ContainsFunc(p.Steps, func(s Step) bool {
		return s.ForEach != nil && slices.ContainsFunc(s.ForEach.Expressions(), func(e *guardrails.Expression) bool {
			return !slices.ContainsFunc(e.Paths(), func(path guardrails.Path) bool { return path[0] == "item" }) && p.readsFreeText(e)
		})
	})
}
