package slack

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	slackapi "github.com/slack-go/slack"

	"hubbub/conversation"
)

const (
	maxSection = 2700 // of Block Kit's 3,000, leaving room for a label or a fence
	maxField   = 80   // a longer value reads badly in a column
	maxBlocks  = 50
)

// fallback is what a notification shows.
func fallback(card conversation.Card) string {
	text := strings.TrimSpace(card.Title + "\n" + card.Text)
	if text == "" {
		text = cmp.Or(card.Plain(), "…")
	}
	return escaper.Replace(conversation.Clip(text, 600))
}

// blocks draws a fitted card. Its first block carries the tag.
func blocks(card conversation.Card, tag string) []slackapi.Block {
	var drawn []slackapi.Block
	section := func(text *slackapi.TextBlockObject, fields ...*slackapi.TextBlockObject) {
		block := slackapi.NewSectionBlock(text, fields, nil)
		if drawn == nil {
			block.BlockID = tag
		}
		drawn = append(drawn, block)
	}
	if strings.TrimSpace(card.Title) != "" {
		section(literal(card.Title, ""))
	}
	for _, piece := range pieces(card.Text, maxSection) {
		section(literal("", piece))
	}
	for _, piece := range pieces(card.Quote, maxSection) {
		quote := literal("", strings.ReplaceAll(piece, "\n", " "))
		if quote.Type == slackapi.MarkdownType {
			quote.Text = "> " + quote.Text
		}
		section(quote)
	}
	var short []*slackapi.TextBlockObject
	var long []conversation.Fact
	for _, fact := range card.Facts {
		if strings.TrimSpace(fact.Value) == "" {
			fact.Value = "(empty)"
		}
		// Among many facts, longer ones share a block too, or the blocks would run out.
		if n := utf8.RuneCountInString(fact.Value); n <= maxField || len(card.Facts) > 20 && n <= 300 {
			short = append(short, literal(fact.Name, fact.Value))
		} else {
			long = append(long, fact)
		}
	}
	for fields := range slices.Chunk(short, 10) {
		section(nil, fields...)
	}
	for _, fact := range long {
		for _, piece := range pieces(fact.Value, maxSection) {
			section(literal(fact.Name, piece))
		}
	}
	for _, piece := range pieces(card.Output, maxSection) {
		// A zero-width space keeps the output's own fences from ending ours.
		section(markup("```\n" + strings.ReplaceAll(escaper.Replace(piece), "``", "`\u200b`\u200b") + "\n```"))
	}
	if drawn == nil {
		section(literal("", "…"))
	}
	return append(drawn[:min(len(drawn), maxBlocks-2)], footer(card)...)
}

func footer(card conversation.Card) (drawn []slackapi.Block) {
	var small []slackapi.MixedElement
	for _, piece := range pieces(card.Note, maxSection) {
		small = append(small, literal("", piece))
	}
	if len(card.Notify) > 0 {
		mentions := make([]string, len(card.Notify))
		for i, account := range card.Notify {
			mentions[i] = "<@" + escaper.Replace(bare(account)) + ">"
		}
		small = append(small, markup(strings.Join(mentions, " ")))
	}
	if small != nil {
		drawn = append(drawn, slackapi.NewContextBlock("", small...))
	}
	buttons := make([]slackapi.BlockElement, len(card.Buttons))
	for i, b := range card.Buttons {
		// Action ids must differ within a block.
		buttons[i] = slackapi.NewButtonBlockElement(string(b.Action)+":"+strconv.Itoa(i), b.Ref, plain(b.Label)).WithStyle(slackapi.Style(b.Style))
	}
	if len(buttons) > 0 {
		drawn = append(drawn, slackapi.NewActionBlock("", buttons...))
	}
	return drawn
}
