package app

import (
	"cmp"
	"context"
	"net"
	"net/http"

	"golang.org/x/sync/errgroup"

	"hubbub/bot/console"
)

func (a *App) startConsole(ctx context.Context, work *errgroup.Group, mux *http.ServeMux) {
	pages := console.New(a.hub, cmp.Or(a.setup.PublicURL, localURL(a.setup.Listen)))
	a.inbox.Assistant.SignIn = pages.Link
	mux.Handle(console.Root, pages.Handler())
	if a.chat == nil {
		mux.Handle("GET /{$}", http.RedirectHandler(console.Root, http.StatusFound))
	}
	work.Go(func() error { return pages.Work(ctx) })
}

// localURL is how a browser on this machine reaches a listen address.
func localURL(listen string) string {
	host, port, _ := net.SplitHostPort(listen) // the config's check has passed it
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "localhost"
	}
	return "http://" + net.JoinHostPort(host, port)
}
