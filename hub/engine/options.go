package engine

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"hubbub/guardrails"
	"hubbub/hub/action"
	"hubbub/hub/audit"
	"hubbub/hub/data"
	"hubbub/hub/input"
	"hubbub/hub/people"
	"hubbub/hub/run"
	"hubbub/hub/spec"
	"hubbub/store"
)

const (
	listingLimit = 10 * time.Second
	// listingLife lets one request read, preview and start on a single call.
	listingLife = 15 * time.Second
)

// LiveInputs is LiveInputsIn for a request that is made in no channel.
func (e *Engine) LiveInputs(ctx context.Context, who guardrails.Person, a *spec.Automation, given data.Object) ([]input.Spec, error) {
	return e.LiveInputsIn(ctx, "", who, a, given)
}

// LiveInputsIn returns the automation's inputs with their live options filled in. One
// whose list needs a value that is missing or wrong stays unlisted, and accepts nothing.
func (e *Engine) LiveInputsIn(ctx context.Context, channel string, who guardrails.Person, a *spec.Automation, given data.Object) ([]input.Spec, error) {
	if !slices.ContainsFunc(a.Inputs, input.Spec.Unlisted) {
		return a.Inputs, nil
	}
	request := &run.Run{Automation: a.ID, Requester: who, Origin: run.Origin{Channel: channel}}
	pass, err := e.Gate.Enter(ctx, request, a, people.Recent)
	if err != nil {
		return nil, err
	}
	specs := slices.Clone(a.Inputs)
	for i, in := range specs {
		source, live := in.Source.(*spec.OptionSource)
		if !live {
			continue
		}
		request.Inputs, _, _ = input.Resolve(specs[:i], given, e.InputContext(ctx, who))
		if slices.ContainsFunc(source.Needs(), func(name string) bool { _, valid := request.Inputs[name]; return !valid }) {
			continue
		}
		l := listing{Engine: e, OptionSource: source, automation: a, name: in.Name, request: request, policy: pass.Policy}
		specs[i].Options, err = l.options(ctx)
		if failure, ok := guardrails.AsError(err); ok {
			return nil, guardrails.Errorf(failure.Type, "The options for %s could not be listed. %s", in.Name, brief(e.mask(failure.Message)))
		} else if err != nil {
			return nil, err
		}
		if len(specs[i].Options) == 0 && in.Required {
			return nil, guardrails.Errorf(guardrails.Validation, "There is no %s to choose from just now, so %s cannot run.", in.Name, a.Name)
		}
	}
	return specs, nil
}

// A listing fetches the options of one input for one request.
type listing struct {
	*Engine
	*spec.OptionSource
	automation *spec.Automation
	name       string
	request    *run.Run
	policy     guardrails.Policy
}

type listKey struct {
	source *spec.OptionSource
	call   string
}

type recentList struct {
	ready   chan struct{}
	options []string
	err     error
}

func (l listing) options(ctx context.Context) ([]string, error) {
	facts := l.facts(l.request, l.automation, nil)
	with, err := l.Render(facts)
	if err != nil {
		return nil, err
	}
	if err := l.permitted(with, facts); err != nil {
		return nil, err
	}
	key := listKey{l.OptionSource, store.Digest(l.request.Requester.ID, data.JSON(with))}
	entry, shared := l.lists.LoadOrStore(key, &recentList{ready: make(chan struct{})})
	list := entry.(*recentList)
	if !shared {
		list.options, list.err = l.fetch(store.Outlast(ctx), with) // others may be waiting for it
		close(list.ready)
		time.AfterFunc(listingLife, func() { l.lists.Delete(key) })
	}
	<-list.ready
	return list.options, list.err
}

// permitted refuses a call that needs approval too, as there is no run yet to approve.
func (l listing) permitted(with data.Object, facts map[string]any) error {
	whole := guardrails.Call{Tool: l.automation.Tool(), Destructive: l.automation.Risk == spec.Destructive}
	if verdict := l.policy.Judge(whole); verdict.Outcome == guardrails.Deny {
		return guardrails.Errorf(guardrails.Forbidden, "Policy denies %s. %s.", l.automation.Name, strings.TrimSuffix(verdict.Reason, "."))
	}
	maps.Copy(facts["inputs"].(map[string]any), with) // as for a rule on a step
	verdict := l.policy.Judge(guardrails.Call{Tool: l.Action, Facts: facts})
	switch reason := strings.TrimSuffix(verdict.Reason, "."); verdict.Outcome {
	case guardrails.Deny:
		return guardrails.Errorf(guardrails.Forbidden, "Policy denies %s. %s.", l.Action, reason)
	case guardrails.Ask:
		return guardrails.Errorf(guardrails.Forbidden, "Policy wants %s approved, and a list cannot wait for that. %s.", l.Action, reason)
	default:
		return nil
	}
}

func (l listing) fetch(ctx context.Context, with data.Object) ([]string, error) {
	a, who, limit := l.automation, l.request.Requester, min(listingLimit, l.policy.ToolTimeout.Seconds())
	at := &attempt{limit: limit, late: guardrails.Errorf(guardrails.UpstreamTool, "%s gave no answer within %s.", l.Action, span(limit))}
	at.call = action.Call{
		With: with, Dir: filepath.Dir(a.Source.Path), Began: time.Now(), OpenHost: l.OpenHost,
		Zone: l.ZoneOf(who), ID: store.NewID(), Workspace: a.Workspace, Requester: who.ID,
	}
	at.setUp = func(ctx context.Context) (err error) {
		if at.action, err = l.reader(ctx, with); err != nil {
			return err
		}
		tx := store.Begin(ctx, l.Store)
		l.Audit.Add(tx, Caller{Person: who, Where: l.request.Origin.Channel}.Sign(audit.Entry{
			Event: audit.ToolCalled, Automation: a.ID, Values: with, Detail: l.Action + ", to list the options for " + l.name,
		}))
		return tx.Commit()
	}
	if at.perform(ctx); at.failure == nil {
		return optionsIn(at.result.Output, at.action.Describe().Gist, l.Pick, l.mask)
	}
	if at.failure.Type == guardrails.OutcomeUnknown { // a read has no outcome to be unsure of
		return nil, guardrails.Errorf(guardrails.UpstreamTool, "%s", at.failure.Message)
	}
	return nil, at.failure
}

// reader returns the action, once it is known that this call of it only reads.
func (l listing) reader(ctx context.Context, with data.Object) (action.Action, error) {
	if l.About.Open {
		if err := l.AwaitConnection(ctx, l.About.Family); err != nil {
			return nil, err
		}
	}
	found, _ := l.World.Actions.Find(l.Action)
	if found == nil {
		return nil, guardrails.Errorf(guardrails.Configuration, "The action %s is not available.", l.Action)
	}
	about := found.Describe()
	if !spec.OnlyReads(l.Action, about, with) {
		return nil, guardrails.Errorf(guardrails.Configuration, "%s is not known to only read. If it does, rate it in the connection's risk map.", l.Action)
	}
	return found, about.Validate(with)
}
