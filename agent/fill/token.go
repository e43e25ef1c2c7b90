package fill

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A token is a word, a punctuation mark, a line end or a whole quotation.
type token struct {
	text       string // as typed, less any quotes around it
	word       string // in lower case, for comparing; quotedWord for a quotation
	start, end int    // in bytes, quotes included
}

const (
	quotedWord = `""`
	fence      = "```"

	leadingMarks  = `([{<,;*"“”‘'`
	trailingMarks = `.,;:!?…)]}>*"“”’'`
)

var (
	// Keyboards that curl quotes often curl only one of a pair, or curl it the wrong way.
	closingQuotes = map[rune]string{
		'"': `"”`, '“': `”“"`, '”': `”"`, '„': `“”"`, '«': "»", '\'': "'’", '‘': "’'", '’': "’'", '`': "`",
	}
	brackets = map[rune]string{')': "(", ']': "[", '}': "{", '>': "<"}
	keyStart = regexp.MustCompile(`^(?:--)?[\pL_][\pL\d_.-]*[=:]`)
)

type scanner struct {
	text     string
	at       int
	tokens   []token
	isName   func(string) bool
	unclosed map[string]bool // quotes whose end is known not to come, so that none is searched for twice
}

// scan cuts text into tokens. isName says which words are inputs, so that "host:web-3" is three tokens and "db:5432" one.
func scan(text string, isName func(string) bool) []token {
	s := scanner{text: text, isName: isName, unclosed: map[string]bool{}}
	hasKeys := strings.ContainsAny(text, "=:")
	for s.at < len(text) {
		r, size := utf8.DecodeRuneInString(text[s.at:])
		switch {
		case r == '\n':
			s.emit(size)
		case unicode.IsSpace(r):
			s.at += size
		case s.quotation(r, size):
		case strings.ContainsRune(leadingMarks, r), r == '=' && !strings.HasPrefix(text[s.at:], "=="):
			s.emit(size)
			if r == '=' {
				s.value()
			}
		case hasKeys && s.key():
			s.value()
		default:
			s.word()
		}
	}
	return s.tokens
}

func (s *scanner) emit(size int) {
	text := s.text[s.at : s.at+size]
	s.tokens = append(s.tokens, token{text, strings.ReplaceAll(strings.ToLower(text), "’", "'"), s.at, s.at + size})
	s.at += size
}

func (s *scanner) key() bool {
	key := keyStart.FindString(s.text[s.at:])
	if key == "" {
		return false
	}
	name, rest := key[:len(key)-1], s.text[s.at+len(key):]
	if strings.HasPrefix(rest, "=") || key[len(name)] == ':' && (!s.isName(name) || strings.HasPrefix(rest, "//")) {
		return false
	}
	s.emit(len(name))
	s.emit(1)
	return true
}

// value reads what directly follows "=", in which brackets and further "=" signs mean nothing.
func (s *scanner) value() {
	if r, size := utf8.DecodeRuneInString(s.text[s.at:]); size > 0 && !unicode.IsSpace(r) && !s.quotation(r, size) {
		s.word()
	}
}

func (s *scanner) quotation(opening rune, size int) bool {
	ends, ok := closingQuotes[opening]
	if !ok || s.unclosed[ends] {
		return false
	}
	if strings.HasPrefix(s.text[s.at:], fence) {
		if code, _, closed := strings.Cut(s.text[s.at+len(fence):], fence); closed {
			s.emitQuotation(strings.Trim(code, "\n"), s.at+len(code)+2*len(fence))
			return true
		}
	}
	body := s.text[s.at+size:]
	for i, r := range body {
		if !strings.ContainsRune(ends, r) || opening != '`' && strings.HasSuffix(body[:i], `\`) {
			continue
		}
		end := i + utf8.RuneLen(r)
		if next, _ := utf8.DecodeRuneInString(body[end:]); isAlphanumeric(next) {
			continue // an apostrophe
		}
		text := body[:i]
		if opening != '`' {
			text = strings.ReplaceAll(text, `\`+string(r), string(r))
		}
		s.emitQuotation(text, s.at+size+end)
		return true
	}
	s.unclosed[ends] = true
	return false
}

func (s *scanner) emitQuotation(text string, end int) {
	s.tokens = append(s.tokens, token{text, quotedWord, s.at, end})
	s.at = end
}

// word reads up to the next space, and gives the punctuation at the end tokens of its own.
func (s *scanner) word() {
	chunk := s.text[s.at:]
	if n := strings.IndexFunc(chunk, unicode.IsSpace); n >= 0 {
		chunk = chunk[:n]
	}
	end := s.at + len(chunk)
	core := strings.TrimRight(chunk, trailingMarks)
	if !strings.ContainsFunc(core, isAlphanumeric) { // "..", "*"
		core = strings.TrimRight(chunk, ",;")
	}
	if next, _ := utf8.DecodeRuneInString(chunk[len(core):]); brackets[next] != "" && strings.Contains(core, brackets[next]) {
		core = chunk[:len(core)+1]
	}
	owner := strings.TrimSuffix(strings.TrimSuffix(core, "'s"), "’s")
	if len(s.tokens) > 0 && s.tokens[len(s.tokens)-1].word == "=" {
		owner = core
	}
	for _, part := range []string{owner, core[len(owner):]} {
		if part != "" {
			s.emit(len(part))
		}
	}
	for s.at < end {
		_, size := utf8.DecodeRuneInString(s.text[s.at:])
		s.emit(size)
	}
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
