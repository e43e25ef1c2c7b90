package slack

import (
	"regexp"
	"strings"
	"testing"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	slackapi "github.com/slack-go/slack"

	"hubbub/conversation"
)

var seeds = []string{
	"", "run x a=1", "<@UBOT> hi", "<@UBOT|hubbub>: <#C1|ops> <!here> <!subteam^S1|@oncall>", "<http://a.b|a.b> <mailto:a@b.c|a@b.c>",
	"&amp;lt; <<@U1>> <|>", "*a* _b_ ~c~ `d` :e:\n> f", "```\n````", "https://a.b/<!channel>|x&y", "\xff🙂\u00a0",
}

// FuzzAsTyped checks that no text can pose as a mention, and that what Slack escaped comes back as it was typed.
func FuzzAsTyped(f *testing.F) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if _, mentioned := asTyped(text, "UBOT"); mentioned && !strings.Contains(text, "<@UBOT") {
			t.Errorf("%q counts as a mention", text)
		}
		if typed, mentioned := asTyped(escaper.Replace(text), "UBOT"); mentioned || typed != strings.TrimSpace(text) {
			t.Errorf("%q is read as %q, mentioned: %t", text, typed, mentioned)
		}
		if typed, mentioned := asTyped("<@UBOT> x"+escaper.Replace(text), "UBOT"); !mentioned || typed != strings.TrimSpace("x"+text) {
			t.Errorf("after a mention, %q is read as %q, mentioned: %t", text, typed, mentioned)
		}
	})
}

var bareLink = regexp.MustCompile(`<(https?://[^<>|\s]+)>`)

// shown returns what a text object reads as, having checked it for length and markup.
func shown(t *testing.T, object *slackapi.TextBlockObject, most int) string {
	t.Helper()
	text := object.Text
	if n := len(utf16.Encode([]rune(text))); n == 0 || n > most {
		t.Fatalf("a text of %d characters, want 1 to %d", n, most)
	}
	if object.Type == slackapi.MarkdownType {
		if !object.Verbatim {
			t.Fatalf("%q is not verbatim", text)
		}
		text = bareLink.ReplaceAllString(strings.TrimPrefix(text, "> "), "$1")
		if inner, fenced := strings.CutPrefix(text, "```\n"); fenced {
			if text = strings.TrimSuffix(inner, "\n```"); strings.Contains(text, "```") {
				t.Fatalf("%q ends its fence", text)
			}
		} else if strings.Contains(text, "`") {
			t.Fatalf("%q opens code", text)
		}
	}
	if strings.ContainsAny(text, "<>") {
		t.Fatalf("%q holds markup", object.Text)
	}
	return unescaper.Replace(text)
}

func ink(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || r == '\u200b' {
			return -1
		}
		return r
	}, text)
}

// FuzzBlocks checks that any fitted card keeps to Block Kit's limits, shows its text, and holds no markup but links to what they read as.
func FuzzBlocks(f *testing.F) {
	for i, seed := range seeds {
		f.Add(seed, seeds[len(seeds)-1-i], uint16(i*i*30), uint8(i*7))
	}
	f.Fuzz(func(t *testing.T, text, name string, repeats uint16, facts uint8) {
		text = strings.ToValidUTF8(text, string(utf8.RuneError))
		text = strings.Repeat(text, 1+min(int(repeats), 4000/(len(text)+1)))
		card := conversation.Card{Title: name, Text: text, Quote: text, Output: text, Note: text}
		for range facts % 70 {
			card.Facts = append(card.Facts, conversation.Fact{Name: name, Value: text})
		}
		card = card.Fitted()
		if notice := fallback(card); strings.ContainsAny(notice, "<>") || utf8.RuneCountInString(notice) > 4000 {
			t.Fatalf("the notification reads %q", notice)
		}
		var all strings.Builder
		drawn := blocks(card, "tag")
		for _, block := range drawn {
			switch block := block.(type) {
			case *slackapi.SectionBlock:
				if block.Text != nil {
					all.WriteString(shown(t, block.Text, 3000))
				}
				for _, field := range block.Fields {
					all.WriteString(shown(t, field, 2000))
				}
			case *slackapi.ContextBlock:
				for _, element := range block.ContextElements.Elements {
					all.WriteString(shown(t, element.(*slackapi.TextBlockObject), 3000))
				}
			}
		}
		if len(drawn) > maxBlocks || drawn[0].ID() != "tag" {
			t.Fatalf("%d blocks, the first with the id %q", len(drawn), drawn[0].ID())
		}
		if read := ink(all.String()); !strings.Contains(read, ink(card.Text+card.Quote)) || !strings.HasSuffix(read, ink(card.Output+card.Note)) {
			t.Fatalf("%.200q is shown as %.200q", text, read)
		}
	})
}
