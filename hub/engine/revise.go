package engine

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"hubbub/guardrails"
	"hubbub/hub/data"
	"hubbub/hub/gate"
	"hubbub/hub/input"
	"hubbub/hub/people"
	"hubbub/hub/run"
	"hubbub/hub/spec"
	"hubbub/store"
)

var errSecretEdited = guardrails.Errorf(guardrails.Validation, "A value with a secret in it cannot be changed, moved or copied.")

// revise validates changes to an approval's values and takes them through the
// gate. It returns the approval that they need, or nil if nothing changes.
func (e *Engine) revise(s sitting, changes data.Object) (*run.Approval, error) {
	if len(changes) == 0 {
		return nil, nil
	}
	e, err := e.confided(s.tx, s.run)
	if err != nil {
		return nil, err
	}
	changes = changes.Masked(e.mask) // a secret that is typed in is refused like one that is copied
	maps.DeleteFunc(changes, func(name string, value any) bool {
		old, known := s.approval.Input[name]
		return known && data.Equal(old, value)
	})
	if len(changes) == 0 {
		return nil, nil
	}
	if s.approval.Fixed {
		return nil, guardrails.Errorf(guardrails.Forbidden, "The values of this request cannot be edited. Approve or reject it as it is.")
	}
	pass, err := e.reenter(s.tx.Context(), s.run, s.automation, people.Fresh)
	if err != nil {
		return nil, err
	}
	judge := e.reviseStep
	if s.approval.Step == "" {
		judge = e.reviseStart
	} else if s.approval.Call != nil {
		judge = e.reviseCall
	}
	values, needed, err := judge(s, pass, changes)
	if err != nil || data.Equal(values, s.approval.Input) {
		return nil, err
	}
	// An edit can raise the bar, but never lower it.
	revised := *cmp.Or(needed, s.approval)
	if old := s.approval.Quorum; needed != nil {
		revised.Quorum.Count, revised.Quorum.Self = max(old.Count, needed.Quorum.Count), old.Self && needed.Quorum.Self
	}
	revised.ID, revised.Input, revised.Votes = store.NewID(), values, nil
	return &revised, nil
}

func (e *Engine) reviseStart(s sitting, pass *gate.Pass, changes data.Object) (data.Object, *run.Approval, error) {
	if secretLeaves(changes) != nil {
		return nil, nil, errSecretEdited
	}
	var err error
	if s.run.Inputs, err = e.changedInputs(s, changes); err != nil {
		return nil, nil, err
	}
	needed, err := pass.Start(s.tx.Context(), e.facts(s.run, s.automation, nil))
	return s.run.Inputs.Masked(e.mask), needed, err
}

// changedInputs returns the run's inputs with changes that have passed the input parser.
func (e *Engine) changedInputs(s sitting, changes data.Object) (data.Object, error) {
	inputs, given := maps.Clone(s.run.Inputs), data.Object{}
	for name, value := range changes {
		in, err := input.Find(s.automation.Inputs, name)
		if err != nil {
			return nil, guardrails.Errorf(guardrails.Validation, "%v", err)
		} else if in.Secret {
			return nil, errSecretEdited
		}
		inputs[in.Name], given[in.Name] = value, value
	}
	specs, err := e.LiveInputsIn(s.tx.Context(), s.run.Origin.Channel, s.run.Requester, s.automation, inputs)
	if err != nil {
		return nil, err
	}
	// A live choice can depend on what has changed, so it is checked again too.
	specs = slices.DeleteFunc(slices.Clone(specs), func(in input.Spec) bool {
		if _, changed := given[in.Name]; !changed && in.Type == input.Choice {
			given[in.Name] = inputs[in.Name]
		}
		_, check := given[in.Name]
		return !check
	})
	values, missing, problems := input.Resolve(specs, given, e.InputContext(s.tx.Context(), s.By.Person))
	if len(missing)+len(problems) > 0 {
		return nil, invalidInputs(s.automation, missing, problems)
	}
	maps.Copy(inputs, values)
	return inputs, nil
}

