// Package search ranks a catalog of automations for a chat request, with no
// language model, and says whether the best match is safe to go ahead with.
package search

import (
	"cmp"
	"slices"
	"strings"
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
	Doc   int
	Score float64
}

// Verdict says what to do with the hits.
type Verdict int

// The verdicts.
const (
	Nothing Verdict = iota
	Several
	Certain
)

// Result is the answer to a request.
type Result struct {
	Hits    []Hit
	Verdict Verdict
	Close   int
}

// Index is immutable.
type Index struct{ postings map[string]map[int]float64 }

func terms(text string) (out []string) {
	for _, w := range joinPhrasals(split(text)) {
		if !stopWords[w.text] {
			out = append(out, stem(w.text))
		}
	}
	return out
}

// NewIndex indexes docs.
func NewIndex(docs []Document) *Index {
	ix := &Index{map[string]map[int]float64{}}
	for i, d := range docs {
		for weight, text := range []string{d.Description + " " + strings.Join(d.Examples, " "), d.Name} {
			for _, t := range terms(text) {
				if ix.postings[t] == nil {
					ix.postings[t] = map[int]float64{}
				}
				ix.postings[t][i] = float64(weight + 1)
			}
		}
	}
	return ix
}

// Search ranks the documents that keep accepts.
func (ix *Index) Search(query string, limit int, keep func(doc int) bool) Result {
	scores := map[int]float64{}
	for _, t := range terms(query) {
		for doc, w := range ix.postings[t] {
			scores[doc] += w
		}
	}
	var r Result
	for doc, s := range scores {
		if keep == nil || keep(doc) {
			r.Hits = append(r.Hits, Hit{doc, s})
		}
	}
	slices.SortFunc(r.Hits, func(a, b Hit) int { return cmp.Or(cmp.Compare(b.Score, a.Score), a.Doc-b.Doc) })
	for _, h := range r.Hits {
		if h.Score >= 2 && h.Score > 0.75*r.Hits[0].Score {
			r.Close++
			r.Verdict = Several
		}
	}
	if r.Close == 1 {
		r.Verdict = Certain
	}
	r.Hits, r.Close = r.Hits[:min(limit, len(r.Hits))], min(limit, r.Close)
	return r
}
