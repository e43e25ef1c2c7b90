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
