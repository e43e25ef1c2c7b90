// Package connect reaches other systems: MCP servers, OpenAPI services, mail and search.
package connect

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"hubbub/guardrails"
	"hubbub/hub/action"
	"hubbub/hub/builtin"
	"hubbub/hub/connect/remote"
	"hubbub/hub/spec"
	"hubbub/hub/yamlfile"
)

// Set is all the connections of a config.
type Set struct {
	configs map[string]Config
	dir     string
	dial    builtin.Dial
	sources map[string]*source
	email   email
}

// New uses no network and starts no process. It takes configs that Check has
// passed, and the folder that their paths are relative to. A nil dial is the machine's network.
func New(configs map[string]Config, dir string, dial builtin.Dial) *Set {
	s := &Set{configs: configs, dir: dir, dial: dial, sources: map[string]*source{}, email: email{}}
	for name, config := range configs {
		switch {
		case config.kind() == typeSMTP:
			s.email[name] = mailer{name, config, remote.OrMachine(dial)}
		case config.hasTools():
			s.sources[name] = newSource(name, config, dir, dial)
		}
		if config.kind() == typeOpenAPI && !remote.IsURL(config.Spec) {
			_ = s.sources[name].await(context.Background()) // so that steps are checked offline; Run and Try report a fault
		}
	}
	return s
}

// Actions returns `email.send`, and an action.Source for each MCP and OpenAPI connection.
func (s *Set) Actions() action.Set {
	actions := action.Set{"email.send": s.email}
	for name, source := range s.sources {
		actions[name] = source
	}
	return actions
}

// Searcher returns the first SearXNG connection by name, or nil if there is none.
func (s *Set) Searcher() *Searx {
	for _, name := range s.names() {
		if s.configs[name].kind() == typeSearXNG {
			return newSearx(s.configs[name], s.dial)
		}
	}
	return nil
}

func (s *Set) names() []string { return slices.Sorted(maps.Keys(s.configs)) }

// Run keeps each connection's tools current until ctx ends, then closes them all
// and returns. It calls published, from one goroutine for each connection, with
// all of a connection's automations whenever they change.
func (s *Set) Run(ctx context.Context, published func(connection string, sources []spec.Source)) {
	var followers sync.WaitGroup
	for _, source := range s.sources {
		followers.Go(func() {
			defer source.server.Close()
			source.follow(ctx, published)
		})
	}
	<-ctx.Done()
	followers.Wait()
}

// Await tries to connect now, unless the connection's tools are known.
func (s *Set) Await(ctx context.Context, connection string) error {
	for name, source := range s.sources {
		if strings.EqualFold(name, connection) {
			return source.await(ctx)
		}
	}
	return guardrails.Errorf(guardrails.NotFound, "No MCP or OpenAPI connection is called %q: %s.",
		connection, yamlfile.Suggest(connection, slices.Collect(maps.Keys(s.sources))))
}

// Trial is what came of trying one connection.
type Trial struct {
	Name      string
	Err       error
	Tools     []TrialTool
	Published []spec.Source
}

// TrialTool is a tool that a connection offers, without the connection's name in front.
type TrialTool struct {
	Name string
	Risk action.Risk
}

// Try reaches every connection afresh and closes what it opened. It calls no
// tool and sends no mail. The tools that it finds are known to Actions afterwards.
func (s *Set) Try(ctx context.Context) []Trial {
	trials := make([]Trial, len(s.configs))
	var tries sync.WaitGroup
	for i, name := range s.names() {
		tries.Go(func() { trials[i] = s.try(ctx, name) })
	}
	tries.Wait()
	return trials
}

func (s *Set) try(ctx context.Context, name string) Trial {
	ctx, cancel := context.WithTimeout(ctx, listLimit)
	defer cancel()
	trial := Trial{Name: name}
	switch config := s.configs[name]; config.kind() {
	case typeSMTP:
		trial.Err = s.email[name].send(ctx)
	case typeSearXNG:
		_, trial.Err = newSearx(config, s.dial).Search(ctx, "weather", nil)
	default:
		fresh := newSource(name, config, s.dir, s.dial)
		defer fresh.server.Close()
		if trial.Err = fresh.await(ctx); trial.Err != nil {
			break
		}
		for _, tool := range fresh.known().usable() {
			trial.Tools = append(trial.Tools, TrialTool{tool.Name, tool.Risk})
		}
		trial.Published = fresh.automations()
		s.sources[name].seen.Store(fresh.listed.Load())
	}
	return trial
}
