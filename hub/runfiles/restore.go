package runfiles

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"hubbub/store"
)

// Restore makes this node's copy of a folder the same as the stored one, and
// touches only what differs. If none is stored, it leaves none.
func (f *Folders) Restore(ctx context.Context, id string) error {
	defer f.lock(id)()
	var m manifest
	stored, err := store.Begin(ctx, f.store).Get(manifestKey(id), &m)
	if err != nil {
		return err
	} else if !stored {
		return f.Remove(id)
	}
	if info, err := os.Lstat(f.Path(id)); err == nil && !info.IsDir() {
		if err := f.Remove(id); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(f.Path(id), 0o700); err != nil {
		return err
	}
	root, err := os.OpenRoot(f.Path(id))
	if err != nil {
		return err
	}
	defer root.Close()
	for i, e := range m.Entries {
		if rest, within := strings.CutPrefix(string(e.Target), m.Home); within && (rest == "" || rest[0] == '/') {
			m.Entries[i].Target = []byte(f.Path(id) + rest)
		}
	}
	kept, err := f.prune(root, id, m)
	if err != nil {
		return err
	}
	for _, e := range m.Entries {
		if kept[string(e.Path)] == nil {
			if err := f.create(ctx, root, id, e); err != nil {
				return err
			}
		}
	}
	for _, e := range slices.Backward(m.Entries) { // a folder may be closed once its contents are done
		if err := e.finish(root, kept[string(e.Path)]); err != nil {
			return err
		}
	}
	return nil
}

// prune removes what differs from the manifest, and returns the rest. It leaves every folder writable.
func (f *Folders) prune(root *os.Root, id string, m manifest) (kept map[string]fs.FileInfo, err error) {
	wanted := make(map[string]entry, len(m.Entries))
	for _, e := range m.Entries {
		wanted[string(e.Path)] = e
	}
	kept = make(map[string]fs.FileInfo, len(m.Entries))
	var stale []string
	err = f.walk(id, func(path string, info fs.FileInfo) (err error) {
		if info.IsDir() && info.Mode()&0o700 != 0o700 {
			if err := root.Chmod(path, 0o700); err != nil {
				return err
			}
			if info, err = root.Lstat(path); err != nil {
				return err
			}
		}
		if e, listed := wanted[path]; listed && f.matches(root, e, info) {
			kept[path] = info
		} else if path != "." && (listed || carried(info.Mode())) {
			stale = append(stale, path)
		}
		return nil
	})
	for _, path := range slices.Backward(stale) {
		err = errors.Join(err, root.RemoveAll(path))
	}
	return kept, err
}

func (f *Folders) matches(root *os.Root, e entry, info fs.FileInfo) bool {
	switch path := string(e.Path); {
	case info.Mode().Type() != e.Mode.Type():
		return false
	case info.IsDir():
		return true
	case info.Mode().IsRegular():
		digests, err := f.chunks(root, path, info, func([]string) bool { return true }, func(string, []byte) error { return nil })
		return err == nil && slices.Equal(digests, e.Chunks)
	default:
		target, err := root.Readlink(path)
		return err == nil && target == string(e.Target)
	}
}

func (f *Folders) create(ctx context.Context, root *os.Root, id string, e entry) (err error) {
	path := string(e.Path)
	switch e.Mode.Type() {
	case fs.ModeDir:
		return root.Mkdir(path, 0o700)
	case fs.ModeSymlink:
		return root.Symlink(string(e.Target), path)
	}
	file, err := root.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	for _, digest := range e.Chunks {
		chunk, err := f.store.Get(ctx, chunkKey(id, digest))
		if err != nil {
			return err
		} else if chunk.Version == 0 {
			return fmt.Errorf("the file %s is no longer stored", path)
		}
		if _, err := file.Write(chunk.Value); err != nil {
			return err
		}
	}
	return nil
}

// finish sets the mode and the time of what is new, or has others than it should.
func (e entry) finish(root *os.Root, has fs.FileInfo) (err error) {
	if e.Mode.Type() != fs.ModeSymlink && (has == nil || has.Mode() != e.Mode) {
		err = root.Chmod(string(e.Path), e.Mode)
	}
	if err == nil && e.Mode.IsRegular() && (has == nil || has.ModTime().UnixNano() != e.Modified) {
		err = root.Chtimes(string(e.Path), time.Time{}, time.Unix(0, e.Modified))
	}
	return err
}
