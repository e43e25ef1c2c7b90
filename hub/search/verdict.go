package search

// Scores are in units of about one rare word matched in a name. Shares are of the best score.
const (
	closeShare = 0.45 // to be offered beside the best

	offerWorth   = 1.0
	offerexWorth = 0.4
	rivalWorth   = 0.5
	farWorth     = 0.35
	strongWorth  = 2.0
	explWorth    = 0.75
	namedexWorth = 0.3
	argWorth     = 0.4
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

// recited reports whether the request has the very name, of two words or more.
func (c candidate) recited() bool {
	return c.said == c.words && (c.chained == c.words && c.telling != 0 && count(c.words) > 1 || count(c.words) > 2)
}

// explained is the share of the request that c accounts for. Values need no
// accounting for, and what follows a preposition after a match may well be one.
func (r *request) explained(c candidate) float32 {
	var found, missed float32
	var seen keywordSet
	argument := false
	for _, m := range r.mentions {
		argument = argument || prepositions[m.text] && seen&c.naming&^r.vague != 0
		if m.keyword&^(seen|r.values&^c.naming|r.fillers&^c.naming) == 0 {
			continue
		}
		seen |= m.keyword
		switch k := r.at(m.keyword); {
		case c.purpose&m.keyword != 0, c.scoping&m.keyword != 0, c.action&m.keyword != 0:
			found += k.worth
		case c.found&m.keyword != 0, k.effect.harmless():
		case argument:
			missed += argWorth * k.worth
		default:
			missed += k.worth
		}
	}
	if found == 0 {
		return 0
	}
	return found / (found + missed)
}

// plausible reports whether c is worth offering to a person.
func (r *request) plausible(c candidate) bool {
	if c.quoted || c.recited() || count(c.naming&^r.values) > 1 || c.score >= offerWorth {
		return true
	}
	return r.explained(c) >= offerexWorth
}

// asksFor reports whether the request would be certain to mean c, if c had no rivals.
func (r *request) asksFor(c candidate) bool {
	switch {
	case r.truncated:
		return false
	case c.quoted:
		return true
	case r.negates(c) || r.wantsOtherAction(c):
		return false
	case c.recited():
		return true
	}
	explained := r.explained(c)
	if r.wantsOtherObject(c) {
		return c.score >= strongWorth && count(c.purpose&^c.naming&^r.vague) > 2 && explained >= namedexWorth
	}
	return explained >= explWorth && c.naming&^(r.vague|r.values|r.fillers) != 0 ||
		explained >= namedexWorth && (c.whole() && count(c.implied&c.telling) > 1 || c.score >= strongWorth)
}

// rivals reports whether the request may mean c rather than best.
func (r *request) rivals(c, best candidate) bool {
	if best.quoted {
		return c.quoted && c.scoping == best.scoping
	}
	if c.score < farWorth*best.score {
		return false
	}
	ignored := r.values | r.fillers
	addsNothing := c.purpose&^(best.found|ignored|r.vague) == 0
	switch {
	case addsNothing && best.scoping&^c.found != 0:
		return false // it is in another workspace
	case c.effect == changes && c.implied&c.verb == 0 && best.implied&best.verb != 0 && c.action&best.naming != best.naming:
		return false // it does something else
	case best.recited() && (count(best.words) > 2 || best.naming&r.fillers == 0):
		if c.said == c.words {
			return count(c.chained) >= count(best.chained) && count(c.words) >= count(best.words) || c.naming&best.naming == 0 && count(c.words) > 1
		}
		return c.naming&best.naming == best.naming && (!addsNothing || c.whole() && count(c.said) >= count(best.said))
	case addsNothing && count(best.naming&^ignored) > 1 && best.naming&^(c.purpose|ignored|r.vague) != 0:
		return false // it lacks a word that is in the name of the best
	}
	return c.score >= rivalWorth*best.score || c.purpose&best.purpose == best.purpose
}