// vetImplied holds an edit of a step to what the inputs behind it are held to.
// Otherwise a step would be a way round an input's limits, or a rule's.
func (e *Engine) vetImplied(s sitting, pass *gate.Pass, step *spec.Step, edited data.Object) (err error) {
	step.ImpliedInputs(s.approval.Input, edited, func(name string, value any) {
		if err != nil {
			return
		}
		supposed := *s.run
		if supposed.Inputs, err = e.changedInputs(s, data.Object{name: value}); err != nil || data.Equal(supposed.Inputs, s.run.Inputs) {
			return
		}
		var needed *run.Approval
		if needed, err = pass.Start(s.tx.Context(), e.facts(&supposed, s.automation, nil)); needed == nil || err != nil {
			return
		}
		if _, err = e.Gate.AdmitVoter(s.tx.Context(), s.run, needed, s.By.Via); err != nil || needed.Quorum.Count > 1 {
			err = guardrails.Errorf(guardrails.Forbidden, "That value of %s needs approval from %s at the start. Make a new request.", name, strings.Join(needed.Quorum.By, ", "))
		}
	})
	return err
}

func (e *Engine) reviseStep(s sitting, pass *gate.Pass, changes data.Object) (data.Object, *run.Approval, error) {
	step := &s.automation.Steps[s.run.Next]
	edited, err := step.Edit(s.approval.Input, changes)
	if err != nil {
		return nil, nil, err
	}
	if !data.Equal(secretLeaves(edited), secretLeaves(s.approval.Input)) {
		return nil, nil, errSecretEdited
	}
	journal, err := s.run.Steps(s.tx)
	if err = cmp.Or(err, e.vetImplied(s, pass, step, edited)); err != nil {
		return nil, nil, err
	}
	facts := e.facts(s.run, s.automation, e.journalFacts(journal, s.automation))
	with, err := approvedArguments(step, edited, facts)
	if err != nil {
		return nil, nil, err
	}
	needed, err := pass.Step(s.tx.Context(), with, facts, 0)
	return edited, needed, err
}

func (e *Engine) reviseCall(s sitting, _ *gate.Pass, changes data.Object) (data.Object, *run.Approval, error) {
	tool, err := e.findTool(s.approval.Tool)
	if err != nil {
		return nil, nil, err
	}
	about, edited := tool.Describe(), maps.Clone(s.approval.Input)
	for name, value := range changes {
		param, _ := about.Param(name)
		switch {
		case param.AuthorOnly || slices.Contains(s.approval.Call.Locked, name):
			return nil, nil, guardrails.Errorf(guardrails.Validation, "%s is fixed by the automation, and cannot change.", name)
		case param.Target && secretLeaves(edited) != nil:
			return nil, nil, guardrails.Errorf(guardrails.Validation, "This call carries a secret, so %s cannot change.", name)
		}
		edited[name] = value
	}
	if secretLeaves(changes) != nil {
		return nil, nil, errSecretEdited
	}
	journal, err := s.run.Steps(s.tx)
	if err = cmp.Or(err, about.Validate(edited)); err != nil {
		return nil, nil, err
	}
	needed, err := e.judgeCall(s.tx.Context(), s.run, s.automation, e.journalFacts(journal, s.automation),
		*s.approval.Call, s.approval.Tool, about.RiskOf(edited).AtLeast(spec.Write), edited)
	if needed != nil && needed.Confirms && !s.approval.Confirms {
		needed = nil // the approvers keep what was put to them
	}
	return edited, needed, err
}

func secretLeaves(values data.Object) (leaves []data.Leaf) {
	for _, leaf := range values.Leaves() {
		if hasSecret(leaf) {
			leaves = append(leaves, leaf)
		}
	}
	return leaves
}

func hasSecret(leaf data.Leaf) bool {
	return strings.Contains(data.Text(leaf.Value), guardrails.Masked)
}

// approvedArguments returns exactly the values that were approved, even if the
// templates would give others by now. Only those with a secret are rendered again.
func approvedArguments(step *spec.Step, approved data.Object, facts map[string]any) (data.Object, error) {
	rendered, err := step.Render(facts)
	unmasked := map[string]any{}
	for _, leaf := range rendered.Leaves() {
		unmasked[leaf.Path] = leaf.Value
	}
	return approved.Rewrite(func(leaf data.Leaf) any {
		if hasSecret(leaf) {
			return unmasked[leaf.Path]
		}
		return leaf.Value
	}), err
}
