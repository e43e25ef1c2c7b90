package fill

import (
	"slices"
	"strings"

	"hubbub/hub/input"
)

// valueAt reads a value for f at token i, where a name or a preposition has said to expect one.
// An ordinary word counts only if the cue is strong.
func (m *message) valueAt(f *field, i int, strong bool) (claim, bool) {
	if m.isBreak(i) || m.taken[i] {
		return claim{}, false
	}
	if c, ok := m.typedAt(f, i); ok {
		return c, true
	}
	p := m.pieces[i]
	if p.kind == none {
		p = m.wordsAt(i)
	}
	switch {
	case p.kind == none, p.kind == spelled, p.kind == plain && !strong, p.kind == timing && p.to > i+1,
		p.kind == timing && !hasDigit(m.word(i)) && !f.described["date"],
		p.kind != quoted && f.isProse() && !m.endsValue(p.to), m.isAdjective(p) && !m.explains(p.to):
		return claim{}, false
	}
	if m.isListFor(f, p) {
		return claim{}, false
	}
	c := m.claim(f, p, m.source(p.span))
	switch f.Type {
	case input.Text, input.Choice:
		isOthers := p.kind >= proper && len(m.optionsAt(m.fields, i)) > 0
		return c, !isOthers && (c.err == nil || strong && (p.kind < option || m.endsValue(p.to)))
	case input.Person:
		return c, p.kind != number && p.kind != measure && p.kind != link && (c.err == nil || strong && p.kind == proper)
	}
	return c, strong && p.kind == number && f.Type == input.Duration // asks for the unit
}

// isListFor reports whether p is several values, as in "web-3,web-4", while f takes one.
func (m *message) isListFor(f *field, p piece) bool {
	return p.kind == identifier && !f.Multiple && strings.Contains(m.word(p.from), ",")
}

// typedAt reads a value at token i that is recognisably of f's type, though it may be invalid.
func (m *message) typedAt(f *field, i int) (claim, bool) {
	p := m.pieces[i]
	switch {
	case f.Type == input.Choice && p.kind != quoted:
		if found := m.optionsAt([]*field{f}, i); found != nil {
			return found[0], true
		}
		return claim{}, false
	case f.Type == input.Person && (m.word(i) == "me" || m.word(i) == "myself") && m.Context.Person != nil:
		return m.claim(f, piece{span{i, i + 1}, plain}, "me"), true
	case p.kind == none:
		return claim{}, false
	}
	text, fits := m.spelling(f, p)
	if !fits {
		return claim{}, false
	}
	c := m.claim(f, p, text)
	return c, c.err == nil || !c.wrongKind() && (f.Type != input.Person || p.kind == handle)
}

// spelling gives the text to parse if a piece of this kind can be of f's type.
func (m *message) spelling(f *field, p piece) (text string, fits bool) {
	text = m.source(p.span)
	switch f.Type {
	case input.Number:
		return m.quantity(f, p)
	case input.Date, input.Month:
		return text, p.kind == quoted || p.kind == timing && !m.isPartOfTime(p)
	case input.Duration:
		if m.word(p.from) == "in" && p.kind == timing {
			text = m.source(span{p.from + 1, p.to})
		}
		isRate := m.word(p.from) == "a" && (m.word(p.from-1) == "once" || m.word(p.from-1) == "twice")
		return text, p.kind == quoted || p.kind == timing && m.word(p.to) != "ago" && !isRate
	case input.Email:
		return text, p.kind == email || p.kind == quoted
	case input.URL:
		return text, p.kind == link || p.kind == quoted
	case input.Person:
		return text, p.kind == handle || p.kind == email
	case input.Choice:
		return text, true
	case input.Text:
		return text, !f.isFreeText() || p.kind == email && slices.Contains(f.words, "email") ||
			p.kind == link && linkNames.hasAny(f.words) || f.lastWord() == "date" && isCanonicalDate(text)
	}
	return text, false
}

var linkNames = setOf("url uri link website")

