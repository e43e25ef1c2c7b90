package fill

import (
	"strings"

	"hubbub/hub/input"
)

// A direction is one end of a move or of a range.
type direction struct {
	cues   set // in the message
	places set // in the names of inputs for where something goes
	times  set // in the names of inputs for a range
}

var (
	towards = setOf("to into until till through thru ending")

	origin      = direction{setOf("from since between starting"), setOf("from source src origin sender old"), setOf("start begin since min")}
	destination = direction{towards, setOf("to destination dest dst target recipient receiver new"), setOf("end until max")}
)

func (d direction) names(f *field) bool { return d.places.hasAny(f.words) || d.times.hasAny(f.words) }

// byDirection claims the values after "from" and "to" for the inputs whose names say which end they are.
func (m *message) byDirection() (claims []claim) {
	rangeEnd := -1 // the "and" of "between … and …"
	for i, t := range m.tokens {
		d := origin
		switch {
		case m.taken[i]:
			continue
		case i == rangeEnd, towards[t.word] && !intents[m.word(i-1)]:
			d = destination
		case !origin.cues[t.word]:
			continue
		}
		for _, c := range m.directed(d, i) {
			if t.word == "between" && m.word(c.to) == "and" {
				claims, rangeEnd = append(claims, c), c.to
			} else {
				claims = append(claims, m.series(c)...)
			}
		}
	}
	return m.withoutDoubtfulRange(claims)
}

func (m *message) directed(d direction, cue int) (claims []claim) {
	i := cue + 1
	if m.word(i) == "the" || m.word(i) == "on" || m.word(i) == "at" {
		i++
	}
	if m.isBreak(i) || m.taken[i] {
		return nil
	}
	var loose []claim // free text takes anything, so it yields to a type that fits
	for _, f := range m.open() {
		if !d.names(f) {
			continue
		}
		if c, ok := m.typedAt(f, i); ok {
			if c.kind != number && c.kind != spelled || m.counts(f, c.piece) {
				claims = append(claims, c)
			}
			continue
		}
		if !d.places.hasAny(f.words) || f.isProse() || !m.canBePlace(cue, i) {
			continue
		}
		if c, ok := m.valueAt(f, i, true); ok && c.err == nil {
			loose = append(loose, c)
		} else if p := m.wordsAt(i); p.kind != none && !isDefaultMailbox(f, m.source(p.span)) && len(m.optionsAt(m.fields, i)) == 0 {
			m.refused = append(m.refused, p.span)
		}
	}
	if claims == nil {
		return loose
	}
	return claims
}

func (m *message) canBePlace(cue, i int) bool {
	switch m.pieces[i].kind {
	case timing, number, measure:
		return false
	case none:
		if i > cue+1 { // "to the rescue"
			return false
		}
	}
	return m.word(cue) == "from" || m.word(cue) == "to" || m.word(cue) == "into"
}

// isDefaultMailbox reports whether word is short for the address that f has anyway.
func isDefaultMailbox(f *field, word string) bool {
	address, _ := f.Default.(string)
	mailbox, _, _ := strings.Cut(address, "@")
	return input.Fold(mailbox) == input.Fold(word)
}

// withoutDoubtfulRange refuses both ends of a range if supplying a missing year went astray, as in
// "from 3 March to 9 March 2024".
func (m *message) withoutDoubtfulRange(claims []claim) []claim {
	find := func(d direction) (claim, string) {
		for _, c := range claims {
			if value, ok := c.value.(string); ok && d.names(c.field) && (c.field.Type == input.Date || c.field.Type == input.Month) {
				return c, value
			}
		}
		return claim{}, ""
	}
	first, start := find(origin)
	last, end := find(destination)
	if start == "" || end == "" || m.fixesYear(first) && m.fixesYear(last) {
		return claims
	}
	borrowsYear := m.hasYear(first.span) && !m.fixesYear(last) || m.hasYear(last.span) && !m.fixesYear(first)
	if start > end || borrowsYear && start[:4] != end[:4] {
		first.field.closed, last.field.closed = true, true
	}
	return claims
}

var relativeWords = setOf("today tomorrow yesterday last this next in ago")

func (m *message) fixesYear(c claim) bool {
	return m.hasYear(c.span) || relativeWords[m.word(c.from)] || relativeWords[m.word(c.to-1)]
}

// opposes reports whether the preposition before token i points away from f: "from dana" is no recipient.
func (m *message) opposes(f *field, i int) bool {
	before := m.word(i - 1)
	return origin.cues[before] && destination.names(f) || towards[before] && origin.names(f)
}
