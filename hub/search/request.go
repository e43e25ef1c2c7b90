package search

import "slices"

// What a word of the request is worth, where a plain word matched as it stands is worth 1.
const (
	typoWorth     = 0.6
	synonymWorth  = 0.55
	relativeWorth = 0.6
	fillerWorth   = 0.3
	valueWorth    = 0.5
	numberWorth   = 0.1
	everydayWorth = 0.5
	harmlessWorth = 0.6
	fadeWorth     = 0.02 // lost with each word, since people say what they want first
)

const (
	maxKeywords    = 64 // the bits in a keywordSet
	maxQueryBytes  = 4096
	longestOpening = 6 // in words; a longer name has enough keywords to be known by
)

// keywordSet holds one bit for each keyword of a request.
type keywordSet uint64

const firstKeyword keywordSet = 1

// A keyword is a distinct word of the request, with the terms that may stand for it.
type keyword struct {
	stem     string
	term     term
	effect   effect
	worth    float32
	readings []reading
}

type reading struct {
	term    term
	worth   float32
	kinship kinship
}

// A kinship is how a term stands to the word that was typed.
type kinship uint8

const (
	sameWord kinship = iota
	synonym
	relative // good enough to rank by, but "product" must not pass for "production"
)

// A mention is a word of the request in its place.
type mention struct {
	word
	keyword keywordSet // empty for a stop word
}

// A request is a query, read against one index.
type request struct {
	spelled   string
	openings  []string // spelled out, up to each early preposition
	mentions  []mention
	keywords  []keyword
	pairs     []pair
	kinds     []term // of the values in it
	truncated bool

	values     keywordSet // numbers, codes and dates, which no automation has to explain
	fillers    keywordSet // "run" and "job" in "run the backup job"
	vague      keywordSet // those that say little about which automation is meant
	orders     keywordSet // the changes that are asked for
	qualifiers keywordSet // those that may be nouns after all, as in "release notes"
	addressed  keywordSet // words after "to", which name a recipient rather than a workspace
}

func (ix *Index) read(query string) *request {
	r := &request{}
	if len(query) > maxQueryBytes {
		query, r.truncated = query[:maxQueryBytes], true
	}
	words := split(query)
	r.spelled = spelledOut(words)
	for i, w := range words[:min(len(words), longestOpening+1)] {
		if i > 1 && prepositions[w.text] {
			r.openings = append(r.openings, spelledOut(words[:i]))
		}
	}
	turns := 0
	for _, w := range joinPhrasals(ix.rejoin(words)) {
		if conjunctions[w.text] {
			turns++
		}
		w.clause += turns
		if stopWords[w.text] || negations[w.text] && !ix.nameWords[w.text] {
			r.mentions = append(r.mentions, mention{word: w})
			continue
		}
		texts, worth := ix.respell(w.text)
		for _, w.text = range texts {
			r.mentions = append(r.mentions, mention{w, r.keyword(ix, w.text, worth)})
		}
		if r.truncated && len(r.keywords) == maxKeywords {
			break
		}
	}
	r.link(ix)
	r.findFillers()
	r.findOrders()
	r.findValues(ix, query)
	return r
}

// rejoin undoes the splitting of a camelCase word that the catalog knows whole.
func (ix *Index) rejoin(words []word) []word {
	joined := words[:0]
	for _, w := range words {
		if last := len(joined) - 1; w.glued && last >= 0 {
			whole := joined[last].text + w.text
			if _, ok := ix.words[whole]; ok || stopWords[whole] || negations[whole] {
				joined[last].text = whole
				continue
			}
		}
		joined = append(joined, w)
	}
	return joined
}

// respell returns the words that an unknown word stands for, and how sure that is.
func (ix *Index) respell(text string) ([]string, float32) {
	if hasDigit(text) || calendar[text] != "" || ix.knows(stem(text)) {
		return []string{text}, 1
	}
	if corrected := ix.correct(text); corrected != "" {
		return []string{corrected}, typoWorth
	}
	if parts := ix.parts(text); parts != nil {
		return parts, typoWorth
	}
	return []string{text}, 1
}

// keyword returns the bit for a word, which it adds if it is new.
func (r *request) keyword(ix *Index, text string, worth float32) keywordSet {
	s := stem(text)
	if bit := r.find(s); bit != 0 {
		return bit
	}
	if len(r.keywords) == maxKeywords {
		r.truncated = true
		return 0
	}
	bit := keywordSet(1) << len(r.keywords)
	k := keyword{stem: s, term: ix.find(s), effect: senses[s].effect, worth: worth / (1 + fadeWorth*float32(len(r.keywords)))}
	switch {
	case isNumber(text):
		k.worth *= numberWorth
	case (hasDigit(text) || calendar[text] != "") && !ix.nameWords[text] && senses[s].synonyms == nil:
		k.worth *= valueWorth
	case everyday[s]:
		k.worth *= everydayWorth
	case k.effect.harmless():
		k.worth *= harmlessWorth
	}
	if isVague(s) || calendar[text] != "" {
		r.vague |= bit
	}
	if hasDigit(text) || calendar[text] != "" {
		r.values |= bit
	}

	k.read(k.term, 1, sameWord)
	k.read(ix.find(calendar[text]), synonymWorth, synonym)
	for _, other := range senses[s].synonyms {
		k.read(ix.find(other), synonymWorth, synonym)
	}
	for t, likeness := range ix.relatives(s) {
		k.read(t, relativeWorth*likeness, relative)
	}
	r.keywords = append(r.keywords, k)
	return bit
}

func (r *request) find(stem string) keywordSet {
	if i := slices.IndexFunc(r.keywords, func(k keyword) bool { return k.stem == stem }); i >= 0 {
		return 1 << i
	}
	return 0
}

func (k *keyword) read(t term, worth float32, kin kinship) {
	if t != noTerm && !slices.ContainsFunc(k.readings, func(r reading) bool { return r.term == t && r.worth >= worth }) {
		k.readings = append(k.readings, reading{t, worth, kin})
	}
}

// link finds what neighbouring words mean together.
func (r *request) link(ix *Index) {
	var before mention
	for i, m := range r.mentions {
		if m.keyword == 0 {
			continue
		}
		if i > 0 && r.mentions[i-1].text == "to" {
			r.addressed |= m.keyword
		}
		if before.keyword != 0 && before.clause == m.clause {
			first, second := r.at(before.keyword), r.at(m.keyword)
			if p := (pair{first.term, second.term}); !slices.Contains(r.pairs, p) {
				r.pairs = append(r.pairs, p)
			}
			if whole, ok := ix.words[before.text+m.text]; ok {
				first.read(whole, typoWorth, sameWord)
				second.read(whole, typoWorth, sameWord)
			}
		}
		before = m
	}
}

func (r *request) at(bit keywordSet) *keyword {
	return &r.keywords[count(bit-1)]
}
