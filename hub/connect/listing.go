package connect

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"hubbub/hub/action"
	"hubbub/hub/connect/remote"
)

// listing is a server's tools as the config selects and rates them. A nil one has none.
type listing struct {
	byName map[string]*remote.Tool // in lower case
}

var oddInName = regexp.MustCompile(`[^\p{L}\p{N}_.-]+`)

// toolName makes a name fit for a file, a glob and a policy rule.
func toolName(theirs string) string {
	return cmp.Or(fmt.Sprintf("%.100s", oddInName.ReplaceAllString(theirs, "_")), "_")
}

func newListing(tools []remote.Tool, config Config) *listing {
	// Where names clash, one that needs no respelling keeps its own, in whatever order they were listed.
	rank := func(t remote.Tool) int { return len(oddInName.FindString(t.Name)) }
	tools = slices.SortedStableFunc(slices.Values(tools), func(a, b remote.Tool) int {
		return cmp.Or(rank(a)-rank(b), strings.Compare(a.Name, b.Name))
	})
	l, names := &listing{map[string]*remote.Tool{}}, newNamer(strings.ToLower)
	for _, tool := range tools {
		if tool.Name = names.unique(toolName(tool.Name)); config.offers(tool.Name) {
			tool.Risk = cmp.Or(config.riskOf(tool.Name), tool.Risk)
			l.byName[strings.ToLower(tool.Name)] = &tool
		}
	}
	return l
}

func (l *listing) find(name string) *remote.Tool {
	if l == nil {
		return nil
	}
	return l.byName[strings.ToLower(name)]
}

// usable returns the tools that can be called, by name.
func (l *listing) usable() (tools []*remote.Tool) {
	if l == nil {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(l.byName)) {
		if tool := l.byName[name]; tool.Unusable == nil {
			tools = append(tools, tool)
		}
	}
	return tools
}

// namer numbers the names that fold to the same as an earlier one.
type namer struct {
	fold  func(string) string
	taken map[string]int
}

func newNamer(fold func(string) string) namer { return namer{fold, map[string]int{}} }

func (n namer) unique(name string) string {
	key := n.fold(name)
	if n.taken[key]++; n.taken[key] == 1 {
		return name
	}
	return n.unique(fmt.Sprint(name, "_", n.taken[key]))
}

func (c Config) offers(tool string) bool {
	return c.Tools == nil || slices.ContainsFunc(c.Tools, func(glob string) bool { return matches(glob, tool) })
}

// riskOf returns what the most specific glob of `risk` says, the greater risk if two tie, or nothing.
func (c Config) riskOf(tool string) (risk action.Risk) {
	best := -1
	for glob, rated := range c.Risk {
		switch score := specificity(glob); {
		case !matches(glob, tool):
		case score > best:
			best, risk = score, rated
		case score == best:
			risk = risk.AtLeast(rated)
		}
	}
	return risk
}

var wildcard = regexp.MustCompile(`[*?]|\[[^]]*\]`)

// specificity counts the characters that a glob spells out, and puts an exact name first.
func specificity(glob string) int {
	if !wildcard.MatchString(glob) {
		return len(glob) + 1
	}
	return len(wildcard.ReplaceAllString(glob, ""))
}

// matches takes a slash in a glob for the _ that it has become in the name.
func matches(glob, tool string) bool {
	ok, _ := path.Match(strings.ToLower(strings.ReplaceAll(glob, "/", "_")), strings.ToLower(tool)) // Check has passed it
	return ok
}
