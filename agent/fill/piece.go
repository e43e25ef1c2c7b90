package fill

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	lru "github.com/hashicorp/golang-lru/v2"

	"hubbub/hub/input"
)

// A piece is a span that could be a value.
type piece struct {
	span
	kind kind
}

type kind int

const (
	none       kind = iota
	quoted          // "disk is full"
	timing          // a date, a month or a duration
	number          // 5
	spelled         // five
	measure         // 10GB, 50%, 3pm
	email           // dana@example.com
	link            // https://example.com
	handle          // @dana
	identifier      // web-3, db.example.test

	// These look like any other words, and are values only where something points to them.
	option // one of a choice's options
	proper // New York
	plain  // nginx
)

var (
	numberShape   = regexp.MustCompile(`^[-+−]?[\d.,]*\d$`)
	measureShape  = regexp.MustCompile(`^(\p{Sc}[\d.,]+\pL?|[\d.,]+(%|\p{Sc}|\pL{1,3}|(-\pL+)+)|\d\d?(:\d\d)+([ap]m)?)$`)
	abbreviation  = regexp.MustCompile(`^(\pL(\.\pL)+|and/or|w/o?|n/a|:[\w+-]+)$`)
	runTogether   = regexp.MustCompile(`^\pL*\p{Ll}\.\p{Lu}\p{Ll}*$`) // two sentences with no space between
	compoundParts = setOf("re pre post co de un sub e well self real high low long short read one", functionWords)
)

func parses(t input.Type, text string) bool {
	_, err := input.Spec{Type: t}.Parse(text, input.Context{})
	return err == nil
}

func isEmail(text string) bool  { return strings.Index(text, "@") > 0 && parses(input.Email, text) }
func isURL(text string) bool    { return strings.Contains(text, "://") && parses(input.URL, text) }
func hasDigit(text string) bool { return strings.ContainsFunc(text, unicode.IsDigit) }

func (m *message) findPieces() {
	timeWords, shapes := m.findTimeWords(), make([]kind, len(m.tokens))
	for i := range shapes {
		shapes[i] = m.shape(i)
	}
	for i := 0; i < len(m.tokens); {
		p := piece{span{i, m.timingEnd(i, timeWords, shapes)}, timing}
		if p.to == i {
			p = piece{span{i, i + 1}, shapes[i]}
		}
		if next := (span{i, i + 2}); p.kind == spelled && !m.isBreak(i+1) && parses(input.Number, m.source(next)) {
			p.span = next
		}
		m.pieces[i] = p
		for i++; i < p.to; i++ {
			m.labelled[i] = m.labelled[i] && p.kind != timing
		}
	}
}

func (m *message) shape(i int) kind {
	word := m.word(i)
	switch {
	case word == quotedWord:
		return quoted
	case !strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsLetter(r) }): // as most are
		if input.IsSpelledNumber(word) {
			return spelled
		}
		return none
	case m.isBreak(i) || abbreviation.MatchString(word) || strings.HasPrefix(word, "--"):
		return none
	case isURL(word):
		return link
	case isEmail(word):
		return email
	case word[0] == '@':
		return handle
	case numberShape.MatchString(word) && strings.Count(word, ".") < 2:
		return number
	case measureShape.MatchString(word):
		return measure
	case runTogether.MatchString(m.tokens[i].text):
		return none
	case hasDigit(word) || strings.ContainsAny(word, "._/:#\\"):
		return identifier
	case input.IsSpelledNumber(word):
		return spelled
	case strings.Contains(word, "-") && !compoundParts.hasAny(strings.Split(word, "-")) && !m.labelled[i]:
		return identifier
	}
	return none
}

var (
	timeTypes = []input.Type{input.Date, input.Month, input.Duration}
	timeGlue  = setOf("in a an and half quarter of the last this next previous past current coming from after before ago now ,")
)

