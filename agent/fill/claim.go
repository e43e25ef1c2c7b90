package fill

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"hubbub/hub/input"
)

// A claim says that a span is the value of a field.
type claim struct {
	piece
	field    *field
	value    any
	err      error
	explicit bool // name=value or a flag: negation is already accounted for
}

func (m *message) claim(f *field, p piece, text string) claim {
	value, err := f.Parse(text, m.Context)
	return claim{piece: p, field: f, value: value, err: err}
}

func (c claim) wrongKind() bool { return errors.Is(c.err, input.ErrWrongKind) }

// settle gives each field the value claimed for it, unless that would be a guess.
func (m *message) settle(claims []claim) {
	owners, shared := map[int]*field{}, make([]bool, len(m.tokens))
	byField := map[*field][]claim{}
	for _, c := range claims {
		if c.field.closed || !c.explicit && m.negated[c.from] {
			m.refused = append(m.refused, c.span)
			continue
		}
		for i := c.from; i < c.to; i++ {
			shared[i] = shared[i] || owners[i] != nil && owners[i] != c.field
			owners[i] = c.field
		}
		byField[c.field] = append(byField[c.field], c)
	}
	for _, f := range m.fields {
		own := byField[f]
		if len(own) == 0 {
			continue
		}
		slices.SortStableFunc(own, func(a, b claim) int { return a.from - b.from })
		f.closed = true
		if (f.Secret || f.Unlisted()) && own[0].explicit {
			continue
		}
		if !f.Secret && !f.Unlisted() && !slices.ContainsFunc(own, func(c claim) bool { return c.touches(shared) }) && m.agree(f, own) {
			m.accept(f, own)
			continue
		}
		for _, c := range own {
			m.refused = append(m.refused, c.span)
		}
		if own[0].explicit && len(own) > 1 {
			m.complain(f.Name, fmt.Errorf("There is more than one value for %s. Give one.", f.Name))
		}
	}
	for _, c := range claims {
		c.mark(m.taken) // no weaker pass may have what a stronger one could not place
	}
}

// agree reports whether a field's claims are all for one value, or make up one list.
func (m *message) agree(f *field, claims []claim) bool {
	for i, c := range claims[1:] {
		before := claims[i]
		same := reflect.DeepEqual(c.value, before.value) && reflect.DeepEqual(c.err, before.err)
		if !same && (!f.Multiple || !c.explicit && !m.onlyJoins(before.to, c.from)) {
			return false
		}
	}
	return true
}

var joiners = setOf(", and &")

func (m *message) onlyJoins(from, to int) bool {
	for i := from; i < to; i++ {
		if !joiners[m.word(i)] && !m.labelled[i] && !prepositions[m.word(i)] || towards[m.word(i)] && !joiners[m.word(i-1)] {
			return false
		}
	}
	return true
}

func (m *message) accept(f *field, claims []claim) {
	var items []any
	for i, c := range claims {
		if c.err != nil {
			m.complain(f.Name, c.err)
			return
		}
		if i > 0 && reflect.DeepEqual(c.value, claims[i-1].value) {
			continue
		}
		if list, ok := c.value.([]any); ok {
			items = append(items, list...)
		} else {
			items = append(items, c.value)
		}
	}
	if f.Multiple {
		m.give(f, items) // which checks the length of the list
	} else {
		m.values[f.Name] = items[0]
	}
}

// give parses raw as the field's value.
func (m *message) give(f *field, raw any) {
	if value, err := f.Parse(raw, m.Context); err != nil {
		m.complain(f.Name, err)
	} else {
		m.values[f.Name] = value
	}
}

func (m *message) complain(name string, err error) {
	const most = 20
	if p := (input.Problem{Name: name, Message: err.Error()}); len(m.problems) < most && !slices.Contains(m.problems, p) {
		m.problems = append(m.problems, p)
	}
}
