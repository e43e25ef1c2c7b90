package app

import (
	"context"
	"net/http"

	"golang.org/x/sync/errgroup"
)

func (a *App) startOperations(context.Context, *errgroup.Group, *http.ServeMux) {}
