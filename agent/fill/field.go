package fill

import (
	"slices"
	"strings"

	"hubbub/hub/input"
)

// A field is an input, with what its name and description say about it.
type field struct {
	input.Spec
	words     []string // of its name
	described set      // the words of its name and description
	options   set      // folded
	closed    bool     // it has a value or a problem, or values competed for it
}

func newField(spec input.Spec) *field {
	f := &field{Spec: spec, words: wordsOf(spec.Name), options: set{}}
	f.described = setOf(strings.Join(wordsOf(spec.Name+" "+spec.Description), " "))
	if f.Type == "" {
		f.Type = input.Text
	}
	for _, option := range spec.Options {
		f.options[input.Fold(option)] = true
	}
	return f
}

func (f *field) lastWord() string {
	if len(f.words) == 0 {
		return ""
	}
	return f.words[len(f.words)-1]
}

func (f *field) isProse() bool { return f.isFreeText() && proseNames[f.lastWord()] }

// isFreeText is false for text whose pattern tells its values from ordinary words.
func (f *field) isFreeText() bool {
	return f.Type == input.Text && (f.Pattern == nil || f.Pattern.MatchString("word"))
}

// A label is a way to refer to an input.
type label struct {
	*field
	inverted bool // "no-cache"
	partial  bool // only one word of a longer name, which is weaker evidence
}

var namePrefixes = setOf("number num of is ha has include enable use with should")

// labelsOf gives each field's whole name, and the shorter forms that no other field shares, with spaces removed.
func labelsOf(fields []*field) map[string]label {
	labels := map[string]label{}
	taken := set{}
	add := func(partial bool, forms func(*field) []string) {
		owners := map[string][]*field{}
		for _, f := range fields {
			for _, form := range forms(f) {
				owners[form] = append(owners[form], f)
			}
		}
		for form, fields := range owners {
			if len(fields) == 1 && !taken[form] && form != "" {
				labels[form] = label{field: fields[0], partial: partial}
			}
			taken[form] = true
		}
	}
	add(false, func(f *field) []string { return []string{strings.Join(f.words, "")} })
	add(false, func(f *field) []string { return []string{strings.Join(f.coreWords(), "")} })
	add(true, func(f *field) []string {
		switch f.Type {
		case input.Boolean:
			return nil
		case input.Text:
			if strings.HasSuffix(f.lastWord(), "e") {
				return []string{f.lastWord(), f.lastWord() + "d"} // "titled"
			}
			return []string{f.lastWord()}
		}
		return slices.Compact(slices.Sorted(slices.Values(f.words)))
	})
	return labels
}

// coreWords is the name less the words that only say what kind of value it holds: "number of guests", "ticket id".
func (f *field) coreWords() []string {
	words := f.words
	for len(words) > 1 && namePrefixes[words[0]] {
		words = words[1:]
	}
	if last := len(words) - 1; last > 0 && f.Type != input.Boolean && (idNames[words[last]] || words[last] == "count") {
		words = words[:last]
	}
	return words
}

// A mention is a label in the message.
type mention struct {
	span
	label
}

func (m *message) findMentions(labels map[string]label) {
	const longestName = 6
	stems := make([]string, len(m.tokens))
	for i, t := range m.tokens {
		if t.word != quotedWord && !strings.HasPrefix(t.word, "@") && !strings.HasPrefix(t.word, "#") {
			stems[i] = labelForm(t.text)
		}
	}
	for i := 0; i < len(stems); {
		found, form := mention{span: span{i, i + 1}}, ""
		for end := i; end < min(i+longestName, len(stems)) && stems[end] != ""; end++ {
			form += stems[end]
			// An input called "to" is not mentioned by every "to".
			if l, ok := labels[form]; ok && (end > i || !functionWords[m.word(i)] || m.word(i+1) == ":") {
				found = mention{span{i, end + 1}, l}
			}
		}
		if name, ok := strings.CutPrefix(strings.TrimLeft(m.word(i), "-"), "no-"); ok && found.field == nil {
			if l := labels[labelForm(name)]; l.field != nil && l.Type == input.Boolean {
				found.label = label{field: l.field, inverted: true}
			}
		}
		if found.field != nil {
			m.mentions = append(m.mentions, found)
			found.mark(m.labelled)
		}
		i = found.to
	}
}

func labelForm(word string) string { return strings.Join(wordsOf(word), "") }
