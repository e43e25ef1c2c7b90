// Package fill takes the values of an automation's inputs out of a chat message, with no language model.
//
// It never guesses. A message is read in passes, from the strongest evidence to the weakest. Each pass claims
// words for inputs, and a claim stands only if it is the input's only one and no other input wants the same
// words. What is left open costs the asker one question; a wrong value could cost far more.
//
// File inputs are left to the caller. A secret, or a choice whose options are not listed yet, gets no value.
package fill

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"hubbub/hub/input"
)

const maxCharacters = 40_000

// Request is a message and the inputs to fill from it.
type Request struct {
	Text   string
	Inputs []input.Spec
	// Known is the automation's id, its name and the fixed words of its examples. They name the job, so they
	// are not values.
	Known   string
	Context input.Context
}

// Result is what a message gave.
type Result struct {
	// Values are parsed and canonical, by input name.
	Values map[string]any
	// Problems are invalid or ambiguous values and unknown names, to be asked about. One with no name
	// concerns the whole message.
	Problems []input.Problem
	// Unused are the pieces that look like values and that no input took, in the order they were typed.
	Unused []string
}

// Sentence reads a request such as "send the March report to finance".
func Sentence(r Request) Result {
	return read(r, false, func(m *message) {
		m.settle(m.pairs())
		m.readProse()
	})
}

func read(r Request, isReply bool, passes func(*message)) Result {
	if n := utf8.RuneCountInString(r.Text); n > maxCharacters {
		problem := fmt.Sprintf("The message has %d characters and I read at most %d. Shorten it.", n, maxCharacters)
		return Result{Values: map[string]any{}, Problems: []input.Problem{{Message: problem}}}
	}
	m := newMessage(r, isReply)
	passes(m)
	return Result{Values: m.values, Problems: m.problems, Unused: m.unused()}
}

// readProse runs the passes that follow name=value.
func (m *message) readProse() {
	m.settle(m.byName())
	m.settle(m.byDirection())
	m.settle(m.byType(m.open()))
	m.settle(m.loneIdentifier())
	m.settle(m.asker())
}

var (
	oddSpaces = strings.NewReplacer("\u00a0", " ", "\u202f", " ", "\u2007", " ", "\u200b", "", "\u2060", "", "\ufeff", "")
	languages = setOf("text txt plaintext sh bash shell console")
)

// Clean undoes what chat clients do to a message: non-breaking and zero-width spaces, and backticks or a code
// fence around the whole of it. Curly quotes stay, since they may be part of a value.
func Clean(text string) string {
	text = strings.TrimSpace(oddSpaces.Replace(text))
	for _, mark := range []string{fence, "`"} {
		rest, opened := strings.CutPrefix(text, mark)
		inner, closed := strings.CutSuffix(rest, mark)
		if !opened || !closed || strings.Contains(inner, mark) {
			continue
		}
		if first, code, ok := strings.Cut(inner, "\n"); ok && languages[strings.TrimSpace(first)] {
			inner = code
		}
		return strings.TrimSpace(inner)
	}
	return text
}

var (
	tickedOpening = regexp.MustCompile("^([\\pL ]*)`([^`]+)`")
	runVerbs      = setOf("run start execute trigger launch the")
)

// untick drops the backticks of a command that has them around only a part, as in "`run restart` host=web-3".
func untick(text string, known set) string {
	match := tickedOpening.FindStringSubmatch(text)
	if match == nil {
		return text
	}
	names := slices.DeleteFunc(wordsOf(WithoutValues(match[2])), func(word string) bool { return runVerbs[word] })
	opens := !slices.ContainsFunc(strings.Fields(strings.ToLower(match[1])), func(word string) bool { return !runVerbs[word] && !courtesies[word] })
	if !opens || len(names) == 0 || slices.ContainsFunc(names, func(word string) bool { return !known[word] }) {
		return text
	}
	return match[1] + match[2] + text[len(match[0]):]
}

// WithoutValues gives the text less its name=value pairs, quoted text, emails and URLs: what is left to
// search the catalog with.
func WithoutValues(text string) string {
	text = Clean(text)
	tokens := scan(text, func(string) bool { return false })
	var kept strings.Builder
	from := 0
	for i, t := range tokens {
		isName := i+1 < len(tokens) && tokens[i+1].word == "="
		isValue := i > 0 && tokens[i-1].word == "=" && !emptyPair(tokens, i-1)
		if isName || isValue || t.word == "=" || t.word == quotedWord || isEmail(t.text) || isURL(t.text) {
			kept.WriteString(text[from:t.start])
			from = t.end
		}
	}
	kept.WriteString(text[from:])
	return strings.Join(strings.Fields(kept.String()), " ")
}
