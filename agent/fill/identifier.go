package fill

import (
	"regexp"
	"slices"
	"strings"
)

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
	if len(claims) > 0 {
		if p := claims[0].piece; m.isAdjective(p) || m.isProductName(p) || m.isListFor(f, p) || m.isAboutSomethingElse(f, p) {
			return nil
		}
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

var productShape = regexp.MustCompile(`^(\pL\d+\pL|\pL{1,3}\d)$`)

// isProductName reports whether p says what kind of thing follows, as in "the ec2 instance" and "the k8s host".
func (m *message) isProductName(p piece) bool {
	return productShape.MatchString(m.word(p.from)) && (m.isContent(p.to) || flagged(m.labelled, p.to))
}

// isAboutSomethingElse reports whether p only relates to f's value, as in "the host for INC-42" and "in #ops".
func (m *message) isAboutSomethingElse(f *field, p piece) bool {
	if word := m.word(p.from); word[0] == '#' && !hasDigit(word) {
		return !f.described["channel"] && !f.described["tag"]
	}
	return prepositions[m.word(p.from-1)] && slices.ContainsFunc(m.mentions, func(at mention) bool {
		return at.field == f && at.to < p.from && !m.isVerbAt(at.from)
	})
}
