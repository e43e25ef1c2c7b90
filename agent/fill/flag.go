package fill

import (
	"strings"

	"hubbub/hub/input"
)

var (
	enablers   = setOf("with enable enabling use using include including as do")
	flagFiller = setOf("a an the any be want need it")
	switchers  = setOf("turn switch")
)

// flag reads a boolean from the way its name is mentioned: "with dry run", "without cache", "cache off".
func (m *message) flag(at mention) []claim {
	s := at.span
	value, end, ok := m.statedAfter(at)
	if ok {
		s.to = end
	} else if value, ok = m.impliedBefore(at); !ok {
		if m.negated[at.from] {
			m.refused = append(m.refused, s)
		}
		return nil
	}
	if at.inverted {
		value = !value
	}
	return []claim{{span: s, field: at.field, value: value, explicit: true}}
}

// statedAfter reads "cache off" and "cache set to true", but not "cache on web-3".
func (m *message) statedAfter(at mention) (value bool, end int, ok bool) {
	i := at.to
	if m.word(i) == "set" {
		i++
	}
	if word := m.word(i); word == "is" || word == "to" || word == "turned" {
		i++
	}
	parsed, err := input.Spec{Type: input.Boolean}.Parse(m.word(i), m.Context)
	complete := len(m.word(i)) > 3 || m.endsValue(i+1) || prepositions[m.word(i+1)]
	return parsed == true, i + 1, err == nil && complete && !m.negated[at.from]
}

func (m *message) impliedBefore(at mention) (value, ok bool) {
	cue := at.from - 1
	for cue > at.from-4 && (flagFiller[m.word(cue)] || enablers[m.word(cue)] && m.negated[cue]) {
		cue--
	}
	word, switched := m.word(cue), switchers[m.word(cue-1)]
	switch {
	case auxiliaries[m.word(at.to)] || negators[m.word(at.to)]: // "cache is not needed"
		return false, false
	case removers[word] && m.negated[at.from], negators[word], word == "off" && switched:
		return false, !m.negated[cue] // "don't skip the cache" is left open
	case m.negated[at.from]:
		return false, false
	case enablers[word], word == "on" && switched, at.inverted, strings.HasPrefix(m.word(at.from), "--"):
		return true, true
	case m.namesJob(at.span), determiners[m.word(at.from-1)] && m.word(at.from-1) != "a": // "flush the cache"
		return false, false
	}
	// A name of several words is not said by chance. One word may be the object of some other verb.
	return true, len(wordsOf(m.source(at.span))) > 1 || !m.isContent(cue) && !prepositions[word]
}
