package fill

import (
	"hubbub/hub/input"
)

// byName claims the values that stand next to their input's name: "host web-3", "5 replicas", "without cache".
func (m *message) byName() (claims []claim) {
	for _, at := range m.mentions {
		if at.touches(m.taken) || !m.labelled[at.from] {
			continue
		}
		if at.Type == input.Boolean {
			claims = append(claims, m.flag(at)...)
			continue
		}
		before, hasBefore := m.valueBefore(at)
		after, hasAfter := m.valueAfter(at)
		// In "3 replicas 5 shards" and "replicas 3 shards 5", the value in the middle is the neighbour's.
		if hasBefore && (!hasAfter || !flagged(m.labelled, before.from-1)) {
			claims = append(claims, before)
		}
		if hasAfter && (!hasBefore || !flagged(m.labelled, after.to)) {
			claims = append(claims, m.series(after)...)
		}
	}
	return claims
}

var (
	naming   = setOf("named called titled labelled labeled")
	linking  = setOf("is are of as be should must will 's equal equals set at with the #")
	setters  = setOf("set change update switch make")
	intents  = setOf("want wants need needs like have has going able try trying how time")
	requests = setOf("please pls you just kindly then 's")
)

func (m *message) valueAfter(at mention) (claim, bool) {
	if at.partial && (at.Type == input.Text || idNames[m.word(at.from)]) && m.qualified(at) {
		return claim{}, false // "order id" is not user_id
	}
	i := at.to
	article := determiners[m.word(at.from-1)]
	isSet := setters[m.word(at.from-1)] || article && setters[m.word(at.from-2)]
	strong := !at.partial && (!article || m.word(at.from-2) == "with") && (m.isReply || !m.isVerbAt(at.from))
	loose := false // the words between do not say that the value is this input's
	for ; i < at.to+4; i++ {
		word := m.word(i)
		switch {
		case idNames[singular(word)] && !m.labelled[i], word == ":", word == "(":
		case naming[word], word == "to" && (isSet || m.word(i-1) == "set"):
			strong, loose = !at.partial, false
		case word == "with" && idNames[m.word(i+1)]:
			strong = false
			i++
		case word == "to", word == "of", word == "at", word == "with", word == "as", word == "the":
			strong, loose = false, true
		case linking[word]:
			strong = strong && m.isReply && word == "be"
		default:
			return m.labelledValue(at, i, strong, loose)
		}
	}
	return claim{}, false
}

func (m *message) labelledValue(at mention, i int, strong, loose bool) (claim, bool) {
	c, ok := m.valueAt(at.field, i, strong)
	switch {
	case !ok:
		return c, false
	case at.Type != input.Text && at.Type != input.Person:
		return c, !loose || !flagged(m.labelled, c.to)
	case loose || m.isVerbAt(at.from) && !m.isReply && c.kind == proper: // "move the ticket to T-2", "message Dana"
		return c, false
	}
	// In "restart host 3 times", the number counts something else.
	return c, c.kind != number || !m.isContent(c.to) || len(m.word(i)) > 2
}

// qualified reports whether the word before a mention narrows it to something else.
func (m *message) qualified(at mention) bool {
	return m.isContent(at.from-1) && at.from > 1 && !at.described[singular(m.word(at.from-1))] || flagged(m.labelled, at.from-1)
}

// isVerbAt reports whether the word at i stands where a request has its verb, as in "message dana".
func (m *message) isVerbAt(i int) bool {
	before := m.word(i - 1)
	return before == "" || requests[before] || before == "to" && intents[m.word(i-2)]
}

func (m *message) valueBefore(at mention) (claim, bool) {
	i := at.from - 1
	if m.isBreak(i) || m.taken[i] {
		return claim{}, false
	}
	if m.pieces[i].kind == none && i > 0 && m.pieces[i-1].kind == spelled && m.pieces[i-1].to > i {
		i--
	}
	if p := m.nameBefore(at); p.kind != none {
		c := m.claim(at.field, p, m.source(p.span))
		return c, c.err == nil
	}
	switch p := m.pieces[i]; {
	case p.to != at.from:
	case at.Type == input.Number && (p.kind == number || p.kind == spelled) && !m.isUnsureAmount(at.field, i):
		return m.typedAt(at.field, i)
	case at.Type == input.Choice && p.kind == number:
		return m.typedAt(at.field, i)
	case at.Type == input.Text && !at.partial && m.word(i-1) == "the" && !m.namesJob(p.span) &&
		(p.kind == quoted || p.kind == identifier && !at.isProse() && !m.isProductName(p)):
		c := m.claim(at.field, p, m.source(p.span))
		return c, c.err == nil
	}
	return claim{}, false
}

var adjusters = setOf("by add remove another extra")

// isUnsureAmount reports whether the number at i is a change ("add 2") or one of two ("3 or 4"), rather than f's value.
func (m *message) isUnsureAmount(f *field, i int) bool {
	before := m.word(i - 1)
	if before == "or" {
		i--
	}
	follows := i > 0 && m.pieces[i-1].kind == number && !m.taken[i-1] && !flagged(m.labelled, i-2)
	return follows || adjusters[before] && !f.described[before] && !m.known[before]
}

// nameBefore gives the capitalised words in "the Apollo project".
func (m *message) nameBefore(at mention) piece {
	p := piece{span{at.from, at.from}, proper}
	for m.isContent(p.from-1) && isCapitalised(m.tokens[p.from-1].text) {
		p.from--
	}
	if at.Type != input.Text || at.partial || at.isProse() || p.from == p.to || m.word(p.from-1) != "the" ||
		isCapitalised(m.tokens[at.from].text) || m.namesJob(p.span) || len(m.optionsAt(m.fields, p.from)) > 0 {
		return piece{}
	}
	return p
}
