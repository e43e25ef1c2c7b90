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

var particles = setOf("de del della da di du la le van von der bin al el of")

// wordsAt gives the capitalised name or the one ordinary word at i, provided that it is clear where it ends.
func (m *message) wordsAt(i int) piece {
	const longest = 8
	word := m.word(i)
	opensName := functionWords[word] && word != "i" && isCapitalised(m.tokens[i].text) && m.nameGoesOn(i+1) == 1 // "New York"
	if !m.isContent(i) && !opensName || strings.HasPrefix(word, "--") || abbreviation.MatchString(word) && !m.isInitial(i) {
		return piece{}
	}
	p := piece{span{i, i + 1}, plain}
	if isCapitalised(m.tokens[i].text) {
		p.kind = proper
		for step := m.nameGoesOn(p.to); step > 0 && p.to-i < longest; step = m.nameGoesOn(p.to) {
			p.to += step
		}
	}
	inflected := p.kind == plain && len(word) > 5 && (strings.HasSuffix(word, "ly") || strings.HasSuffix(word, "ed"))
	if inflected || m.runsOn(p) || p.to == i+1 && aspects[singular(word)] || m.namesJob(p.span) {
		return piece{}
	}
	return p
}

// runsOn reports whether the word after p suggests that p is only the start of a phrase.
func (m *message) runsOn(p piece) bool {
	next := m.word(p.to)
	switch {
	case m.isBreak(p.to):
		return false
	case next == "'s":
		return true
	case p.kind == proper && (m.pieces[p.to].kind == number || next != "i" && isCapitalised(m.tokens[p.to].text) && !functionWords[next]):
		return m.pieces[p.to].kind != timing && !m.taken[p.to]
	case p.kind == proper && p.to > p.from+1: // the capitals show where it ends
		return false
	}
	return m.isContent(p.to) && !m.explains(p.to) || p.kind == plain && (determiners[next] || pronouns[next] || next == quotedWord)
}

// nameGoesOn gives the number of tokens at i that continue a name: "York", "van Gogh", ", NY".
func (m *message) nameGoesOn(i int) int {
	capital := func(i int) bool { return m.isContent(i) && isCapitalised(m.tokens[i].text) }
	switch {
	case capital(i):
		return 1
	case particles[m.word(i)] && capital(i+1), m.word(i) == "." && m.isInitial(i-1) && capital(i+1):
		return 2
	case m.word(i) == "," && i+1 < len(m.tokens) && len(m.word(i+1)) == 2 && m.isContent(i+1) &&
		m.tokens[i+1].text == strings.ToUpper(m.word(i+1)):
		return 2
	}
	return 0
}

func (m *message) isInitial(i int) bool {
	return isCapitalised(m.tokens[i].text) && (len(m.word(i)) == 1 || strings.Contains(m.word(i), "."))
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
