package web

import (
	"regexp"
	"strings"
)

const botName = "hubbub"

// mention captures what stands before the @, so as to pass over emails and URLs.
var mention = regexp.MustCompile(`(^|[^\pL\pN/._+-])@([\pL\pN_-]+)`)

// translate writes people's mentions as accounts, and drops the bot's own.
func (c *Chat) translate(text string) string {
	return strings.TrimSpace(mention.ReplaceAllStringFunc(text, func(found string) string {
		parts := mention.FindStringSubmatch(found)
		before, name := parts[1], parts[2]
		if u, ok := c.find(func(u User) bool { return strings.EqualFold(u.ID, name) || strings.EqualFold(u.Name, name) }); ok {
			return before + "@" + u.account()
		}
		if strings.EqualFold(name, botName) {
			return before
		}
		return found
	}))
}
