package teams

import (
	"html"
	"regexp"
	"strings"
)

// markup is what Teams puts into a message's text. Any other angle bracket was typed.
var markup = regexp.MustCompile(`(?s)<at(?: [^<>]*)?>([^<]*)</at>` +
	`|<a [^<>]*?href="([^"<>]*)"[^<>]*>([^<]*)</a>` +
	`|<blockquote [^<>]*schema\.skype\.com/Reply.*?(?:</blockquote>|$)` +
	`|</?(p|div|br|li|ul|ol|span|b|i|u|s|strong|em|code|pre|blockquote|img|attachment|quoted)(?: [^<>]*|/)?>`)

var characterReference = regexp.MustCompile(`&#?\w+;`)

// unescape insists on the semicolon, or ?a=1&copy=2 would lose its &copy.
func unescape(text string) string {
	return characterReference.ReplaceAllStringFunc(text, html.UnescapeString)
}

var spaces = strings.NewReplacer("\u00a0", " ", "\r\n", "\n")

// typed returns the text as it was typed. objectID gives "" for someone it cannot identify.
func (act *activity) typed(objectID func(account) string) string {
	// Namesakes have the same tag, and their entities come in the order of the text.
	mentions := map[string][]account{}
	for _, e := range act.Entities {
		if tag := markup.FindStringSubmatch(e.Text); e.Type == "mention" && tag != nil {
			name := unescape(tag[1])
			mentions[name] = append(mentions[name], e.Mentioned)
		}
	}
	var text strings.Builder
	end, previous := 0, ""
	for _, at := range markup.FindAllStringSubmatchIndex(act.Text, -1) {
		group := func(n int) string { return unescape(act.Text[max(at[2*n], 0):max(at[2*n+1], 0)]) }
		between := unescape(act.Text[end:at[0]])
		var who account
		if queue := mentions[group(1)]; at[2] >= 0 && len(queue) > 0 {
			who, mentions[group(1)] = queue[0], queue[min(1, len(queue)-1):]
		}
		// Teams may tag each word of a name on its own.
		continued := who.ID != "" && who.ID == previous && strings.TrimSpace(between) == ""
		if end, previous = at[1], who.ID; continued {
			continue
		}
		text.WriteString(between)
		switch tag := group(4); {
		case who.ID != "" && who.ID == act.Recipient.ID:
		case at[2] >= 0:
			text.WriteString(mention(who, group(1), objectID))
		case at[4] >= 0:
			text.WriteString(link(group(2), group(3)))
		case tag == "br" || act.Text[at[0]+1] == '/' && (tag == "p" || tag == "div" || tag == "li"):
			text.WriteByte('\n')
		}
	}
	text.WriteString(unescape(act.Text[end:]))
	return strings.TrimSpace(spaces.Replace(text.String()))
}

// mention leaves a channel, a tag or another bot as its name.
func mention(who account, name string, objectID func(account) string) string {
	if strings.HasPrefix(who.ID, "29:") || who.ObjectID != "" {
		if id := objectID(who); id != "" {
			return "@" + prefix + strings.ToLower(id)
		}
	}
	return "@" + name
}

// link returns the label if Teams made the link from it. Otherwise the address was pasted, and
// the label is a page's title.
func link(address, label string) string {
	for _, scheme := range []string{"", "http://", "https://", "mailto:", "tel:"} {
		if strings.EqualFold(strings.TrimSuffix(address, "/"), scheme+strings.TrimSuffix(label, "/")) {
			return label
		}
	}
	return address
}
