// Package faketeams is a strict fake of one Microsoft Teams tenant with one bot in it: the token
// issuer, Entra's token endpoint, the Bot Connector, OneDrive and a little of Graph. It refuses what
// Teams refuses and shares no types with any client, so it can catch a client's mistakes.
//
// Serve it over HTTP, on memnet at Host or anywhere after SetBaseURL. Give the bot OpenIDURL, TokenURL
// and GraphURL, call DeliverTo and then Install, and end each test by checking Violations.
package faketeams

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// The tenant, the app and its credentials.
const (
	Host             = "teams.test:80"
	TenantID         = "11111111-aaaa-4aaa-8aaa-111111111111"
	ExternalTenantID = "22222222-bbbb-4bbb-8bbb-222222222222"
	AppID            = "33333333-cccc-4ccc-8ccc-333333333333"
	AppPassword      = "fake~client.secret"
	BotID            = "28:" + AppID
	BotName          = "Ops Helper"
	// Mention, in the text of Say, mentions the bot. So does <at>NAME</at> any user.
	Mention = "<at>" + BotName + "</at>"
)

// User is an Entra account. Its ID is the object id.
type User struct {
	ID, Name, Email, TZ string
	Guest               bool
	External            bool // belongs to ExternalTenantID
	Deleted             bool
	Disabled            bool // cannot sign in, but is still on the rosters
	WithoutBot          bool // has not added the app, and so has no personal chat with it
}

func (u User) tenant() string {
	if u.External {
		return ExternalTenantID
	}
	return TenantID
}

func (u User) memberID() string { return "29:1" + u.ID }

func (u User) principal() string {
	if u.Guest {
		return strings.ReplaceAll(u.Email, "@", "_") + "#EXT#@home.onmicrosoft.test"
	}
	return u.Email
}

// Channel is a group chat if its ID ends in @thread.v2, and otherwise the channel of a team of
// its own, such as 19:ops@thread.tacv2. Personal chats come with their User.
type Channel struct {
	ID, Name     string
	ExtShared    bool     // a shared channel
	WithoutBot   bool     // nobody has added the app
	MentionsOnly bool     // the app may not read messages that do not mention it
	Members      []string // user ids; nil means everyone, but outsiders only if ExtShared

	personal bool
}

func (c Channel) has(u User) bool {
	return u.ID != "" && !u.Deleted && (c.Members == nil && (c.ExtShared || !u.External) || slices.Contains(c.Members, u.ID))
}

func (c Channel) kind() string {
	switch {
	case c.personal:
		return "personal"
	case strings.HasSuffix(c.ID, "@thread.v2"):
		return "groupChat"
	}
	return "channel"
}

// Group is an Entra group. Its members are users and other groups.
type Group struct {
	ID      string
	Members []string
}

// Teams is the tenant. It is safe for concurrent use.
type Teams struct {
	mux *http.ServeMux

	mu         sync.Mutex // never held while waiting for the bot
	baseURL    string
	lastMillis int64
	violations []string

	users       map[string]User
	channels    map[string]Channel
	groups      map[string]Group
	permissions []string
	traffic     map[string]*traffic
	sent        map[string][]time.Time // by channel; nil unless the limits are enforced

	keyNumber    int
	botToken     issued
	accessTokens map[string]accessToken

	posted   []*Message // the bot's
	messages map[place]*Message
	modals   map[string]View // by user
	stored   map[string]File // what users have sent
	uploads  map[string]*upload
	uploaded []File

	botURL string
	client *http.Client
}

