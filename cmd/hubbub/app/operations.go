package app

import (
	"context"
	"net/http"

	"golang.org/x/sync/errgroup"
)

func (a *App) startOperations(_ context.Context, _ *errgroup.Group, mux *http.ServeMux) {
	mux.HandleFunc("GET /api/v2/backup", a.serveBackup)
	if a.setup.MetricsToken != "" {
		mux.Handle("GET /metrics", a.metrics())
	}
}
