package guardrails

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Outcome is what a policy does with a call. A greater one is tighter.
type Outcome int

// The zero Outcome is no opinion.
const (
	Allow Outcome = iota + 1
	Ask
	Deny
)

// UnmarshalText reads allow, ask or deny.
func (o *Outcome) UnmarshalText(text []byte) error {
	*o = Outcome(slices.Index([]string{"allow", "ask", "deny"}, strings.ToLower(string(text))) + 1)
	if *o == 0 {
		return fmt.Errorf("%q is not an outcome: use allow, ask or deny", text)
	}
	return nil
}

// Policy is one entry of the config's `policies`, or several of them merged.
type Policy struct {
	AppliesTo   Scope   `yaml:"appliesTo"`
	Destructive Outcome `yaml:"destructiveApprovalMode"`
	Rules       []Rule  `yaml:"rules"`
	Limits
}

// Scope says where a policy applies. Any one match is enough.
type Scope struct {
	Workspaces []string `yaml:"workspaces"`
	Channels   []string `yaml:"channels"`
	People     []string `yaml:"people"`
}

// Rule gives an outcome to the calls of some tools.
type Rule struct {
	// Tool is a glob over action names and automation.ID.
	Tool    string      `yaml:"tool"`
	When    *Expression `yaml:"when"`
	Outcome Outcome     `yaml:"outcome"`
	Reason  string      `yaml:"reason"`
}

// Limit is a positive number, or zero where it is not set.
type Limit int

// Seconds returns the limit as a duration.
func (l Limit) Seconds() time.Duration { return time.Duration(l) * time.Second }

// Tighter returns the smaller of the limits that are set.
func (l Limit) Tighter(other Limit) Limit { return min(cmp.Or(l, other), cmp.Or(other, l)) }

var wholeNumber = regexp.MustCompile(`^\d+([_,]\d{3})*$`)

// UnmarshalText refuses zero, which could be taken for "none" or for "no limit".
func (l *Limit) UnmarshalText(text []byte) error {
	const most = 2_000_000_000
	written := strings.TrimSpace(string(text))
	n, err := strconv.Atoi(strings.NewReplacer("_", "", ",", "").Replace(written))
	if err != nil || !wholeNumber.MatchString(written) || n < 1 || n > most {
		return fmt.Errorf("%q must be a whole number from 1 to %d", text, most)
	}
	*l = Limit(n)
	return nil
}

// Limits are a policy's numbers.
type Limits struct {
	ToolCalls         Limit `yaml:"maxToolCalls"`
	ToolTimeout       Limit `yaml:"toolTimeoutSeconds"`
	RunTimeout        Limit `yaml:"runTimeoutSeconds"`
	Wait              Limit `yaml:"maxWaitSeconds"`
	RunsPerHour       Limit `yaml:"maxRunsPerHour"`
	Tokens            Limit `yaml:"tokenBudget"`
	TokensPerResponse Limit `yaml:"maxTokensPerResponse"`
	// Cost is in the currency of the providers' prices. It has no default.
	Cost float64 `yaml:"costBudget"`
}

var defaultLimits = Limits{
	ToolCalls: 50, ToolTimeout: 600, RunTimeout: 3600, Wait: 86400,
	RunsPerHour: 100, Tokens: 200_000, TokensPerResponse: 8000,
}

func (l Limits) combine(m Limits, pick func(a, b Limit) Limit) Limits {
	return Limits{
		ToolCalls:         pick(l.ToolCalls, m.ToolCalls),
		ToolTimeout:       pick(l.ToolTimeout, m.ToolTimeout),
		RunTimeout:        pick(l.RunTimeout, m.RunTimeout),
		Wait:              pick(l.Wait, m.Wait),
		RunsPerHour:       pick(l.RunsPerHour, m.RunsPerHour),
		Tokens:            pick(l.Tokens, m.Tokens),
		TokensPerResponse: pick(l.TokensPerResponse, m.TokensPerResponse),
		Cost:              min(cmp.Or(l.Cost, m.Cost), cmp.Or(m.Cost, l.Cost)),
	}
}

// Afford refuses a run's use of models that is past its budgets.
func (l Limits) Afford(tokens int, cost float64) error {
	switch {
	case tokens > int(l.Tokens):
		return Errorf(BudgetExceeded, "The run has used up the policy's tokenBudget of %d.", l.Tokens)
	case l.Cost > 0 && cost > l.Cost:
		return Errorf(BudgetExceeded, "The run has used up the policy's costBudget of %g.", l.Cost)
	}
	return nil
}

// Merge returns the tightest of the default policy and the others, with every
// value filled in. The default policy asks before destructive work unless it
// says otherwise, so no other policy can lift that.
func Merge(base Policy, others ...Policy) Policy {
	merged := Policy{Destructive: cmp.Or(base.Destructive, Ask), Rules: slices.Clip(base.Rules), Limits: base.Limits}
	for _, p := range others {
		merged.Destructive = max(merged.Destructive, p.Destructive)
		merged.Rules = append(merged.Rules, p.Rules...)
		merged.Limits = merged.combine(p.Limits, Limit.Tighter)
	}
	merged.Limits = merged.combine(defaultLimits, func(set, fallback Limit) Limit { return cmp.Or(set, fallback) })
	return merged
}

// Call is something about to happen.
type Call struct {
	Tool        string
	Destructive bool
	// Facts are what a rule's `when` sees. With none, only rules without a
	// `when` are tried.
	Facts map[string]any
}

// Verdict is a policy's answer, with a reason that people can read.
type Verdict struct {
	Outcome Outcome
	Reason  string
}

// Judge returns the tightest outcome that the policy has for a call.
func (p Policy) Judge(call Call) Verdict {
	verdict := Verdict{Outcome: Allow}
	for _, rule := range p.Rules {
		if rule.Outcome > verdict.Outcome && rule.covers(call) {
			verdict = Verdict{rule.Outcome, cmp.Or(rule.Reason, rule.describe())}
		}
	}
	if call.Destructive && p.Destructive > verdict.Outcome {
		verdict = Verdict{p.Destructive, "It is destructive"}
	}
	return verdict
}

// Vouches reports whether an `allow` rule plainly covers a call. That lifts the
// requester's confirmation of an agent's write, and nothing else.
func (p Policy) Vouches(call Call) bool {
	return slices.ContainsFunc(p.Rules, func(r Rule) bool {
		if r.Outcome != Allow || !r.Names(call.Tool) || r.When == nil {
			return r.Outcome == Allow && r.Names(call.Tool)
		}
		holds, _ := r.When.Holds(call.Facts) // one that cannot be evaluated does not hold
		return holds && r.When.Missing(call.Facts) == nil
	})
}

// Names reports whether the rule is about a tool.
func (r Rule) Names(tool string) bool { return matches(r.Tool, tool) }

func (r Rule) covers(call Call) bool {
	return r.Names(call.Tool) && (r.When == nil || call.Facts != nil && r.When.MayHold(call.Facts))
}

func (r Rule) describe() string {
	if r.When == nil {
		return "A rule covers " + r.Tool
	}
	return fmt.Sprintf("A rule covers %s when %s", r.Tool, r.When)
}

func matches(glob, name string) bool {
	ok, _ := path.Match(strings.ToLower(glob), strings.ToLower(name)) // ValidGlob has passed it
	return ok
}

// ValidGlob reports whether a rule's tool, or an entry of `only`, is well formed.
func ValidGlob(glob string) bool {
	_, err := path.Match(glob, "")
	return glob != "" && err == nil
}
