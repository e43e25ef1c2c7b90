package gate

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"hubbub/guardrails"
	"hubbub/hub/data"
	"hubbub/hub/people"
	"hubbub/hub/run"
	"hubbub/hub/spec"
	"hubbub/store"
)

// Start judges the run as a whole. It returns the approval that it takes, nil
// if it takes none, or a refusal.
func (p *Pass) Start(ctx context.Context, facts map[string]any) (*run.Approval, error) {
	a := p.automation
	call := guardrails.Call{Tool: a.Tool(), Destructive: a.Risk == spec.Destructive, Facts: facts}
	verdict := p.Policy.Judge(call)
	if verdict.Outcome == guardrails.Deny {
		return nil, denied(a.Name, verdict)
	}
	if err := p.foresee(ctx); err != nil {
		return nil, err
	}
	if a.StandIn() >= 0 {
		call.Destructive = false // that question is put at the step
		verdict = p.Policy.Judge(call)
	}
	for _, step := range a.Steps[a.Main:] { // cleanup cannot wait, so what a rule asks of it is asked now
		if ahead := p.Policy.Judge(guardrails.Call{Tool: step.Action, Facts: facts}); ahead.Outcome == guardrails.Ask && verdict.Outcome != guardrails.Ask {
			verdict = ahead
		}
	}
	return p.ask(ctx, run.Approval{Tool: a.Tool(), Input: p.run.Inputs}, verdict, facts, a.Approval, a.Approval)
}

// Confirmation asks the requester alone whether to start.
func (p *Pass) Confirmation(ctx context.Context) (*run.Approval, error) {
	return p.confirm(ctx, run.Approval{Tool: p.automation.Tool(), Input: p.run.Inputs}, "An assistant asked for this in your name")
}

func (p *Pass) confirm(ctx context.Context, approval run.Approval, reason string) (*run.Approval, error) {
	approval.Confirms = true
	own := &spec.Approval{By: []string{p.run.Requester.ID}, Self: true, Reason: reason}
	return p.ask(ctx, approval, guardrails.Verdict{}, nil, own, own)
}

// foresee refuses now what is sure to be refused part-way through.
func (p *Pass) foresee(ctx context.Context) error {
	calls := p.run.Calls
	for i := p.run.Next; i < len(p.automation.Steps); i++ {
		step := &p.automation.Steps[i]
		if step.If != nil || i == p.run.Next && !p.run.Current.Began.IsZero() {
			continue
		}
		if calls++; calls > int(p.Policy.ToolCalls) && i < p.automation.Main {
			return p.tooManyCalls()
		}
		verdict := p.Policy.Judge(guardrails.Call{Tool: step.Action})
		if verdict.Outcome == guardrails.Deny {
			return denied(step.Action+", which "+p.automation.Name+" uses", verdict)
		}
		if blockAsks := step.Approval != nil && step.Approval.When == nil; blockAsks || verdict.Outcome == guardrails.Ask {
			named := cmp.Or(step.Approval, p.automation.Approval, &spec.Approval{})
			if err := p.enoughApprovers(ctx, quorum(named, blockAsks)); err != nil {
				return err
			}
		}
	}
	return nil
}

// Step judges the run's next step with these arguments, and answers as Start does.
// Calls is how many the step has yet to make.
func (p *Pass) Step(ctx context.Context, with data.Object, facts map[string]any, calls int) (*run.Approval, error) {
	a := p.automation
	step := &a.Steps[p.run.Next]
	if p.run.Current.Began.IsZero() && p.run.Calls+calls > int(p.Policy.ToolCalls) && p.run.Ending == nil {
		return nil, p.tooManyCalls()
	}
	// The start's approval falls due at the step that stands for it, or at the
	// first one after it if `if` or a retry passed that step by.
	standIn := a.StandIn()
	owed := p.run.Ending == nil && a.Risk == spec.Destructive && standIn >= 0 && p.run.Next >= standIn &&
		!slices.ContainsFunc(p.run.Grants(), func(granted run.Approval) bool {
			return granted.Step == "" && !granted.Confirms || granted.Call == nil && slices.ContainsFunc(a.Steps[standIn:], func(s spec.Step) bool { return s.ID == granted.Step })
		})
	verdict := p.Policy.Judge(guardrails.Call{Tool: step.Action, Destructive: owed, Facts: ruleFacts(facts, p.run.Inputs, with)})
	if verdict.Outcome == guardrails.Deny {
		return nil, denied(step.Action, verdict)
	}
	if p.run.Ending != nil {
		return nil, nil
	}
	own, fallback := step.Approval, a.Approval
	if owed && verdict.Outcome == guardrails.Ask && !own.Asks(facts) {
		own = a.Steps[standIn].Approval
	}
	return p.ask(ctx, run.Approval{Tool: step.Action, Step: step.ID, Input: with}, verdict, facts, own, cmp.Or(own, fallback))
}

