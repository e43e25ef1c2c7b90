package fill

import (
	"slices"

	"hubbub/hub/input"
)

var (
	bestowing = setOf("grant give add assign invite make")
	informing = setOf("show tell get find fetch list let help")
)

// asker claims the "me" of "grant me access" for the only person input there is.
func (m *message) asker() []claim {
	people := slices.DeleteFunc(slices.Clone(m.fields), func(f *field) bool { return f.Type != input.Person })
	if len(people) != 1 || people[0].closed {
		return nil
	}
	me := -1
	for i, t := range m.tokens {
		verb, kind := m.word(i-1), m.pieces[i].kind
		switch {
		case m.taken[i]:
		case t.word == "'s", kind == handle, kind == email, m.mayNameAnother(i):
			return nil
		case t.word != "me" && t.word != "myself", informing[verb], verb == "give" && determiners[m.word(i+1)]:
		case bestowing[verb] || m.known[verb] && !functionWords[verb]:
			me = i
		}
	}
	if c, ok := m.valueAt(people[0], me, true); ok && c.err == nil {
		return []claim{c}
	}
	return nil
}

// mayNameAnother reports whether word i is joined to "me", or is a capitalised word that nothing explains.
func (m *message) mayNameAnother(i int) bool {
	return joiners[m.word(i)] && m.word(i-1) == "me" || i > 0 && m.isContent(i) && isCapitalised(m.tokens[i].text) && !m.explains(i)
}
