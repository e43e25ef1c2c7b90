package slack_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"hubbub/bot/slack"
	"hubbub/testutil/fakeslack"
	"hubbub/testutil/harness"
)

func TestManifestInBothModes(t *testing.T) {
	for address, events := range map[string]string{"": "", "https://bot.example.com/": "https://bot.example.com/slack/events"} {
		var m struct {
			Features struct {
				Commands []struct{ URL string } `json:"slash_commands"`
			}
			OAuth    struct{ Scopes struct{ Bot []string } } `json:"oauth_config"`
			Settings struct {
				Socket        bool `json:"socket_mode_enabled"`
				Interactivity struct {
					URL string `json:"request_url"`
				}
				Events struct {
					URL string `json:"request_url"`
				} `json:"event_subscriptions"`
			}
		}
		must(t, json.Unmarshal(slack.Manifest(address), &m))
		urls := []string{m.Features.Commands[0].URL, m.Settings.Interactivity.URL, m.Settings.Events.URL}
		if m.Settings.Socket != (address == "") || !slices.Equal(urls, []string{events, events, events}) || !slices.Equal(m.OAuth.Scopes.Bot, slack.Scopes) {
			t.Errorf("for %q the manifest is %+v", address, m)
		}
	}
}

func TestVerifyNamesWhatIsWrong(t *testing.T) {
	for _, c := range []struct {
		bot, app string
		scopes   []string
		want     string
	}{
		{fakeslack.BotToken, fakeslack.AppToken, slack.Scopes, "<nil>"},
		{"xoxb-old", fakeslack.AppToken, slack.Scopes, "slack.botToken: Slack does not accept"},
		{fakeslack.BotToken, "xapp-old", slack.Scopes, "slack.appToken"},
		{fakeslack.BotToken, "", slack.Scopes[1:], "lacks the scopes app_mentions:read:"},
	} {
		fake := harness.NewSlack()
		fake.GrantScopes(c.scopes...)
		err := serve(t, fake, slack.Config{BotToken: c.bot, AppToken: c.app}).Verify(t.Context())
		if !strings.Contains(fmt.Sprint(err), c.want) || fake.Sockets() > 0 {
			t.Errorf("got %v and %d sockets, want %q and none", err, fake.Sockets(), c.want)
		}
	}
}
