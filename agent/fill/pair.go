package fill

import (
	"fmt"
	"strings"

	"hubbub/hub/input"
)

// pairs claims the values given as name=value or "name: value".
func (m *message) pairs() (claims []claim) {
	keys := m.findKeys()
	for i, k := range keys {
		limit := len(m.tokens)
		if i+1 < len(keys) {
			limit = keys[i+1].from
		}
		rest := span{k.to + 1, max(limit, k.to+1)}
		var found []claim
		if m.word(k.to) == "=" {
			found = m.afterEquals(k, rest)
		} else {
			found = m.afterColon(k.field, rest)
		}
		if found != nil || m.word(k.to) == "=" {
			span{k.from, k.to + 1}.mark(m.taken)
		}
		claims = append(claims, found...)
	}
	return claims
}

// findKeys gives the names before each "=", with no field if unknown, and the labels before a colon.
func (m *message) findKeys() (keys []mention) {
	ending := map[int]mention{}
	for _, at := range m.mentions {
		ending[at.to] = at
	}
	for i, t := range m.tokens {
		at, isLabel := ending[i]
		switch {
		case t.word == ":" && isLabel && !at.partial && m.word(at.from-1) != "=":
			keys = append(keys, at)
		case t.word == "=" && isLabel && at.to-at.from > 1 && m.fieldNamed(m.tokens[i-1].text) == nil:
			keys = append(keys, at)
		case t.word == "=" && !m.isBreak(i-1):
			keys = append(keys, mention{span{i - 1, i}, label{field: m.fieldNamed(m.tokens[i-1].text)}})
		}
	}
	return keys
}

func (m *message) fieldNamed(name string) *field {
	if spec, err := input.Find(m.Inputs, name); err == nil {
		for _, f := range m.fields {
			if f.Name == spec.Name {
				return f
			}
		}
	}
	return nil
}

// emptyPair reports whether nothing is given after the "=" at i, as in "note= host=web-3".
func emptyPair(tokens []token, i int) bool {
	if i+1 == len(tokens) || tokens[i+1].word == "\n" {
		return true
	}
	return tokens[i+1].start > tokens[i].end && i+2 < len(tokens) && tokens[i+2].word == "="
}

func (m *message) afterEquals(key mention, rest span) []claim {
	if emptyPair(m.tokens, key.to) || rest.from == rest.to {
		return nil
	}
	first := piece{span: span{rest.from, rest.from + 1}}
	if key.field == nil || m.source(first.span) == "" {
		if _, err := input.Find(m.Inputs, m.source(key.span)); err != nil && key.field == nil {
			m.complain(m.source(key.span), err)
		}
		first.mark(m.taken)
		return nil
	}
	c := m.pairValue(key.field, first, rest)
	claims := []claim{c}
	if key.Multiple {
		claims = m.series(c)
	}
	for i := range claims {
		claims[i].explicit = true
	}
	return claims
}

func (m *message) pairValue(f *field, first piece, rest span) claim {
	first.kind = m.pieces[first.from].kind
	if first.kind == quoted {
		return m.claim(f, first, m.source(first.span))
	}
	if first.kind == none {
		first.kind = plain
	}
	if f.Type != input.Text { // month=last month
		if c, ok := m.typedAt(f, first.from); ok && c.to <= rest.to {
			return c
		}
		if p := m.pieces[first.from]; p.kind == timing && p.to <= rest.to {
			first = p // retries=5 minutes is not 5
		}
		return m.claim(f, first, m.source(first.span))
	}
	c := m.claim(f, first, m.source(first.span))
	rest = m.trimmed(rest)
	switch next := first.to; {
	case closingQuotes[[]rune(m.source(first.span))[0]] != "":
		c.span = span{first.from, max(rest.to, first.to)}
		c.value, c.err = nil, fmt.Errorf("The quote after %s= is never closed. Close it.", f.Name)
	case next < rest.to && (f.isProse() || first.kind == plain && m.isContent(next) && !m.explains(next)):
		c.span = rest
		c.value, c.err = nil, fmt.Errorf(`I can't tell where the value of %s ends. Put it in quotes: %[1]s="two words".`, f.Name)
	case f.isProse():
		return m.claim(f, first, m.source(m.withMarks(first.span)))
	}
	return c
}

// explains reports whether word i names the job or starts an option.
func (m *message) explains(i int) bool {
	return m.namesJob(span{i, i + 1}) || len(m.optionsAt(m.fields, i)) > 0
}

// trimmed drops the punctuation and courtesies at the end of s.
func (m *message) trimmed(s span) span {
	for s.to > s.from && (m.isBreak(s.to-1) || closers[m.word(s.to-1)]) {
		s.to--
	}
	return s
}

var closers = setOf("please pls plz thanks thx instead and")

// withMarks extends s over the punctuation that is part of a sentence typed as a value.
func (m *message) withMarks(s span) span {
	for s.to < len(m.tokens) && m.isBreak(s.to) && m.tokens[s.to].start == m.tokens[s.to-1].end && !strings.ContainsAny(m.word(s.to), ",;\n") {
		s.to++
	}
	return s
}

func (m *message) afterColon(f *field, rest span) []claim {
	for rest.from < rest.to && m.word(rest.from) == "\n" {
		rest.from++
	}
	if rest.from >= rest.to {
		return nil
	}
	line := span{rest.from, rest.from}
	for line.to < rest.to && (m.word(line.to) != "\n" || f.isProse()) {
		line.to++
	}
	for line.to > line.from && (m.isBreak(line.to-1) || m.word(line.to-1) == "and") {
		line.to--
	}
	if line.to == line.from {
		return nil
	}
	var claims []claim
	if c, ok := m.valueAt(f, line.from, true); ok && (!f.isProse() || c.kind == quoted) {
		claims = m.series(c)
	} else if f.isProse() {
		claims = []claim{m.claim(f, piece{span: line}, m.source(m.withMarks(line)))}
	} else if line.to == line.from+1 && !courtesies[m.word(line.from)] {
		claims = []claim{m.claim(f, piece{span: line}, m.source(line))}
	}
	return claims
}
