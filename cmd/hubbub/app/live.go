package app

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"hubbub/agent/llm"
	"hubbub/bot/slack"
	"hubbub/bot/teams"
	"hubbub/hub/catalog"
	"hubbub/hub/connect"
	"hubbub/hub/data"
	"hubbub/store/postgres"
)

// Trial is the outcome of trying one service for real.
type Trial struct {
	Service string
	Err     error
	// Minor is set if hubbub works without what failed.
	Minor bool
	// Tools are a connection's.
	Tools []connect.TrialTool
}

// TryServices tries the database, and each token, provider and connection of the config.
func (s Setup) TryServices(ctx context.Context) (trials []Trial) {
	if s.Database != "" {
		trials = append(trials, Trial{Service: "store", Err: postgres.Try(ctx, s.Database)})
	}
	client := s.client(20 * time.Second)
	if s.Slack != nil {
		trials = append(trials, Trial{Service: "slack", Err: slack.New(*s.Slack, client).Verify(ctx)})
	}
	if s.Teams != nil {
		err := teams.New(*s.Teams, nil, client).Verify(ctx) // it stores nothing
		trials = append(trials, Trial{Service: "teams", Err: err, Minor: errors.Is(err, teams.ErrNoGraph)})
	}
	for _, name := range slices.Sorted(maps.Keys(s.Providers)) {
		trial := Trial{Service: "providers." + name, Minor: true, Err: errors.New("not tried, as nothing names a text model of it")}
		if model := s.modelOf(name); model != "" {
			trial.Minor, trial.Err = false, s.tryModel(ctx, name, model)
		}
		trials = append(trials, trial)
	}
	for _, trial := range s.connections.Try(ctx) {
		trials = append(trials, Trial{Service: "connections." + trial.Name, Err: trial.Err, Tools: trial.Tools})
	}
	return trials
}

// modelOf returns a model that the assistant or a step asks of a provider, or "".
func (s Setup) modelOf(provider string) string {
	if s.Assistant != nil && s.Assistant.Provider == provider {
		return s.Assistant.Model
	}
	for _, a := range s.Catalog.List(catalog.Everything) {
		for _, step := range a.Steps {
			model := data.Text(step.Written["model"])
			asksForText := strings.HasPrefix(step.Action, "ai.") && step.Action != "ai.image"
			if asksForText && step.Written["provider"] == provider && model != "" && !strings.Contains(model, "{{") {
				return model
			}
		}
	}
	return ""
}

func (s Setup) tryModel(ctx context.Context, name, model string) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	_, err := s.models.Models[name].Complete(ctx, llm.Request{Model: model, MaxTokens: 16, Messages: []llm.Message{{Role: llm.User, Text: "Say OK."}}})
	return err
}
