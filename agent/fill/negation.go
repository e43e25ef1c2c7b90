package fill

// reach is how far a negation extends.
type reach int

const (
	nowhere  reach = iota
	phrase         // "without cache"
	clause         // "don't deploy to prod"
	sentence       // "except web-1, web-2"
)

var (
	contrasts    = setOf("instead rather other apart aside")
	universals   = setOf("all anything everything anywhere everywhere anyone everyone any every")
	sentenceEnds = set{".": true, "!": true, "?": true, ";": true, "\n": true}
)

// findNegations marks the words that the asker rules out, or gives only as a reason.
func (m *message) findNegations() {
	current, universal := nowhere, false
	for i, t := range m.tokens {
		switch {
		case sentenceEnds[t.word]:
			current, universal = nowhere, false
		case current == clause && (t.word == "but" || t.word == "," || t.word == ")" || t.word == "-" || t.word == "—"):
			current = nowhere
		case current == phrase && (m.isBreak(i) || t.word == "but" || prepositions[t.word] && t.word != "of" && !removers[m.word(i-1)]):
			current = nowhere
		}
		m.negated[i] = current != nowhere
		universal = universal || universals[t.word]
		switch {
		case m.labelled[i] || !functionWords[t.word] || m.isReply && i == 0 && t.word == "no":
		case excluders[t.word], t.word == "but" && universal:
			current = sentence
		case negators[t.word], t.word == "no" && m.word(i+1) == "need",
			contrasts[m.word(i-1)] && (t.word == "of" || t.word == "than" || t.word == "from"):
			current = max(current, clause)
		case removers[t.word] && !m.namesJob(span{i, i + 1}): // "disable" may be the job itself
			current = max(current, phrase)
		}
	}
}
