package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"sync"
	"syscall"

	"hubbub/bot/web"
	"hubbub/cmd/hubbub/app"
	"hubbub/hub/catalog"
)

type serveCommand struct{}

func (serveCommand) Run(ctx context.Context, g globals) error {
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	setup, err := g.load()
	if err != nil {
		return err
	}
	slog.SetDefault(setup.Logger(os.Stderr))
	listener, err := net.Listen("tcp", setup.Listen)
	if err != nil {
		return fmt.Errorf("%w: stop what holds that address, or set `listen` to another", err)
	}
	slog.Info("hubbub is starting", "listen", listener.Addr().String(), "automations", len(setup.Catalog.List(catalog.Everything)),
		"slack", setup.Slack != nil, "teams", setup.Teams != nil, "model", setup.Assistant != nil)
	defer context.AfterFunc(ctx, func() { slog.Info("stopping once the steps under way have finished; signal again to stop now") })()
	return serve(ctx, setup, listener, nil, hangups)
}

func serve(ctx context.Context, setup app.Setup, listener net.Listener, chat *web.Chat, hangups <-chan os.Signal) (err error) {
	s, err := setup.OpenStore(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	setup.Listen = listener.Addr().String() // links need the port that it really has
	bot, err := app.New(setup, s, chat)
	if err != nil {
		return err
	}
	var watching sync.WaitGroup
	defer watching.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	reloader := bot.Reloader()
	watching.Go(func() { watch(ctx, setup.Automations, hangups, reloader.Reload) })
	watching.Go(func() { tendHeap(ctx) })
	return bot.Serve(ctx, listener)
}
