package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"

	"hubbub/bot/web"
	"hubbub/cmd/hubbub/app"
	"hubbub/guardrails"
	"hubbub/hub/catalog"
	"hubbub/store/bolt"
)

type serveCommand struct{}

func (serveCommand) Run(ctx context.Context, g globals) error {
	setup, err := g.load()
	if err != nil {
		return err
	}
	slog.SetDefault(slog.New(slog.NewTextHandler(maskedLog{os.Stderr, setup.Masker()}, nil)))
	listener, err := net.Listen("tcp", setup.Listen)
	if err != nil {
		return fmt.Errorf("%w: stop what holds that address, or set `listen` to another", err)
	}
	slog.Info("hubbub is starting", "listen", listener.Addr(), "automations", len(setup.Catalog.List(catalog.Everything)),
		"slack", setup.Slack != nil, "teams", setup.Teams != nil, "model", setup.Assistant != nil)
	defer context.AfterFunc(ctx, func() { slog.Info("stopping once the steps under way have finished; signal again to stop now") })()
	return serve(ctx, setup, listener, nil)
}

func serve(ctx context.Context, setup app.Setup, listener net.Listener, chat *web.Chat) error {
	s, err := bolt.Open(setup.Store)
	if err != nil {
		return err
	}
	bot, err := app.New(setup, s, chat)
	if err == nil {
		err = bot.Serve(ctx, listener)
	}
	return errors.Join(err, s.Close())
}

// maskedLog relies on slog writing each record whole.
type maskedLog struct {
	to     io.Writer
	masker *guardrails.Masker
}

func (l maskedLog) Write(record []byte) (int, error) {
	_, err := io.WriteString(l.to, l.masker.Text(string(record)))
	return len(record), err
}
