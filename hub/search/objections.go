package search

import (
	"slices"
	"strings"
)

// negates reports whether the request says not to do c. A negation in a remark,
// as in "restart the API, it is not responding", does not count.
func (r *request) negates(c candidate) bool {
	for i, m := range r.mentions {
		if !negations[m.text] || m.keyword&c.naming != 0 {
			continue
		}
		rest := r.restOfClause(i)
		if slices.ContainsFunc(rest, func(m mention) bool { return m.keyword&(c.naming|c.action) != 0 }) {
			return true
		}
		subject := i - 1
		if r.text(subject) == "do" {
			subject--
		}
		prohibits := prohibitions[m.text] || m.text == "not" && r.text(i-1) == "do"
		bare := !slices.ContainsFunc(rest, func(m mention) bool { return m.keyword != 0 })
		if prohibits && !subjects[r.text(subject)] || bare && i > 0 {
			return true
		}
	}
	return false
}

// wantsOtherAction reports whether the request's verb is not one that c performs.
func (r *request) wantsOtherAction(c candidate) bool {
	first := slices.IndexFunc(r.mentions, func(m mention) bool { return m.keyword&c.naming&^r.values != 0 })
	if first < 0 {
		first = slices.IndexFunc(r.mentions, func(m mention) bool { return m.keyword&c.purpose != 0 })
	}
	if first < 0 {
		return true
	}
	// A request that opens with the automation's own verb may go on to mention others.
	agreed := c.implied&c.verb != 0 && c.effect == changes
	for i, m := range r.mentions {
		if m.keyword&c.action != 0 && r.isVerb(i) {
			agreed = true
		}
	}
	if c.effect >= makes && c.implied&c.verb == 0 && !agreed {
		return true
	}
	for i, m := range r.mentions {
		if m.keyword&^(c.action|r.fillers|r.values) == 0 {
			continue
		}
		governs := i < first && m.clause == r.mentions[first].clause && !determiners[r.text(i-1)]
		follows := r.text(i-1) == "and" || r.text(i-1) == "then"
		switch effect := r.at(m.keyword).effect; effect {
		case changes:
			if governs || follows || !agreed && r.isVerb(i) {
				return true
			}
		case noEffect:
			if governs && m.keyword&(c.purpose|r.vague) == 0 && r.isVerb(i) && !r.isVerb(first) {
				return true
			}
		default:
			fits := c.effect == noEffect || c.effect == effect || effect == makes && c.implied&c.verb != 0
			if governs && !fits && !r.isVerb(first) {
				return true
			}
		}
	}
	return false
}

// isVerb guesses from its place whether the mention at i gives an order: it
// stands before a determiner, or is the first keyword of its clause.
func (r *request) isVerb(i int) bool {
	m := r.mentions[i]
	if strings.HasSuffix(m.text, "ly") && r.at(m.keyword).effect == noEffect || determiners[r.text(i-1)] {
		return false
	}
	if rest := r.restOfClause(i); len(rest) > 0 && determiners[rest[0].text] {
		return true
	}
	for j := i - 1; j >= 0 && r.mentions[j].clause == m.clause; j-- {
		if r.mentions[j].keyword != 0 {
			return false
		}
	}
	return true
}

// wantsOtherObject reports whether the request has a word of its own in place of
// one in the name, as "restart the payroll database" has for "Restart billing database".
func (r *request) wantsOtherObject(c candidate) bool {
	if c.implied == c.words {
		return false
	}
	for i, m := range r.mentions {
		if m.keyword&^(c.found|r.values|r.fillers) == 0 || r.at(m.keyword).effect != noEffect {
			continue
		}
		rest := r.restOfClause(i)
		if len(rest) > 0 && rest[0].keyword&c.naming != 0 || !c.whole() && m.keyword&r.vague == 0 {
			return true
		}
	}
	return false
}

// restOfClause returns the mentions after the one at i, up to the end of its clause.
func (r *request) restOfClause(i int) []mention {
	rest := r.mentions[i+1:]
	if end := slices.IndexFunc(rest, func(m mention) bool { return m.clause != r.mentions[i].clause }); end >= 0 {
		return rest[:end]
	}
	return rest
}

func (r *request) text(i int) string {
	if i < 0 {
		return ""
	}
	return r.mentions[i].text
}
