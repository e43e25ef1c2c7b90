// Package teams translates between Microsoft Teams and package conversation.
package teams

import (
	"cmp"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"hubbub/bot"
	"hubbub/conversation"
	"hubbub/hub/yamlfile"
	"hubbub/store"
)

// prefix begins every account, channel and conversation key.
const prefix = "teams:"

// Config is the config's `teams`. The URLs and the issuer default to Microsoft's public cloud.
type Config struct {
	AppID       string `yaml:"appId"`
	AppPassword string `yaml:"appPassword"`
	TenantID    string `yaml:"tenantId"`
	OpenIDURL   string `yaml:"openIdUrl"`
	TokenURL    string `yaml:"tokenUrl"`
	Issuer      string `yaml:"issuer"`
	GraphURL    string `yaml:"graphUrl"`
}

var guid = regexp.MustCompile(`^(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)

// Check records the section's faults.
func (c Config) Check(at yamlfile.Place) {
	public := c.TokenURL == ""
	c = c.complete()
	isID := func(id string) bool { return guid.MatchString(id) || id != "" && !public } // a stand-in has ids of its own
	if !isID(c.AppID) {
		at.Key("appId").Faultf("appId must be the Application (client) ID of the bot's app registration, which is a GUID")
	}
	if !isID(c.TenantID) {
		at.Key("tenantId").Faultf("tenantId must be the Directory (tenant) ID of the bot's app registration, which is a GUID")
	}
	if c.AppPassword == "" || guid.MatchString(c.AppPassword) {
		at.Key("appPassword").Faultf("appPassword must be the Value of a client secret, not its Secret ID")
	}
	for key, address := range map[string]string{"openIdUrl": c.OpenIDURL, "tokenUrl": c.TokenURL, "issuer": c.Issuer, "graphUrl": c.GraphURL} {
		switch u, err := url.Parse(address); {
		case !at.Key(key).Written():
		case err != nil || u.Host == "" || u.Scheme != "https" && u.Scheme != "http":
			at.Key(key).Faultf("%s must be an https:// URL; leave it out for Microsoft's public cloud", key)
		case u.Scheme == "http":
			at.Key(key).Warnf("%s is not https://, which is safe only for a stand-in on this machine", key)
		}
	}
}

func (c Config) complete() Config {
	c.AppID, c.TenantID = strings.ToLower(strings.TrimSpace(c.AppID)), strings.ToLower(strings.TrimSpace(c.TenantID))
	c.AppPassword = strings.TrimSpace(c.AppPassword)
	c.OpenIDURL = cmp.Or(c.OpenIDURL, "https://login.botframework.com/v1/.well-known/openidconfiguration")
	if c.TokenURL == "" { // another cloud's token must not go to the public cloud's Graph
		c.GraphURL = cmp.Or(c.GraphURL, "https://graph.microsoft.com")
	}
	c.TokenURL = cmp.Or(c.TokenURL, "https://login.microsoftonline.com/"+c.TenantID+"/oauth2/v2.0/token")
	c.Issuer = cmp.Or(c.Issuer, "https://api.botframework.com")
	c.GraphURL = strings.TrimSuffix(c.GraphURL, "/")
	return c
}

// Adapter is one bot in one tenant.
type Adapter struct {
	config Config
	store  store.Store
	client *http.Client

	verifier  *verifier
	connector *api
	graph     *graph
	pace      *pace
	objectIDs *lru.Cache[string, string] // by the id that Teams gives a member for this bot alone
}

var _ bot.Platform = (*Adapter)(nil)

// New returns an adapter. It calls nobody yet.
func New(c Config, s store.Store, client *http.Client) *Adapter {
	c = c.complete()
	direct := *cmp.Or(client, http.DefaultClient)
	direct.Timeout = cmp.Or(direct.Timeout, time.Minute)
	// A redirect would take a credential to a place that nothing has vouched for.
	direct.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	graphURL := ""
	if c.GraphURL != "" {
		graphURL = c.GraphURL + "/v1.0/"
	}
	return &Adapter{
		config: c, store: s, client: &direct,
		verifier:  newVerifier(c, &direct),
		connector: newAPI(c, &direct, c.Issuer),
		graph:     &graph{api: newAPI(c, &direct, c.GraphURL), url: graphURL, store: s},
		pace:      &pace{store: s, sends: newCache[[]time.Time]()},
		objectIDs: newCache[string](),
	}
}

func newCache[T any]() *lru.Cache[string, T] {
	cache, _ := lru.New[string, T](10_000) // fails only for a size below 1
	return cache
}

// A thread is a conversation's id. In a channel it is the channel's id, this, and the first message's.
type thread string

const threadMark = ";messageid="

// place returns the id of the thread's channel or chat.
func (t thread) place() string {
	id, _, _ := strings.Cut(string(t), threadMark)
	return id
}

func (a *Adapter) key(t thread) conversation.Key {
	return conversation.Key(prefix + a.config.TenantID + ":" + string(t))
}

func (a *Adapter) thread(key conversation.Key) (thread, error) {
	id, ours := strings.CutPrefix(string(key), string(a.key("")))
	if !ours {
		return "", &bot.Refused{Reason: "That conversation is not in the Teams tenant that I am set up for."}
	}
	return thread(id), nil
}
