package fill

import (
	"slices"
	"strings"

	"hubbub/guardrails"
	"hubbub/hub/input"
)

// Redact masks what the text gives for secret inputs by their names, as in "token=abc1" and "the token is abc1".
func Redact(r Request) string {
	if !slices.ContainsFunc(r.Inputs, func(in input.Spec) bool { return in.Secret }) {
		return r.Text
	}
	r.Inputs = slices.Clone(r.Inputs)
	for i, in := range r.Inputs {
		if in.Secret {
			r.Inputs[i].Pattern = nil // a mistyped secret gives as much away
		}
	}
	m := newMessage(r, false)
	hidden := make([]bool, len(m.tokens))
	keys := slices.DeleteFunc(m.findKeys(), func(key mention) bool { return key.field == nil })
	for i, key := range keys {
		value := span{key.to + 1, len(m.tokens)}
		if m.word(value.from) == quotedWord {
			value.to = value.from + 1
		} else if i+1 < len(keys) { // nothing else tells where a secret ends
			value.to = keys[i+1].from
		}
		if key.Secret {
			value.mark(hidden)
		}
	}
	for _, at := range m.mentions { // also where the name is part of the job's, and so no cue for byName
		if next := at.to + 1; at.Secret && m.word(at.to) == "is" && !m.isBreak(next) && !functionWords[m.word(next)] {
			m.withMarks(span{next, next + 1}).mark(hidden)
		}
	}
	for i, t := range m.tokens { // as in a pasted command
		if t.word == quotedWord && strings.ContainsAny(t.text, "=:") && Redact(Request{Text: t.text, Inputs: r.Inputs}) != t.text {
			hidden[i] = true
		}
	}
	m.settle(m.pairs())
	for _, c := range m.byName() {
		if c.field.Secret {
			m.withMarks(c.span).mark(hidden)
		}
	}
	if !slices.Contains(hidden, true) {
		return r.Text
	}
	var text strings.Builder
	from := 0
	for i, t := range m.tokens {
		if hidden[i] && !flagged(hidden, i-1) {
			text.WriteString(m.Text[from:t.start] + guardrails.Masked)
		}
		if hidden[i] {
			from = t.end
		}
	}
	return text.String() + m.Text[from:]
}