// New returns a tenant that holds only the bot, with both Graph permissions granted.
func New() *Teams {
	t := &Teams{
		mux: http.NewServeMux(), baseURL: "http://" + strings.TrimSuffix(Host, ":80"),
		users: map[string]User{}, channels: map[string]Channel{}, groups: map[string]Group{},
		permissions: []string{ReadUsers, ReadGroups}, traffic: map[string]*traffic{}, accessTokens: map[string]accessToken{},
		messages: map[place]*Message{}, modals: map[string]View{}, stored: map[string]File{}, uploads: map[string]*upload{},
	}
	const conversations = servicePath + "v3/conversations"
	t.route("GET /openid", Metadata, "", t.metadata)
	t.route("GET /keys", Keys, "", t.keys)
	t.route("POST /{tenant}/oauth2/v2.0/token", Token, "", t.token)
	t.route("POST "+conversations, CreateConversation, connector, t.createConversation)
	t.route("POST "+conversations+"/{conversation}/activities", Send, connector, t.send)
	t.route("PUT "+conversations+"/{conversation}/activities/{id}", Update, connector, t.update)
	t.route("DELETE "+conversations+"/{conversation}/activities/{id}", Delete, connector, t.delete)
	t.route("GET "+conversations+"/{conversation}/members/{id}", Member, connector, t.member)
	t.route("GET "+conversations+"/{conversation}/pagedmembers", Members, connector, t.members)
	t.route("GET "+servicePath+"v3/attachments/{id}/views/original", Download, connector, t.download)
	t.route("GET /drive/{id}", Download, "", t.download)
	t.route("PUT /drive/{id}", Upload, "", t.upload)
	t.route("GET /graph/v1.0/users", Graph, graph, t.findUsers)
	t.route("GET /graph/v1.0/users/{id}", Graph, graph, t.user)
	t.route("GET /graph/v1.0/groups", Graph, graph, t.listGroups)
	t.route("GET /graph/v1.0/groups/{id}/transitiveMembers", Graph, graph, t.groupMembers)
	t.mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		t.locked(func() { t.violate("%s %s: no such endpoint, or one that no token named", r.Method, r.URL.Path) })
		http.NotFound(w, r)
	})
	return t
}

const servicePath = "/amer/"

func (t *Teams) ServeHTTP(w http.ResponseWriter, r *http.Request) { t.mux.ServeHTTP(w, r) }

// SetBaseURL says where the fake is served, if not at Host. Call it before anything else.
func (t *Teams) SetBaseURL(url string) { t.baseURL = url }

// OpenIDURL is the bot's openIdUrl.
func (t *Teams) OpenIDURL() string { return t.baseURL + "/openid" }

// TokenURL is the bot's tokenUrl.
func (t *Teams) TokenURL() string { return t.baseURL + "/" + TenantID + "/oauth2/v2.0/token" }

// GraphURL is the bot's graphUrl.
func (t *Teams) GraphURL() string { return t.baseURL + "/graph" }

func (t *Teams) serviceURL() string { return t.baseURL + servicePath }

// AddUser adds or replaces a user, along with their personal chat with the bot.
func (t *Teams) AddUser(u User) {
	u.Name = cmp.Or(u.Name, u.ID)
	t.locked(func() {
		t.users[u.ID] = u
		t.channels[t.DM(u.ID)] = Channel{ID: t.DM(u.ID), Members: []string{u.ID}, WithoutBot: u.WithoutBot || u.External, personal: true}
	})
}

// AddChannel adds or replaces a channel or group chat. Its messages stay.
func (t *Teams) AddChannel(c Channel) {
	c.Members = slices.Clone(c.Members)
	t.locked(func() { t.channels[c.ID] = c })
}

// AddGroup adds or replaces a group.
func (t *Teams) AddGroup(g Group) {
	g.Members = slices.Clone(g.Members)
	t.locked(func() { t.groups[g.ID] = g })
}

// DM returns the id of a user's personal chat with the bot.
func (*Teams) DM(user string) string { return "a:1" + user }

// Violations lists the bot's own mistakes so far: malformed calls and cards, unsafe text, misplaced
// tokens, ignored rate limits and late answers. Refusals it could not foresee are left out.
func (t *Teams) Violations() []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clone(t.violations)
}

func (t *Teams) locked(do func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	do()
}

func (t *Teams) violate(format string, args ...any) {
	t.violations = append(t.violations, fmt.Sprintf(format, args...))
}

// newID is a time in milliseconds, as the ids of Teams' messages are.
func (t *Teams) newID() string {
	t.lastMillis = max(t.lastMillis+1, time.Now().UnixMilli())
	return strconv.FormatInt(t.lastMillis, 10)
}
