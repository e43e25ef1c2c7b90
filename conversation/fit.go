package conversation

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// What a fitted card holds at most, in characters. It is within every platform's
// limits, and about as much as anyone reads in a thread.
const (
	maxTitle    = 150
	maxText     = 2800
	maxQuote    = 500
	maxOutput   = 2800
	maxNote     = 500
	maxFacts    = 60
	maxFactName = 50
	maxFact     = 1500
	maxAllFacts = 5000
	maxLabel    = 70
	maxNotify   = 20
)

// Fitted returns the card within the limits. Each cut is marked, and the whole is
// attached as a file unless only the quote was cut, which its author still has.
func (c Card) Fitted() Card {
	fitted, cut := c.fit(": see the attached file")
	if cut {
		fitted.Files = append(slices.Clip(c.Files), File{Name: "full-text.txt", Content: []byte(c.Plain() + "\n")})
	}
	return fitted
}

// Abridged is Fitted for a place that takes no files.
func (c Card) Abridged() Card {
	c.Files = nil
	fitted, _ := c.fit("")
	return fitted
}

// fit ends the mark of each cut with hint.
func (c Card) fit(hint string) (fitted Card, cut bool) {
	whole := c
	excerpt := func(text string, most int) string {
		if utf8.RuneCountInString(text) <= most {
			return text
		}
		cut = true
		head, tail := firstRunes(text, most*2/3), lastRunes(text, most/3)
		return fmt.Sprintf("%s\n[… %d characters left out%s …]\n%s",
			head, utf8.RuneCountInString(text[len(head):len(text)-len(tail)]), hint, tail)
	}
	clip := func(text string, most int) string {
		clipped := Clip(text, most)
		cut = cut || clipped != text
		return clipped
	}
	c.Title, c.Quote, c.Note = clip(c.Title, maxTitle), Clip(c.Quote, maxQuote), clip(c.Note, maxNote)
	c.Text, c.Output = excerpt(c.Text, maxText), excerpt(c.Output, maxOutput)
	c.Notify = c.Notify[:min(len(c.Notify), maxNotify)]
	c.Buttons = slices.Clone(c.Buttons)
	for i, button := range c.Buttons {
		c.Buttons[i].Label = Clip(button.Label, maxLabel)
	}
	c.Facts = nil
	for room := maxAllFacts; len(c.Facts) < len(whole.Facts); {
		if room <= 0 || len(c.Facts) == maxFacts {
			cut = true
			c.Facts = append(c.Facts, Fact{"…", fmt.Sprintf("%d more left out%s", len(whole.Facts)-len(c.Facts), hint)})
			break
		}
		fact := whole.Facts[len(c.Facts)]
		fact = Fact{clip(fact.Name, maxFactName), excerpt(fact.Value, min(maxFact, max(room, 100)))}
		c.Facts, room = append(c.Facts, fact), room-utf8.RuneCountInString(fact.Value)
	}
	return c, cut
}

// Clip shortens text to at most the given number of characters, ending in "…".
func Clip(text string, most int) string {
	if len(firstRunes(text, most)) == len(text) {
		return text
	}
	return strings.TrimSpace(firstRunes(text, most-1)) + "…"
}

func firstRunes(text string, n int) string {
	for i := range text {
		if n--; n < 0 {
			return text[:i]
		}
	}
	return text
}

func lastRunes(text string, n int) string {
	start := len(text)
	for ; n > 0 && start > 0; n-- {
		_, size := utf8.DecodeLastRuneInString(text[:start])
		start -= size
	}
	return text[start:]
}
