package fill

import (
	"maps"
	"reflect"
	"slices"

	"hubbub/hub/input"
)

// Answer reads the reply to a question about the input called asked. If the reply holds no value for it and
// names no other input, the result has a problem that says what is expected.
func Answer(r Request, asked string) Result {
	r.Known = ""
	return read(r, true, func(m *message) {
		f := m.fieldNamed(asked)
		switch {
		case slices.ContainsFunc(m.findKeys(), func(key mention) bool { return m.setsInput(key, f) }):
			m.settle(m.pairs())
			if f != nil && !f.closed && !f.isFreeText() {
				m.settle(m.byType([]*field{f}))
			}
		case f == nil || len(m.tokens) == 0:
		case f.isFreeText():
			m.answerText(f)
		default:
			m.answerTyped(f)
		}
	})
}

// setsInput tells a pair from a sentence that happens to have a colon after an input's name.
func (m *message) setsInput(key mention, asked *field) bool {
	return key.field != nil && (m.word(key.to) == "=" || asked == nil || !asked.isFreeText() || key.from == 0 && (key.field == asked || !asked.isProse()))
}

func (m *message) whole() span { return span{0, len(m.tokens)} }

func (m *message) answerText(f *field) {
	if !f.isProse() { // "it's web-3, thanks"
		claims := slices.DeleteFunc(m.byName(), func(c claim) bool { return c.field != f })
		if core := m.core(); claims == nil && core.to == core.from+1 && m.pieces[core.from].kind != none && m.pieces[core.from].kind != spelled {
			claims = []claim{m.claim(f, m.pieces[core.from], m.source(core))}
		}
		for _, c := range claims {
			c.mark(m.taken)
		}
		if claims != nil && m.onlyFillerLeft() {
			m.settle(claims)
			return
		}
	}
	m.whole().mark(m.taken)
	m.give(f, m.source(m.whole()))
}

func (m *message) answerTyped(f *field) {
	tries := []span{m.whole(), m.trimmed(m.whole()), m.core()}
	if f.Type == input.Person { // there may be no directory to refuse "for dana please"
		tries = tries[2:]
	}
	for _, s := range tries {
		if s.from < s.to && !s.touches(m.negated) || s == m.whole() {
			if c := m.claim(f, piece{span: s}, m.source(s)); c.err == nil {
				c.explicit = true
				m.settle([]claim{c})
				return
			}
		}
	}
	m.settle(m.byName())
	m.settle(m.byDirection())
	if !f.closed {
		m.settle(m.byType([]*field{f}))
	}
	if len(m.values) > 0 || len(m.problems) > 0 {
		return
	}
	s := m.core()
	if s.from == s.to || s.touches(m.negated) {
		s = m.whole()
	}
	if c := m.claim(f, piece{span: s}, m.source(s)); c.err != nil {
		m.complain(f.Name, c.err)
	}
}

var (
	leadIns    = setOf("it 's is for to on in at use try make the that do i'd like let go with", courtesies)
	corrective = setOf(`no nope nah wait actually instead rather make change switch set use try replace meant mean said
		it that i we me 's is be should let go do can could you want need i'd and but or not one better yes`,
		courtesies, determiners, prepositions, removers)
)

// core is the reply less the filler around it.
func (m *message) core() span {
	s := m.trimmed(m.whole())
	for s.from < s.to-1 && (m.isBreak(s.from) || leadIns[m.word(s.from)]) {
		s.from++
	}
	return s
}

// onlyFillerLeft reports whether the message says nothing beyond its values.
func (m *message) onlyFillerLeft() bool {
	for i := 0; i < len(m.tokens); i = max(i+1, m.pieces[i].to) {
		word := m.word(i)
		filler := m.isBreak(i) || corrective[word] && word != "which" && (word != "what" || m.word(i+1) == "about")
		if !filler && !m.taken[i] && !m.labelled[i] && !m.negated[i] && m.pieces[i].kind == none && !m.namesJob(span{i, i + 1}) {
			return false
		}
	}
	return true
}

// Correction reads a change to the current values, such as "no, April" or "make it 5". Values holds only
// what changes. The result is empty if the message is anything else, such as a question or a new request.
func Correction(r Request, current map[string]any) Result {
	isCorrection := true
	result := read(r, true, func(m *message) {
		m.settle(m.pairs())
		m.dropReplaced(current)
		m.settle(m.siblings(current))
		m.readProse()
		isCorrection = m.onlyFillerLeft()
	})
	if !isCorrection {
		return Result{Values: map[string]any{}}
	}
	maps.DeleteFunc(result.Values, func(name string, value any) bool { return reflect.DeepEqual(value, current[name]) })
	return result
}

// dropReplaced sets aside the old value in "change March to April".
func (m *message) dropReplaced(current map[string]any) {
	for i, t := range m.tokens {
		if t.word != "change" && t.word != "replace" && t.word != "switch" && t.word != "from" {
			continue
		}
		for _, f := range m.open() {
			c, ok := m.valueAt(f, i+1, true)
			isRange := t.word == "from" && origin.names(f)
			if ok && !isRange && (m.word(c.to) == "to" || m.word(c.to) == "with") && reflect.DeepEqual(c.value, current[f.Name]) {
				c.mark(m.taken)
			}
		}
	}
}

// siblings claims an identifier for the input that now holds one of its family: web-4 for web-3.
func (m *message) siblings(current map[string]any) (claims []claim) {
	if slices.ContainsFunc(m.mentions, func(at mention) bool { return !at.touches(m.taken) }) {
		return nil // a name is better evidence
	}
	for _, p := range m.identifiers() {
		text := m.source(p.span)
		for _, f := range m.open() {
			if old, _ := current[f.Name].(string); f.Type == input.Text && hasDigit(old) && stemOf(old) != "" && stemOf(old) == stemOf(text) && !m.opposes(f, p.from) {
				claims = append(claims, m.claim(f, p, text))
			}
		}
	}
	return claims
}
