package search

import (
	"container/heap"
	"math/bits"
)

const (
	pairWorth     = 0.2  // of two words side by side, on top of the words themselves
	coverageWorth = 0.25 // the share by which a score grows when the whole name is said
	recitalWorth  = 0.5  // the same, when the name opens the request, or is long and said in order
	nounWorth     = 0.7  // what is left of a score when the action asked for is only a noun in the name
	kindWorth     = 2.0  // of a value whose kind an input takes; high, as inputs weigh little
	scopeWorth    = 0.2  // the same, when the workspace or collection is named
)

// A match is the evidence for one document.
type match struct {
	score    float32
	lastGain float32 // from the latest keyword, which counts once however many of its readings match

	said    nameSet // words of the name that the request has
	implied nameSet // those, and the ones that it has a synonym for
	chained nameSet // those that it has side by side, as in the name
	opens   bool    // the request is the name or an example, and then its values
	quoted  bool    // the request is the name or an example, word for word

	scored  keywordSet // keywords that add to the score
	found   keywordSet // those that the document has anywhere, or has a synonym for
	purpose keywordSet // those in the fields that say what it does
	action  keywordSet // those in the fields that hold its verb
	naming  keywordSet // those in its name
	scoping keywordSet // those in its workspace or collection
}

// A tally is the working memory of one search.
type tally struct {
	matches []match // by document
	queue   queue   // the documents that match at all
}

func (t *tally) add(ix *Index, r *request) {
	for i, k := range r.keywords {
		bit := keywordSet(1) << i
		for _, reading := range k.readings {
			t.addReading(ix.postings[reading.term], bit, k.worth*reading.worth*ix.ceiling(k.term, reading), reading.kinship)
		}
	}
	for _, kind := range r.kinds {
		for _, p := range ix.postings[kind] {
			if m := &t.matches[p.doc]; m.scored != 0 && p.fields&inputFields != 0 {
				m.score += kindWorth * p.weight
			}
		}
	}
	for _, neighbours := range r.pairs {
		for _, p := range ix.pairs[neighbours] {
			m := &t.matches[p.doc]
			m.score += pairWorth * p.weight
			m.chained |= p.name
			m.said |= p.name
			m.implied |= p.name
		}
	}
	for _, opening := range r.openings {
		for _, doc := range ix.verbatim[opening] {
			t.matches[doc].opens = true
		}
	}
	for i, hit := range t.queue {
		c := t.candidate(ix, hit)
		c.scoping &^= r.addressed | c.naming
		c.score *= r.boost(c)
		t.queue[i].Score = float64(c.score)
	}
	t.addQuoted(ix.verbatim[r.spelled])
	heap.Init(&t.queue)
}

func (t *tally) candidate(ix *Index, hit Hit) candidate {
	return candidate{&t.matches[hit.Doc], ix.titles[hit.Doc]}
}

// boost weighs the evidence that only shows once all words are counted.
func (r *request) boost(c candidate) float32 {
	coverage := float32(count(c.said&c.telling)+count(c.implied&c.telling)) / float32(2*max(1, count(c.telling)))
	boost := 1 + coverageWorth*coverage*coverage
	if c.opens || c.chained == c.words && count(c.words) > 2 {
		boost *= 1 + recitalWorth
	}
	if c.scoping != 0 {
		boost *= 1 + scopeWorth
	}
	if r.wantsTheActionItself(c) {
		boost *= nounWorth
	}
	return boost
}

// addQuoted puts docs ahead of all others, even if they were quoted in stop words alone.
func (t *tally) addQuoted(docs []int32) {
	if len(docs) == 0 {
		return
	}
	for _, doc := range docs {
		if t.matches[doc].quoted = true; t.matches[doc].scored == 0 {
			t.queue = append(t.queue, Hit{Doc: int(doc)})
		}
	}
	lead := 1.0
	for _, hit := range t.queue {
		lead = max(lead, hit.Score)
	}
	for i, hit := range t.queue {
		if t.matches[hit.Doc].quoted {
			t.queue[i].Score += lead
		}
	}
}

// ceiling keeps a rare synonym from outscoring the common word that was typed.
func (ix *Index) ceiling(typed term, r reading) float32 {
	if typed == noTerm || r.kinship == sameWord {
		return 1
	}
	return min(1, ix.rarities[typed]/ix.rarities[r.term])
}

func (t *tally) addReading(postings []posting, keyword keywordSet, worth float32, kin kinship) {
	for _, p := range postings {
		m := &t.matches[p.doc]
		if m.scored == 0 {
			t.queue = append(t.queue, Hit{Doc: int(p.doc)})
		}
		if m.scored&keyword == 0 {
			m.lastGain = 0
		}
		if gain := worth * p.weight; gain > m.lastGain {
			m.score += gain - m.lastGain
			m.lastGain = gain
		}
		m.scored |= keyword
		if kin == relative {
			continue
		}
		m.found |= keyword
		if p.fields&purposeFields != 0 {
			m.purpose |= keyword
		}
		if p.fields&actionFields != 0 {
			m.action |= keyword
		}
		if p.name != 0 {
			m.naming |= keyword
		}
		m.implied |= p.name
		if kin == sameWord {
			if p.fields&(1<<nameField) != 0 {
				m.said |= p.name
			}
			if p.fields&(1<<scopeField) != 0 {
				m.scoping |= keyword
			}
		}
	}
}

func (t *tally) reset() {
	clear(t.matches)
	t.queue = t.queue[:0]
}

func count[Set nameSet | keywordSet](s Set) int {
	return bits.OnesCount64(uint64(s))
}

// A queue is a heap of hits, the best on top. Ties keep the catalog's order.
type queue []Hit

func (q queue) Len() int      { return len(q) }
func (q queue) Swap(i, j int) { q[i], q[j] = q[j], q[i] }
func (q queue) Less(i, j int) bool {
	return q[i].Score > q[j].Score || q[i].Score == q[j].Score && q[i].Doc < q[j].Doc
}
func (q *queue) Push(hit any) { *q = append(*q, hit.(Hit)) }
func (q *queue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}
