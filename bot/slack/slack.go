// Package slack is the Slack adapter, for Socket Mode and for signed HTTP.
package slack

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/hashicorp/golang-lru/v2"
	slackapi "github.com/slack-go/slack"
	"golang.org/x/time/rate"

	"hubbub/conversation"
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

	self       atomic.Pointer[identity]
	sockets    atomic.Int32 // how many are open and heard from
	pauses     sync.Map     // kind of call to its latest pause
	directs    *lru.Cache[string, string]
	groups     atomic.Pointer[groupList]
	groupCalls *rate.Limiter
	members    *lru.Cache[string, membership]
}

type identity struct{ team, enterprise, user string }

// New returns an Adapter that has not called Slack yet.
func New(c Config, client *http.Client) *Adapter {
	c.APIURL = strings.TrimSuffix(c.APIURL, "/") + "/"
	if c.APIURL == "/" {
		c.APIURL = slackapi.APIURL
	}
	a := &Adapter{config: c, client: client, groupCalls: rate.NewLimiter(rate.Every(groupPace), 4)}
	a.api = slackapi.New(c.BotToken, slackapi.OptionAPIURL(c.APIURL), slackapi.OptionAppLevelToken(c.AppToken), slackapi.OptionHTTPClient(client))
	a.directs, _ = lru.New[string, string](4096) // fails only for a size below 1
	a.members, _ = lru.New[string, membership](512)
	return a
}

func (a *Adapter) identity(ctx context.Context) (*identity, error) {
	if self := a.self.Load(); self != nil {
		return self, nil
	}
	return call(a, "auth.test", func() (*identity, error) {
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
	parts := append(strings.Split(string(key), ":"), "", "", "")
	return place{parts[1], parts[2], parts[3]}
}

func (p place) key() conversation.Key {
	return conversation.Key(strings.TrimSuffix("slack:"+p.team+":"+p.channel+":"+p.thread, ":"))
}

func isDirect(channel string) bool { return strings.HasPrefix(channel, "D") }

func bare(address string) string { return strings.TrimPrefix(address, "slack:") }