// findTimeWords marks the words that a date or duration is built around, so that the parser sees few spans.
func (m *message) findTimeWords() []bool {
	marks := make([]bool, len(m.tokens))
	wantsMonth := slices.ContainsFunc(m.fields, func(f *field) bool { return f.Type == input.Month })
	for i, t := range m.tokens {
		if m.isBreak(i) || len(t.word) > longestTimeWord || isCode(t.word) {
			continue
		}
		key := timeWord{t.word, wantsMonth}
		is, known := timeWordCache.Get(key)
		if !known {
			is = !parses(input.Number, t.word) && (m.isTiming(t.word) || m.isTiming("1 "+t.word) || t.word == "year")
			timeWordCache.Add(timeWord{strings.Clone(t.word), wantsMonth}, is)
		}
		marks[i] = is
	}
	return marks
}

const longestTimeWord = 40

// isCode spares the parser and the cache words like "INC20431", of which each request has new ones.
// No date or duration has a digit straight after its first letters.
func isCode(word string) bool {
	rest := strings.TrimLeftFunc(word, unicode.IsLetter)
	return rest != word && rest != "" && hasDigit(rest[:1])
}

type timeWord struct {
	word       string
	wantsMonth bool
}

// timeWordCache spares everyday words a dozen parses in each message. New fails only for a size below 1.
var timeWordCache, _ = lru.New[timeWord, bool](4096)

// isTiming reports whether text is a date, month or duration, or a failed attempt at one that some input wants.
func (m *message) isTiming(text string) bool {
	return slices.ContainsFunc(timeTypes, func(t input.Type) bool {
		_, err := input.Spec{Type: t}.Parse(text, m.Context)
		return err == nil || !errors.Is(err, input.ErrWrongKind) &&
			(t != input.Month || slices.ContainsFunc(m.fields, func(f *field) bool { return f.Type == t }))
	})
}

// timingEnd gives the end of the longest date, month or duration that starts at from; from itself if there is none.
func (m *message) timingEnd(from int, timeWords []bool, shapes []kind) int {
	const longest = 8
	if m.isBreak(from) || m.word(from) == "the" {
		return from
	}
	to := from
	for to < min(from+longest, len(m.tokens)) && (timeWords[to] || timeGlue[m.word(to)] ||
		shapes[to] == number || shapes[to] == spelled || shapes[to] == measure) {
		to++
	}
	for ; to > from; to-- {
		s := span{from, to}
		if s.touches(timeWords) && !m.isBreak(to-1) && m.word(to-1) != "and" && m.isTiming(m.source(s)) && !m.isOtherWord(s) {
			break
		}
	}
	return to
}

var (
	afterVerb = setOf("be have not need want take also well through ahead forward onward over", determiners, pronouns)
	lookAlike = setOf("jan mar sat sun wed mon")
)

// isOtherWord reports whether a span that reads as a time is everyday English here: "may I", "march on", "a second look".
func (m *message) isOtherWord(s span) bool {
	last, before, after := m.word(s.to-1), m.word(s.from-1), m.word(s.to)
	cued := prepositions[before] || before == "the" || before == "and" || before == "or" || flagged(m.labelled, s.from-1)
	capital := isCapitalised(m.tokens[s.to-1].text) && !m.isBreak(s.to-2)
	closing := m.isBreak(s.to) || courtesies[after] || prepositions[after] || after == "instead"
	switch {
	case last == "second":
		return m.word(s.from) == "a"
	case last != "may" && last != "march":
		return s.to == s.from+1 && lookAlike[last] && !cued && !capital && (!closing || !m.isBreak(s.from-1))
	case capital && after != "i", cued && before != "to" && before != "and" && before != "or" && m.word(s.from) != "this":
		return false
	case afterVerb[after], pronouns[before] && before != "it" && before != "me" && before != "us":
		return true
	case last == "march":
		return s.to == s.from+1 && after == "on" || before == "'s" && !closing
	}
	return !closing && !m.known[singular(after)] || !closing && !m.isBreak(s.from-1) && !m.known[singular(before)]
}

func isCapitalised(text string) bool {
	first, _ := utf8.DecodeRuneInString(text)
	return unicode.IsUpper(first)
}

var yearShape = regexp.MustCompile(`\b(19|20)\d\d\b`)

func (m *message) hasYear(s span) bool { return yearShape.MatchString(m.source(s)) }

func (m *message) isYear(p piece) bool {
	return p.kind == number && len(m.word(p.from)) == 4 && m.hasYear(p.span)
}
