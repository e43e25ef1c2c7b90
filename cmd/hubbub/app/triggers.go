package app

import (
	"context"
	"net/http"

	"golang.org/x/sync/errgroup"

	"hubbub/hub/hooks"
	"hubbub/hub/schedule"
)

// startTriggers lets automations start with nobody present.
func (a *App) startTriggers(ctx context.Context, work *errgroup.Group, mux *http.ServeMux) {
	mux.Handle("/hooks/{id}", hooks.Handler(a.hub))
	work.Go(func() error { return schedule.New(a.hub).Work(ctx) })
}
