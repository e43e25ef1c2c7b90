package fill

import (
	"maps"
	"slices"
	"strings"
	"unicode"
)

type set map[string]bool

func setOf(words string, others ...set) set {
	s := set{}
	for word := range strings.FieldsSeq(words) {
		s[word] = true
	}
	for _, other := range others {
		maps.Copy(s, other)
	}
	return s
}

func (s set) hasAny(words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return s[word] })
}

// Closed classes of English words.
var (
	determiners  = setOf("the a an this that these those my our your his her their its each every any some which what another")
	pronouns     = setOf("i you we he she it they me us him them one someone anyone everyone something anything everything who")
	prepositions = setOf(`for to from in on at of by with as about into onto over under between until till through since
		before after during including via per using against across around near within like than`)
	auxiliaries = setOf(`is are was were be been being am do does did have has had can could will would shall should
		might must may need needs want wants 's i'm i'd i'll i've we're we'd we'll let`)
	courtesies = setOf("please pls plz thanks thank thx cheers kindly ok okay hi hello hey sorry oops um hmm just now asap")
	negators   = setOf(`not never neither nor cannot don't dont doesn't didn't isn't aren't wasn't shouldn't won't can't
		mustn't wouldn't`)
	excluders = setOf("except excluding besides unless because")
	removers  = setOf("no non without skip skipping omit omitting exclude disable disabling avoid bypass ignore ignoring")

	functionWords = setOf(`and or but so if then when where why how while also too again instead rather only all both
		either other same here there up down out off back away yes soon later first next last new old more less very
		really actually still already right once twice ago anyway maybe perhaps quick fast always ever even yet else
		above below earlier together somehow somewhere anywhere everywhere overnight`,
		determiners, pronouns, prepositions, auxiliaries, courtesies, negators, excluders, removers)

	// aspects follow a noun without naming it: "host status" gives no host.
	aspects = setOf(`status state health detail info information history list log metric stat summary report count size
		usage setting config configuration data record name id number type owner error issue problem change update
		check access version available broken slow stuck unknown`)
	// proseNames are inputs that hold sentences, so one word is unlikely to be the whole value.
	proseNames = setOf(`message msg text body content reason comment note description summary title subject question
		query prompt purpose justification detail topic`)
	// idNames end an input's name without saying what it is of: "ticket" means ticket_id.
	idNames = setOf("id name number no key code ref address identifier uuid")
)

// singular is a stem good enough to match "replica" with "replicas". A real stemmer would also match "hosting" with "host".
func singular(word string) string {
	if stem, ok := strings.CutSuffix(word, "ies"); ok && len(stem) > 1 {
		return stem + "y"
	}
	if len(word) > 2 && !strings.HasSuffix(word, "ss") && !strings.HasSuffix(word, "tus") {
		return strings.TrimSuffix(word, "s")
	}
	return word
}

// wordsOf gives the singular words of prose, or of a name in camel, snake or kebab case.
func wordsOf(text string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, r := range text {
		if !isAlphanumeric(r) || unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		if isAlphanumeric(r) {
			spaced.WriteRune(unicode.ToLower(r))
		}
		previous = r
	}
	words := strings.Fields(spaced.String())
	for i, word := range words {
		words[i] = singular(word)
	}
	return words
}
