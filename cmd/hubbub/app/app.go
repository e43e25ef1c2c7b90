// Package app puts hubbub together from its config.
package app

import (
	"context"
	"net/http"
	"path/filepath"
	"time"

	"hubbub/agent/assistant"
	"hubbub/bot"
	"hubbub/bot/deliver"
	"hubbub/bot/inbox"
	"hubbub/bot/slack"
	"hubbub/bot/teams"
	"hubbub/bot/web"
	"hubbub/conversation"
	"hubbub/hub"
	"hubbub/hub/audit"
	"hubbub/hub/engine"
	"hubbub/hub/gate"
	"hubbub/hub/people"
	"hubbub/store"
)

// App is a whole bot.
type App struct {
	setup Setup
	hub   *hub.Hub
	inbox *inbox.Inbox

	// Each is nil unless it is set up.
	slack *slack.Adapter
	teams *teams.Adapter
	chat  *web.Chat
}

// New assembles a bot on an open store. Chat is the demo's web chat, or nil.
func New(setup Setup, s store.Store, chat *web.Chat) (*App, error) {
	a := &App{setup: setup, chat: chat}
	platforms := a.connect(s)
	sources := map[string]people.Source{}
	for name, platform := range platforms {
		sources[name] = platform
	}
	scratch, err := filepath.Abs(setup.Scratch())
	if err != nil {
		return nil, err
	}
	masker := setup.Masker()
	setup.models.Store = s
	a.hub = hub.New(engine.Parts{
		Store: s, Catalog: setup.Catalog, World: setup.World, Secrets: setup.Secrets, Scratch: scratch, Zone: setup.Zone,
		Gate:  &gate.Gate{Policies: setup.Policies, People: people.New(setup.Config.Config.Config, sources), Masker: masker},
		Vault: engine.NewVault(setup.key), Clustered: setup.Database != "", AwaitConnection: setup.connections.Await,
		Audit: audit.Log{Store: s, Masker: masker},
	})
	helper := &assistant.Assistant{
		Hub: a.hub, Channels: setup.Channels,
		Download: func(ctx context.Context, thread conversation.Key, file conversation.Attachment) ([]byte, error) {
			return platforms[thread.Platform()].Download(ctx, file, engine.MaxUpload)
		},
	}
	if setup.Assistant != nil {
		helper.Config, helper.Model = *setup.Assistant, setup.models.Models[setup.Assistant.Provider]
	}
	a.inbox = &inbox.Inbox{Store: s, Assistant: helper, Deliverer: &deliver.Deliverer{Hub: a.hub, Platforms: platforms}}
	return a, nil
}

func (a *App) connect(s store.Store) map[string]bot.Platform {
	platforms, client := map[string]bot.Platform{}, a.setup.client(time.Minute)
	if a.setup.Slack != nil {
		a.slack = slack.New(*a.setup.Slack, client)
		platforms["slack"] = a.slack
		if a.setup.Database != "" {
			a.slack.SharePauses(s)
		}
	}
	if a.setup.Teams != nil {
		a.teams = teams.New(*a.setup.Teams, s, client)
		platforms["teams"] = a.teams
	}
	if a.chat != nil {
		platforms[web.Platform] = a.chat
	}
	return platforms
}

func (s Setup) client(timeout time.Duration) *http.Client {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConns, transport.MaxIdleConnsPerHost = 256, 128
	if s.Dial != nil {
		transport.DialContext, transport.Proxy = s.Dial, nil
	}
	return &http.Client{Transport: transport, Timeout: timeout}
}
