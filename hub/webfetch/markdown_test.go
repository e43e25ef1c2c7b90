package webfetch

import (
	"strings"
	"testing"
)

func FuzzMarkdown(f *testing.F) {
	f.Add(`<h1>A</h1><p>b <a href="/c" title="d">e</a> <img src="data:x" alt="f"></p><pre><code>g</code></pre>`)
	f.Add(`<table><tr><th colspan="2">a</th></tr><tr><td rowspan="3">b</td><td><table><tr><td>c</td></tr></table></td></tr></table>`)
	f.Add(`<ol start="9"><li><blockquote><ul><li><b><i>a</i></b><br></li></ul></blockquote></li></ol>`)
	f.Add(strings.Repeat("<ul><li>", 100) + "a")
	f.Fuzz(func(t *testing.T, page string) {
		if text, _, _ := markdown(page, "https://a.test/b"); len(text) > 4*maxCells+100*len(page) {
			t.Errorf("%d bytes became %d", len(page), len(text))
		}
	})
}
