package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"

	"hubbub/cmd/hubbub/app"
	"hubbub/hub/data"
	"hubbub/store/bolt"
)

type backupCommand struct {
	remote
	File string `arg:"" help:"Where to write it. An older backup there is replaced once the new one is whole."`
}

func (c backupCommand) Run(ctx context.Context, g globals) error {
	config := app.PeekConfig(g.Config)
	if config.Database != "" && c.URL == "" {
		return app.ErrBackupElsewhere
	}
	store := config.Store
	if target, err := os.Stat(c.File); err == nil {
		if !target.Mode().IsRegular() {
			return fmt.Errorf("%s is not a plain file: name one, such as hubbub-backup.db", c.File)
		}
		for _, own := range []string{store, config.KeyFile(), g.Config} {
			if info, err := os.Stat(own); err == nil && os.SameFile(target, info) {
				return fmt.Errorf("%s is one of hubbub's own files: name another for the backup", c.File)
			}
		}
	}
	err := app.WriteWhole(c.File, func(w io.Writer) error {
		if c.URL != "" || store == "" {
			return c.download(ctx, g, w)
		}
		err := bolt.SnapshotFile(store, w)
		if errors.Is(err, bolt.ErrHeld) {
			return c.download(ctx, g, w)
		}
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
			return fmt.Errorf("%w: to ask a server instead, name it with --url", err)
		}
		return err
	})
	if err != nil {
		return err
	}
	if c.JSON {
		fmt.Fprintln(stdout, data.JSON(data.Object{"file": c.File}))
	} else {
		fmt.Fprintf(stdout, "Wrote %s. If the store has a .key file beside it, keep a copy of that too, elsewhere.\n", c.File)
	}
	return nil
}

func (c backupCommand) download(ctx context.Context, g globals, w io.Writer) error {
	server, err := c.connect(g)
	if err != nil {
		return err
	}
	body, err := server.send(ctx, http.MethodGet, "/backup", nil, "application/octet-stream")
	if err != nil {
		return err
	}
	defer body.Close()
	if _, err := io.Copy(w, body); err != nil {
		return fmt.Errorf("the backup was cut short, so nothing was written: %w", err)
	}
	return nil
}
