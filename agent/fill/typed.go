package fill

import (
	"slices"
	"strings"

	"hubbub/hub/input"
)

// byType claims each piece for all of the fields whose type it fits; settle keeps those that fit just one.
func (m *message) byType(fields []*field) (claims []claim) {
	strayYear := slices.ContainsFunc(m.pieces, m.isStrayYear)
	for i := 0; i < len(m.tokens); {
		next := max(i+1, m.pieces[i].to)
		if !m.taken[i] {
			for _, c := range m.fitting(fields, i) {
				next = max(next, c.to)
				if m.opposes(c.field, i) || m.describesOther(c) {
					m.refused = append(m.refused, c.span)
					continue
				}
				// "The March report for 2024" does not mean the most recent March.
				if strayYear && (c.field.Type == input.Date || c.field.Type == input.Month) && !m.fixesYear(c) {
					c.field.closed = true
				}
				claims = append(claims, c)
			}
		}
		i = next
	}
	return claims
}

// isStrayYear reports whether p gives a year apart from any date: "for 2024", "'24", "last year's".
func (m *message) isStrayYear(p piece) bool {
	if p.to == p.from || m.taken[p.from] {
		return false
	}
	apostrophe := m.word(p.from-1) == "'" || m.word(p.from-1) == "‘"
	return m.isYear(p) || p.kind == none && m.word(p.from) == "year" && timeGlue[m.word(p.from-1)] || p.kind == number && apostrophe
}

// describesOther reports whether an option of an optional input is an adjective here, like "low" in "low disk space".
func (m *message) describesOther(c claim) bool {
	return c.kind == option && !c.field.Required && c.to == c.from+1 && !isCapitalised(m.source(c.span)) &&
		m.isContent(c.to) && !m.explains(c.to) && !c.field.described[singular(m.word(c.to))]
}

func (m *message) fitting(fields []*field, i int) (claims []claim) {
	claims = slices.DeleteFunc(m.optionsAt(fields, i), func(c claim) bool { return !m.standsAlone(c) })
	p := m.pieces[i]
	if p.kind == none {
		return append(claims, m.personAt(fields, i)...)
	}
	if m.namesJob(p.span) || p.kind != timing && m.labelled[i] {
		return claims
	}
	for _, f := range fields {
		if c, ok := m.typedAt(f, i); ok && c.kind != option && (f.Type != input.Number || m.counts(f, p)) {
			claims = append(claims, c)
		}
	}
	switch {
	case p.kind == quoted && len(claims) == 0 && m.source(p.span) != "":
		claims = m.asText(fields, p, func(*field) bool { return true })
		if len(claims) > 1 && m.isBareIdentifier(p) {
			return nil // left to loneIdentifier
		}
	case p.kind == number && len(claims) > 0 && !towards[m.word(i-1)] && !m.isContent(p.to) && !flagged(m.labelled, p.to):
		// The number in "refund 1042" is as likely to be the order as the amount.
		claims = append(claims, m.asText(fields, p, func(f *field) bool {
			holdsID := idNames[f.lastWord()] && f.lastWord() != "name"
			return f.Required && !f.isProse() && (holdsID || len(m.word(i)) > 3)
		})...)
	}
	return claims
}

func (m *message) asText(fields []*field, p piece, wants func(*field) bool) (claims []claim) {
	for _, f := range fields {
		if !f.isFreeText() || !wants(f) {
			continue
		}
		if c := m.claim(f, p, m.source(p.span)); c.err == nil {
			claims = append(claims, c)
		}
	}
	return claims
}

func (m *message) isBareIdentifier(p piece) bool {
	text := m.source(p.span)
	return !strings.ContainsAny(text, " \n") && (hasDigit(text) || strings.ContainsAny(text, "._/-"))
}

// standsAlone reports whether an option is meant as one with no name beside it, unlike "all", "2" or "in".
func (m *message) standsAlone(c claim) bool {
	text := m.source(c.span)
	if c.to == c.from+1 {
		short := len(text) < 3 && !hasDigit(text) || functionWords[m.word(c.from)]
		if kind := m.pieces[c.from].kind; kind == number || kind == spelled {
			return m.isReply
		}
		if short && (len(text) == 1 || text != strings.ToUpper(text)) || m.labelled[c.from] {
			return false
		}
	}
	if !m.namesJob(c.span) {
		return true
	}
	// A job called "Start or stop a server" lists its options rather than being named by one.
	listed := 0
	for option := range c.field.options {
		if m.known[singular(option)] {
			listed++
		}
	}
	return listed > 1
}

// counts reports whether a number with no name beside it can be f's, judging by its neighbours.
func (m *message) counts(f *field, p piece) bool {
	before, after := p.from-1, p.to
	about := func(i int) bool { return f.described[singular(m.word(i))] && !functionWords[m.word(i)] }
	switch {
	case p.kind != number && p.kind != spelled:
		return p.kind != quoted
	case m.isYear(p) && prepositions[m.word(before)] && !towards[m.word(before)]:
		return f.described["year"]
	case m.word(p.from) == "one" && !m.isReply, adjusters[m.word(before)] && m.isUnsureAmount(f, p.from),
		m.word(before) == "at" && len(m.word(p.from)) < 3 && m.endsValue(after): // a time of day
		return false
	case m.isContent(after), flagged(m.labelled, after):
		return about(after)
	case m.isContent(before), flagged(m.labelled, before):
		return about(before) || p.kind == number && (before == 0 || m.namesJob(span{before, p.from}) && f.Required) || m.isReply && corrective[m.word(before)]
	}
	return p.kind == number || towards[m.word(before)] || m.isReply
}

// personAt claims a name after "to" or "for", if the directory knows it.
func (m *message) personAt(fields []*field, i int) (claims []claim) {
	before := m.word(i - 1)
	cued := before == "to" && !intents[m.word(i-2)] || before == "for" && m.word(i) != "me"
	if !cued || m.Context.Person == nil {
		return nil
	}
	for _, f := range fields {
		if f.Type != input.Person {
			continue
		}
		if c, ok := m.valueAt(f, i, true); ok && c.err == nil {
			claims = append(claims, m.series(c)...)
		}
	}
	return claims
}
