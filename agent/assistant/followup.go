package assistant

import (
	"strings"

	"hubbub/hub/engine"
	"hubbub/hub/run"
)

// continueAgent hands a reply to the agent that spoke last in the thread, unless
// it is plainly meant for the bot itself or asks for another automation.
func (t *turn) continueAgent(intent intent) (done bool, err error) {
	forAgent := intent.kind == request || intent.kind == yes || intent.kind == no || intent.topic != "" && intent.kind != control
	if !forAgent || t.draft != nil {
		return false, nil
	}
	ids, err := t.message.Key.Runs(t.tx)
	if len(ids) == 0 {
		return false, err
	}
	runs, err := t.readable(ids[:1])
	if len(runs) == 0 || runs[0].Status != run.Completed || engine.AgentStep(runs[0].Run, runs[0].Spec) < 0 {
		return false, err
	}
	if reading := t.read(intent); reading.Exact || reading.Certain && !strings.EqualFold(reading.Automation().ID, runs[0].Automation) {
		return false, nil
	}
	if permitted, err := t.Hub.MayControl(t.ctx, t.who.Person, runs[0].Run, runs[0].Spec); !permitted {
		return false, err
	}
	r, err := t.Hub.FollowUp(t.tx, t.who, ids[0], run.Origin{Channel: t.message.Channel, Thread: string(t.message.Key), Text: t.message.Text})
	if err == nil {
		t.message.Key.AddRun(t.tx, r.ID)
	}
	return true, err
}
