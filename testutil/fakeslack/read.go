package fakeslack

import (
	"cmp"
	"iter"
	"regexp"
	"slices"
	"strings"
)

var (
	code         = regexp.MustCompile("(?s)```.*?```|`[^`\n]+`")
	bold         = regexp.MustCompile(`\B\*([^\s*](?:[^*\n]*[^\s*])?)\*\B`)
	markdownBold = regexp.MustCompile(`\*\*([^*\n]+)\*\*`)
	angleToken   = regexp.MustCompile(`<(?:[@#!]|[a-z]+:)[^<>]*>`)
	entities     = strings.NewReplacer("&amp;", "&", "&lt;", "<", "&gt;", ">")
)

// read returns what a person sees of a message or view. Blocks hide the fallback text.
func (s *Slack) read(surface object) string {
	if surface["blocks"] == nil {
		return s.readMarkup(str(surface, "text"), bold)
	}
	var lines []string
	for _, block := range children(surface, "blocks") {
		switch block["type"] {
		case "header", "section":
			lines = append(lines, s.readText(child(block, "text")))
			for _, field := range children(block, "fields") {
				lines = append(lines, strings.ReplaceAll(s.readText(field), "\n", " "))
			}
		case "context":
			var parts []string
			for _, e := range children(block, "elements") {
				parts = append(parts, s.readText(e))
			}
			lines = append(lines, strings.TrimSpace(strings.Join(parts, " ")))
		case "input":
			lines = append(lines, label(block, "label"), label(block, "hint"))
		case "markdown":
			lines = append(lines, s.readMarkup(str(block, "text"), markdownBold))
		case "rich_text":
			for _, part := range children(block, "elements") {
				lines = append(lines, s.readRichText(part))
			}
		}
	}
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n")
}

func (s *Slack) readText(text object) string {
	if text["type"] == "mrkdwn" {
		return s.readMarkup(str(text, "text"), bold)
	}
	return entities.Replace(str(text, "text"))
}

func (s *Slack) readMarkup(text string, boldMarks *regexp.Regexp) string {
	const literalStar = "\x00" // keeps the stars inside code from being taken for bold
	text = code.ReplaceAllStringFunc(text, func(span string) string {
		return strings.ReplaceAll(strings.Trim(strings.Trim(span, "`"), "\n"), "*", literalStar)
	})
	text = strings.ReplaceAll(boldMarks.ReplaceAllString(text, "$1"), literalStar, "*")
	return entities.Replace(angleToken.ReplaceAllStringFunc(text, s.readToken))
}

func (s *Slack) readToken(token string) string {
	target, caption, _ := strings.Cut(strings.Trim(token, "<>"), "|")
	if group, ok := strings.CutPrefix(target, "!subteam^"); ok {
		return "@" + cmp.Or(s.groups[group].Handle, group)
	}
	switch id := target[1:]; target[0] {
	case '@':
		return "@" + cmp.Or(s.users[id].Name, id)
	case '#':
		return "#" + cmp.Or(s.channels[id].Name, id)
	case '!':
		return cmp.Or(caption, "@"+id)
	}
	return cmp.Or(caption, target)
}

func (s *Slack) readRichText(part object) string {
	if part["type"] == "user" {
		return s.readToken("<@" + str(part, "user_id") + ">")
	}
	var pieces []string
	for _, e := range children(part, "elements") {
		pieces = append(pieces, s.readRichText(e))
	}
	if part["type"] == "rich_text_list" {
		return strings.Join(pieces, "\n")
	}
	return cmp.Or(str(part, "text"), str(part, "url"), strings.Join(pieces, ""))
}

// label reads the text object under a key.
func label(o object, key string) string { return entities.Replace(str(child(o, key), "text")) }

// buttons yields each button of a message or view, after the block that holds it.
func buttons(surface object) iter.Seq2[object, object] {
	return func(yield func(block, button object) bool) {
		for _, block := range children(surface, "blocks") {
			for _, control := range controls(block) {
				if control["type"] == "button" && !yield(block, control) {
					return
				}
			}
		}
	}
}

func buttonLabels(surface object) []string {
	var labels []string
	for _, button := range buttons(surface) {
		labels = append(labels, label(button, "text"))
	}
	return labels
}
