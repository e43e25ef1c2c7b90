package slack

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	slackapi "github.com/slack-go/slack"
)

// Scopes is what the bot token needs.
var Scopes = []string{
	"app_mentions:read", "chat:write", "commands",
	"im:history", "im:write", // direct messages
	"channels:history", "groups:history", // replies in its threads that do not mention it
	"channels:read", "groups:read", // whether a channel is shared, and whether approvers are in it
	"users:read", "users:read.email", "usergroups:read",
	"files:read", "files:write",
}

const manifest = `{
  "display_information": {
    "name": "hubbub",
    "description": "Finds, confirms and runs your team's automations, with approvals."
  },
  "features": {
    "bot_user": {"display_name": "hubbub", "always_online": true},
    "app_home": {"home_tab_enabled": true, "messages_tab_enabled": true, "messages_tab_read_only_enabled": false},
    "slash_commands": [
      {"command": "/hubbub", "description": "Ask for an automation", "usage_hint": "restart the web service", "should_escape": true%s}
    ]
  },
  "oauth_config": {"scopes": {"bot": %s}},
  "settings": {
    "socket_mode_enabled": %t,
    "interactivity": {"is_enabled": true%s},
    "event_subscriptions": {
      "bot_events": ["app_mention", "app_home_opened", "message.im", "message.channels", "message.groups"]%[4]s
    }
  }
}
`

// Manifest returns the Slack app manifest: for HTTP at publicURL, or for Socket Mode if that is empty.
func Manifest(publicURL string) []byte {
	scopes, _ := json.Marshal(Scopes) // strings always encode
	events, _ := json.Marshal(strings.TrimSuffix(publicURL, "/") + "/slack/events")
	commandURL, requestURL := "", ""
	if publicURL != "" {
		commandURL, requestURL = `, "url": `+string(events), `, "request_url": `+string(events)
	}
	return fmt.Appendf(nil, manifest, commandURL, scopes, publicURL == "", requestURL)
}

// Verify tries each token, and compares the bot's scopes with the manifest's.
func (a *Adapter) Verify(ctx context.Context) error {
	answer, err := a.call(ctx, "auth.test", func() (*slackapi.AuthTestResponse, error) { return a.api.AuthTestContext(ctx) })
	if err != nil {
		return fmt.Errorf("slack.botToken: %w", err)
	}
	if granted := strings.Split(strings.ReplaceAll(answer.Header.Get("X-OAuth-Scopes"), " ", ""), ","); granted[0] != "" {
		if lacking := slices.DeleteFunc(slices.Clone(Scopes), func(s string) bool { return slices.Contains(granted, s) }); len(lacking) > 0 {
			return fmt.Errorf("slack.botToken lacks the scopes %s: update the app from `hubbub manifest slack`, and install it again", strings.Join(lacking, ", "))
		}
	}
	if a.config.AppToken == "" {
		return nil
	}
	// The socket is not opened, or it would take events from a running bot.
	if _, _, err := a.api.StartSocketModeContext(ctx); err != nil {
		return fmt.Errorf("slack.appToken: Slack answered %w: it must be an app-level token with connections:write", err)
	}
	return nil
}
