package search

import (
	"iter"
	"maps"
	"math/bits"
	"slices"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

const (
	shortestPart   = 3  // of a compound, in bytes
	longestWord    = 40 // anything longer is a value, not a typo or a compound
	shortestTypo   = 4
	shortestGuess  = 6 // a typo for a word that the catalog only has a synonym of: "lunch" is not "launch"
	shortestDouble = 9 // a word with two typos

	shortestRoot = 4    // the letters that related stems begin with
	rootShare    = 0.75 // of the shorter stem: "contact" is no relative of "contract"
	maxRelatives = 8    // on either side of a stem, in alphabetical order
)

// A vocabulary knows the words of one catalog, and what an unknown word may have meant.
type vocabulary struct {
	terms     map[string]term // by stem
	stems     []string        // by term
	words     map[string]term // by spelling
	nameWords map[string]bool
	sorted    []string            // the stems of the words without digits
	byInitial map[rune][]spelling // sorted
}

type spelling struct {
	text    string
	letters uint64
}

func newVocabulary() vocabulary {
	return vocabulary{
		terms: map[string]term{}, words: map[string]term{}, nameWords: map[string]bool{},
		byInitial: map[rune][]spelling{},
	}
}

func (v *vocabulary) learn(text string) term {
	t, ok := v.words[text]
	if !ok {
		t = v.termOf(stem(text))
		v.words[text] = t
	}
	return t
}

func (v *vocabulary) termOf(stem string) term {
	t, ok := v.terms[stem]
	if !ok {
		t = term(len(v.stems))
		v.terms[stem] = t
		v.stems = append(v.stems, stem)
	}
	return t
}

// finish builds the tables that need every word to be known.
func (v *vocabulary) finish() {
	for text, t := range v.words {
		if !hasDigit(text) {
			v.sorted = append(v.sorted, v.stems[t])
		}
	}
	slices.Sort(v.sorted)
	v.sorted = slices.Compact(v.sorted)

	all := slices.AppendSeq(slices.Clone(synonymWords), maps.Keys(v.words))
	slices.Sort(all)
	for _, text := range slices.Compact(all) {
		if !hasDigit(text) {
			initial, _ := utf8.DecodeRuneInString(text)
			v.byInitial[initial] = append(v.byInitial[initial], spelling{text, lettersOf(text)})
		}
	}
}

func (v *vocabulary) find(stem string) term {
	if t, ok := v.terms[stem]; ok {
		return t
	}
	return noTerm
}

// knows reports whether the catalog or the lexicon has a word, which is then no typo.
func (v *vocabulary) knows(stem string) bool {
	_, listed := senses[stem]
	return listed || v.find(stem) != noTerm
}

// parts cuts a compound into two words of the catalog, or returns nil.
func (v *vocabulary) parts(text string) []string {
	if _, listed := senses[stem(text)]; listed || len(text) > longestWord {
		return nil
	}
	for cut := len(text) - shortestPart; cut >= shortestPart; cut-- {
		_, head := v.words[text[:cut]]
		_, tail := v.words[text[cut:]]
		if head && tail {
			return []string{text[:cut], text[cut:]}
		}
	}
	return nil
}

// correct returns the known word that text most likely misspells, or "". The first
// letter must be right: it rarely is the mistake, and "drain" is not "train".
func (v *vocabulary) correct(text string) string {
	length := utf8.RuneCountInString(text)
	if length < shortestTypo || length > longestWord {
		return ""
	}
	allowed := 1
	if length >= shortestDouble {
		allowed = 2
	}
	initial, _ := utf8.DecodeRuneInString(text)
	letters := lettersOf(text)
	best, least := "", allowed+1
	for _, s := range v.byInitial[initial] {
		if bits.OnesCount64(s.letters^letters) > 2*allowed {
			continue
		}
		longer := utf8.RuneCountInString(s.text) - length
		if max(longer, -longer) > allowed {
			continue
		}
		if _, inCatalog := v.words[s.text]; !inCatalog && length < shortestGuess {
			continue
		}
		edits := levenshtein.ComputeDistance(text, s.text)
		switch {
		case edits == 2 && transposed(text, s.text):
			edits = 1
		case length == shortestTypo && longer <= 0:
			continue // short words are too close to each other: "shop", "stop", "step"
		}
		if edits < least || edits == least && best != "" && v.nameWords[s.text] && !v.nameWords[best] {
			best, least = s.text, edits
		}
	}
	return best
}

// relatives yields the terms that begin as stem does, and how alike they are, up to 1. They
// cover what the stemmer leaves apart: "slow" and "slowest", "crypto" and "cryptocurrency".
func (v *vocabulary) relatives(stem string) iter.Seq2[term, float32] {
	return func(yield func(term, float32) bool) {
		place, _ := slices.BinarySearch(v.sorted, stem)
		for _, other := range v.sorted[max(0, place-maxRelatives):min(len(v.sorted), place+maxRelatives)] {
			a, b := []rune(stem), []rune(other)
			root, shorter := 0, min(len(a), len(b))
			for root < shorter && a[root] == b[root] {
				root++
			}
			related := root >= shortestRoot && float64(root) >= rootShare*float64(shorter)
			if related && !yield(v.terms[other], float32(2*root)/float32(len(a)+len(b))) {
				return
			}
		}
	}
}

// transposed reports whether swapping two neighbouring letters turns a into b.
func transposed(a, b string) bool {
	x, y := []rune(a), []rune(b)
	for i := range min(len(x), len(y)) - 1 {
		if x[i] != y[i] {
			x[i], x[i+1] = x[i+1], x[i]
			break
		}
	}
	return slices.Equal(x, y)
}

// lettersOf is a cheap fingerprint: one edit changes at most two of its bits.
func lettersOf(text string) uint64 {
	var letters uint64
	for _, r := range text {
		letters |= 1 << (r % 64)
	}
	return letters
}
