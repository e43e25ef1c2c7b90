// Package harness runs a whole bot from one call: on a fake clock, on an
// in-memory network, against strict fakes of everything that it talks to.
//
// Ana asks, Ben and Cy are admins and so approve, and Dan stands by. Each has
// an account on every platform, and the API token NAME-token.
package harness

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"hubbub/bot/web"
	"hubbub/cmd/hubbub/app"
	"hubbub/store"
	"hubbub/store/bolt"
	"hubbub/testutil/fakemodel"
	"hubbub/testutil/memnet"
)

// People are the users that every platform has.
var People = []string{"ana", "ben", "cy", "dan"}

// Secret is the value of secrets.KEY.
const Secret = "s3cr3t-pager-key"

// Setup is what a test adds to the bot.
type Setup struct {
	// Automations are YAML by id. Steps can call the Target at http://target.test.
	Automations map[string]string
	// Config is added to hubbub.yaml. With `groups`, it replaces the usual admins.
	Config string
	// Model gives the assistant the fake model.
	Model bool
}

const baseConfig = `
secrets: {KEY: ` + Secret + `}
people:
  ana: {email: ana@example.com, token: ana-token}
  ben: {email: ben@example.com, token: ben-token}
  cy: {email: cy@example.com, token: cy-token}
  dan: {email: dan@example.com, token: dan-token}
  ci: {token: ci-token, only: [deploy]}
`

// Bot is a running bot and the world around it.
type Bot struct {
	t       *testing.T
	Network *memnet.Network
	Target  *Target
	Model   *fakemodel.Server
	// Setup can be changed before a Restart.
	Setup Setup

	dir     string
	drivers map[Platform]driver
	web     *web.Chat
	store   *brittleStore
	stop    func(crash bool)
	excused []string // what the fakes may object to, once each
	Log     Log
}

// Run gives test a bot on one or more platforms, and a chat on the first of them.
// At the end nothing may be left unread, and no fake may have seen a mistake.
func Run(t *testing.T, setup Setup, test func(*testing.T, *Chat), platforms ...Platform) {
	synctest.Test(t, func(t *testing.T) {
		b := &Bot{t: t, Network: memnet.New(), Target: &Target{t: t}, Setup: setup, dir: t.TempDir(), drivers: map[Platform]driver{}}
		b.Model = fakemodel.New("")
		b.Network.Serve(t, "target.test:80", b.Target)
		b.Network.Serve(t, "model.test:80", b.Model)
		for _, platform := range platforms {
			b.drivers[platform] = drivers[platform](b)
		}
		defer slog.SetDefault(slog.Default())
		slog.SetDefault(slog.New(slog.NewTextHandler(&b.Log, nil)))
		b.start()
		defer func() {
			if b.stop(true); t.Failed() {
				t.Log("the bot's log:\n" + b.Log.String())
			}
		}()

		if teams, ok := b.drivers[Teams].(*teamsDriver); ok {
			b.must(teams.install())
		}

		c := &Chat{Bot: b}
		if len(platforms) > 0 {
			c = b.On(platforms[0])
		}
		test(t, c)
		b.wantTidyEnd()
	})
}

// OnEachPlatform plays one conversation on every platform.
func OnEachPlatform(t *testing.T, setup Setup, test func(*testing.T, *Chat)) {
	for _, platform := range []Platform{Slack, SlackHTTP, Teams, Web} {
		t.Run(string(platform), func(t *testing.T) { Run(t, setup, test, platform) })
	}
}

func (b *Bot) wantTidyEnd() {
	b.t.Helper()
	faults := b.Model.Violations()
	for platform, d := range b.drivers {
		b.On(platform).WantSilence()
		faults = append(faults, d.violations()...)
	}
	for _, excused := range b.excused {
		if i := slices.Index(faults, excused); i >= 0 {
			faults = slices.Delete(faults, i, i+1)
		}
	}
	b.Target.WantCalls()
	if b.Model.Unused() > 0 {
		faults = append(faults, "the model was asked less often than scripted")
	}
	if len(faults) > 0 {
		b.t.Errorf("the fakes object:\n%s", strings.Join(faults, "\n"))
	}
}

func (b *Bot) writeFiles() (config string) {
	text := baseConfig + b.Setup.Config + "\n"
	if !strings.Contains(b.Setup.Config, "groups:") {
		text += "groups: {admins: [ben, cy]}\n"
	}
	if b.Setup.Model {
		text += "providers: {main: {type: compatible, baseUrl: 'http://model.test/v1'}}\nassistant: {provider: main, model: small}\n"
	}
	sections := []string{text}
	for _, d := range b.drivers {
		sections = append(sections, d.config())
	}
	config, folder := filepath.Join(b.dir, "hubbub.yaml"), filepath.Join(b.dir, "automations")
	b.must(errors.Join(os.WriteFile(config, []byte(strings.Join(sections, "\n")), 0o600), os.RemoveAll(folder), os.Mkdir(folder, 0o700)))
	for id, source := range b.Setup.Automations {
		b.must(os.WriteFile(filepath.Join(folder, id+".yaml"), []byte(source), 0o600))
	}
	return config
}

func (b *Bot) start() {
	b.t.Helper()
	var conns connections
	setup, faults := app.Load(b.writeFiles(), conns.track(b.Network.DialContext))
	b.must(faults.Err())
	file, err := bolt.Open(setup.Store)
	b.must(err)
	b.store = &brittleStore{Store: file}
	whole, err := app.New(setup, b.store, b.web)
	b.must(err)

	ctx, cancel := context.WithCancel(context.Background())
	served, listener := make(chan error), b.Network.Listen("localhost:80")
	go func() { served <- whole.Serve(ctx, listener) }()
	b.stop = func(crash bool) {
		if b.stop = func(bool) {}; crash {
			b.store.broken.Store(true)
			conns.cut()
		}
		cancel()
		err := <-served
		conns.cut()
		b.must(errors.Join(err, file.Close()))
	}
	b.Settle()
}

// Restart shuts the bot down in good order, and starts it again.
func (b *Bot) Restart() { b.stop(false); b.start() }

// Crash is Restart for a bot that can no longer store or send anything, as after kill -9.
func (b *Bot) Crash() { b.stop(true); b.start() }

// BreakStore makes every commit fail, until it is called with false.
func (b *Bot) BreakStore(broken bool) { b.store.broken.Store(broken) }

// BreakStoreAfter lets so many more commits through.
func (b *Bot) BreakStoreAfter(commits int) { b.store.left.Store(int64(commits)) }

// Store returns the bot's store.
func (b *Bot) Store() store.Store { return b.store }

// Settle lets the bot do all that it can do in a blink.
func (b *Bot) Settle() { b.Wait(100 * time.Millisecond) }

// Wait moves time on.
func (b *Bot) Wait(d time.Duration) { synctest.Sleep(d) }

func (b *Bot) must(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

type brittleStore struct {
	store.Store
	broken atomic.Bool
	left   atomic.Int64 // commits until it breaks, if positive
}

func (s *brittleStore) Commit(ctx context.Context, batch *store.Batch) error {
	if s.broken.Load() {
		return errors.New("no space left on device")
	}
	if s.left.Add(-1) == 0 {
		s.broken.Store(true)
	}
	return s.Store.Commit(ctx, batch)
}

// Log collects what the bot logs.
type Log struct {
	mu   sync.Mutex
	text strings.Builder
}

func (l *Log) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(p)
}

func (l *Log) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}
