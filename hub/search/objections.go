package search

import (
	"cmp"
	"slices"
	"strings"
)

// This file holds the reasons not to go ahead with a document, however well its words match.

// negates reports whether the request says not to do c. A negation in a remark,
// as in "restart the API, it is not responding", does not count.
func (r *request) negates(c candidate) bool {
	for i, m := range r.mentions {
		defers := m.text == "remind"
		if !negations[m.text] && !defers || m.keyword&c.naming != 0 {
			continue
		}
		before, after := keywordsOf(r.mentions[r.clauseStart(i):i]), keywordsOf(r.restOfClause(i))
		prohibits := prohibitions[m.text] && !subjects[r.text(i-1)] ||
			m.text == "not" && r.text(i-1) == "do" && !subjects[r.text(i-2)]
		withdraws := i > 0 && after == 0 && (before == 0 || before&c.naming != 0) // "but not now"
		waives := before&c.naming&r.orders != 0 && r.text(i-1) == "is"            // "restarting it is not necessary"
		if prohibits || withdraws || waives || after&(c.naming|c.action) != 0 {
			return true
		}
	}
	return false
}

// asksAbout reports whether the request is a question about c, such as
// "did the backup work?", which running c would not answer.
func (r *request) asksAbout(c candidate) bool {
	subject := r.subject(c)
	if subject < 0 || r.text(subject-1) == "to" {
		return false
	}
	opener := r.text(r.clauseStart(subject))
	return pastQuestionWords[opener] || c.effect >= sends && questionWords[opener]
}

// tellsOf reports whether the request only makes a statement about c, as "the error
// rate was awful", "I already rotated the key" and "thanks for unlocking it" do.
func (r *request) tellsOf(c candidate) bool {
	tells := false
	for i, m := range r.mentions {
		if m.keyword&c.action == 0 {
			continue
		}
		past := strings.HasSuffix(m.text, "ed") && (r.isOrder(i) || subjects[r.text(i-1)])
		thanked := r.text(i-1) == "for" && strings.HasSuffix(m.text, "ing") && r.isOrder(i)
		described := linkingVerbs[r.text(i+1)] && r.mention(i+1).clause == m.clause && !questionWords[r.text(r.clauseStart(i))]
		if past || thanked || described {
			tells = true
		} else if r.isOrder(i) {
			return false
		}
	}
	return tells
}

// wantsOtherAction reports whether the request's verb is not one that c performs.
func (r *request) wantsOtherAction(c candidate) bool {
	subject := r.subject(c)
	if subject < 0 {
		return true
	}
	order := -1 // the place of an order to do what c does
	for i, m := range r.mentions {
		isNoun := m.keyword&c.naming != 0 && c.verb != 0 && !c.verbSaid()
		if m.keyword&c.action != 0 && !isNoun && r.isOrder(i) && (order < 0 || i <= subject) {
			order = i
		}
	}
	agreed := order >= 0 || c.effect >= makes && c.verbSaid()
	if c.effect >= makes && !agreed {
		return true // a change is never made on a noun alone
	}
	for i, m := range r.mentions {
		if m.keyword&^(c.action|r.fillers|r.values) == 0 {
			continue
		}
		governs := i < subject && m.clause == r.mentions[subject].clause && !determiners[r.text(i-1)]
		preamble := i < order && order <= subject && r.at(m.keyword).effect != changes // "if you get a chance drain the queue"
		if !preamble && r.contradicts(i, c, governs, agreed) {
			return true
		}
	}
	return false
}

// wantsTheActionItself reports whether the request orders a change that c only
// has as a noun: "back up the database" is not "List database backups".
func (r *request) wantsTheActionItself(c candidate) bool {
	if (c.verb == 0 || c.verbSaid()) && c.record&^c.implied == 0 {
		return false
	}
	orders := r.orders
	if c.chained != 0 {
		orders &^= r.qualifiers
	}
	return orders&c.naming != 0
}

// contradicts judges the mention at i, which is none of c's verbs. It governs if
// it stands before c's name in the same clause. Once c's own verb has been agreed
// on, other clauses are free to mention other actions: "drain it before we deploy".
func (r *request) contradicts(i int, c candidate, governs, agreed bool) bool {
	m := r.mentions[i]
	switch k := r.at(m.keyword); {
	case startVerbs[k.stem] && c.whole() && c.effect != reads && c.effect != changes:
		return false // to start a report is to run it
	case k.effect == changes:
		before := r.text(i - 1)
		return governs || before == "and" || before == "then" || !agreed && (before == "be" || r.isOrder(i))
	case k.effect == noEffect:
		if agreed && speakers[r.text(i-1)] {
			return false // "I forgot my password, so reset it"
		}
		leadsName := r.leadsClause(i) && r.mention(i+1).keyword&c.naming != 0 && !strings.HasSuffix(m.text, "ly")
		return governs && m.keyword&(c.purpose|r.vague) == 0 && (r.isOrder(i) || leadsName)
	default:
		return governs && c.effect != noEffect && c.effect != k.effect && (k.effect != makes || !c.verbSaid())
	}
}

// wantsOtherObject reports whether the request has a word of its own in place of
// one in the name, as "restart the payroll database" has for "Restart billing database".
func (r *request) wantsOtherObject(c candidate) bool {
	if c.setting&^c.implied != 0 && slices.ContainsFunc(r.keywords, func(k keyword) bool { return environments[k.stem] }) {
		return true // even if its description mentions the other environment
	}
	standIns := c.naming &^ c.purpose
	if c.implied == c.words && standIns == 0 {
		return false
	}
	described := r.describes(c)
	for i, m := range r.mentions {
		if m.keyword&^(c.found|r.values|r.fillers) == 0 {
			continue
		}
		k, next := r.at(m.keyword), r.mention(i+1)
		qualifiesName := next.keyword&c.naming != 0 && next.clause == m.clause
		var replaces bool
		switch {
		case k.effect != noEffect && r.isOrder(i):
		case r.mention(i-1).keyword&standIns != 0 && r.mention(i-1).clause == m.clause:
			replaces = m.keyword&r.vague == 0 // "the payments database" is not the payments service
		case c.whole() || m.keyword&r.vague != 0:
			replaces = qualifiesName && !described
		case described && c.effect < makes: // a long description is bound to have stray words
			replaces = qualifiesName || environments[k.stem]
		default:
			replaces = true
		}
		if replaces {
			return true
		}
	}
	return false
}

// subject returns the place where the request first mentions c, by name if it does, or -1.
func (r *request) subject(c candidate) int {
	keywords := cmp.Or(r.telling(c.naming)&^r.values, c.naming, c.purpose)
	return slices.IndexFunc(r.mentions, func(m mention) bool { return m.keyword&keywords != 0 })
}
