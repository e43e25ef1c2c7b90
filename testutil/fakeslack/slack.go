// Package fakeslack is a strict fake of one Slack workspace with one app installed. It refuses
// what Slack refuses and shares no types with any client, so it can catch a client's mistakes.
//
// Serve it over HTTP, on memnet or on loopback, and give the bot BASE/api/ as its API URL.
// Events travel by Socket Mode unless DeliverTo is called. End each test by checking Violations.
package fakeslack

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"
)

// The workspace, the app and its credentials.
const (
	TeamID         = "T0HOME"
	ExternalTeamID = "T0AWAY"
	AppID          = "A0HUBBUB"
	BotID          = "B0HUBBUB"
	BotUserID      = "U0HUBBUB"
	BotName        = "hubbub"
	BotToken       = "xoxb-fake"
	AppToken       = "xapp-fake"
	SigningSecret  = "fake-signing-secret"
)

// User is an account that the app can see.
type User struct {
	ID, Name, Email, TZ string
	Guest               bool
	External            bool // belongs to ExternalTeamID, met through Slack Connect
	Stranger            bool // external, and shares no channel with the app
	Bot                 bool
	Deleted             bool
}

func (u User) team() string {
	if u.External || u.Stranger {
		return ExternalTeamID
	}
	return TeamID
}

// Channel is a public or private channel. Direct conversations come with their User.
type Channel struct {
	ID, Name   string
	Private    bool
	ExtShared  bool
	WithoutBot bool     // nobody has invited the bot
	Members    []string // user ids; nil means everyone

	directWith string
}

func (c Channel) has(user string) bool {
	return c.Members == nil || slices.Contains(c.Members, user)
}

// kind is the channel_type of the channel's events.
func (c Channel) kind() string {
	switch {
	case c.directWith != "":
		return "im"
	case c.Private:
		return "group"
	}
	return "channel"
}

// Group is a user group.
type Group struct {
	ID, Handle string
	Members    []string
}

// Slack is the workspace. It is safe for concurrent use.
type Slack struct {
	mux        *http.ServeMux
	ctx        context.Context // ends at Close
	cancel     context.CancelFunc
	background sync.WaitGroup

	mu         sync.Mutex // never held while waiting for the bot
	baseURL    string
	requestURL string // scheme and host of the latest request
	lastID     int
	lastMicros int64
	violations []string

	users    map[string]User
	channels map[string]Channel
	groups   map[string]Group
	scopes   []string
	traffic  map[string]*traffic
	tiered   bool

	posted    []*Message // the bot's
	messages  map[place]*Message
	timelines map[place][]*Message // replies by their root; with no ts, a channel's top level
	files     map[string]*storedFile
	uploaded  []File

	triggers   map[string]*trigger
	responders map[string]*responder
	modals     map[string]View // by user
	homes      map[string]View // by user

	endpoint *endpoint
	echoes   []*event
	tickets  map[string]bool // unused socket URLs
	sockets  []*socket
	turn     int
	usable   chan struct{} // closed and replaced whenever a socket may have become usable
	silent   bool
	excused  bool // from the next ack
}

// New returns a workspace that holds only the bot. Call Close when done.
func New() *Slack {
	s := &Slack{
		mux:        http.NewServeMux(),
		users:      map[string]User{BotUserID: {ID: BotUserID, Name: BotName, Bot: true}},
		channels:   map[string]Channel{},
		groups:     map[string]Group{},
		traffic:    map[string]*traffic{},
		messages:   map[place]*Message{},
		timelines:  map[place][]*Message{},
		files:      map[string]*storedFile{},
		triggers:   map[string]*trigger{},
		responders: map[string]*responder{},
		modals:     map[string]View{},
		homes:      map[string]View{},
		tickets:    map[string]bool{},
		usable:     make(chan struct{}),
	}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	s.mux.HandleFunc("/api/{method}", s.serveAPI)
	s.mux.HandleFunc("POST /respond/{id}", s.serveResponseURL)
	s.mux.HandleFunc("POST /upload/{id}", s.serveUpload)
	s.mux.HandleFunc("GET /files/{id}/{name}", s.serveDownload)
	s.mux.HandleFunc("GET /socket/{ticket}", s.serveSocket)
	return s
}

// Close drops the sockets, abandons deliveries and waits for the fake's goroutines.
func (s *Slack) Close() {
	s.locked(s.cancel)
	s.background.Wait()
}

func (s *Slack) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	scheme := "http://"
	if r.TLS != nil {
		scheme = "https://"
	}
	s.locked(func() { s.requestURL = scheme + r.Host })
	s.mux.ServeHTTP(w, r)
}

// SetBaseURL fixes the start of the URLs handed out, such as "http://slack.test".
// Without it they follow the Host of the latest request.
func (s *Slack) SetBaseURL(url string) { s.locked(func() { s.baseURL = url }) }

// AddUser adds or replaces a user, along with their direct conversation with the bot.
func (s *Slack) AddUser(u User) {
	s.locked(func() {
		s.users[u.ID] = u
		dm := Channel{ID: s.DM(u.ID), Members: []string{u.ID}, ExtShared: u.team() != TeamID, directWith: u.ID}
		s.channels[dm.ID] = dm
	})
}

// AddChannel adds or replaces a channel. Its messages stay.
func (s *Slack) AddChannel(c Channel) {
	c.Name, c.Members = cmp.Or(c.Name, c.ID), slices.Clone(c.Members)
	s.locked(func() { s.channels[c.ID] = c })
}

// AddGroup adds or replaces a user group.
func (s *Slack) AddGroup(g Group) {
	g.Members = append([]string{}, g.Members...)
	s.locked(func() { s.groups[g.ID] = g })
}

// DM returns the id of a user's direct conversation with the bot.
func (*Slack) DM(user string) string { return "D" + user }

// Violations lists the bot's own mistakes so far: malformed calls, unsafe text, ignored rate
// limits and missing acks. Refusals it could not foresee, like channel_not_found, are left out.
func (s *Slack) Violations() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.violations)
}

func (s *Slack) locked(do func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	do()
}

func (s *Slack) violate(format string, args ...any) {
	s.violations = append(s.violations, fmt.Sprintf(format, args...))
}

func (s *Slack) url(path string) string { return cmp.Or(s.baseURL, s.requestURL) + path }

func (s *Slack) newID(prefix string) string {
	s.lastID++
	return fmt.Sprintf("%s%08d", prefix, s.lastID)
}

func (s *Slack) newTS() string {
	s.lastMicros = max(s.lastMicros+1, time.Now().UnixMicro())
	return fmt.Sprintf("%d.%06d", s.lastMicros/1e6, s.lastMicros%1e6)
}
