package search

import (
	"math"
	"slices"
	"sync"
)

// BM25F parameters.
const (
	saturation    = 1.0 // k1
	lengthPenalty = 0.3 // b
	// imaginedDocs pads the catalog with unrelated documents, so that a word does
	// not look common merely because it occurs in two automations out of three.
	imaginedDocs = 50.0
	// passingShare is how much a document that has a word only in passing, as in the
	// text of an input, does to make the word look common.
	passingShare = 0.3
)

type field uint8

const (
	nameField field = iota
	idField
	descriptionField
	tagField
	exampleField
	scopeField // workspace and collection
	inputNameField
	inputTextField
	optionField
	summaryField // marks the first word of the description, which tends to be its verb
	fieldCount
)

var fieldWeights = [fieldCount]float64{
	nameField: 1.5, idField: 0.25, descriptionField: 1, tagField: 1, exampleField: 1.5, scopeField: 1.5,
	inputNameField: 0.3, inputTextField: 0.2, optionField: 1,
}

type fieldSet uint16

const (
	// purposeFields say what an automation is for.
	purposeFields fieldSet = 1<<nameField | 1<<idField | 1<<descriptionField | 1<<tagField | 1<<exampleField
	inputFields   fieldSet = 1<<inputNameField | 1<<inputTextField
	// actionFields hold the verbs that it performs, rather than those it merely mentions.
	actionFields fieldSet = 1<<nameField | 1<<idField | 1<<summaryField | 1<<tagField | 1<<exampleField | 1<<optionField
)

// A term is the number of a stem in one index.
type term int32

const noTerm term = -1

// A pair is two terms that are neighbours once stop words are dropped.
type pair [2]term

// nameSet holds one bit for each word of a document's name. Words past the 16th have none.
type nameSet uint16

const firstWord nameSet = 1

// A posting says that a document holds a term or a pair.
type posting struct {
	doc    int32
	weight float32 // about 1 for a rare word in the name
	fields fieldSet
	name   nameSet // the words of the name that it stands for
}

// A title is what the verdict needs to know of a document's name.
type title struct {
	words   nameSet
	telling nameSet // the words that are not numbers, everyday words or harmless verbs
	record  nameSet // the words that can make it a mere record of an action, as in "Deploy history"
	setting nameSet // the words that name an environment
	verb    nameSet // the first word that can be a verb, if any
	effect  effect  // of that verb
}

// Index is an immutable catalog, safe for concurrent use.
type Index struct {
	vocabulary
	postings [][]posting // by term
	rarities []float32   // by term
	pairs    map[pair][]posting
	titles   []title            // by document
	verbatim map[string][]int32 // documents by spelled-out name or example
	tallies  sync.Pool          // of *tally
}

// NewIndex indexes docs, and keeps no reference to the slice.
func NewIndex(docs []Document) *Index {
	ix := &Index{
		vocabulary: newVocabulary(),
		pairs:      map[pair][]posting{},
		titles:     make([]title, len(docs)),
		verbatim:   map[string][]int32{},
	}
	ix.tallies.New = func() any { return &tally{matches: make([]match, len(ix.titles))} }

	b := builder{Index: ix, passages: map[string][]token{}}
	lengths := make([][fieldCount]float64, len(docs))
	var total, filled [fieldCount]float64
	for i, doc := range docs {
		for f, text := range doc.texts {
			lengths[i][f] += float64(len(b.tokens(text)))
		}
		for f, length := range lengths[i] {
			total[f] += length
			filled[f] += min(length, 1)
		}
	}
	for i, doc := range docs {
		weights := fieldWeights
		for f, length := range lengths[i] {
			// Having many inputs says nothing against any one of them.
			if length > 0 && purposeFields&(1<<f) != 0 {
				weights[f] /= (1 - lengthPenalty + lengthPenalty*length*filled[f]/total[f])
			}
		}
		b.add(int32(i), doc, weights)
	}

	for _, list := range ix.postings {
		ix.rarities = append(ix.rarities, ix.weigh(list))
	}
	for _, list := range ix.pairs {
		ix.weigh(list)
	}
	ix.finish()
	return ix
}

// weigh turns frequencies into final scores, so that a search only has to add
// them up. It returns the rarity that went into them.
func (ix *Index) weigh(list []posting) float32 {
	rarity := float32(ix.rarity(list))
	for i, p := range list {
		list[i].weight = rarity * 2 * p.weight / (p.weight + saturation)
	}
	return rarity
}

// rarity is the inverse document frequency, scaled to 1 for a word that one document has.
func (ix *Index) rarity(list []posting) float64 {
	holders := 0.0
	for _, p := range list {
		if p.fields&(purposeFields|1<<scopeField) != 0 {
			holders++
		} else {
			holders += passingShare
		}
	}
	docs := float64(len(ix.titles)) + imaginedDocs
	return math.Log(docs/(max(1, holders)+0.5)) / math.Log(docs/1.5)
}

// texts yields the document's texts, the name first.
func (d Document) texts(yield func(field, string) bool) {
	each := func(f field, texts ...string) bool {
		return !slices.ContainsFunc(texts, func(text string) bool { return !yield(f, text) })
	}
	more := each(nameField, d.Name) && each(idField, d.ID) && each(descriptionField, d.Description) &&
		each(tagField, d.Tags...) && each(exampleField, d.Examples...) && each(scopeField, d.Workspace, d.Collection)
	for _, in := range d.Inputs {
		more = more && each(inputNameField, in.Name) && each(inputTextField, in.Description) && each(optionField, in.Options...)
	}
}
