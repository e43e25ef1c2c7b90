package app

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"slices"
	"strings"

	"hubbub/hub/catalog"
	"hubbub/hub/notice"
	"hubbub/hub/people"
	"hubbub/hub/spec"
	"hubbub/store"
)

// Reloader brings the catalog up to date with the automations' files.
type Reloader struct {
	app    *App
	loaded []*spec.Automation
	told   string // the faults that admins last heard of, until they are mended
}

// Reloader must be called before Serve, while the catalog holds only the files.
func (a *App) Reloader() *Reloader {
	return &Reloader{app: a, loaded: a.setup.Catalog.List(catalog.Everything)}
}

// Reload takes all of the files or none: half a catalog would be a wrong one.
func (r *Reloader) Reload(ctx context.Context) {
	setup := r.app.setup
	if _, err := os.Stat(setup.Automations); errors.Is(err, fs.ErrNotExist) && setup.mayLackAutomations && r.loaded == nil {
		return
	}
	fresh, faults := catalog.Load(setup.Automations, setup.World)
	if err := setup.Shorten(faults).Err(); err != nil {
		slog.Error("the automations were not reloaded, and the last good ones stay", "faults", err.Error())
		if err := r.tellAdmins(ctx, r.app.hub.Masker.Text(err.Error())); err != nil {
			slog.Error("admins could not be told of a bad reload", "error", err)
		}
		return
	}
	files := fresh.List(catalog.Everything)
	if r.told == "" && slices.EqualFunc(files, r.loaded, func(a, b *spec.Automation) bool { return a.Digest == b.Digest && a.Source.Path == b.Source.Path }) {
		return
	}
	setup.Catalog.Publish("", files)
	r.loaded, r.told = files, ""
	slog.Info("the automations were reloaded", "automations", len(files))
}

func (r *Reloader) tellAdmins(ctx context.Context, faults string) error {
	const shown = 10
	if faults == r.told {
		return nil
	}
	lines := strings.Split(faults, "\n")
	if len(lines) > shown {
		lines = append(lines[:shown], fmt.Sprintf("and %d more, which `hubbub check` lists", len(lines)-shown))
	}
	tx := store.Begin(ctx, r.app.hub.Store)
	notice.Notice{
		People: []string{people.Admins},
		Text:   "The automations have changed, but I am keeping the last good ones until this is mended:\n" + strings.Join(lines, "\n"),
	}.Send(tx)
	tx.AfterCommit(func() { r.told = faults })
	return tx.Commit()
}
