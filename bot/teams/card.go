package teams

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"hubbub/conversation"
)

const (
	cardType = "application/vnd.microsoft.card.adaptive"
	// buttonsPerRow is what every renderer shows of a set of actions. Some drop the rest.
	buttonsPerRow = 5
)

type adaptiveCard struct {
	Type    string    `json:"type"`
	Version string    `json:"version"`
	Body    []element `json:"body"`
	Actions []action  `json:"actions,omitempty"`
	Teams   struct {
		Width    string   `json:"width"`
		Entities []entity `json:"entities,omitempty"`
	} `json:"msteams"`

	summary string
}

// element has the properties of every element that hubbub draws.
type element struct {
	Type    string    `json:"type"`
	Spacing string    `json:"spacing,omitempty"`
	Style   string    `json:"style,omitempty"`
	Text    string    `json:"text,omitempty"`
	Wrap    bool      `json:"wrap,omitempty"`
	Inlines []textRun `json:"inlines,omitempty"`
	Items   []element `json:"items,omitempty"`
	Actions []action  `json:"actions,omitempty"`
	*input
}

type textRun struct {
	Type     string `json:"type"`
	Text     string `json:"text"`
	Size     string `json:"size,omitempty"`
	Weight   string `json:"weight,omitempty"`
	Color    string `json:"color,omitempty"`
	FontType string `json:"fontType,omitempty"`
	Italic   bool   `json:"italic,omitempty"`
	IsSubtle bool   `json:"isSubtle,omitempty"`
}

type action struct {
	Type     string     `json:"type"`
	Title    string     `json:"title"`
	Verb     string     `json:"verb,omitempty"`
	Style    string     `json:"style,omitempty"`
	Data     actionData `json:"data"`
	Fallback *action    `json:"fallback,omitempty"`
}

type actionData struct {
	Action conversation.Action `json:"action"`
	Ref    string              `json:"ref"`
	Teams  struct {
		Type string `json:"type"`
	} `json:"msteams,omitzero"`
}

func newCard() adaptiveCard {
	card := adaptiveCard{Type: "AdaptiveCard", Version: "1.5", Body: []element{}}
	card.Teams.Width = "Full"
	return card
}

func (c adaptiveCard) attachment() attachment { return attachment{ContentType: cardType, Content: c} }

func (c adaptiveCard) message() message {
	m := messageWith(c.attachment())
	m.Summary = c.summary // or a notification would only say that a card was sent
	return m
}

// write adds a paragraph, unless it is empty.
func (c *adaptiveCard) write(spacing string, run textRun) {
	if run.Text != "" {
		c.Body = append(c.Body, paragraph(spacing, run))
	}
}

// paragraph is a RichTextBlock, because TextBlock and FactSet read their text as Markdown.
func paragraph(spacing string, runs ...textRun) element {
	for i := range runs {
		runs[i].Type, runs[i].Text = "TextRun", literal(runs[i].Text)
	}
	return element{Type: "RichTextBlock", Spacing: spacing, Inlines: runs}
}

func draw(c conversation.Card, notify []account) adaptiveCard {
	card := newCard()
	card.summary = literal(conversation.Clip(cmp.Or(c.Title, c.Text), 100))
	card.write("", textRun{Text: c.Title, Size: "Medium", Weight: "Bolder"})
	card.write("", textRun{Text: c.Text})
	card.write("", textRun{Text: c.Quote, Italic: true, IsSubtle: true})
	if len(c.Facts) > 0 {
		// One block holds them all: sixty rows of columns would use up a third of the size limit.
		var runs []textRun
		for _, fact := range c.Facts {
			runs = append(runs, textRun{Text: fact.Name + ": ", Weight: "Bolder"}, textRun{Text: fact.Value + "\n"})
		}
		runs[len(runs)-1].Text = cmp.Or(c.Facts[len(c.Facts)-1].Value, " ")
		card.Body = append(card.Body, paragraph("", runs...))
	}
	if c.Output != "" {
		output := paragraph("", textRun{Text: aligned(c.Output), FontType: "Monospace", Size: "Small"})
		card.Body = append(card.Body, element{Type: "Container", Style: "emphasis", Items: []element{output}})
	}
	card.write("", textRun{Text: c.Note, Size: "Small", IsSubtle: true})
	card.mention(notify)
	for row := range slices.Chunk(c.Buttons, buttonsPerRow) {
		set := element{Type: "ActionSet"} // older clients take a fallback only inside one
		for _, button := range row {
			set.Actions = append(set.Actions, drawButton(button))
		}
		card.Body = append(card.Body, set)
	}
	return card
}

var notInName = regexp.MustCompile(`[^\pL\pM\pN .,'-]+`)

// mention needs a TextBlock, so names lose whatever could be markup.
func (c *adaptiveCard) mention(accounts []account) {
	var tags []string
	for _, who := range accounts {
		who.Name = cmp.Or(conversation.Clip(notInName.ReplaceAllString(who.Name, ""), 40), "someone")
		tags = append(tags, "<at>"+who.Name+"</at>")
		c.Teams.Entities = append(c.Teams.Entities, entity{"mention", tags[len(tags)-1], who})
	}
	if len(tags) > 0 {
		c.Body = append(c.Body, element{Type: "TextBlock", Text: strings.Join(tags, " "), Wrap: true})
	}
}

var buttonStyles = map[conversation.Style]string{conversation.Primary: "positive", conversation.Danger: "destructive"}

func submitAction(b conversation.Button) action {
	return action{Type: "Action.Submit", Title: printable(b.Label), Style: buttonStyles[b.Style], Data: actionData{Action: b.Action, Ref: b.Ref}}
}

func dialogAction(b conversation.Button) action {
	open := submitAction(b)
	open.Data.Teams.Type = openDialog
	return open
}

func drawButton(b conversation.Button) action {
	if opensDialog(b.Action) {
		return dialogAction(b)
	}
	execute := submitAction(b)
	execute.Type, execute.Verb, execute.Fallback = "Action.Execute", string(b.Action), new(submitAction(b))
	return execute
}

// Even a TextRun expands {{DATE(…)}}, and Teams looks for <at> everywhere. A word joiner hides both.
var active = regexp.MustCompile(`(?i)\{\{(?:DATE|TIME)\(|<at[\s>]`)

func literal(text string) string {
	if text = printable(text); !strings.ContainsAny(text, "{<") {
		return text
	}
	return active.ReplaceAllStringFunc(text, func(found string) string { return found[:1] + "\u2060" + found[1:] })
}

// printable also bounds a card's size, as JSON takes six characters for each that it replaces.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\r':
			return -1
		case r == '\n' || r == '\u2028' || r == '\u2029':
			return '\n'
		case r != '\t' && unicode.IsControl(r):
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// A card is drawn as HTML, which would close up columns and indentation.
var aligner = strings.NewReplacer("  ", "\u00a0\u00a0", "\n ", "\n\u00a0", "\t", "\u00a0\u00a0")

func aligned(output string) string { return aligner.Replace(output) }

// asks reports whether a card invites an answer in words.
func asks(c conversation.Card) bool {
	if len(c.Buttons) == 0 {
		return strings.HasSuffix(c.Title, "?") || strings.HasSuffix(c.Text, "?")
	}
	return slices.ContainsFunc(c.Buttons, func(b conversation.Button) bool {
		return b.Action == conversation.Confirm || b.Action == conversation.Choose || b.Action == conversation.Fill
	})
}
