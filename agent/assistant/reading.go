package assistant

import (
	"regexp"
	"slices"
	"strings"

	"hubbub/agent/assistant/when"
	"hubbub/agent/fill"
	"hubbub/hub/catalog"
	"hubbub/hub/data"
	"hubbub/hub/input"
	"hubbub/hub/search"
	"hubbub/hub/spec"
)

const maxCandidates = 5

// Reading is how code alone understands a request.
type Reading struct {
	catalog.Matches
	// Exact is set if the request gave an id or a name.
	Exact bool
	// Result holds the values in the request, if the automation is certain.
	fill.Result
}

// Automation returns the one to go ahead with, or nil.
func (r Reading) Automation() *spec.Automation {
	if !r.Certain {
		return nil
	}
	return r.Ranked[0]
}

// Explain reads a message as the assistant would for someone who may run everything.
// The phrase is nil unless the message says when it is to run.
func Explain(all *catalog.Catalog, text string, c input.Context) (Reading, *when.Phrase) {
	text = fill.Clean(text)
	if reading, phrase := readLater(all, catalog.Everything, text, c); phrase != nil && (phrase.Problem == nil || reading.Close > 0) {
		return reading, phrase
	}
	intent := classify(text)
	reading := read(all, catalog.Everything, text, intent, c)
	if !reading.overrides(intent) {
		reading.Certain, reading.Result = false, fill.Result{}
	}
	return reading, nil
}

func read(all *catalog.Catalog, keep catalog.Filter, text string, intent intent, c input.Context) Reading {
	r := find(all, keep, text)
	if a := r.Automation(); a != nil && r.overrides(intent) {
		r.Result = fill.Sentence(fillRequest(a, text, c))
	}
	return r
}

func fillRequest(a *spec.Automation, text string, c input.Context) fill.Request {
	return fill.Request{Text: text, Inputs: a.Inputs, Known: a.ID + " " + a.Name, Context: c}
}

func find(all *catalog.Catalog, keep catalog.Filter, text string) Reading {
	words, matches := text, all.Search(text, maxCandidates, keep)
	if strings.Contains(text, "=") { // the words of a value may rank, but must not decide
		words, matches.Certain = fill.WithoutValues(text), false
		if bare := all.Search(words, maxCandidates, keep); bare.Certain {
			matches = bare
		}
	}
	named, sure := lookUp(all, keep, words)
	if named == nil && words != text && strings.Contains(text, "`") { // the name may have been taken for a quoted value
		if named, sure = lookUp(all, keep, fill.WithoutValues(strings.Replace(text, "`", "", 2))); !sure {
			named = nil
		}
	}
	if named == nil || !sure && matches.Certain {
		return Reading{Matches: matches, Exact: named != nil && named[0] == matches.Ranked[0]}
	}
	others := slices.DeleteFunc(matches.Ranked, func(a *spec.Automation) bool { return slices.Contains(named, a) })
	ranked := append(slices.Clip(named), others...)
	ranked = ranked[:min(len(ranked), maxCandidates)]
	return Reading{Exact: true, Ranked: ranked, Close: min(len(named), len(ranked)), Certain: len(named) == 1}
}

var (
	runWord  = regexp.MustCompile(`(?i)^(?:run|start|execute|trigger|launch)\s+(?:the\s+)?`)
	unquoter = strings.NewReplacer("`", " ", "“", " ", "”", " ", `"`, " ")
)

// lookUp finds the automations whose id or name the text starts with. It is sure
// if no more follows, or if the id is too odd to be an ordinary word.
func lookUp(all *catalog.Catalog, keep catalog.Filter, text string) (named []*spec.Automation, sure bool) {
	const longestName = 12
	text = plainly(strings.Join(strings.Fields(unquoter.Replace(text)), " "))
	for _, rest := range slices.Compact([]string{text, text[len(runWord.FindString(text)):]}) {
		words, told := strings.SplitN(rest, " ", longestName+1), rest != text
		for n := min(len(words), longestName); n > 0; n-- {
			name := strings.Join(words[:n], " ")
			sure = n == len(words) || n == 1 && strings.ContainsAny(name, "-_.")
			if !sure && !told {
				continue
			}
			if named = all.Named(strings.TrimRight(name, ",:"), keep); named != nil {
				return named, sure
			}
		}
	}
	return nil, false
}

// overrides reports whether a message that looks like a command to the bot, such
// as "pause the queue" or "list backups", names an automation instead.
func (r Reading) overrides(i intent) bool {
	switch {
	case i.kind == request:
		return true
	case !r.Certain || i.topic == "" && i.kind == control || i.kind == help:
		return false
	}
	return r.Exact && i.kind != yes || !i.pointing && i.topic != "" && r.names(i.lead) || i.loose && i.topic != "" && r.Ranked[0].Risk == spec.Read
}

// names reports whether the best match goes by this word.
func (r Reading) names(word string) bool {
	if r.Close == 0 {
		return false
	}
	a, stem := r.Ranked[0], search.Terms(word)
	return stem != nil && slices.Contains(search.Terms(a.ID+". "+a.Name+". "+strings.Join(a.Examples, ". ")), stem[0])
}

// saysMore reports whether the text has words that neither the close matches nor
// its values account for, and so that a model might make something of.
func (r Reading) saysMore(text string) bool {
	terms := search.Terms(plainly(text))
	if r.Certain && len(terms) > 0 {
		terms = terms[1:] // the verb, which search has found to agree
	}
	return len(r.Unused) > 0 || r.leavesOver(terms)
}

var qualifier = regexp.MustCompile(`(?i)\b(?:for|on|of|in|at|from)\s+(?:the\s+)?(\S+)`)

// mayNameAValue reports whether the text says "for alpha" of something that no
// input took, while an optional one is open. Its default may then be wrong.
func (r Reading) mayNameAValue(text string) bool {
	open := func(in input.Spec) bool { return !in.Required && r.Values[in.Name] == nil }
	return slices.ContainsFunc(r.Ranked[0].Inputs, open) && slices.ContainsFunc(qualifier.FindAllStringSubmatch(text, -1), func(match []string) bool {
		return r.leavesOver(search.Terms(match[1]))
	})
}

// leavesOver reports whether some term belongs to neither a close match nor a value.
func (r Reading) leavesOver(terms []string) bool {
	var known []string
	for _, a := range r.Ranked[:r.Close] {
		known = append(append(known, a.ID, a.Name, a.Description, a.Workspace, a.Collection), slices.Concat(a.Tags, a.Examples)...)
		for _, in := range a.Inputs {
			known = append(known, in.Name, in.Show(r.Values[in.Name]), data.Text(r.Values[in.Name]))
		}
	}
	accounted := search.Terms(strings.Join(known, ". "))
	return slices.ContainsFunc(terms, func(term string) bool { return !slices.Contains(accounted, term) })
}
