package search

import (
	"regexp"
	"slices"
	"strings"
)

// A value speaks for the automations that take one of its kind: "on Friday" for those with a date.
var kindPatterns = []struct {
	stem    string
	pattern *regexp.Regexp
}{
	{"date", regexp.MustCompile(`\d[-/.]\d\d?[-/.]\d\d|\d{4}[-/.]\d\d?[-/.]\d|\d(st|nd|rd|th)\b`)},
	{"time", regexp.MustCompile(`\d:\d\d|\d[ap]m\b`)},
	{"email", regexp.MustCompile(`\w@[\w-]+\.\w`)},
	{"url", regexp.MustCompile(`https?://|www\.`)},
}

// findValues marks the words inside codes and addresses, as "CHG" in "CHG-1234",
// and notes each kind of value that the request has.
func (r *request) findValues(ix *Index, query string) {
	for chunk := range strings.FieldsSeq(strings.ToLower(query)) {
		if !hasDigit(chunk) && !strings.ContainsAny(strings.TrimRight(chunk, "."), "@#.") {
			continue
		}
		for _, w := range split(chunk) {
			r.values |= r.find(stem(w.text))
		}
		for _, kind := range kindPatterns {
			if kind.pattern.MatchString(chunk) {
				r.addKind(ix, kind.stem)
			}
		}
	}
	if slices.ContainsFunc(r.mentions, func(m mention) bool { return calendar[m.text] != "" }) {
		r.addKind(ix, "date")
	}
}

func (r *request) addKind(ix *Index, stem string) {
	if t := ix.find(stem); t != noTerm && !slices.Contains(r.kinds, t) {
		r.kinds = append(r.kinds, t)
	}
}
