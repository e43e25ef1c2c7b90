package app

import (
	"context"
	"net/http"

	"golang.org/x/sync/errgroup"
)

func (a *App) startTriggers(context.Context, *errgroup.Group, *http.ServeMux) {}
