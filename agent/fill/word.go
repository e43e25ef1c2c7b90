package fill

import "strings"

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
