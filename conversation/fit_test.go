package conversation

import (
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestACardWithinTheLimitsIsLeftAlone(t *testing.T) {
	card := Card{Title: "Done", Text: strings.Repeat("é", maxText), Facts: []Fact{{"host", "web-3"}}, Buttons: []Button{{Label: "Retry"}}}
	if fitted := card.Fitted(); !reflect.DeepEqual(fitted, card) {
		t.Errorf("got %+v", fitted)
	}
}

func TestWhateverIsCutIsMarkedAndAttached(t *testing.T) {
	long := "start" + strings.Repeat("漢", 5000) + "end"
	for name, card := range map[string]Card{
		"title": {Title: long}, "text": {Text: long}, "output": {Output: long}, "note": {Note: long},
		"value": {Facts: []Fact{{"name", long}}}, "name": {Facts: []Fact{{long, "value"}}},
		"facts": {Facts: slices.Repeat([]Fact{{"name", "value"}}, 10*maxFacts)},
	} {
		whole, fitted := card.Plain(), card.Fitted()
		if shown := fitted.Plain(); !strings.Contains(shown, "…") || !utf8.ValidString(shown) || len(shown) >= len(whole) {
			t.Errorf("%s: the card shows %.100q", name, shown)
		}
		if len(fitted.Files) != 1 || string(fitted.Files[0].Content) != whole+"\n" || card.Plain() != whole {
			t.Errorf("%s: the whole was not kept", name)
		}
	}
}

func FuzzFit(f *testing.F) {
	for _, seed := range []string{"", "word ", "漢\n", "🙂", " "} {
		f.Add(seed, uint16(3000), uint8(70))
	}
	f.Fuzz(func(t *testing.T, text string, length uint16, facts uint8) {
		if !utf8.ValidString(text) || strings.Contains(text, "attached") {
			t.Skip()
		}
		long := strings.Repeat(text, int(length%4000)/(len(text)+1))
		card := Card{Title: text, Text: long, Output: long, Note: text, Facts: slices.Repeat([]Fact{{text, long}}, int(facts))}
		fitted, abridged := card.Fitted(), card.Abridged()
		if shown := fitted.Plain(); !utf8.ValidString(shown) || utf8.RuneCountInString(shown) > 16_000 || len(fitted.Facts) > maxFacts+1 {
			t.Errorf("the card shows %d characters and %d facts", utf8.RuneCountInString(shown), len(fitted.Facts))
		} else if cut := shown != card.Plain(); cut != (len(fitted.Files) == 1) || cut && string(fitted.Files[0].Content) != card.Plain()+"\n" {
			t.Errorf("cut is %t, with %d files", cut, len(fitted.Files))
		}
		if abridged.Files != nil || strings.Contains(abridged.Plain(), "attached file") {
			t.Error("an abridged card promises a file")
		}
	})
}

func TestAKeyNamesItsChannel(t *testing.T) {
	for key, want := range map[Key]string{
		"slack:T1:C1:17.1": "slack:C1", "slack:T1:D1": "slack:D1", "web:4": "", "": "",
		"teams:t:19:ops@thread.tacv2;messageid=5": "teams:19:ops@thread.tacv2", "teams:t:a:1x": "teams:a:1x",
	} {
		if got := key.Channel(); got != want {
			t.Errorf("%s is in %q, want %q", key, got, want)
		}
	}
}
