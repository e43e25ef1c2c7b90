// Package runfiles carries runs' folders between nodes, through the store.
//
// A folder is stored as a manifest and as chunks that are named by their digest.
// The chunks go first, so a manifest never names one that is missing.
package runfiles

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"hubbub/guardrails"
	"hubbub/hub/run"
	"hubbub/store"
)

// The limits of one run's folder.
const (
	MaxBytes   = 1 << 30
	MaxEntries = 20_000
)

const rootPrefix = "runroot/"

func manifestKey(id string) string { return store.Key("runfiles", id, "manifest") }

// markKey lists a chunk, so that finding a run's chunks does not mean reading them.
func markKey(id, digest string) string { return store.Key("runfiles", id, "has", digest) }

func chunkKey(id, digest string) string { return store.Key("runchunk", id, digest) }

// A manifest lists a folder, with each folder in it ahead of its contents.
type manifest struct {
	// Home is where the folder was, which absolute links may name.
	Home    string  `json:"home"`
	Entries []entry `json:"entries"`
}

// An entry's names are bytes, as they need not be UTF-8.
type entry struct {
	Path     []byte      `json:"path"`
	Mode     fs.FileMode `json:"mode"`
	Target   []byte      `json:"target,omitempty"`
	Modified int64       `json:"modified,omitempty"`
	Chunks   []string    `json:"chunks,omitempty"`
}

// Folders is one node's folders, each named by its run's id.
type Folders struct {
	store     store.Store
	root      string
	digests   *lru.Cache[stamp, []string]
	announced atomic.Bool
	busy      sync.Map // id to a channel that closes when the folder is free
}

// New returns the folders under root, which is an absolute path.
func New(s store.Store, root string) *Folders {
	digests, _ := lru.New[stamp, []string](2 * MaxEntries) // fails only for a size below 1
	return &Folders{store: s, root: root, digests: digests}
}

// Path returns where this node has a run's folder.
func (f *Folders) Path(id string) string { return filepath.Join(f.root, id) }

func (f *Folders) lock(id string) (unlock func()) {
	for free := make(chan struct{}); ; {
		other, taken := f.busy.LoadOrStore(id, free)
		if !taken {
			return func() {
				f.busy.Delete(id)
				close(free)
			}
		}
		<-other.(chan struct{})
	}
}

// Announce records where this node has its folders, so that others recognise its paths.
func (f *Folders) Announce(tx *store.Tx) {
	if !f.announced.Load() {
		tx.Put(rootPrefix+store.Digest(f.root), f.root)
		tx.AfterCommit(func() { f.announced.Store(true) })
	}
}

// Localiser turns any node's paths of these runs' folders into this node's.
func (f *Folders) Localiser(ctx context.Context, ids []string) (*strings.Replacer, error) {
	roots, err := store.Begin(ctx, f.store).Values[string](store.Range{Prefix: rootPrefix})
	var pairs []string
	for _, root := range append(roots, f.root) { // its own too, as another's may be the end of it
		for _, id := range ids {
			pairs = append(pairs, filepath.Join(root, id), f.Path(id))
		}
	}
	return strings.NewReplacer(pairs...), err
}

// Import stores the folders that a single node has kept under root for the
// unfinished and the failed runs in s.
func Import(ctx context.Context, s store.Store, root string) error {
	root, err := filepath.Abs(root)
	if err != nil {
		return err
	}
	f, tx := New(s, root), store.Begin(ctx, s)
	earlier, err := tx.Scan(store.Range{Prefix: "runfiles/"}) // of a migration that failed
	for i := 0; i < len(earlier) && err == nil; i++ {
		err = f.Discard(ctx, strings.Split(earlier[i].Key, "/")[1])
	}
	f.Announce(tx)
	return errors.Join(err, tx.Commit(), f.each(func(id string) error {
		if needed, err := f.needed(ctx, id); !needed {
			return err
		}
		if err := f.Save(ctx, id); err != nil {
			return fmt.Errorf("%s: %w", f.Path(id), err)
		}
		return nil
	}))
}

// needed reports whether a run may still take a step. A failed one can be retried.
func (f *Folders) needed(ctx context.Context, id string) (bool, error) {
	r, err := run.Load(store.Begin(ctx, f.store), id)
	if guardrails.IsType(err, guardrails.NotFound) {
		return false, nil
	}
	return err == nil && (!r.Status.Ended() || r.Status == run.Failed), err
}

func (f *Folders) each(visit func(id string) error) error {
	folders, err := os.ReadDir(f.root)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, folder := range folders {
		err = errors.Join(err, visit(folder.Name()))
	}
	return err
}

// Discard deletes a run's files from the store, unless it still needs them.
func (f *Folders) Discard(ctx context.Context, id string) error {
	if needed, err := f.needed(ctx, id); needed || err != nil {
		return err
	}
	stored, err := f.storedChunks(ctx, id)
	if err != nil {
		return err
	}
	tx := store.Begin(ctx, f.store)
	tx.Delete(manifestKey(id))
	if err := tx.Commit(); err != nil {
		return err
	}
	return f.deleteChunks(ctx, id, stored)
}

// Sweep removes this node's copies of the folders of ended runs. The folder of a
// run that the store does not know may be another store's, and goes only once
// it has lain untouched for long.
func (f *Folders) Sweep(ctx context.Context) error {
	const abandoned = 30 * 24 * time.Hour
	return f.each(func(id string) error {
		if _, inUse := f.busy.Load(id); inUse {
			return nil
		}
		defer f.lock(id)() // or a retry could restore it in between
		r, err := run.Load(store.Begin(ctx, f.store), id)
		over := r.Status.Ended()
		if guardrails.IsType(err, guardrails.NotFound) {
			info, statErr := os.Lstat(f.Path(id))
			over, err = statErr == nil && time.Since(info.ModTime()) > abandoned, nil
		}
		if !over || err != nil {
			return err
		}
		return f.Remove(id)
	})
}

// Remove deletes this node's copy of a folder, read-only parts included.
func (f *Folders) Remove(id string) error {
	if os.RemoveAll(f.Path(id)) == nil {
		return nil
	}
	return errors.Join(f.walk(id, func(path string, info fs.FileInfo) error {
		if info.IsDir() {
			return os.Chmod(filepath.Join(f.Path(id), path), 0o700)
		}
		return nil
	}), os.RemoveAll(f.Path(id)))
}
