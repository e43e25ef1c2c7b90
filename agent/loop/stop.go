package loop

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"

	"hubbub/guardrails"
	"hubbub/hub/action"
	"hubbub/hub/data"
)

// maxRepeats is how often one call may give one result before the agent counts as stuck.
const maxRepeats = 3

// limits are the author's bounds on the loop.
type limits struct{ steps, iterations, tokens int }

// progress is what the loop has used of them.
type progress struct {
	steps, iterations, tokens int
	seen                      map[[sha256.Size]byte]int
	repeats                   int // of the most repeated call
}

// A stop is the reason why the agent gets no more tools. The zero stop is none.
type stop struct{ name, why string }

// beforeCall returns the limit that forbids one more tool call.
func (l limits) beforeCall(p progress) stop { return cmp.Or(repeating(p), l.outOfSteps(p)) }

// beforeRound returns the limit that forbids one more round.
func (l limits) beforeRound(p progress) stop { return cmp.Or(l.beforeCall(p), l.outOfIterations(p)) }

func (l limits) outOfSteps(p progress) stop {
	if p.steps < l.steps {
		return stop{}
	}
	return stop{"maxSteps", fmt.Sprintf("the limit on steps (maxSteps: %d) was reached", l.steps)}
}

func (l limits) outOfIterations(p progress) stop {
	if p.iterations < l.iterations {
		return stop{}
	}
	return stop{"maxIterations", fmt.Sprintf("the limit on rounds (maxIterations: %d) was reached", l.iterations)}
}

func repeating(p progress) stop {
	if p.repeats < maxRepeats {
		return stop{}
	}
	return stop{"repetition", fmt.Sprintf("the same call gave the same result %d times", maxRepeats)}
}

// overBudget is a failure and not a stop, since a resolution would cost more tokens.
func (l limits) overBudget(p progress) error {
	if l.tokens == 0 || p.tokens <= l.tokens {
		return nil
	}
	return guardrails.Errorf(guardrails.BudgetExceeded,
		"The agent used %d tokens, which is over its tokenBudget of %d. Raise that, or narrow the goal.", p.tokens, l.tokens)
}

// count notes a tool call and what came of it.
func (p *progress) count(tool string, arguments data.Object, outcome action.Outcome) {
	output := maps.Clone(outcome.Output)
	delete(output, "headers") // the Date would make each HTTP answer look new
	call := sha256.Sum256([]byte(data.JSON([]any{tool, arguments, output, outcome.Failure})))
	if p.seen == nil {
		p.seen = map[[sha256.Size]byte]int{}
	}
	p.seen[call]++
	p.steps, p.repeats = p.steps+1, max(p.repeats, p.seen[call])
}
