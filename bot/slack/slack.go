// Package slack is the Slack adapter, for Socket Mode and for signed HTTP.
package slack

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	slackapi "github.com/slack-go/slack"
	"golang.org/x/time/rate"

	"hubbub/conversation"
	"hubbub/hub/people"
	"hubbub/hub/yamlfile"
)

// Config is the config's `slack`.
type Config struct {
	BotToken      string `yaml:"botToken"`
	AppToken      string `yaml:"appToken"`
	SigningSecret string `yaml:"signingSecret"`
	APIURL        string `yaml:"apiUrl"`
}

// Check records the section's faults.
func (c Config) Check(at yamlfile.Place) {
	written := func(key string) bool { return at.Key(key).Written() }
	switch {
	case !written("botToken"):
		at.Faultf("slack needs botToken: the xoxb- token under OAuth & Permissions")
	case !written("appToken") && !written("signingSecret"):
		at.Faultf("slack needs appToken, for Socket Mode, or signingSecret, for HTTP")
	case strings.HasPrefix(c.BotToken, "xapp-") || strings.HasPrefix(c.AppToken, "xoxb-"):
		at.Faultf("botToken starts with xoxb- and appToken with xapp-: they seem to be swapped")
	}
	for key, value := range map[string]string{"botToken": c.BotToken, "appToken": c.AppToken, "signingSecret": c.SigningSecret} {
		if written(key) && value == "" && !at.Key(key).Faulty() {
			at.Key(key).Faultf("%s is empty", key)
		}
	}
	if u, err := url.Parse(c.APIURL); c.APIURL != "" && (err != nil || u.Host == "") {
		at.Key("apiUrl").Faultf("apiUrl must be a URL, such as https://slack.com/api/")
	}
}

// Adapter implements bot.Platform.
type Adapter struct {
	config Config
	client *http.Client
	api    *slackapi.Client

	self    atomic.Pointer[identity]
	sockets atomic.Int32 // how many are open and heard from
	limits  limits

	directs  *memo[string]
	profiles *memo[people.Profile]
	groups   *memo[[]slackapi.UserGroup]
	members  *memo[[]string]
	joined   *memo[map[string]bool]
	// The budgets for fresh answers are each well within Slack's limit.
	profileCalls, groupCalls, channelCalls *rate.Limiter
}

type identity struct{ team, enterprise, user string }

// New returns an Adapter that has not called Slack yet.
func New(c Config, client *http.Client) *Adapter {
	c.APIURL = strings.TrimSuffix(c.APIURL, "/") + "/"
	if c.APIURL == "/" {
		c.APIURL = slackapi.APIURL
	}
	return &Adapter{
		config: c, client: client,
		api: slackapi.New(c.BotToken, slackapi.OptionAPIURL(c.APIURL), slackapi.OptionAppLevelToken(c.AppToken), slackapi.OptionHTTPClient(client)),

		directs: newMemo[string](4096), profiles: newMemo[people.Profile](4096), members: newMemo[[]string](512),
		groups: newMemo[[]slackapi.UserGroup](1), joined: newMemo[map[string]bool](1),

		profileCalls: rate.NewLimiter(rate.Every(3*time.Second), 10),
		groupCalls:   rate.NewLimiter(rate.Every(8*time.Second), 4),
		channelCalls: rate.NewLimiter(rate.Every(6*time.Second), 5),
	}
}

func (a *Adapter) identity(ctx context.Context) (*identity, error) {
	if self := a.self.Load(); self != nil {
		return self, nil
	}
	return a.call(ctx, "auth.test", func() (*identity, error) {
		answer, err := a.api.AuthTestContext(ctx)
		if err != nil {
			return nil, err
		}
		a.self.Store(&identity{answer.TeamID, answer.EnterpriseID, answer.UserID})
		return a.self.Load(), nil
	})
}

// ErrBadToken means that Slack does not accept a token of the config.
var ErrBadToken = errors.New("Slack does not accept the token: copy it again from the app's settings")

// Connect learns who the bot is. After any error but ErrBadToken, it is tried again when needed.
func (a *Adapter) Connect(ctx context.Context) error {
	if _, err := a.identity(ctx); err != nil {
		return fmt.Errorf("slack.botToken: %w", err)
	}
	return nil
}

// Ready is false while Socket Mode has no socket.
func (a *Adapter) Ready() bool { return a.config.AppToken == "" || a.sockets.Load() > 0 }

// place is a conversation key taken apart. An unthreaded direct chat has no thread.
type place struct{ team, channel, thread string }

func placeOf(key conversation.Key) (p place) {
	var rest string
	p.team, rest, _ = strings.Cut(bare(string(key)), ":")
	p.channel, p.thread, _ = strings.Cut(rest, ":")
	return p
}

func (p place) key() conversation.Key {
	return conversation.Key(strings.TrimSuffix("slack:"+p.team+":"+p.channel+":"+p.thread, ":"))
}

func isDirect(channel string) bool { return strings.HasPrefix(channel, "D") }

func bare(address string) string { return strings.TrimPrefix(address, "slack:") }
