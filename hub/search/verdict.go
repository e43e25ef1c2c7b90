package search

// Scores are in units of about one rare word matched in a name.
const (
	offerScore  = 0.8
	strongScore = 1.5
)

// Shares of the best score.
const (
	closeShare = 0.45 // a hit is offered beside the best
	// A hit casts doubt on the best from a share between these two, the higher the
	// more of the request the best accounts for, unless its words rule it out.
	leastRivalShare = 0.2
	mostRivalShare  = 0.6
)

// Shares of the request that a document accounts for.
const (
	someExplained = 0.3
	halfExplained = 0.52
	mostExplained = 0.75

	argumentWorth = 0.4 // of an unexplained word that may be a value or a remark
)

// A candidate is a document, as one request sees it.
type candidate struct {
	*match
	title
}

// whole reports whether the request has every telling word of the name, or a synonym.
func (c candidate) whole() bool {
	return c.implied&c.telling == c.telling && c.implied != 0 && (c.telling != 0 || c.implied == c.words)
}

// recited reports whether the request has the very name: in order, or in any order if it has three words or more.
func (c candidate) recited() bool {
	return c.said == c.words && (c.opens || count(c.words) > 2 && count(c.naming) > 2 || c.chained == c.words && c.telling != 0)
}

func (c candidate) verbSaid() bool { return c.implied&c.verb != 0 }

// telling narrows keywords down to those that say something about which automation is meant.
func (r *request) telling(keywords keywordSet) keywordSet {
	return keywords &^ (r.vague | r.fillers)
}

// explained is the share of the request that c accounts for. Values need no accounting
// for, and what follows a preposition after the name may well be one. A clause with
// nothing of c in it is likely a remark: "restart search, it's stuck".
func (r *request) explained(c candidate) float32 {
	var found, missed float32
	var seen keywordSet
	argument := false
	for i, m := range r.mentions {
		argument = argument || prepositions[m.text] && r.telling(seen&c.naming) != 0
		if m.keyword&^seen == 0 || m.keyword&(r.values|r.fillers)&^c.naming != 0 {
			continue
		}
		seen |= m.keyword
		switch k := r.at(m.keyword); {
		case m.keyword&(c.purpose|c.scoping|c.action) != 0:
			found += k.worth
		case m.keyword&c.found != 0, k.effect.harmless():
		case argument, r.clauseKeywords(i)&c.found == 0:
			missed += argumentWorth * k.worth
		default:
			missed += k.worth
		}
	}
	if found == 0 {
		return 0
	}
	return found / (found + missed)
}

// plausible reports whether c is worth offering to a person. One word in common
// is chance, unless it is much of the request or much of the name.
func (r *request) plausible(c candidate) bool {
	matched := count(r.telling(c.found))
	switch {
	case c.quoted, c.recited(), count(c.naming&^r.values) > 1 && matched > 0:
		return true
	case matched > 1 && c.score >= offerScore, matched > 0 && c.whole():
		return true
	case c.effect == changes && c.verbSaid() && c.naming&firstKeyword != 0:
		return true // in "restart nginx", the rest may be a value
	case matched == 0:
		return c.naming != 0 && r.explained(c) >= mostExplained
	case matched > 1, r.telling(c.naming) != 0 && !c.verbSaid() && c.score >= offerScore:
		return r.explained(c) >= someExplained
	}
	return r.explained(c) >= halfExplained
}

// asksFor reports whether the request would be certain to mean c, if c had no rivals.
func (r *request) asksFor(c candidate) bool {
	switch {
	case r.truncated:
		return false
	case c.quoted:
		return true
	case r.negates(c), r.asksAbout(c), r.tellsOf(c), r.wantsOtherAction(c), r.wantsTheActionItself(c):
		return false
	case c.recited():
		return true
	case r.wantsOtherObject(c):
		return false
	case !c.whole() && !c.verbSaid() && c.score < strongScore:
		return false // a few common words of a long name
	}
	explained := r.explained(c)
	return r.describes(c) ||
		explained >= mostExplained && (r.telling(c.naming) != 0 || count(r.telling(c.purpose)) > 1) ||
		explained >= someExplained && c.whole() && (count(c.implied&c.telling) > 1 || c.score >= strongScore && count(r.telling(c.purpose)) > 1)
}

// describes reports whether the request has so much of c's description that it can do without the name.
func (r *request) describes(c candidate) bool {
	return c.score >= strongScore && count(r.telling(c.purpose)) > 2 && count(r.telling(c.purpose&^c.naming)) > 1
}

// rivals reports whether the request may mean c rather than best, which explains the given share of it.
func (r *request) rivals(c, best candidate, explained float32) bool {
	if best.quoted {
		return c.quoted
	}
	if c.score < leastRivalShare*best.score {
		return false
	}
	addsNothing := r.telling(c.purpose&^best.found) == 0
	sureOfVerb := best.verbSaid() && (best.verb == firstWord || best.whole() || r.fillers != 0)
	switch {
	case addsNothing && best.scoping&^c.found != 0:
		return false // it is not in the workspace that was named
	case sureOfVerb && (r.wantsTheActionItself(c) || c.effect == changes && !c.verbSaid() && best.naming&^c.action != 0):
		return false // it does something else to the same thing
	case best.recited() && (count(best.words) > 2 || best.naming&r.fillers == 0):
		return outlastsRecital(c, best, addsNothing)
	case addsNothing && count(best.naming&^(r.values|r.fillers)) > 1 && r.telling(best.naming&^c.found) != 0:
		return false // it lacks a word of the name that was asked for
	}
	share := leastRivalShare + (mostRivalShare-leastRivalShare)*explained*explained
	return c.score >= share*best.score || best.purpose&^(c.purpose|r.fillers) == 0
}

// outlastsRecital reports whether c still casts doubt when the very name of best was said.
func outlastsRecital(c, best candidate, addsNothing bool) bool {
	if c.said != c.words {
		// Its name holds the same words, and either the request tells more about it or the others tell nothing.
		return best.naming&^c.naming == 0 && (!addsNothing || c.whole() && count(c.said) >= count(best.said))
	}
	secondRequest := c.naming&best.naming == 0 && c.chained != 0
	return secondRequest || count(c.chained) >= count(best.chained) && count(c.words) >= count(best.words)
}
