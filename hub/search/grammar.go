package search

import "slices"

// This file reads as much grammar as the places of a request's words reveal.

// isOrder guesses whether the keyword at i is a verb: it stands before
// a determiner, or it is a known verb and the first keyword of its clause.
func (r *request) isOrder(i int) bool {
	if determiners[r.text(i-1)] {
		return false
	}
	if determiners[r.text(i+1)] && r.mentions[i+1].clause == r.mentions[i].clause {
		return true
	}
	return r.at(r.mentions[i].keyword).effect != noEffect && r.leadsClause(i)
}

func (r *request) leadsClause(i int) bool {
	return keywordsOf(r.mentions[r.clauseStart(i):i]) == 0
}

func (r *request) clauseStart(i int) int {
	for i > 0 && r.mentions[i-1].clause == r.mentions[i].clause {
		i--
	}
	return i
}

// restOfClause returns the mentions after the one at i, up to the end of its clause.
func (r *request) restOfClause(i int) []mention {
	rest := r.mentions[i+1:]
	if end := slices.IndexFunc(rest, func(m mention) bool { return m.clause != r.mentions[i].clause }); end >= 0 {
		return rest[:end]
	}
	return rest
}

func (r *request) clauseKeywords(i int) keywordSet {
	return keywordsOf(r.mentions[r.clauseStart(i):i+1]) | keywordsOf(r.restOfClause(i))
}

func keywordsOf(mentions []mention) keywordSet {
	var keywords keywordSet
	for _, m := range mentions {
		keywords |= m.keyword
	}
	return keywords
}

// mention returns the zero mention for a place outside the request.
func (r *request) mention(i int) mention {
	if i < 0 || i >= len(r.mentions) {
		return mention{}
	}
	return r.mentions[i]
}

func (r *request) text(i int) string { return r.mention(i).text }

// findOrders marks the changes that the request asks for. It needs the fillers.
func (r *request) findOrders() {
	for i, m := range r.mentions {
		if m.keyword&^r.fillers == 0 || r.at(m.keyword).effect != changes || r.fillers == 0 && !r.isOrder(i) {
			continue
		}
		r.orders |= m.keyword
		if r.fillers == 0 && r.mention(i+1).keyword != 0 {
			r.qualifiers |= m.keyword
		}
	}
}

// findFillers discounts the words that only ask for something to be run.
func (r *request) findFillers() {
	var starts, jobs keywordSet
	for i, m := range r.mentions {
		if m.keyword == 0 {
			continue
		}
		switch s := r.at(m.keyword).stem; {
		case runVerbs[s]:
			r.fillers |= m.keyword
		case jobNouns[s]:
			jobs |= m.keyword
		case startVerbs[s]:
			starts |= m.keyword
			// In "start the backup", the action is the backup.
			if next := r.mention(i + 2).keyword; determiners[r.text(i+1)] && next != 0 && r.at(next).effect == changes {
				r.fillers |= m.keyword
			}
		}
	}
	if r.fillers|starts != 0 && jobs != 0 {
		r.fillers |= starts | jobs
	}
	for i := range r.keywords {
		if r.fillers&(1<<i) != 0 {
			r.keywords[i].worth *= fillerWorth
		}
	}
}