func isCanonicalDate(text string) bool {
	date, _ := input.Spec{Type: input.Date}.Parse(text, input.Context{})
	return date == text
}

var multipliers = setOf("hundred thousand million billion dozen k")

// quantity gives the number in a piece, less a unit that f is said to be measured in: "30 days" for retention_days.
func (m *message) quantity(f *field, p piece) (text string, fits bool) {
	text = m.source(p.span)
	switch p.kind {
	case number, spelled, quoted:
		return text, !multipliers[m.word(p.to)] && m.word(p.to) != "am" && m.word(p.to) != "pm"
	case timing, measure:
		text = strings.TrimPrefix(strings.ToLower(text), "in ")
		unit := strings.TrimLeft(text, "0123456789.,")
		amount, unit := strings.TrimSuffix(text, unit), singular(strings.Trim(unit, " -"))
		return amount, amount != "" && (len(unit) > 1 && f.described[unit] || unit == "%" && (f.described["percent"] || f.described["percentage"]))
	}
	return text, false
}

var periods = setOf("day week weekend month year")

// isPartOfTime reports whether the words around a date change its meaning: "Friday next week", "two days before Monday".
func (m *message) isPartOfTime(p piece) bool {
	before, after := m.word(p.from-1), p.to
	if m.word(after) == "of" {
		after++
	}
	return (before == "before" || before == "after") && periods[singular(m.word(p.from-2))] ||
		m.word(after) != "" && m.pieces[after].kind != timing && timeGlue[m.word(after)] && periods[m.word(after+1)] ||
		before == "every" || before == "each"
}

// optionsAt claims the longest option that starts at token i, for each of the fields that has it.
func (m *message) optionsAt(fields []*field, i int) (claims []claim) {
	const longest = 8
	if m.isBreak(i) || m.word(i) == quotedWord || !slices.ContainsFunc(fields, func(f *field) bool { return f.Type == input.Choice }) {
		return nil
	}
	for to := min(i+longest, len(m.tokens)); to > i && to >= m.pieces[i].to && claims == nil; to-- {
		p := piece{span{i, to}, option}
		if p.touches(m.taken) || m.word(to-1) == "\n" || m.word(to-1) == "-" {
			continue
		}
		text := m.source(p.span)
		folded := input.Fold(text)
		for _, f := range fields {
			if f.Type == input.Choice && f.options[folded] {
				claims = append(claims, m.claim(f, p, text))
			} else if f.Type == input.Choice && f.options[singular(folded)] {
				claims = append(claims, m.claim(f, p, singular(folded)))
			}
		}
	}
	return claims
}

// endsValue reports whether a value that stops before token i is surely complete.
func (m *message) endsValue(i int) bool {
	if closers[m.word(i)] || m.word(i) == "," {
		i++
	}
	return m.word(i) == "" || sentenceEnds[m.word(i)] || m.labelled[i] || m.taken[i]
}

// series gives c and the like values listed after it, which make a list or else compete with it.
func (m *message) series(c claim) []claim {
	claims := []claim{c}
	for {
		i := c.to
		for i < c.to+2 && (joiners[m.word(i)] || m.word(i) == "or") {
			i++
		}
		if m.isBreak(i) || m.labelled[i] || functionWords[m.word(i)] || m.word(i+1) == "=" || i == c.to && c.kind != identifier {
			return claims
		}
		next, ok := m.valueAt(c.field, i, true)
		if !ok || next.kind != c.kind || next.wrongKind() && !c.field.Multiple || next.kind == number && flagged(m.labelled, next.to) ||
			i == c.to && stemOf(m.word(i)) != stemOf(m.word(c.from)) {
			return claims
		}
		claims, c = append(claims, next), next
	}
}

// stemOf gives what identifiers of one family share: "web-" for web-3 and web-14.
func stemOf(id string) string {
	if i := strings.IndexAny(id, "0123456789"); i >= 0 {
		id = id[:i]
	}
	return strings.ToLower(id)
}
