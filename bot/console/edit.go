package console

import (
	"net/http"
	"slices"
	"strings"

	"hubbub/guardrails"
	"hubbub/hub"
	"hubbub/hub/data"
	"hubbub/hub/engine"
	"hubbub/hub/input"
	"hubbub/hub/run"
	"hubbub/store"
)

// An editor is the form for the values of an approval.
type editor struct {
	Card approvalCard
	Form form
	// Own is set for the requester, whose change makes a new request and is no vote.
	Own bool

	view     hub.View
	approval *run.Approval
	inputs   []input.Spec
}

func (v *visit) editor() (*editor, error) {
	view, err := v.hub.Run(v.reads(), v.who.Person, v.r.PathValue("id"))
	if err != nil {
		return nil, err
	}
	a := view.Approval(v.r.PathValue("approval"))
	if a == nil {
		return nil, v.notFound()
	}
	e := &editor{Card: v.approvalCard(view, a), Own: v.who.Is(view.Requester), view: view, approval: a}
	switch {
	case !e.Card.Waiting:
		return nil, guardrails.Errorf(guardrails.Conflict, "Too late: this request was already %s.", a.Outcome())
	case !e.Card.MayEdit:
		return nil, guardrails.Errorf(guardrails.Forbidden, "You cannot edit the values of this request.")
	case a.Step == "":
		e.inputs, e.Form.Problem = v.liveInputs(view.Spec, a.Input)
		for _, in := range e.inputs {
			if !in.Secret && in.Type != input.File {
				e.Form.Fields = append(e.Form.Fields, inputField(in, a.Input[in.Name]))
			}
		}
	default:
		for _, leaf := range a.Input.Leaves() {
			if name, _, _ := strings.Cut(leaf.Path, "."); e.editable(name) {
				e.Form.Fields = append(e.Form.Fields, field{Name: leaf.Path, Control: "textarea", Values: []string{data.Text(leaf.Value)}})
			}
		}
	}
	e.Form.Fields = slices.DeleteFunc(e.Form.Fields, func(f field) bool { return strings.Contains(v.mask(f.Value()), guardrails.Masked) })
	return e, nil
}

func (e *editor) editable(argument string) bool {
	if call := e.approval.Call; call != nil {
		return !slices.Contains(call.Locked, argument)
	}
	return e.view.Spec.Steps[e.view.Next].Editable(argument)
}

func (v *visit) showEditor() error {
	e, err := v.editor()
	if err != nil {
		return err
	}
	return v.render(http.StatusOK, "edit", "Edit "+e.view.Spec.Name, e)
}

func (v *visit) submitEdit() error {
	e, err := v.editor()
	if err != nil {
		return err
	}
	changed := map[string][]string{} // what was left alone keeps its exact value
	for i, f := range e.Form.Fields {
		if e.Form.Fields[i].Values = v.sent(f.Name); e.Form.Fields[i].Value() != unixLines(f.Value()) {
			changed[f.Name] = e.Form.Fields[i].Values
		}
	}
	changes, faults := v.readChanges(e, changed)
	status := http.StatusBadRequest
	if e.Form.mark(faults); len(faults) == 0 {
		err := v.change(func(tx *store.Tx) (*run.Run, error) {
			if e.Own {
				return v.hub.Revise(tx, v.ballot(), changes)
			}
			return v.hub.Decide(tx, engine.Decision{Ballot: v.ballot(), Approve: true, Changes: changes})
		})
		if err == nil {
			return nil
		}
		status, e.Form.Problem = v.explain(err)
	}
	return v.render(status, "edit", "Edit "+e.view.Spec.Name, e)
}

// readChanges turns the texts that were changed into values of the kind that they replace.
func (v *visit) readChanges(e *editor, changed map[string][]string) (changes data.Object, faults map[string]string) {
	if e.approval.Step == "" {
		changes = data.Object{}
		inputs := slices.DeleteFunc(slices.Clone(e.inputs), func(in input.Spec) bool {
			_, ok := changed[in.Name]
			return !ok
		})
		for _, in := range inputs {
			changes[in.Name] = inputValue(in, changed[in.Name])
		}
		_, missing, problems := input.Resolve(inputs, changes, v.hub.InputContext(v.r.Context(), v.who.Person))
		return changes, v.faults(missing, problems)
	}
	texts := map[string]string{}
	for path, lines := range changed {
		texts[path] = strings.Join(lines, "\n")
	}
	return e.approval.Input.Retyped(texts)
}
