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
	for f, text := range d.texts {
		tokens := b.tokens(text)
		for i, tok := range tokens {
			single := posting{doc: doc, weight: float32(weights[f]), fields: 1 << f}
			double := single
			switch {
			case f == nameField:
				single.name = b.addToTitle(doc, tokens, i)
				double.name = (firstWord << i) | (firstWord << max(0, i-1))
			case f == descriptionField && i == 0:
				single.fields |= 1 << summaryField
			}
			b.post(tok.term, single)
			if i > 0 && tokens[i-1].clause == tok.clause {
				b.postPair(tokens[i-1], tok, double)
			}
		}
		if f == nameField || f == exampleField {
			key := spelledOut(split(text))
			if docs := b.verbatim[key]; key != "" && (docs == nil || docs[len(docs)-1] != doc) {
				b.verbatim[key] = append(docs, doc)
			}
		}
	}
	b.addStandIns(doc, d)
}

// addStandIns lets an option stand for its input where the name has that input in
// it: "restart checkout" says all of "Restart service" if checkout is a service.
func (b *builder) addStandIns(doc int32, d Document) {
	name := b.tokens(d.Name)
	for _, in := range d.Inputs {
		if in.Options == nil {
			continue
		}
		var words nameSet
		for _, tok := range b.tokens(in.Name) {
			if i := slices.IndexFunc(name, func(other token) bool { return other.term == tok.term }); i >= 0 {
				words |= firstWord << i
			}
		}
		for _, option := range in.Options {
			if value := b.tokens(option); len(value) == 1 {
				b.post(value[0].term, posting{doc: doc, fields: 1 << optionField, name: words})
			}
		}
	}
}

// addToTitle notes the word of the name at i, and returns the bit that it stands for
// on its own. A repeated word has none: it counts as said only beside its neighbour.
func (b *builder) addToTitle(doc int32, name []token, i int) nameSet {
	t, bit, s := &b.titles[doc], firstWord<<i, b.stems[name[i].term]
	t.words |= bit
	b.nameWords[name[i].text] = true
	if bit == 0 || slices.ContainsFunc(name[:i], func(tok token) bool { return tok.term == name[i].term }) {
		return 0
	}
	if !isVague(s) {
		t.telling |= bit
	}
	if recordNouns[s] {
		t.record |= bit
	}
	if environments[s] {
		t.setting |= bit
	}
	if effect := senses[s].effect; t.verb == 0 && effect != noEffect {
		t.verb, t.effect = bit, effect
	}
	return bit
}

func (b *builder) postPair(first, second token, p posting) {
	if p.fields&purposeFields != 0 {
		neighbours := pair{first.term, second.term}
		b.pairs[neighbours] = merge(b.pairs[neighbours], p)
	}
	// "webserver" should find "Web server", and "github" should find "GitHub".
	if p.name != 0 || second.glued {
		b.post(b.termOf(stem(first.text+second.text)), p)
	}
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
