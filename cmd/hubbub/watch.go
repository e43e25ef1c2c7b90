package main

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/fsnotify/fsnotify"
)

// A save or a checkout is many events. A reload waits for a lull in them, but not for ever.
const (
	lull        = 300 * time.Millisecond
	maxLullWait = 5 * time.Second
)

// watch calls reload after each change under dir, and on each hang-up, until ctx ends.
// Every round sets its watches anew and only then reads: so nothing is missed, and
// folders that were made, moved or linked elsewhere need no book-keeping.
func watch(ctx context.Context, dir string, hangups <-chan os.Signal, reload func(context.Context)) {
	for ctx.Err() == nil {
		w, err := watchFolder(dir)
		if err != nil {
			slog.Warn("changes to the automations may go unseen: send SIGHUP to reload them", "error", err)
		}
		reload(ctx)
		w.await(ctx, hangups)
	}
}

// folderWatch is one round of watching. Without a Watcher, it sees only hang-ups.
type folderWatch struct {
	*fsnotify.Watcher
	dir string
}

func watchFolder(dir string) (w folderWatch, err error) {
	if w.dir, err = filepath.Abs(dir); err != nil {
		return w, err
	}
	if w.Watcher, err = fsnotify.NewWatcher(); err != nil {
		return w, err
	}
	var failures []error
	add := func(folder string) {
		if err := w.Add(folder); !errors.Is(err, fs.ErrNotExist) {
			failures = append(failures, err)
		}
	}
	// The folder itself can be replaced, and so can any link on the way to it.
	for path := w.dir; path != filepath.Dir(path); path = filepath.Dir(path) {
		if _, err := os.Readlink(path); err == nil || path == w.dir {
			add(filepath.Dir(path))
		}
	}
	_ = fs.WalkDir(os.DirFS(w.dir), ".", func(path string, entry fs.DirEntry, unreadable error) error {
		if unreadable == nil && entry.IsDir() { // the reload names what cannot be read
			if path != "." && passedOver(entry.Name()) {
				return fs.SkipDir
			}
			add(filepath.Join(w.dir, path))
		}
		return nil
	})
	return w, errors.Join(failures...)
}

func passedOver(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_")
}

// await returns when a reload is due or ctx has ended, and ends the round.
func (w folderWatch) await(ctx context.Context, hangups <-chan os.Signal) {
	var (
		events        <-chan fsnotify.Event
		lost          <-chan error
		quiet, latest <-chan time.Time
	)
	if w.Watcher != nil {
		defer w.Close()
		events, lost = w.Events, w.Errors
	}
	for {
		select {
		case event := <-events:
			if !w.concerns(event) {
				continue
			}
		case err := <-lost:
			slog.Warn("changes to files may have been missed, so all are read again", "error", err)
		case <-quiet:
			return
		case <-latest:
			return
		case <-hangups:
			return
		case <-ctx.Done():
			return
		}
		if quiet = time.After(lull); latest == nil {
			latest = time.After(maxLullWait)
		}
	}
}

func (w folderWatch) concerns(event fsnotify.Event) bool {
	name := filepath.Base(event.Name)
	switch {
	case name == "..data": // the link that Kubernetes swaps to update a volume
		return true
	case strings.HasPrefix(w.dir+"/", event.Name+"/"):
		return true
	case !strings.HasPrefix(event.Name, w.dir+"/") || passedOver(name):
		return false
	}
	// What comes or goes may be a folder. What is only written to may be a script's log.
	return !event.Has(fsnotify.Write) || slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name)))
}