// Call judges a call that the next step's agent has chosen, and answers as Start does.
func (p *Pass) Call(ctx context.Context, id run.Call, tool string, risk spec.Risk, with data.Object, facts map[string]any) (*run.Approval, error) {
	step := &p.automation.Steps[p.run.Next]
	call := guardrails.Call{Tool: tool, Destructive: risk == spec.Destructive, Facts: ruleFacts(facts, p.run.Inputs, with)}
	approval, named := run.Approval{Tool: tool, Step: step.ID, Call: &id, Input: with}, cmp.Or(step.Approval, p.automation.Approval)
	const reason = "The agent chose to make a change or to contact someone"
	switch verdict := p.Policy.Judge(call); {
	case verdict.Outcome == guardrails.Deny:
		return nil, denied(tool, verdict)
	case verdict.Outcome == guardrails.Ask || risk != spec.Write || p.Policy.Vouches(call):
		return p.ask(ctx, approval, verdict, facts, nil, named)
	case p.run.Origin.Trigger != "": // nobody is there to confirm
		return p.ask(ctx, approval, guardrails.Verdict{Outcome: guardrails.Ask, Reason: reason}, facts, nil, named)
	}
	return p.confirm(ctx, approval, reason)
}

// ruleFacts lets a rule on an action read its arguments as `inputs`, as a rule
// on an automation does, and the run's inputs behind them.
func ruleFacts(facts map[string]any, inputs, with data.Object) map[string]any {
	both := map[string]any{}
	maps.Copy(both, inputs)
	maps.Copy(both, with)
	facts = maps.Clone(facts)
	facts["inputs"] = both
	return facts
}

// ask completes an approval if the verdict or the author's block calls for one.
// The block named says who decides, whichever of them asked.
func (p *Pass) ask(ctx context.Context, approval run.Approval, verdict guardrails.Verdict, facts map[string]any, block, named *spec.Approval) (*run.Approval, error) {
	blockAsks := block.Asks(facts)
	if !blockAsks && verdict.Outcome != guardrails.Ask {
		return nil, nil
	}
	named = cmp.Or(named, &spec.Approval{})
	now := time.Now().UTC()
	approval.ID, approval.Round, approval.State = store.NewID(), p.run.Round(), run.Waiting
	approval.RequestedAt, approval.ExpiresAt = now, now.Add(p.Policy.Wait.Seconds())
	approval.Input, approval.Reason = approval.Input.Masked(p.Masker.Text), verdict.Reason
	approval.Quorum, approval.Channel = quorum(named, blockAsks), named.Channel
	// Once a step has used the inputs, they cannot change.
	approval.Fixed = named.Edit != nil && !*named.Edit || approval.Step == "" && p.run.Next > 0
	if blockAsks {
		approval.Reason = cmp.Or(block.Reason, verdict.Reason, describe(block))
		shown, err := block.Show.Render(facts)
		if err != nil {
			return nil, guardrails.Errorf(guardrails.Validation, "In the approval's show: %v.", err)
		}
		approval.Show = p.Masker.Text(shown)
	}
	return &approval, p.enoughApprovers(ctx, approval.Quorum)
}

// quorum takes only its approvers from a block that is not the one asking, so
// that its `self` cannot lift an approval that a policy demands.
func quorum(block *spec.Approval, asks bool) guardrails.Quorum {
	q := guardrails.Quorum{By: block.By, Count: 1}
	if len(q.By) == 0 {
		q.By = []string{people.Admins}
	}
	if asks {
		q.Count, q.Self = max(int(block.Count), 1), block.Self
	}
	return q
}

// Quorums lists the approvals that a run of the automation may need under a policy.
func Quorums(a *spec.Automation, policy guardrails.Policy) (quorums []guardrails.Quorum) {
	add := func(block *spec.Approval, call guardrails.Call) {
		if block != nil {
			quorums = append(quorums, quorum(block, true))
		} else if policy.Judge(call).Outcome == guardrails.Ask {
			quorums = append(quorums, quorum(cmp.Or(a.Approval, &spec.Approval{}), false))
		}
	}
	add(a.Approval, guardrails.Call{Tool: a.Tool(), Destructive: a.Risk == spec.Destructive && a.StandIn() < 0})
	for i := range a.Steps {
		add(a.Steps[i].Approval, guardrails.Call{Tool: a.Steps[i].Action})
	}
	return quorums
}

func (p *Pass) enoughApprovers(ctx context.Context, q guardrails.Quorum) error {
	approvers, err := p.People.Roster(ctx, q.By, p.age)
	if err != nil {
		return err
	}
	if eligible := len(q.Eligible(p.run.Requester, approvers)); eligible < q.Count {
		return guardrails.Errorf(guardrails.Configuration,
			"Nobody can approve %s: it takes %d of %s, and there are %d besides the requester. An admin can add approvers in the config.",
			p.automation.Name, q.Count, strings.Join(q.By, ", "), eligible)
	}
	return nil
}

func describe(block *spec.Approval) string {
	if block.When == nil {
		return "The automation asks for it"
	}
	return "The automation asks for it when " + block.When.String()
}

func denied(what string, verdict guardrails.Verdict) error {
	return guardrails.Errorf(guardrails.Forbidden, "Policy denies %s. %s.", what, strings.TrimSuffix(verdict.Reason, "."))
}

func (p *Pass) tooManyCalls() error {
	return guardrails.Errorf(guardrails.BudgetExceeded, "%s takes more than the %d steps that the policy's maxToolCalls allows.",
		p.automation.Name, p.Policy.ToolCalls)
}
