package scoped

import (
	"cmp"
	"context"
	"regexp"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"hubbub/guardrails"
	"hubbub/hub/action"
	"hubbub/hub/data"
)

const (
	maxQuery    = 1000
	maxMatches  = 200
	maxLine     = 300
	maxSearched = 128 << 20
)

var searchDescription = action.Description{
	Summary: "Find the lines that hold some text in the files of the working folder. If truncated is true, narrow the search.",
	Family:  "code",
	Params: []action.Param{
		{Name: "query", Required: true, About: "The text to find within one line, in any letter case."},
		{Name: "regex", Kind: action.Boolean, About: "Read the query as a regular expression (RE2), in which case matters."},
		{Name: "path", About: "The folder or file to search; the working folder by default."},
		{Name: "glob", About: "Search only such files, as in *.go or src/**/*.ts."},
	},
	Outputs:  []string{"matches", "truncated"},
	Gist:     "matches",
	Risk:     action.Read.Always,
	Harmless: true,
}

func search(ctx context.Context, s *scope, call action.Call) (data.Object, error) {
	f, err := newFinder(call)
	if err != nil {
		return nil, err
	}
	w := walker{scope: s, recursive: true, visit: f.scan}
	if err := w.walk(ctx, cmp.Or(call.Text("path"), ".")); err != nil {
		return nil, err
	}
	return data.Object{"matches": f.matches, "truncated": w.stopped || f.partial}, nil
}

type finder struct {
	pattern *regexp.Regexp
	glob    string

	matches  []any
	searched int  // bytes
	partial  bool // some file was too long to search to its end
}

func newFinder(call action.Call) (*finder, error) {
	query, glob := call.Text("query"), cmp.Or(call.Text("glob"), "*")
	if query == "" || len(query) > maxQuery || strings.Contains(query, "\n") {
		return nil, guardrails.Errorf(guardrails.Validation, "query must be one line of 1 to %d bytes.", maxQuery)
	}
	if call.With["regex"] != true {
		query = "(?i)" + regexp.QuoteMeta(query)
	}
	pattern, err := regexp.Compile(query)
	if err != nil {
		return nil, guardrails.Errorf(guardrails.Validation, "query cannot be read (%v). To find it as it stands, leave regex out.", err)
	}
	// Matching tries every combination of the {a,b} groups.
	if len(glob) > maxPath || strings.Count(glob, "{") > 2 || !doublestar.ValidatePattern(glob) {
		return nil, guardrails.Errorf(guardrails.Validation, "glob must look like *.go or src/**/*.{js,ts}, with at most two {…} groups.")
	}
	if !strings.Contains(glob, "/") {
		glob = "**/" + glob
	}
	return &finder{pattern: pattern, glob: strings.TrimPrefix(glob, "./"), matches: []any{}}, nil
}

func (f *finder) scan(found entry) (more bool) {
	if !found.Type().IsRegular() || !doublestar.MatchUnvalidated(f.glob, found.path) {
		return true
	}
	text, _ := readStart(found.folder, found.Name()) // binary and unreadable files hold no match
	f.searched += len(text)
	f.partial = f.partial || len(text) > maxRead
	number := 0
	for line := range strings.Lines(text) {
		number++
		line = strings.TrimRight(line, "\r\n")
		at := f.pattern.FindStringIndex(line)
		if at == nil {
			continue
		}
		if len(f.matches) == maxMatches {
			return false
		}
		f.matches = append(f.matches, map[string]any{"path": found.path, "line": number, "text": around(line, at[0])})
	}
	return f.searched <= maxSearched
}

// around shortens a long line to the part with the match.
func around(line string, match int) string {
	if len(line) > maxLine && match > maxLine/2 {
		line = "… " + line[match-maxLine/2:]
	}
	line, _ = clip(strings.ToValidUTF8(line, "\uFFFD"), maxLine)
	return line
}
