package search

import "slices"

// A builder fills an index with raw frequencies.
type builder struct {
	*Index
	passages map[string][]token // catalogs repeat their tags and inputs a great deal
}

// A token is a word of a document that is not a stop word.
type token struct {
	word
	term term
}

func (b *builder) tokens(text string) []token {
	tokens, ok := b.passages[text]
	if ok {
		return tokens
	}
	words := joinPhrasals(split(text))
	tokens = make([]token, 0, len(words))
	for _, w := range words {
		if !stopWords[w.text] {
			tokens = append(tokens, token{w, b.learn(w.text)})
		}
	}
	b.passages[text] = tokens
	return tokens
}

func (b *builder) add(doc int32, d Document, weights [fieldCount]float64) {
	var name []term
	for f, text := range d.texts {
		tokens := b.tokens(text)
		var previous nameSet
		for i, tok := range tokens {
			p := posting{doc: doc, weight: float32(weights[f]), fields: 1 << f}
			if f == nameField {
				name, p.name = b.addToTitle(doc, name, tok)
			}
			if f == descriptionField && i == 0 {
				p.fields |= 1 << summaryField
			}
			b.post(tok.term, p)

			both := p
			both.name, previous = p.name|previous, p.name
			if i == 0 || tokens[i-1].clause != tok.clause {
				continue
			}
			if p.fields&purposeFields != 0 {
				neighbours := pair{tokens[i-1].term, tok.term}
				b.pairs[neighbours] = merge(b.pairs[neighbours], both)
			}
			// "webserver" should find "Web server", and "github" should find "GitHub".
			if f == nameField || tok.glued {
				b.post(b.termOf(stem(tokens[i-1].text+tok.text)), both)
			}
		}
		if f == nameField || f == exampleField {
			key := spelledOut(split(text))
			if docs := b.verbatim[key]; key != "" && (docs == nil || docs[len(docs)-1] != doc) {
				b.verbatim[key] = append(b.verbatim[key], doc)
			}
		}
	}
}

// addToTitle returns the distinct terms of the name so far, and the bit that stands for tok.
func (b *builder) addToTitle(doc int32, name []term, tok token) ([]term, nameSet) {
	place := slices.Index(name, tok.term)
	if place < 0 {
		place = len(name)
	}
	bit := nameSet(1) << place
	if bit == 0 || place < len(name) {
		return name, bit
	}
	t := &b.titles[doc]
	t.words |= bit
	s := b.stems[tok.term]
	if !isVague(s) {
		t.telling |= bit
	}
	if recordNouns[s] {
		t.record |= bit
	}
	if effect := senses[s].effect; t.verb == 0 && effect != noEffect && !runVerbs[s] {
		t.verb, t.effect = bit, effect
	}
	b.nameWords[tok.text] = true
	return append(name, tok.term), bit
}

func (b *builder) post(t term, p posting) {
	for len(b.postings) < len(b.stems) {
		b.postings = append(b.postings, nil)
	}
	b.postings[t] = merge(b.postings[t], p)
}

// merge relies on documents being added in order.
func merge(list []posting, p posting) []posting {
	if len(list) == 0 || list[len(list)-1].doc != p.doc {
		return append(list, p)
	}
	last := &list[len(list)-1]
	last.weight += p.weight
	last.fields |= p.fields
	last.name |= p.name
	return list
}
