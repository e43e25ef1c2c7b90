package guardrails_test

import (
	"flag"
	"reflect"
	"testing"

	"pgregory.net/rapid"

	"hubbub/guardrails"
)

// forAll checks a property on the same cases every time, and leaves no files.
func forAll(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.nofailfile": "true", "rapid.checks": "500"} {
		if err := flag.Set(name, value); err != nil {
			t.Fatal(err)
		}
	}
	rapid.Check(t, property)
}

func when(source string) *guardrails.Expression {
	e, err := guardrails.Compile(source)
	if err != nil {
		panic(err)
	}
	return e
}

// numbers returns every field of Limits, so that a new one is tested unasked.
func numbers(limits guardrails.Limits) (all []float64) {
	for _, field := range reflect.ValueOf(limits).Fields() {
		all = append(all, field.Convert(reflect.TypeFor[float64]()).Float())
	}
	return all
}

var (
	anyRule = rapid.Custom(func(t *rapid.T) guardrails.Rule {
		return guardrails.Rule{
			Tool:    rapid.SampledFrom([]string{"*", "shell", "email.*", "automation.*", "automation.scale"}).Draw(t, "tool"),
			When:    rapid.SampledFrom([]*guardrails.Expression{nil, when("inputs.n > 5"), when("inputs.typo == 1")}).Draw(t, "when"),
			Outcome: guardrails.Outcome(rapid.IntRange(1, 3).Draw(t, "outcome")),
		}
	})
	anyPolicy = rapid.Custom(func(t *rapid.T) guardrails.Policy {
		p := guardrails.Policy{
			Destructive: guardrails.Outcome(rapid.IntRange(0, 3).Draw(t, "mode")),
			Rules:       rapid.SliceOfN(anyRule, 0, 3).Draw(t, "rules"),
		}
		for _, field := range reflect.ValueOf(&p.Limits).Elem().Fields() {
			number := rapid.OneOf(rapid.Just(0), rapid.IntRange(1, 1_000_000)).Draw(t, "number")
			field.Set(reflect.ValueOf(number).Convert(field.Type()))
		}
		return p
	})
	anyCall = rapid.Custom(func(t *rapid.T) guardrails.Call {
		return guardrails.Call{
			Tool:        rapid.SampledFrom([]string{"shell", "http", "email.send", "automation.scale"}).Draw(t, "tool"),
			Destructive: rapid.Bool().Draw(t, "destructive"),
			Facts:       map[string]any{"inputs": map[string]any{"n": rapid.IntRange(0, 10).Draw(t, "n")}},
		}
	})
)

func TestMergingNeverLoosensAPolicy(t *testing.T) {
	forAll(t, func(t *rapid.T) {
		policies, call := rapid.SliceOfN(anyPolicy, 1, 5).Draw(t, "policies"), anyCall.Draw(t, "call")
		merged := guardrails.Merge(policies[0], policies[1:]...)
		for _, p := range policies {
			if got, own := merged.Judge(call).Outcome, p.Judge(call).Outcome; got < own {
				t.Fatalf("merged gives %d, where one policy alone gives %d", got, own)
			}
			for i, own := range numbers(p.Limits) {
				if got := numbers(merged.Limits)[i]; own != 0 && (got == 0 || got > own) {
					t.Fatalf("number %d is %v merged, where one policy sets %v", i, got, own)
				}
			}
		}
	})
}

func TestMergingGivesTheSameInAnyOrder(t *testing.T) {
	forAll(t, func(t *rapid.T) {
		base, others, call := anyPolicy.Draw(t, "default"), rapid.SliceOfN(anyPolicy, 0, 5).Draw(t, "others"), anyCall.Draw(t, "call")
		a, b := guardrails.Merge(base, others...), guardrails.Merge(base, rapid.Permutation(others).Draw(t, "shuffled")...)
		if a.Limits != b.Limits || a.Judge(call).Outcome != b.Judge(call).Outcome {
			t.Fatalf("one order gives %+v, another %+v", a, b)
		}
	})
}

func TestDefaultsFillOnlyWhatNoPolicySets(t *testing.T) {
	merged := guardrails.Merge(guardrails.Policy{}, guardrails.Policy{Destructive: guardrails.Allow, ToolCalls: 80})
	want := guardrails.Limits{ToolCalls: 80, ToolTimeout: 600, RunTimeout: 3600, Wait: 86400, RunsPerHour: 100, Tokens: 200_000, TokensPerResponse: 8000}
	if merged.Limits != want || merged.Destructive != guardrails.Ask {
		t.Errorf("merged = %+v, want it to ask, with %+v", merged, want)
	}
}

func TestARuleHoldsUnlessItsWhenIsPlainlyFalse(t *testing.T) {
	facts := map[string]any{"inputs": map[string]any{"n": 3, "env": "test", "note": nil}}
	for source, want := range map[string]guardrails.Outcome{
		`inputs.n > 2`:                  guardrails.Deny,
		`inputs.n > 20`:                 guardrails.Allow,
		`inputs.note == "x"`:            guardrails.Allow,
		`(inputs.zone ?? "") == "prod"`: guardrails.Allow,
		`inputs.zone == "prod"`:         guardrails.Deny,
		`input.env == "prod"`:           guardrails.Deny,
		`inputs.env > 20`:               guardrails.Deny,
		`inputs.note > 20`:              guardrails.Deny,
		`inputs.env`:                    guardrails.Deny,
	} {
		policy := guardrails.Policy{Rules: []guardrails.Rule{{Tool: "Automation.*", When: when(source), Outcome: guardrails.Deny}}}
		if got := policy.Judge(guardrails.Call{Tool: "automation.scale", Facts: facts}).Outcome; got != want {
			t.Errorf("when %s: outcome %d, want %d", source, got, want)
		}
	}
}

func TestLimitsAreWholeAndPositive(t *testing.T) {
	const refused = 0
	for text, want := range map[string]guardrails.Limit{
		"50": 50, "010": 10, "200_000": 200_000, "1,000": 1000,
		"0": refused, "-1": refused, "1.5": refused, "1,5": refused, "10m": refused, "": refused, "99999999999": refused,
	} {
		var got guardrails.Limit
		if err := got.UnmarshalText([]byte(text)); got != want || (err != nil) != (want == refused) {
			t.Errorf("%q gives %d, %v; want %d", text, got, err, want)
		}
	}
}
