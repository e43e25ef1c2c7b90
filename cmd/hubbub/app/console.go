package app

import (
	"context"
	"net/http"

	"golang.org/x/sync/errgroup"
)

func (a *App) startConsole(context.Context, *errgroup.Group, *http.ServeMux) {}
