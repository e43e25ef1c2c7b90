package assistant

import (
	"slices"
	"strings"

	"hubbub/hub/engine"
	"hubbub/hub/run"
	"hubbub/hub/spec"
)

// continueAgent hands a reply to the agent that spoke last in the thread, unless
// it is plainly meant for the bot itself or asks for another automation.
func (t *turn) continueAgent(intent intent, reading Reading) (done bool, err error) {
	forAgent := intent.kind == request || intent.kind == yes || intent.kind == no || intent.topic != "" && intent.kind != control
	meant := reading.Automation()
	if !forAgent || t.draft != nil || reading.Exact || meant != nil && !slices.ContainsFunc(meant.Steps, isAgent) {
		return false, nil
	}
	id, err := t.message.Key.LastRun(t.tx)
	if id == "" {
		return false, err
	}
	runs, err := t.readable([]string{id})
	if len(runs) == 0 || runs[0].Status != run.Completed || engine.AgentStep(runs[0].Run, runs[0].Spec) < 0 ||
		meant != nil && !strings.EqualFold(meant.ID, runs[0].Automation) {
		return false, err
	}
	if permitted, err := t.Hub.MayControl(t.ctx, t.who.Person, runs[0].Run, runs[0].Spec); !permitted {
		return false, err
	}
	r, err := t.Hub.FollowUp(t.tx, t.who, id, run.Origin{Channel: t.message.Channel, Thread: string(t.message.Key), Text: t.message.Text})
	if err == nil {
		t.message.Key.AddRun(t.tx, r.ID)
	}
	return true, err
}

func isAgent(step spec.Step) bool { return step.About.Fold != nil }
