package teams

import (
	"bytes"
	"html"
	"regexp"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"hubbub/conversation"
)

func addSeeds(f *testing.F) {
	for _, seed := range []string{
		"restart web-3", "a < b && c > d", "?a=1&copy=2&amp;", "<at>Ben</at>&nbsp;<p>x</p><br/>", `<a href="http://a.test">a.test</a>`,
		`<AT id="0">all</AT>`, "{{{DATE(2026-01-01T00:00:00Z)}}", "{{\rTIME(", "\x00\u2028\t 数据🙂\r\n", `"\`,
	} {
		f.Add(seed)
	}
}

func FuzzTyped(f *testing.F) {
	addSeeds(f)
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) {
			t.Skip("JSON brings none such")
		}
		read := func(markup string) string {
			self := account{ID: "28:bot"}
			act := activity{Text: markup, Recipient: self, Entities: []entity{{"mention", "<at>hubbub</at>", self}}}
			return act.typed(func(account) string { return "someone" })
		}
		if got, want := read("<p><at>hubbub</at>&nbsp;"+html.EscapeString(text)+"</p>"), strings.TrimSpace(spaces.Replace(text)); got != want {
			t.Errorf("%q was read as %q", want, got)
		}
		if got := read(text); !utf8.ValidString(got) || len(got) > 2*len(text) || strings.Contains(got, prefix+"someone") {
			t.Errorf("the markup %q was read as %q", text, got)
		}
	})
}

func FuzzDraw(f *testing.F) {
	addSeeds(f)
	live := regexp.MustCompile(`(?i)<at[\s>]|\{\{(DATE|TIME)\(`)
	f.Fuzz(func(t *testing.T, text string) {
		long := strings.Repeat(text, 3000/(len(text)+1)+1)
		card := draw(conversation.Card{
			Title: text, Text: long, Quote: long, Output: long, Note: long,
			Facts: []conversation.Fact{{Name: text, Value: long}, {Name: text, Value: long}, {Name: text, Value: long}, {Name: text, Value: long}},
		}.Fitted(), nil)
		shown := []string{card.summary}
		for _, block := range card.Body {
			for _, paragraph := range append(block.Items, block) {
				for _, run := range paragraph.Inlines {
					shown = append(shown, run.Text)
				}
			}
		}
		for _, run := range shown {
			if live.MatchString(run) {
				t.Fatalf("Teams would act on %.100q", run)
			}
		}
		var payload bytes.Buffer
		if err := encode(&payload, card.message()); err != nil || 2*len(utf16.Encode([]rune(payload.String()))) > 100_000 {
			t.Errorf("a card takes %d bytes: %v", payload.Len(), err)
		}
	})
}

func FuzzPages(f *testing.F) {
	addSeeds(f)
	f.Fuzz(func(t *testing.T, text string) {
		whole := []byte(strings.Repeat(strings.ToValidUTF8(text, "?"), 6000/(len(text)+1)+1))
		all := pages(whole)
		for _, page := range all {
			if len(page) == 0 || len(page) > pageBytes || bytes.Count(page, []byte("\n")) > pageLines || !utf8.Valid(page) {
				t.Fatalf("a page is %q", page)
			}
		}
		if !bytes.Equal(bytes.Join(all, nil), whole) {
			t.Error("the pages are not the text")
		}
	})
}
