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
	var changed []input.Spec
	for name := range changes {
		in, err := input.Find(s.automation.Inputs, name)
		if err != nil {
			return nil, nil, guardrails.Errorf(guardrails.Validation, "%v", err)
		}
		changed = append(changed, in)
	}
	values, missing, problems := input.Resolve(changed, changes, e.InputContext(s.tx.Context(), s.By.Person))
	if len(missing)+len(problems) > 0 {
		return nil, nil, invalidInputs(s.automation, missing, problems)
	}
	maps.Copy(s.run.Inputs, values)
	needed, err := pass.Start(s.tx.Context(), e.facts(s.run, s.automation, nil))
	return s.run.Inputs.Masked(e.mask), needed, err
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
	if err != nil {
		return nil, nil, err
	}
	facts := e.facts(s.run, s.automation, journalFacts(journal, s.automation))
	with, err := approvedArguments(step, edited, facts)
	if err != nil {
		return nil, nil, err
	}
	needed, err := pass.Step(s.tx.Context(), with, facts)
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
	needed, err := e.judgeCall(s.tx.Context(), s.run, s.automation, journalFacts(journal, s.automation),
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
