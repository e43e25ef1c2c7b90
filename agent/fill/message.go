package fill

import (
	"slices"
	"strings"

	"hubbub/hub/input"
)

// A span is the tokens from from up to, but not including, to.
type span struct{ from, to int }

func (s span) mark(flags []bool) {
	for i := s.from; i < s.to; i++ {
		flags[i] = true
	}
}

func (s span) touches(flags []bool) bool { return slices.Contains(flags[s.from:s.to], true) }

// A message is a request in the course of being read.
type message struct {
	Request
	tokens   []token
	fields   []*field
	known    set
	mentions []mention
	// isReply is set when the job is already settled, so that the first word is not a verb.
	isReply bool

	// By token.
	pieces   []piece // at the token that starts each
	labelled []bool
	negated  []bool
	taken    []bool

	values   map[string]any
	problems []input.Problem
	refused  []span // claimed in vain
}

func newMessage(r Request, isReply bool) *message {
	r.Text = Clean(r.Text)
	m := &message{Request: r, isReply: isReply, known: setOf(strings.Join(wordsOf(r.Known), " ")), values: map[string]any{}}
	m.Text = untick(m.Text, m.known)
	for _, spec := range r.Inputs {
		if spec.Type != input.File {
			m.fields = append(m.fields, newField(spec))
		}
	}
	labels := labelsOf(m.fields)
	m.tokens = scan(m.Text, func(word string) bool { return labels[labelForm(word)].field != nil })
	n := len(m.tokens)
	m.pieces, m.labelled, m.negated, m.taken = make([]piece, n), make([]bool, n), make([]bool, n), make([]bool, n)
	m.findMentions(labels)
	m.findPieces()
	m.findNegations()
	return m
}

// word gives token i in lower case, or "" beyond either end of the message.
func (m *message) word(i int) string {
	if i < 0 || i >= len(m.tokens) {
		return ""
	}
	return m.tokens[i].word
}

// source gives the span as it was typed, less the quotes if it is one quotation.
func (m *message) source(s span) string {
	if s.to == s.from+1 {
		return m.tokens[s.from].text
	}
	return m.Text[m.tokens[s.from].start:m.tokens[s.to-1].end]
}

func flagged(flags []bool, i int) bool { return i >= 0 && i < len(flags) && flags[i] }

// isBreak reports whether i is punctuation, or beyond either end of the message.
func (m *message) isBreak(i int) bool {
	return m.word(i) != quotedWord && !strings.ContainsFunc(m.word(i), isAlphanumeric)
}

// isContent reports whether i is a word that carries meaning of its own, which nothing has explained so far.
func (m *message) isContent(i int) bool {
	return !m.isBreak(i) && !functionWords[m.word(i)] && !m.labelled[i] && !m.taken[i] && m.pieces[i].kind == none
}

// namesJob reports whether all of the span's words are among those that name the automation.
func (m *message) namesJob(s span) bool {
	words := wordsOf(m.source(s))
	return len(words) > 0 && m.word(s.from) != quotedWord && !slices.ContainsFunc(words, func(w string) bool { return !m.known[w] })
}

func (m *message) open() []*field {
	return slices.DeleteFunc(slices.Clone(m.fields), func(f *field) bool { return f.closed })
}

func (m *message) unused() []string {
	spans := m.refused
	for _, p := range m.pieces {
		if p.kind != none && p.kind != spelled && !p.touches(m.taken) && !p.touches(m.labelled) && !m.namesJob(p.span) {
			spans = append(spans, p.span)
		}
	}
	slices.SortStableFunc(spans, func(a, b span) int { return a.from - b.from })
	var texts []string
	seen := set{"": true}
	for _, s := range spans {
		if text := m.source(s); !seen[text] {
			seen[text] = true
			texts = append(texts, text)
		}
	}
	return texts
}
