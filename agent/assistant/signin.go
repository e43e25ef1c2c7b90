package assistant

import (
	"hubbub/conversation"
	"hubbub/hub/notice"
)

const (
	consoleWords = `(?:web )?(?:console|dashboard)`
	signInWords  = `(?:sign|log)[ -]?(?:me )?(?:in|on)`
)

var asksForConsole = pattern(
	`(?:(?:open|show|show me|where is|link to) )?(?:the )?`+consoleWords,
	`(?:how (?:do|can) i )?`+signInWords+`(?: ?to (?:the )?`+consoleWords+`)?`,
	`(?:(?:send|give) me )?(?:a |the )?(?:`+consoleWords+`|`+signInWords+`) link`)

// signIn reports false if the message does not ask for the console. The link is
// a credential, so it goes to the account that asked and never into the thread.
func (t *turn) signIn(intent intent) (done bool, err error) {
	if t.SignIn == nil || !t.message.Addressed || !asksForConsole.MatchString(intent.words) || len(t.Hub.Catalog.Named(intent.words, t.visible())) > 0 {
		return false, nil
	}
	link, err := t.SignIn(t.tx, t.who.Person)
	if err != nil {
		return false, err
	}
	notice.Notice{
		People: []string{t.message.From},
		Text:   "This link signs you in to the console. It works once, within ten minutes. Do not pass it on.\n" + link,
	}.Send(t.tx)
	t.say(conversation.Card{Text: "I am sending you a sign-in link in a direct message."})
	return true, nil
}
