package guardrails_test

import (
	"fmt"
	"strings"
	"testing"

	"hubbub/guardrails"
)

func evaluate(source string, facts map[string]any) (string, error) {
	e, err := guardrails.Compile(source)
	if err != nil {
		return "", err
	}
	value, err := e.Eval(facts)
	return fmt.Sprint(value), err
}

func TestLoopsGiveTheirValues(t *testing.T) {
	facts := map[string]any{"list": []any{1, "1", 1.0, 2, map[string]any{"a": 1}, map[string]any{"a": 1}}}
	for source, want := range map[string]string{
		`len(list | uniq())`:                               "4",
		`filter(1..5, # > 3) | map(# * 2)`:                 "[8 10]",
		`let n = 2; reduce(1..3, #acc + # * n, 0)`:         "12",
		`any(1..3, # == 2) && all(1..3, # > 0)`:            "true",
		`sortBy([{a: 2}, {a: 1}], .a)[0].a + sum(1..3, #)`: "7",
		`join(uniq(split("a,b,a", ",")), "")`:              "ab",
	} {
		if got, err := evaluate(source, facts); got != want || err != nil {
			t.Errorf("%s = %s, %v; want %s", source, got, err, want)
		}
	}
}

func TestAnExpressionPastALimitIsRefused(t *testing.T) {
	facts := map[string]any{"text": strings.Repeat("x", 1<<20)}
	for _, source := range []string{
		`1..1000000000`, `repeat("x", 1000000000)`, `map(1..1000, text)`, `string(reduce(1..60, [#acc, #acc], text))`,
		"[" + strings.Repeat("text,", 100) + "]", strings.Repeat("!", 20_000) + "true",
	} {
		if _, err := evaluate(source, facts); err == nil || !strings.Contains(err.Error(), "work in") {
			t.Errorf("%.60s gives %v", source, err)
		}
	}
}

// The checks of names rely on this.
func FuzzAnExpressionReadsOnlyItsPaths(f *testing.F) {
	for _, seed := range []string{"a.x + b", `a["x"] ?? c[0]`, "let d = b; d + a?.x", "map(c, # + b)", "a[b > 1 ? 'x' : 'y']", "{k: b}.k"} {
		f.Add(seed)
	}
	all := map[string]any{"a": map[string]any{"x": 1, "y": "z"}, "b": 2, "c": []any{3, 4}}
	f.Fuzz(func(t *testing.T, source string) {
		e, err := guardrails.Compile(source)
		if err != nil || strings.Contains(source, "now") || strings.Contains(source, "keys") || strings.Contains(source, "values") || strings.Contains(source, "toPairs") {
			return // these vary by themselves
		}
		named := map[string]any{}
		for _, path := range e.Paths() {
			if named[path[0]] = all[path[0]]; named[path[0]] == nil {
				return // check refuses it
			}
		}
		want, _ := evaluate(source, all)
		if got, _ := evaluate(source, named); got != want {
			t.Errorf("%s is %s, but %s with only %v", source, want, got, e.Paths())
		}
	})
}
