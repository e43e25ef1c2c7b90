package when

import (
	"bytes"
	"regexp"
	"strings"
)

// A sentence is a request from which phrases are cut.
type sentence struct {
	text []byte
	// open is text in lower case, without what is cut or is plainly a value.
	open []byte
	// explicit is set if it starts with "schedule".
	explicit bool
}

const hidden = 0

var (
	values    = regexp.MustCompile("(?s)\"[^\"]*\"|“[^”]*”|`[^`]*`|(?:^|[\\s=])['‘][^'’]*['’]|\\S+=[^\\s\"“'‘`]*|: .*")
	scheduled = regexp.MustCompile(`(?i)^(?:(?:please|can you|could you),? )*(schedule) `)
	gaps      = regexp.MustCompile(`,? *\x00[\x00 ]*,?`)
	spaces    = regexp.MustCompile(`[ \t]+`)
)

func newSentence(text string) *sentence {
	s := &sentence{text: []byte(text)}
	if at := scheduled.FindSubmatchIndex(s.text); at != nil {
		s.explicit, s.text = true, []byte(text[:at[2]]+"run"+text[at[3]:])
	}
	s.open = values.ReplaceAllFunc(s.text, func(value []byte) []byte { return make([]byte, len(value)) })
	s.open = bytes.ReplaceAll(s.open, []byte("–"), []byte(" - ")) // of the same length
	for i, c := range s.open {
		if 'A' <= c && c <= 'Z' { // other letters could change their length
			s.open[i] = c - 'A' + 'a'
		}
	}
	return s
}

// words compiles a form that starts and ends at the edge of a word, and takes any number of spaces for one.
func words(form string) *regexp.Regexp {
	form = strings.NewReplacer("[- ]", "[- ]", " ?", `\s*`, " ", `\s+`).Replace(form)
	return regexp.MustCompile(`(?:^|[\s,\x00])(` + form + `)(?:$|[\s,;!?\x00]|\.(?:$|\s))`)
}

type match struct {
	start, end int
	// groups[0] is the whole phrase.
	groups []string
}

func (s *sentence) findAll(form *regexp.Regexp) (matches []*match) {
	for from := 0; ; {
		at := form.FindSubmatchIndex(s.open[from:])
		if at == nil {
			return matches
		}
		m := &match{start: from + at[2], end: from + at[3]}
		for i := 2; i < len(at); i += 2 {
			m.groups = append(m.groups, spaces.ReplaceAllString(string(s.open[from+max(at[i], 0):from+max(at[i+1], 0)]), " "))
		}
		matches, from = append(matches, m), m.end
	}
}

// find returns the first match, or nil.
func (s *sentence) find(form *regexp.Regexp) *match {
	if matches := s.findAll(form); matches != nil {
		return matches[0]
	}
	return nil
}

// take is find, and cuts the match out.
func (s *sentence) take(form *regexp.Regexp) *match {
	m := s.find(form)
	if m != nil {
		s.cut(m)
	}
	return m
}

func (s *sentence) cut(m *match) {
	for i := m.start; i < m.end; i++ {
		s.text[i], s.open[i] = hidden, hidden
	}
}

// adjoin reports whether no word stands between two matches.
func (s *sentence) adjoin(a, b *match) bool {
	return strings.Trim(string(s.text[min(a.end, b.end):max(a.start, b.start)]), ", ") == ""
}

func (s *sentence) rest() string {
	return strings.TrimSpace(gaps.ReplaceAllString(string(s.text), " "))
}
