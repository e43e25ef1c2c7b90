// Package search ranks a catalog of automations for a chat request, with no
// language model, and says whether the best match is safe to go ahead with.
//
// Ranking is BM25F over stems, with a discount for typos, synonyms and words of the
// same root, and a bonus for word pairs, for saying a whole name and for naming a
// workspace. The verdict looks past the score at which words matched where, and at
// the request's verb.
package search

import (
	"container/heap"
	"slices"
)

// Document is what can be searched of one automation.
type Document struct {
	ID, Name, Description, Workspace, Collection string
	Tags, Examples                               []string
	Inputs                                       []Input
}

// Input is a value that an automation asks for.
type Input struct {
	Name, Description string
	Options           []string
}

// Hit is a matching document.
type Hit struct {
	Doc   int     // its position in the slice given to NewIndex
	Score float64 // comparable within one result only
}

// Verdict says what to do with the hits.
type Verdict int

const (
	// Nothing means that no hit is worth offering.
	Nothing Verdict = iota
	// Several means that a person should choose from the close hits, even if there is just one.
	Several
	// Certain means that the first hit is what was asked for.
	Certain
)

// Result is the answer to a request.
type Result struct {
	Hits    []Hit // best first, whatever the verdict
	Verdict Verdict
	Close   int // how many leading hits are worth offering: 0 for Nothing, 1 for Certain
}

// Search returns up to limit hits among the documents that keep accepts, or among
// all if keep is nil. It asks keep at most once about a document, and only about one
// that would be a hit or would cast doubt on the first. The verdict is the same for
// every positive limit.
//
// Only the first 4,096 bytes and 64 distinct words of a query count, stop words aside,
// and a longer query is never Certain.
func (ix *Index) Search(query string, limit int, keep func(doc int) bool) Result {
	if limit <= 0 {
		return Result{}
	}
	if keep == nil {
		keep = func(int) bool { return true }
	}
	t := ix.tallies.Get().(*tally)
	defer ix.tallies.Put(t)
	t.reset()

	r := ix.read(query)
	t.add(ix, r)

	var hits []Hit
	for len(hits) < limit && len(t.queue) > 0 {
		if hit := heap.Pop(&t.queue).(Hit); keep(hit.Doc) {
			hits = append(hits, hit)
		}
	}
	if len(hits) == 0 {
		return Result{}
	}

	best := t.candidate(ix, hits[0])
	if !r.plausible(best) {
		return Result{Hits: hits, Verdict: Nothing}
	}
	if r.asksFor(best) {
		explained := r.explained(best)
		rivals := func(hit Hit) bool { return r.rivals(t.candidate(ix, hit), best, explained) }
		keptRival := func(hit Hit) bool { return rivals(hit) && keep(hit.Doc) }
		if !slices.ContainsFunc(hits[1:], rivals) && !slices.ContainsFunc(t.queue, keptRival) {
			return Result{Hits: hits, Verdict: Certain, Close: 1}
		}
	}
	offered := 1
	for offered < len(hits) && hits[offered].Score >= closeShare*hits[0].Score {
		offered++
	}
	return Result{Hits: hits, Verdict: Several, Close: offered}
}
