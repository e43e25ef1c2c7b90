package search

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/text/unicode/norm"
)

// A word is a folded run of letters and digits.
type word struct {
	text   string
	clause int  // counts the punctuation marks before the word
	glued  bool // only a change of case parts it from the word before, as "Hub" in "GitHub"
}

var plainLetters = strings.NewReplacer(
	"ß", "ss", "æ", "ae", "œ", "oe", "ø", "o", "ł", "l", "đ", "d", "ı", "i", "ς", "σ",
)

// split cuts text into words at spaces, punctuation and camelCase humps.
// Scripts written without spaces yield overlapping pairs of characters.
func split(text string) []word {
	runes := []rune(unaccent(text))
	words := make([]word, 0, len(runes)/5+1)
	clause := 0
	for i := 0; i < len(runes); {
		start := i
		switch r := runes[i]; {
		case unspaced(r):
			for i < len(runes) && unspaced(runes[i]) {
				i++
			}
			for j := start; j < max(start+1, i-1); j++ {
				words = append(words, word{text: string(runes[j:min(j+2, i)]), clause: clause})
			}
		case inWord(r):
			for i++; i < len(runes) && continuesWord(runes, i); {
				i++
			}
			glued := start > 0 && inWord(runes[start-1])
			words = append(words, word{text: fold(string(runes[start:i])), clause: clause, glued: glued})
		default:
			i++
			if strings.ContainsRune(",;!?()\n—。、", r) || strings.ContainsRune(".:", r) && !inWord(at(runes, i)) {
				clause++
			}
		}
	}
	return words
}

// unaccent drops accents and invisible characters, and leaves one kind of apostrophe.
func unaccent(text string) string {
	if isASCII(text) {
		return text
	}
	return norm.NFC.String(strings.Map(func(r rune) rune {
		switch {
		case r == '’' || r == '‘' || r == 'ʼ':
			return '\''
		case r >= 0x300 && r <= 0x36f, unicode.In(r, unicode.Cf, unicode.Variation_Selector):
			return -1
		}
		return r
	}, norm.NFKD.String(text)))
}

// fold lowers the case and drops apostrophes: "Ana's" is "ana", and "don't" is "dont".
func fold(text string) string {
	text = strings.ToLower(text)
	if before, after, _ := strings.Cut(text, "'"); clitics[after] {
		text = before
	}
	text = strings.ReplaceAll(text, "'", "")
	if isASCII(text) {
		return text
	}
	return plainLetters.Replace(text)
}

func continuesWord(runes []rune, i int) bool {
	before, r, after := runes[i-1], runes[i], at(runes, i+1)
	switch {
	case r == '\'':
		return unicode.IsLetter(after)
	case !unicode.IsUpper(r):
		return inWord(r)
	case unicode.IsLower(before):
		return false
	}
	// "HTTPServer" is two words, but "URLs" is one.
	plural := after == 's' && !unicode.IsLower(at(runes, i+2))
	return plural || !unicode.IsLower(after)
}

func at(runes []rune, i int) rune {
	if i < len(runes) {
		return runes[i]
	}
	return ' '
}

func inWord(r rune) bool {
	return (unicode.IsLetter(r) || unicode.IsDigit(r) || r >= utf8.RuneSelf && unicode.IsMark(r)) && !unspaced(r)
}

func unspaced(r rune) bool {
	return r >= utf8.RuneSelf && (r == 'ー' || unicode.In(r,
		unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar))
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf })
}

func hasDigit(text string) bool {
	return strings.ContainsFunc(text, unicode.IsDigit)
}

func isNumber(text string) bool {
	return strings.Trim(text, "0123456789") == ""
}

// joinPhrasals makes one word of each phrasal verb, in place: both "back up the
// database" and "back the database up" become "backup the database".
func joinPhrasals(words []word) []word {
	joined := words[:0]
next:
	for i, w := range words {
		if verbs := phrasals[w.text]; verbs != nil {
			reach := 1
			if i+1 == len(words) || words[i+1].clause != w.clause || stopWords[words[i+1].text] && !determiners[words[i+1].text] {
				reach = 5
			}
			for j := len(joined) - 1; j >= max(0, len(joined)-reach) && joined[j].clause == w.clause; j-- {
				if meaning, ok := verbs[stem(joined[j].text)]; ok {
					joined[j].text = meaning
					continue next
				}
			}
		}
		joined = append(joined, w)
	}
	return joined
}

// spelledOut gives texts that differ only in case, accents, spacing and punctuation the same key.
func spelledOut(words []word) string {
	var key strings.Builder
	for _, w := range words {
		if w.text != "is" { // "who is" and "who's" are the same
			key.WriteString(w.text)
		}
	}
	return key.String()
}

func stem(text string) string {
	if s, ok := irregularStems[text]; ok {
		return s
	}
	if s, ok := recentStems.Get(text); ok {
		return s
	}
	env := snowballstem.NewEnv(strings.Clone(text)) // or the cache would hold on to the whole message
	word := env.Current()
	if english.Stem(env); len(word) <= longestCached && !hasDigit(word) {
		recentStems.Add(word, env.Current())
	}
	return env.Current()
}

const longestCached = 40

// recentStems saves stemming a request's every word four times. New fails only for a size below 1.
var recentStems, _ = lru.New[string, string](2048)

// Terms returns the stems of the words that say what a text is about, which
// leaves out stop words and the "run" and "job" of "run the backup job".
func Terms(text string) (terms []string) {
	for _, w := range joinPhrasals(split(text)) {
		if s := stem(w.text); !stopWords[w.text] && !runVerbs[s] && !jobNouns[s] {
			terms = append(terms, s)
		}
	}
	return terms
}
