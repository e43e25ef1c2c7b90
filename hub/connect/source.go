package connect

import (
	"cmp"
	"context"
	"log/slog"
	"path/filepath"
	"reflect"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"hubbub/guardrails"
	"hubbub/hub/action"
	"hubbub/hub/builtin"
	"hubbub/hub/connect/mcpclient"
	"hubbub/hub/connect/openapi"
	"hubbub/hub/connect/remote"
	"hubbub/hub/spec"
)

const (
	listLimit = 90 * time.Second
	// relistEvery catches the changes that a server does not announce. It is also the longest back-off.
	relistEvery = time.Minute
)

// source is an MCP or OpenAPI connection.
type source struct {
	name, dir string
	config    Config
	web       *remote.Web
	server    remote.Server
	masker    *guardrails.Masker

	// listed has the tools that can be called. Until there are any, seen may describe those that a trial found.
	listed, seen atomic.Pointer[listing]
	turn         chan struct{} // held while listing
	stale        chan struct{} // wakes follow
}

func newSource(name string, config Config, dir string, dial builtin.Dial) *source {
	s := &source{
		name: name, dir: dir, config: config, web: remote.NewWeb(config.Auth, dial),
		masker: guardrails.NewMasker(Secrets(map[string]Config{name: config})...),
		turn:   make(chan struct{}, 1), stale: make(chan struct{}, 1),
	}
	if config.kind() == typeMCP {
		s.server = mcpclient.New(mcpclient.Config{
			Name: name, Protocol: config.protocol(), URL: config.URL, Web: s.web,
			Command: config.Command, Env: config.Env, Dir: dir, Changed: s.wake,
		})
		return s
	}
	document := config.Spec
	if !remote.IsURL(document) && !filepath.IsAbs(document) {
		document = filepath.Join(dir, document)
	}
	s.server = &openapi.Service{Spec: document, URL: config.URL, Web: s.web}
	return s
}

// known returns nil until the tools have been listed. They stay known while the server is down.
func (s *source) known() *listing { return cmp.Or(s.listed.Load(), s.seen.Load()) }

// Describe implements action.Action.
func (s *source) Describe() action.Description {
	about := action.Description{Summary: "The tools of " + s.name, Open: true, Family: s.name, Gist: "body"}
	if s.config.kind() == typeMCP {
		about.MCP, about.Gist = true, "text"
	}
	return about
}

// Run implements action.Action.
func (s *source) Run(context.Context, action.Call) (action.Result, error) {
	return action.Result{}, guardrails.Errorf(guardrails.Configuration, "%s is a connection. Name one of its tools, as in %[1]s.TOOL.", s.name)
}

// Tool implements action.Source. A name that `tools` leaves out is never known.
func (s *source) Tool(name string) action.Action {
	if known := s.known(); !s.config.offers(name) || known != nil && known.find(name) == nil {
		return nil
	}
	return tool{s, name}
}

// Tools implements action.Source.
func (s *source) Tools() (names []string) {
	for _, tool := range s.known().usable() {
		names = append(names, tool.Name)
	}
	return names
}

func (s *source) wake() {
	select {
	case s.stale <- struct{}{}:
	default:
	}
}

func (s *source) await(ctx context.Context) error {
	if s.listed.Load() != nil {
		return nil
	}
	err := s.list(ctx)
	if err == nil {
		s.wake() // follow may be in a long back-off, with tools to publish
	}
	return err
}

func (s *source) list(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, listLimit)
	defer cancel()
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return guardrails.Errorf(guardrails.UpstreamTool, "%s has not listed its tools yet.", s.name)
	}
	tools, err := s.server.List(ctx)
	if err != nil {
		return s.masked(err)
	}
	s.listed.Store(newListing(tools, s.config))
	return nil
}

// masked hides the connection's credentials, which a server may repeat, in an error bound for the log.
func (s *source) masked(err error) error {
	if failure, ok := guardrails.AsError(err); ok {
		return guardrails.Errorf(failure.Type, "%s", s.masker.Text(s.web.Hide(failure.Message)))
	}
	return err
}

// follow lists the tools again and again, until ctx ends.
func (s *source) follow(ctx context.Context, published func(string, []spec.Source)) {
	var last []spec.Source
	var backOff time.Duration
	// A server that announces changes without end must not keep us busy.
	for pace := rate.NewLimiter(1, 10); pace.Wait(ctx) == nil; {
		if err := s.list(ctx); err == nil {
			backOff = 0
		} else if ctx.Err() == nil {
			if backOff == 0 {
				slog.Warn("connection is down, and will be tried again", "connection", s.name, "error", err)
			}
			backOff = min(max(2*backOff, time.Second), relistEvery)
		}
		if now := s.automations(); !reflect.DeepEqual(now, last) {
			last = now
			published(s.name, now)
		}
		select {
		case <-ctx.Done():
		case <-s.stale:
		case <-time.After(cmp.Or(backOff, relistEvery)):
		}
	}
}
