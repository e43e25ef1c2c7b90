package loop_test

import (
	"errors"
	"fmt"
	"testing"
	"testing/synctest"

	"hubbub/guardrails"
	"hubbub/hub/action"
	"hubbub/hub/run"
)

func TestCommitsThatFailAtAnyPointRepeatNothing(t *testing.T) {
	const calls = 2
	for _, risk := range []action.Risk{action.Read, action.Write} {
		for from, reached := int64(1), true; reached; from++ {
			t.Run(fmt.Sprint(risk, "/", from), func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					p := newPlant(t, "compatible", calls, risk)
					p.beforeCommit = func(n int64) error {
						if from <= n && n < from+3 {
							return errors.New("no space left on device")
						}
						return nil
					}
					r := p.work()
					reached = p.commits.Load() > from
					if r.Status != run.Completed || p.toldOfFailure.Load() {
						t.Fatalf("the run is %s (%v), and the model heard of a failure: %t", r.Status, r.Error, p.toldOfFailure.Load())
					}
					// The step counts as a call, and each request costs two tokens.
					wantJSON(t, []int64{p.effects.Load(), p.requests.Load(), int64(r.Calls), int64(r.Tokens)}, "[2, 3, 3, 6]")
				})
			})
		}
	}
}

func TestANodeThatLosesItsLeaseAtAnyPointDoesNoMore(t *testing.T) {
	const calls = 2
	for at, reached := int64(1), true; reached; at++ {
		synctest.Test(t, func(t *testing.T) {
			p := newPlant(t, "compatible", calls, action.Write)
			p.afterCommit = func(n int64) {
				if n == at {
					p.lease.Load().End()
				}
			}
			r := p.work()
			reached = p.commits.Load() > at
			// The next node cannot know that a call which was marked as in flight was never made.
			unknown := r.Error != nil && r.Error.Type == guardrails.OutcomeUnknown && p.effects.Load() < calls
			if !unknown && (r.Status != run.Completed || p.effects.Load() != calls) || p.toldOfFailure.Load() {
				t.Errorf("after commit %d: the run is %s (%v) with %d effects", at, r.Status, r.Error, p.effects.Load())
			}
		})
	}
}

func TestTheStoresWorkForACallDoesNotGrow(t *testing.T) {
	for risk, commitsPerCall := range map[action.Risk]int64{action.Read: 2, action.Write: 5} {
		var commits, reads [3]int64
		for i := range commits {
			synctest.Test(t, func(t *testing.T) {
				p := newPlant(t, "compatible", 5*(i+1), risk)
				p.work()
				commits[i], reads[i] = p.commits.Load(), p.reads.Load()
			})
		}
		if commits[2]-commits[1] != 5*commitsPerCall || reads[2]-reads[1] != reads[1]-reads[0] {
			t.Errorf("5, 10 and 15 %s calls took %d commits and %d reads", risk, commits, reads)
		}
	}
}
