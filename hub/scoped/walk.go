package scoped

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"hubbub/hub/action"
	"hubbub/hub/data"
)

const (
	maxVisits  = 100_000
	maxEntries = 1000
)

// unwalked folders are entered only when a call starts in them.
var unwalked = []string{".git", "node_modules"}

// entry is a name that a walk has found.
type entry struct {
	fs.DirEntry
	folder *os.Root
	path   string // relative to the scope
}

// walker visits in order what the deny-list does not hide, and follows no link.
type walker struct {
	scope     *scope
	recursive bool
	visit     func(entry) (more bool)

	visits  int
	stopped bool // before the end
}

// walk visits a file, or what is in a folder.
func (w *walker) walk(ctx context.Context, path string) error {
	rel, err := w.scope.resolve(path)
	if err != nil {
		return err
	}
	parent, err := w.scope.openFolder(filepath.Dir(rel), false)
	if err != nil {
		return explain(path, err)
	}
	defer parent.Close()
	info, err := parent.Lstat(filepath.Base(rel))
	switch {
	case err != nil:
	case info.Mode().IsRegular():
		w.stopped = !w.visit(entry{fs.FileInfoToDirEntry(info), parent, rel})
	default:
		err = w.descend(ctx, parent, rel)
	}
	if err != nil {
		return explain(path, err)
	}
	return ctx.Err()
}

func (w *walker) descend(ctx context.Context, parent *os.Root, rel string) error {
	folder, err := enter(parent, filepath.Base(rel))
	if err != nil {
		return err
	}
	defer folder.Close()
	names, err := readFolder(folder)
	for _, name := range names {
		found := entry{name, folder, filepath.Join(rel, name.Name())}
		if w.scope.hides(found.path) {
			continue
		}
		w.visits++
		if w.stopped = w.stopped || w.visits > maxVisits || ctx.Err() != nil || !w.visit(found); w.stopped {
			break
		}
		if w.recursive && found.IsDir() && !slices.Contains(unwalked, found.Name()) {
			_ = w.descend(ctx, folder, found.path) // one unreadable folder does not spoil the rest
		}
	}
	return err
}

func readFolder(folder *os.Root) ([]fs.DirEntry, error) {
	file, err := folder.Open(".")
	if err != nil {
		return nil, err
	}
	defer file.Close()
	names, err := file.ReadDir(maxVisits + 1)
	if errors.Is(err, io.EOF) {
		return nil, nil
	}
	slices.SortFunc(names, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return names, err
}

var listDescription = action.Description{
	Summary: "List the files in the working folder. A folder's path ends in a slash.",
	Family:  "file",
	Params: []action.Param{
		{Name: "path", About: "The folder to list; the working folder by default."},
		{Name: "recursive", Kind: action.Boolean, About: "Also list what is in its folders."},
	},
	Outputs:  []string{"entries", "truncated"},
	Gist:     "entries",
	Risk:     action.Read.Always,
	Harmless: true,
}

func list(ctx context.Context, s *scope, call action.Call) (data.Object, error) {
	entries := []any{}
	w := walker{scope: s, recursive: call.With["recursive"] == true, visit: func(found entry) bool {
		if len(entries) == maxEntries {
			return false
		}
		if found.IsDir() {
			found.path += "/"
		}
		entries = append(entries, found.path)
		return true
	}}
	if err := w.walk(ctx, cmp.Or(call.Text("path"), ".")); err != nil {
		return nil, err
	}
	return data.Object{"entries": entries, "truncated": w.stopped}, nil
}
