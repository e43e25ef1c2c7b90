package examples_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	codeBlock   = regexp.MustCompile("(?s)```.*?```")
	link        = regexp.MustCompile(`\]\(([^):]+)\)`) // with a colon, it leaves the repository
	heading     = regexp.MustCompile(`(?m)^#+ (.*)`)
	punctuation = regexp.MustCompile(`[^\w -]`)
	goPackage   = regexp.MustCompile("go (?:run|install|test) [^`\n]*?(\\./[\\w/]+)")
)

func manualPages(t *testing.T) []string {
	pages, _ := filepath.Glob("../docs/*.md")
	if len(pages) == 0 {
		t.Fatal("no page was found")
	}
	return append(pages, "../README.md")
}

func TestEveryLinkInTheDocsLeadsSomewhere(t *testing.T) {
	for _, page := range manualPages(t) {
		for _, target := range mentions(link, prose(t, page)) {
			name, anchor, _ := strings.Cut(target, "#")
			file := page
			if name != "" {
				file = filepath.Join(filepath.Dir(page), name)
			}
			if _, err := os.Stat(file); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if anchor != "" && !slices.Contains(anchors(t, file), anchor) {
				t.Errorf("%s: no heading for %s", page, target)
			}
		}
	}
}

func TestEveryGoCommandInTheDocsNamesAPackage(t *testing.T) {
	for _, page := range manualPages(t) {
		for _, folder := range mentions(goPackage, readFile(t, page)) {
			if _, err := os.Stat(filepath.Join("..", folder)); err != nil {
				t.Errorf("%s: %v", page, err)
			}
		}
	}
}

func prose(t *testing.T, page string) string {
	return codeBlock.ReplaceAllString(readFile(t, page), "")
}

// anchors spells a page's headings as GitHub does.
func anchors(t *testing.T, page string) (all []string) {
	for _, title := range mentions(heading, prose(t, page)) {
		all = append(all, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(title), ""), " ", "-"))
	}
	return all
}
