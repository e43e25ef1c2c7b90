// Package template fills in the {{ expressions }} of automation files. What an
// expression yields is data: it is never expanded again.
package template

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"hubbub/guardrails"
	"hubbub/hub/data"
)

// Text is text with holes in it.
type Text struct {
	fixed []string // around the holes, so one more than there are of those
	holes []*guardrails.Expression
}

// Parse compiles the expressions in source.
func Parse(source string) (*Text, error) {
	t := &Text{}
	for {
		before, rest, found := strings.Cut(source, "{{")
		if t.fixed = append(t.fixed, before); !found {
			return t, nil
		}
		end := closing(rest)
		if end < 0 {
			return nil, errors.New(`a {{ has no }} after it; to show the braces themselves, write {{ "{{" }}`)
		}
		hole, err := guardrails.Compile(rest[:end])
		if err != nil {
			return nil, err
		}
		t.holes, source = append(t.holes, hole), rest[end+2:]
	}
}

// closing finds the }} that ends an expression, past its own strings and objects.
func closing(s string) int {
	var quote byte
	depth := 0
	for i := 0; i < len(s); i++ {
		switch c := s[i]; {
		case quote != 0 && quote != '`' && c == '\\':
			i++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '"' || c == '\'' || c == '`':
			quote = c
		case c == '{':
			depth++
		case depth == 0 && strings.HasPrefix(s[i:], "}}"):
			return i
		case c == '}':
			depth--
		}
	}
	return -1
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (t *Text) UnmarshalText(source []byte) error {
	parsed, err := Parse(string(source))
	if err == nil {
		*t = *parsed
	}
	return err
}

// Expressions returns the holes, in order. A nil Text has none.
func (t *Text) Expressions() []*guardrails.Expression {
	if t == nil {
		return nil
	}
	return t.holes
}

// Render fills in the holes. A nil Text is empty.
func (t *Text) Render(facts map[string]any) (string, error) {
	return t.render(facts, func(_, value string) (string, error) { return value, nil })
}

// render passes each value through escape, along with the text ahead of it.
func (t *Text) render(facts map[string]any, escape func(ahead, value string) (string, error)) (string, error) {
	if t == nil {
		return "", nil
	}
	var out strings.Builder
	for i, hole := range t.holes {
		out.WriteString(t.fixed[i])
		value, err := evaluate(hole, facts)
		if err != nil {
			return "", err
		}
		escaped, err := escape(out.String(), data.Text(value))
		if err != nil {
			return "", err
		}
		if out.Len()+len(escaped) > guardrails.MaxYield {
			return "", fmt.Errorf("the text comes to over %d MiB: pass that much in a file", guardrails.MaxYield>>20)
		}
		out.WriteString(escaped)
	}
	out.WriteString(t.fixed[len(t.holes)])
	return out.String(), nil
}

// fits reports whether s is the text with its holes filled. Given the fixed text
// ahead of a hole, filling returns the pattern of what may stand in it.
func (t *Text) fits(s string, filling func(ahead string) string) bool {
	return t.fillings(s, filling) != nil
}

// fillings returns what stands in each hole, or nil if s does not fit.
func (t *Text) fillings(s string, filling func(ahead string) string) []string {
	var pattern, ahead strings.Builder
	for i, fixed := range t.fixed {
		if i > 0 {
			pattern.WriteString("(" + filling(ahead.String()) + ")")
		}
		pattern.WriteString(regexp.QuoteMeta(fixed))
		ahead.WriteString(fixed)
	}
	whole, err := regexp.Compile(`(?s)^` + pattern.String() + `$`)
	if err != nil || !whole.MatchString(s) {
		return nil
	}
	return whole.FindStringSubmatch(s)[1:]
}

// value keeps the type of a text that is one expression.
func (t *Text) value(facts map[string]any) (any, error) {
	if len(t.holes) == 1 && t.fixed[0] == "" && t.fixed[1] == "" {
		return evaluate(t.holes[0], facts)
	}
	return t.Render(facts)
}

// evaluate refuses to let a field that is not there pass for an empty one.
func evaluate(e *guardrails.Expression, facts map[string]any) (any, error) {
	value, err := e.Eval(facts)
	switch value := value.(type) {
	case nil:
		if missing := e.Missing(facts); err == nil && missing != nil {
			err = fmt.Errorf(`there is no %s; if it may be absent, write {{ %s ?? "" }}`, missing, e)
		}
		return nil, err
	case string, bool, int:
		return value, nil
	case time.Duration:
		return value.String(), nil
	}
	encoded, err := json.Marshal(value) // expr has Go types of its own, such as []string and times
	if err != nil {
		return nil, fmt.Errorf("`%s` is not a usable value: %w", e, err)
	}
	return data.Decode(encoded)
}
