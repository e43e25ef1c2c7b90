package slack

import (
	"cmp"
	"regexp"
	"strings"

	slackapi "github.com/slack-go/slack"
)

var (
	token     = regexp.MustCompile(`<[^<>]*>`)
	unescaper = strings.NewReplacer("&lt;", "<", "&gt;", ">", "&amp;", "&")
	escaper   = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
)

// asTyped undoes Slack's markup, and reports whether the text mentions the bot.
func asTyped(text, self string) (typed string, mentioned bool) {
	typed = token.ReplaceAllStringFunc(text, func(whole string) string {
		target, label, _ := strings.Cut(whole[1:len(whole)-1], "|")
		switch {
		case target == "@"+self:
			mentioned = true
			return ""
		case strings.HasPrefix(target, "@"):
			return "@slack:" + target[1:]
		case strings.HasPrefix(target, "#"):
			return "slack:" + target[1:]
		case strings.HasPrefix(target, "!"):
			return cmp.Or(label, "@"+target[1:])
		case strings.HasPrefix(target, "mailto:"):
			return strings.TrimPrefix(target, "mailto:")
		case strings.HasPrefix(target, "tel:"):
			return cmp.Or(label, strings.TrimPrefix(target, "tel:")) // phones take any run of digits for a number
		case target == "http://"+label || target == "http://"+label+"/":
			return label // Slack made the link from a bare host name
		}
		return target
	})
	if typed = unescaper.Replace(typed); mentioned {
		typed = strings.TrimLeft(typed, " \u00a0:,")
	}
	return strings.TrimSpace(typed), mentioned
}

var (
	// formatting finds what mrkdwn would swallow, as it has no way to escape it.
	formatting = regexp.MustCompile("(?m)`|(^|[^[:alnum:]])(\\*[^*\n]+\\*|_[^\n]+_|~[^~\n]+~)($|[^[:alnum:]])|:[a-z0-9_+-]*[a-z][a-z0-9_+-]*:|^>")
	link       = regexp.MustCompile(`https?://(?:[^\s&|"“”]|&amp;)*[^\s&|"“”.,;:!?)\]]`)
)

// literal returns a text object that shows text as it is, under a bold label if there is one.
func literal(label, text string) *slackapi.TextBlockObject {
	label = strings.TrimSpace(label) // bold cannot begin or end with a space
	marked := escaper.Replace(text)
	if strings.Contains(marked, "://") {
		marked = link.ReplaceAllString(marked, "<$0>")
	}
	// A link's brackets can end a word, and so turn a star beside it into formatting.
	if strings.ContainsAny(label, "*`\n") || formats(label) || formats(text) || marked != text && formats(marked) {
		return plain(escaper.Replace(strings.Trim(label+"\n"+text, "\n")))
	}
	if label != "" {
		marked = strings.TrimSuffix("*"+escaper.Replace(label)+"*\n"+marked, "\n")
	}
	return markup(marked)
}

// formats spares most text the expression, which is slow.
func formats(text string) bool {
	paired := func(mark string) bool { return strings.Count(text, mark) > 1 }
	return (strings.ContainsAny(text, "`>") || paired("*") || paired("_") || paired("~") || paired(":")) && formatting.MatchString(text)
}

var off = new(false)

func plain(text string) *slackapi.TextBlockObject {
	return &slackapi.TextBlockObject{Type: slackapi.PlainTextType, Text: text, Emoji: off}
}

// markup is verbatim, or Slack would turn a plain @here into a mention.
func markup(text string) *slackapi.TextBlockObject {
	return &slackapi.TextBlockObject{Type: slackapi.MarkdownType, Text: text, Verbatim: true}
}

// pieces cuts text so that each piece stays within most characters once it is
// escaped and its links are marked. It cuts at a line's end where it can.
func pieces(text string, most int) (cut []string) {
	lineEnd, size := 0, 0
	for i, r := range text {
		cost := 1
		switch {
		case r == '&' || r == '<' || r == '>':
			cost = len("&amp;")
		case r == ':' || r == '`' || r > 0xFFFF:
			cost = 3
		case r == '\n':
			lineEnd = i
		}
		if size += cost; size > most {
			end := i
			if lineEnd > i*3/4 {
				end = lineEnd
			}
			return append(pieces(text[:end], most), pieces(strings.TrimPrefix(text[end:], "\n"), most)...)
		}
	}
	if strings.TrimSpace(text) != "" {
		cut = []string{text}
	}
	return cut
}
