package scoped

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"hubbub/guardrails"
	"hubbub/hub/action"
	"hubbub/hub/data"
)

const (
	maxRead  = 1 << 20
	maxWrite = 8 << 20
)

var filePath = action.Param{Name: "path", Required: true, About: "The file, relative to the working folder or absolute within it."}

var readDescription = action.Description{
	Summary:  "Read a text file in the working folder.",
	Family:   "file",
	Params:   []action.Param{filePath},
	Outputs:  []string{"content", "truncated"},
	Gist:     "content",
	Risk:     action.Read.Always,
	Harmless: true,
}

func read(_ context.Context, s *scope, call action.Call) (data.Object, error) {
	path := call.Text("path")
	rel, err := s.resolve(path)
	if err != nil {
		return nil, err
	}
	folder, err := s.openFolder(filepath.Dir(rel), false)
	if err != nil {
		return nil, explain(path, err)
	}
	defer folder.Close()
	text, err := readStart(folder, filepath.Base(rel))
	if err != nil {
		return nil, explain(path, err)
	}
	content, truncated := clip(text, maxRead)
	if !utf8.ValidString(content) {
		return nil, explain(path, errNotText) // mended and written back, it would be damaged
	}
	return data.Object{"content": content, "truncated": truncated}, nil
}

var errNotText = errors.New("it is not UTF-8 text")

// readStart returns a text file, or one byte more than maxRead of it.
func readStart(folder *os.Root, name string) (string, error) {
	file, err := openFile(folder, name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	start, err := io.ReadAll(io.LimitReader(file, maxRead+1))
	text := string(start)
	if strings.ContainsRune(text, 0) {
		return "", errNotText
	}
	return text, err
}

// clip cuts text that passes the limit, between characters, and marks the cut.
func clip(text string, limit int) (string, bool) {
	if len(text) <= limit {
		return text, false
	}
	for limit > 0 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return text[:limit] + " [… the rest is left out]", true
}

var writeDescription = action.Description{
	Summary: "Create or replace a text file in the working folder, making its folders as needed.",
	Family:  "file",
	Params:  []action.Param{filePath, {Name: "content", Required: true, About: "All that the file is to hold."}},
	Outputs: []string{"file"},
	Gist:    "file",
	Risk:    action.Destructive.Always,
}

func write(_ context.Context, s *scope, call action.Call) (data.Object, error) {
	path, content := call.Text("path"), call.Text("content")
	rel, err := s.resolve(path)
	if err != nil {
		return nil, err
	}
	file := filepath.Join(s.dir, rel)
	switch {
	case insideGit(file) || insideGit(path):
		return nil, guardrails.Errorf(guardrails.Forbidden, "%s is inside .git, which only the git tool may change.", path)
	case strings.HasSuffix(path, "/"):
		return nil, guardrails.Errorf(guardrails.Validation, "%s is a folder's path. Add the name of the file.", path)
	case len(content) > maxWrite:
		return nil, guardrails.Errorf(guardrails.Validation, "content has %d bytes, and a file may have at most %d.", len(content), maxWrite)
	}
	folder, err := s.openFolder(filepath.Dir(rel), true)
	if err != nil {
		return nil, explain(path, err)
	}
	defer folder.Close()
	if err := replace(folder, filepath.Base(rel), content); err != nil {
		return nil, explain(path, err)
	}
	return data.Object{"file": file}, nil
}

// replace renames a new file over the old, so it never writes through a link
// and never leaves half a file.
func replace(folder *os.Root, name, content string) error {
	old, err := folder.Lstat(name)
	if err = cmp.Or(err, expect(old, 0)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	draft := ".hubbub-" + rand.Text()
	file, err := folder.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	defer func() { _ = folder.Remove(draft) }() // already gone if all went well
	defer file.Close()
	if old != nil {
		if err := file.Chmod(old.Mode().Perm()); err != nil {
			return err
		}
	}
	_, err = file.WriteString(content)
	if err = cmp.Or(err, file.Sync()); err != nil {
		return err
	}
	return folder.Rename(draft, name)
}
