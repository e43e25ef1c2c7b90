package app

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"golang.org/x/sync/errgroup"

	"hubbub/agent/models"
	"hubbub/bot/slack"
	"hubbub/bot/teams"
	"hubbub/conversation"
	"hubbub/hub/rest"
	"hubbub/store"
	"hubbub/store/postgres"
)

// Serve runs the bot until ctx ends. It then stops taking events, lets the steps
// under way finish, and gives their reports a moment to go out.
func (a *App) Serve(ctx context.Context, listener net.Listener) error {
	if a.slack != nil {
		connecting, cancel := context.WithTimeout(ctx, 5*time.Second)
		err := a.slack.Connect(connecting)
		if cancel(); errors.Is(err, slack.ErrBadToken) {
			return errors.Join(err, listener.Close())
		} else if err != nil {
			slog.Warn("Slack cannot be reached yet", "error", err)
		}
	}
	work, ctx := errgroup.WithContext(ctx)
	delivering, stopDelivering := context.WithCancel(context.WithoutCancel(ctx))
	defer stopDelivering()

	published := make(chan struct{})
	work.Go(func() error {
		a.setup.keepConnected(delivering, published) // steps that are finishing still need them
		return nil
	})
	<-published
	mux := a.routes(ctx)
	a.startConsole(ctx, work, mux)
	a.startMCP(mux)
	a.startTriggers(ctx, work, mux)
	a.startOperations(ctx, work, mux)
	work.Go(func() error { return serveHTTP(ctx, listener, mux) })
	work.Go(func() error { return a.inbox.Work(ctx) })
	work.Go(func() error { return a.inbox.Assistant.Work(ctx) })
	work.Go(func() error { return a.inbox.Deliverer.Work(delivering) })
	work.Go(func() error { return a.tidy(ctx) })
	work.Go(func() error {
		err := a.hub.Work(ctx)
		a.inbox.Deliverer.Linger()
		stopDelivering()
		return err
	})
	if a.slack != nil {
		work.Go(func() error { return a.slack.Listen(ctx, a.inbox) })
	}
	return work.Wait()
}

func serveHTTP(ctx context.Context, listener net.Listener, routes http.Handler) error {
	server := &http.Server{Handler: routes, ReadHeaderTimeout: 10 * time.Second, ReadTimeout: time.Minute, IdleTimeout: 2 * time.Minute}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), 3*time.Second)
	defer cancel()
	if server.Shutdown(grace) != nil {
		return server.Close() // a request that is cut off was not acknowledged, and comes again
	}
	return nil
}

func (a *App) routes(serving context.Context) *http.ServeMux {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) {
		if err := a.ready(); err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ready")
	})
	mux.Handle("/api/v2/", rest.Handler(a.hub))
	if a.slack != nil && a.setup.Slack.SigningSecret != "" {
		mux.Handle("POST /slack/events", a.slack.Handler(a.inbox))
	}
	if a.teams != nil {
		mux.Handle("/teams/", a.teams.Handler(a.inbox))
	}
	if a.chat != nil {
		page := a.chat.Handler(a.inbox)
		mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
			ctx, cancel := context.WithCancel(r.Context())
			defer cancel()
			defer context.AfterFunc(serving, cancel)() // an open page always has a poll waiting
			page.ServeHTTP(w, r.WithContext(ctx))
		})
	}
	return mux
}

func (a *App) ready() error {
	if a.slack != nil && !a.slack.Ready() {
		return errors.New("the Slack socket is not connected")
	}
	if shared, ok := a.hub.Store.(*postgres.Store); ok {
		return shared.Ready()
	}
	return nil
}

// tidy applies retentionDays, a minute after the first start and daily from then on.
func (a *App) tidy(ctx context.Context) error {
	const job = "tidy"
	s := a.hub.Store
	err := store.Update(ctx, s, func(tx *store.Tx) error {
		armed, err := tx.Get(job, new(bool))
		if !armed {
			tx.Put(job, true)
			tx.Wake(job, "all", time.Now().Add(time.Minute))
		}
		return err
	})
	if err != nil && ctx.Err() == nil {
		return err
	}
	return s.Work(ctx, job, 1, func(ctx context.Context, _ store.Job) (time.Time, error) {
		cutoff := time.Now().AddDate(0, 0, -int(a.setup.RetentionDays))
		return time.Now().Add(24 * time.Hour), errors.Join(
			a.hub.Forget(ctx, cutoff), conversation.Forget(ctx, s, cutoff),
			store.Sweep(ctx, s, models.MemoryPrefix, cutoff, store.Discard), store.Sweep(ctx, s, teams.KeptPrefix, cutoff, store.Discard))
	})
}
