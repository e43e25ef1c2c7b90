package runfiles

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"reflect"
	"slices"

	"hubbub/guardrails"
	"hubbub/store"
)

// The most that one commit holds. They bound a save's memory, and let small files share a commit.
const (
	batchSize   = 2 * chunkSize
	batchChunks = 64
)

// Save stores a run's folder as it is now. A fault of the folder's is a
// *guardrails.Error, and leaves the stored one as it was. Any other is the store's.
func (f *Folders) Save(ctx context.Context, id string) error {
	defer f.lock(id)()
	stored, err := f.storedChunks(ctx, id)
	if err != nil {
		return err
	}
	up := &upload{store: f.store, id: id, stored: stored, writes: map[string][]byte{}}
	now, err := f.describe(ctx, up)
	if fault, ok := errors.AsType[*fs.PathError](err); ok {
		return guardrails.Errorf(guardrails.Validation, "The files in run.dir cannot be stored for the other nodes: %v.", fault)
	} else if err != nil {
		return err
	}
	if err := up.flush(ctx); err != nil {
		return err
	}
	for _, e := range now.Entries {
		for _, digest := range e.Chunks {
			delete(stored, digest)
		}
	}
	tx := store.Begin(ctx, f.store)
	var before manifest
	if _, err := tx.Get(manifestKey(id), &before); err != nil {
		return err
	}
	if !reflect.DeepEqual(before, now) {
		tx.Put(manifestKey(id), now)
	}
	if err := tx.Commit(); err != nil {
		return err
	}
	return f.deleteChunks(ctx, id, stored)
}

type found struct {
	path string
	info fs.FileInfo
}

// list refuses a folder that is past the limits, before any of it is read.
func (f *Folders) list(id string) (all []found, err error) {
	const advice = "which is the most that a run can take from node to node. Delete what later steps do not need, or work in a folder from mktemp -d."
	var size int64
	err = f.walk(id, func(path string, info fs.FileInfo) error {
		if path == "." || !carried(info.Mode()) {
			return nil
		}
		if all = append(all, found{path, info}); len(all) > MaxEntries {
			return guardrails.Errorf(guardrails.BudgetExceeded, "run.dir holds more than %d files and folders, %s", MaxEntries, advice)
		}
		if info.Mode().IsRegular() {
			size += info.Size()
		}
		if size > MaxBytes {
			return guardrails.Errorf(guardrails.BudgetExceeded, "run.dir holds more than %d GiB, %s", MaxBytes>>30, advice)
		}
		return nil
	})
	return all, err
}

// describe returns the folder's manifest, and uploads the chunks that the store lacks.
func (f *Folders) describe(ctx context.Context, up *upload) (manifest, error) {
	m := manifest{Home: f.Path(up.id)}
	all, err := f.list(up.id)
	if err != nil || len(all) == 0 {
		return m, err
	}
	root, err := os.OpenRoot(m.Home)
	if err != nil {
		return m, err
	}
	defer root.Close()
	for _, file := range all {
		e := entry{Path: []byte(file.path), Mode: file.info.Mode()}
		var err error
		switch e.Mode.Type() {
		case fs.ModeDir:
		case fs.ModeSymlink:
			var target string
			target, err = root.Readlink(file.path)
			e.Target = []byte(target)
		default:
			e.Modified = file.info.ModTime().UnixNano()
			e.Chunks, err = f.chunks(root, file.path, file.info, up.has, func(digest string, chunk []byte) error { return up.add(ctx, digest, chunk) })
		}
		if err == nil {
			m.Entries = append(m.Entries, e)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return m, err
		}
	}
	return m, nil
}

// An upload gathers one run's new chunks into commits.
type upload struct {
	store  store.Store
	id     string
	stored map[string]bool
	writes map[string][]byte
	size   int
}

func (u *upload) has(digests []string) bool {
	return !slices.ContainsFunc(digests, func(digest string) bool { return !u.stored[digest] })
}

func (u *upload) add(ctx context.Context, digest string, chunk []byte) error {
	if u.stored[digest] {
		return nil
	}
	u.stored[digest] = true
	u.writes[chunkKey(u.id, digest)], u.writes[markKey(u.id, digest)] = bytes.Clone(chunk), []byte("0")
	if u.size += len(chunk); u.size < batchSize && len(u.writes) < 2*batchChunks {
		return nil
	}
	return u.flush(ctx)
}

func (u *upload) flush(ctx context.Context) error {
	if len(u.writes) == 0 {
		return nil
	}
	batch := &store.Batch{Writes: u.writes}
	u.writes, u.size = map[string][]byte{}, 0
	return u.store.Commit(ctx, batch)
}

func (f *Folders) storedChunks(ctx context.Context, id string) (map[string]bool, error) {
	marks, err := f.store.Scan(ctx, store.Range{Prefix: markKey(id, "")})
	digests := make(map[string]bool, len(marks))
	for _, mark := range marks {
		digests[store.LastPart(mark.Key)] = true
	}
	return digests, err
}

// deleteChunks commits as it goes, as a database locks only so many keys at once.
func (f *Folders) deleteChunks(ctx context.Context, id string, digests map[string]bool) error {
	for some := range slices.Chunk(slices.Collect(maps.Keys(digests)), batchChunks) {
		tx := store.Begin(ctx, f.store)
		for _, digest := range some {
			tx.Delete(chunkKey(id, digest))
			tx.Delete(markKey(id, digest))
		}
		if err := tx.Commit(); err != nil {
			return err
		}
	}
	return nil
}
