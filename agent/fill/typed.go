package fill

import (
	"regexp"
	"slices"
	"strings"

	"hubbub/hub/input"
)

// byType claims each piece for all of the fields whose type it fits; settle keeps those that fit just one.
func (m *message) byType(fields []*field) (claims []claim) {
	strayYear := slices.ContainsFunc(m.pieces, func(p piece) bool { return m.isYear(p) && !m.taken[p.from] })
	for i := 0; i < len(m.tokens); {
		next := max(i+1, m.pieces[i].to)
		if !m.taken[i] {
			for _, c := range m.fitting(fields, i) {
				next = max(next, c.to)
				if m.opposes(c.field, i) {
					m.refused = append(m.refused, c.span)
					continue
				}
				// "The March report for 2024" does not mean the most recent March.
				if c.kind == timing && strayYear && c.field.Type != input.Duration && c.field.Type != input.Number && !yearShape.MatchString(m.source(c.span)) {
					c.field.closed = true
				}
				claims = append(claims, c)
			}
		}
		i = next
	}
	return claims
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
	isNumber := p.kind == number && len(claims) > 0 && claims[0].field.Type == input.Number && !towards[m.word(i-1)] && !m.isContent(p.to)
	if isNumber || p.kind == quoted && len(claims) == 0 && m.source(p.span) != "" {
		// Free text competes for a quotation, and for a number if it holds an id.
		for _, f := range fields {
			if f.isFreeText() && (p.kind == quoted || f.Required && (idNames[f.lastWord()] && f.lastWord() != "name" || len(m.word(i)) > 3 && !f.isProse())) {
				if c := m.claim(f, p, m.source(p.span)); c.err == nil {
					claims = append(claims, c)
				}
			}
		}
	}
	if p.kind == quoted && len(claims) > 1 && m.isBareIdentifier(p) && claims[0].field.isFreeText() {
		return nil // left to loneIdentifier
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
	case m.word(p.from) == "one" && !m.isReply, m.word(before) == "by" && !f.described["by"]:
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

// loneIdentifier claims the only identifier that is left for the only required text that is open.
func (m *message) loneIdentifier() (claims []claim) {
	var fields []*field
	for _, f := range m.fields {
		if _, filled := m.values[f.Name]; !filled && f.Required && f.Default == nil && f.isFreeText() {
			fields = append(fields, f)
		}
	}
	if len(fields) != 1 || fields[0].isProse() || fields[0].closed {
		return nil
	}
	f, families := fields[0], set{}
	for _, value := range m.values {
		if text, ok := value.(string); ok && hasDigit(text) {
			families[stemOf(text)] = stemOf(text) != ""
		}
	}
	for _, p := range m.identifiers() {
		c := m.claim(f, p, m.source(p.span))
		// A sibling of a value that another input took is more likely a second one for that input.
		if c.err != nil || families[stemOf(m.source(p.span))] || m.opposes(f, p.from) {
			return nil
		}
		claims = append(claims, c)
	}
	if len(claims) == 1 && m.isAdjective(claims[0].piece) {
		return nil
	}
	return claims
}

// digitGroups is more often a mistyped date or a range than an identifier.
var digitGroups = regexp.MustCompile(`^(\d+([-/]\d+)+|\.[\d.]+)$`)

// identifiers gives the identifiers that are still free. A long number is one too.
func (m *message) identifiers() (found []piece) {
	for i, p := range m.pieces {
		isID := p.kind == identifier && !digitGroups.MatchString(m.word(i)) || p.kind == quoted && m.isBareIdentifier(p) ||
			p.kind == number && len(m.word(i)) > 3 && strings.Trim(m.word(i), "0123456789") == "" && !m.isYear(p) && !m.isContent(p.to)
		if isID && !m.taken[i] && !m.labelled[i] && !m.namesJob(p.span) {
			found = append(found, p)
		}
	}
	return found
}

// isAdjective reports whether a hyphenated word describes the next one, as in "customer-facing site".
func (m *message) isAdjective(p piece) bool {
	word := m.word(p.from)
	return p.kind == identifier && !hasDigit(word) && !strings.ContainsAny(word, "._/:#") && (m.isContent(p.to) || p.from == 0 && !m.isReply)
}
