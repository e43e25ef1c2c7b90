package teams_test

import (
	"context"
	"errors"
	"net/http"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"hubbub/bot"
	"hubbub/bot/teams"
	"hubbub/conversation"
	"hubbub/store"
	"hubbub/store/bolt"
	"hubbub/testutil/faketeams"
	"hubbub/testutil/memnet"
)

const (
	ana   = "0a000000-0000-4000-8000-00000000000a"
	ben   = "0b000000-0000-4000-8000-00000000000b"
	gil   = "0c000000-0000-4000-8000-00000000000c" // a guest
	olga  = "0d000000-0000-4000-8000-00000000000d" // from another tenant
	ops   = "19:ops@thread.tacv2"
	joint = "19:joint@thread.tacv2" // a shared channel
	chat  = "19:chat@thread.v2"
)

// sink keeps what it is given, and answers as the test says.
type sink struct {
	bot.Sink // Home must not be called
	mu       sync.Mutex
	messages []conversation.Message
	clicks   []conversation.Click
	failure  error
	respond  func(conversation.Click) conversation.Response
}

func (s *sink) Accept(_ context.Context, m conversation.Message) (*conversation.Card, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.messages = append(s.messages, m)
	return nil, s.failure
}

func (s *sink) Press(_ context.Context, c conversation.Click) conversation.Response {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.clicks = append(s.clicks, c); s.respond == nil {
		return conversation.Response{}
	}
	return s.respond(c)
}

type countingStore struct {
	store.Store
	commits atomic.Int32
}

func (s *countingStore) Commit(ctx context.Context, b *store.Batch) error {
	s.commits.Add(1)
	return s.Store.Commit(ctx, b)
}

type rig struct {
	testing.TB
	*faketeams.Teams
	sink
	net     *memnet.Network
	client  *http.Client
	store   *countingStore
	config  teams.Config
	adapter *teams.Adapter
	handler http.Handler
}

func newRig(t testing.TB) *rig {
	db, err := bolt.Open(filepath.Join(t.TempDir(), "hubbub.db"))
	if err != nil {
		t.Fatal(err)
	}
	r := &rig{TB: t, Teams: faketeams.New(), net: memnet.New(), store: &countingStore{Store: db}}
	t.Cleanup(func() {
		db.Close()
		for _, violation := range r.Violations() {
			t.Error("violation:", violation)
		}
	})
	r.AddUser(faketeams.User{ID: ana, Name: "Ana Lind", Email: "ana@example.com", TZ: "Europe/Berlin"})
	r.AddUser(faketeams.User{ID: ben, Name: "Ben O'Neil", Email: "ben.o'neil@example.com"})
	r.AddUser(faketeams.User{ID: gil, Name: "Gil", Email: "gil@partner.test", Guest: true})
	r.AddUser(faketeams.User{ID: olga, Name: "Olga", Email: "olga@other.test", External: true})
	r.AddChannel(faketeams.Channel{ID: ops})
	r.AddChannel(faketeams.Channel{ID: joint, ExtShared: true})
	r.AddChannel(faketeams.Channel{ID: chat, Members: []string{ana, ben}})
	r.config = teams.Config{
		AppID: faketeams.AppID, AppPassword: faketeams.AppPassword, TenantID: faketeams.TenantID,
		OpenIDURL: r.OpenIDURL(), TokenURL: r.TokenURL(), GraphURL: r.GraphURL(),
	}
	r.client = r.net.Client()
	r.restart()
	r.net.Serve(t, faketeams.Host, r.Teams)
	r.net.Serve(t, "hubbub.test:80", http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) { r.handler.ServeHTTP(w, req) }))
	r.DeliverTo("http://hubbub.test/teams/messages", r.client)
	return r
}

func inBubble(t *testing.T, test func(*rig)) {
	synctest.Test(t, func(t *testing.T) { test(newRig(t)) })
}

// restart leaves only the store.
func (r *rig) restart() {
	r.adapter = teams.New(r.config, r.store, r.client)
	r.handler = r.adapter.Handler(&r.sink)
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) equal(got, want any) {
	r.Helper()
	if !reflect.DeepEqual(got, want) {
		r.Errorf("got  %#v\nwant %#v", got, want)
	}
}

func (r *rig) contains(text, part string) {
	r.Helper()
	if !strings.Contains(text, part) {
		r.Errorf("%q lacks %q", text, part)
	}
}

func (r *rig) refused(err error, mend string) {
	r.Helper()
	if _, ok := errors.AsType[*bot.Refused](err); !ok || !strings.Contains(err.Error(), mend) {
		r.Errorf("got %v, want a refusal with %q", err, mend)
	}
}

func last[T any](items []T) T { return items[len(items)-1] }

// say returns what the sink was given.
func (r *rig) say(user, channel, text string, files ...faketeams.File) conversation.Message {
	r.Helper()
	_, err := r.Say(user, channel, "", text, files...)
	r.must(err)
	return last(r.messages)
}

func (r *rig) thread() conversation.Key { return r.say(ana, ops, faketeams.Mention+" hello").Key }

func (r *rig) tryPost(to bot.Destination, card conversation.Card) (bot.Posted, error) {
	return r.adapter.Post(r.Context(), bot.Outgoing{To: to, Card: card})
}

func (r *rig) post(thread conversation.Key, card conversation.Card) faketeams.Message {
	r.Helper()
	_, err := r.tryPost(bot.Destination{Thread: thread}, card)
	r.must(err)
	return last(r.Messages())
}
