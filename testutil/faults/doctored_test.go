package faults

import (
	"slices"
	"strings"
	"testing"
	"time"
)

func second(n int) time.Time { return time.Unix(int64(n), 0) }

// soundDeploy is a run that went as it should, and held its lock for three seconds from start.
func soundDeploy(start int) evidence {
	e := evidence{
		automation: "deploy", platform: "Slack", lock: "site0", status: "completed",
		acts: []act{
			{who: "ben", verb: approve, amount: 7, at: second(1), answer: accepted},
			{who: "dan", verb: approve, amount: 7, at: second(2), answer: unanswered},
			{who: "eve", verb: reject, at: second(3), answer: refused},
		},
		messages: []message{{text: "Deploy\nApproved by ben and dan."}, {text: "✅ Deploy\nFinished with amount 7."}},
	}
	for i, step := range []string{"reserve", "reserve", "charge", "release"} {
		e.calls = append(e.calls, call{Run: "first", Amount: 7, step: step, at: second(start + i)})
	}
	return e
}

func stopAt(n int) act { return act{who: "ana", verb: stop, answer: accepted, answeredAt: second(n)} }

func (e *evidence) say(report string) { e.messages[1].text, e.status = report, "" }

func (e *evidence) omit(step string) {
	e.calls = slices.DeleteFunc(e.calls, func(c call) bool { return c.step == step })
}

func (e *evidence) giveUpAfter(upsets int) {
	e.say("❌ Deploy failed\nIt failed at “reserve”.\nhubbub went down while the step was running.\nUPSTREAM_TOOL_ERROR")
	e.omit("charge")
	e.upsets = upsets
}

func TestTheJudgeSeesThroughDoctoredEvidence(t *testing.T) {
	const inDoubtAtCharge = "❌ Deploy failed\nIt failed at “charge”.\nAlready done reserve\nOUTCOME_UNKNOWN"
	for name, c := range map[string]struct {
		doctor func(*evidence)
		want   string
	}{
		"untouched":          {func(*evidence) {}, ""},
		"an unknown outcome": {func(e *evidence) { e.say(inDoubtAtCharge); e.messages[1].buttons = []string{"Retry"} }, ""},
		"a repeat on Teams":  {func(e *evidence) { e.platform, e.messages = "Teams", append(e.messages, e.messages[1]) }, ""},
		"a repeat on Slack":  {func(e *evidence) { e.messages = append(e.messages, e.messages[1]) }, reportedTwice},
		"two endings on Teams": {func(e *evidence) {
			e.platform, e.messages = "Teams", append(e.messages, message{text: inDoubtAtCharge})
		}, reportedTwice},
		"no report":               {func(e *evidence) { e.messages = e.messages[:1] }, lost},
		"one vote short":          {func(e *evidence) { e.acts[1].answer = refused }, unapproved},
		"one voter twice":         {func(e *evidence) { e.acts[1].who = "ben" }, unapproved},
		"a vote after the fact":   {func(e *evidence) { e.acts[1].at = second(11) }, unapproved},
		"a vote on other values":  {func(e *evidence) { e.acts[1].amount = 8 }, unapproved},
		"the requester's edit":    {func(e *evidence) { e.acts[1].verb, e.acts[1].requester = edit, true }, unapproved},
		"an edit ignored":         {func(e *evidence) { e.acts[2] = act{who: "eve", verb: edit, amount: 8, answer: accepted} }, overruled},
		"a rejection ignored":     {func(e *evidence) { e.acts[2].answer = accepted }, overruled},
		"a stop ignored":          {func(e *evidence) { e.acts[2] = stopAt(9) }, overruled},
		"a stop in the last step": {func(e *evidence) { e.acts[2] = stopAt(12) }, ""},
		"approved, yet rejected": {func(e *evidence) {
			e.say("⏹ Deploy was rejected")
			e.calls, e.acts[1].answer, e.acts[2].answer = nil, accepted, heard
		}, overruled},
		"rejected by nobody":   {func(e *evidence) { e.say("⏹ Deploy was rejected"); e.calls = nil }, groundless},
		"stopped by nobody":    {func(e *evidence) { e.say("⏹ Deploy was stopped"); e.calls = nil }, groundless},
		"an early time-out":    {func(e *evidence) { e.say("⏹ Deploy timed out waiting for approval"); e.calls = nil }, groundless},
		"a failure of its own": {func(e *evidence) { e.say("❌ Deploy failed\nINTERNAL"); e.calls = nil }, groundless},
		"an idempotent step let go": {func(e *evidence) {
			e.say("❌ Deploy failed\nIt failed at “reserve”.\nOUTCOME_UNKNOWN")
			e.omit("charge")
		}, groundless},
		"an idempotent step given up too soon":    {func(e *evidence) { e.giveUpAfter(attempts - 1) }, groundless},
		"an idempotent step cut short every time": {func(e *evidence) { e.giveUpAfter(attempts) }, ""},
		"charged twice":  {func(e *evidence) { e.calls[1].step = "charge" }, doubled},
		"a second run":   {func(e *evidence) { e.calls[1].Run = "second" }, twoRuns},
		"a step claimed": {func(e *evidence) { e.omit("charge") }, untrue},
		"a step denied": {func(e *evidence) {
			e.say("⏹ Deploy was stopped\nNothing was run.")
			e.acts[2].verb, e.acts[2].answer = stop, heard
		}, untrue},
		"another amount reported": {func(e *evidence) { e.say("✅ Deploy\nFinished with amount 8.") }, untrue},
		"REST differs":            {func(e *evidence) { e.status = "running" }, untrue},
		"no cleanup":              {func(e *evidence) { e.omit("release") }, uncleaned},
		"a live card":             {func(e *evidence) { e.messages[0].buttons = []string{approve} }, liveButtons},
		"a lock held too long":    {func(e *evidence) { e.calls[3].at = second(21) }, overlap},
	} {
		e := soundDeploy(10)
		c.doctor(&e)
		var charges []string
		for _, f := range judge([]evidence{e, soundDeploy(20)}, nil) {
			charges = append(charges, f.charge)
		}
		if got := strings.Join(charges, ", "); got != c.want {
			t.Errorf("%s: the judge says %q, want %q", name, got, c.want)
		}
	}
	if judge(nil, []message{{buttons: []string{stop}}}) == nil {
		t.Error("the judge passes live buttons outside any task's thread")
	}
}

func TestFiringsCountsRunsNotCalls(t *testing.T) {
	calls := []call{{Run: "a", at: second(61)}, {Run: "a", at: second(72)}, {Run: "b", at: second(120)}, {Run: "c", at: second(131)}}
	if got, want := firings(calls, []time.Time{second(60), second(120), second(180)}), []int{1, 2, 0}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
