package actions

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"hubbub/agent/llm"
	"hubbub/guardrails"
	"hubbub/hub/action"
)

const (
	maxFiles = 16
	// maxFileBytes is for all of a step's files. As base64 they still fit Anthropic's 32 MB.
	maxFileBytes = 20 << 20
)

// readFiles reads a list of paths in the run's folder. It skips an empty one, which an optional input leaves.
func readFiles(call action.Call, list, kinds string, suits func(llm.File) bool) ([]llm.File, error) {
	paths := slices.DeleteFunc(call.List(list), func(path string) bool { return strings.TrimSpace(path) == "" })
	if len(paths) > maxFiles {
		return nil, invalid(fmt.Errorf("%s lists %d files, and the limit is %d", list, len(paths), maxFiles))
	}
	var files []llm.File
	room := maxFileBytes
	for _, path := range paths {
		content, err := readWithin(call.Scratch, path, room)
		if err != nil {
			return nil, guardrails.Errorf(guardrails.Validation, "In %s: %s cannot be read from run.dir: %v.", list, path, err)
		}
		file, ok := llm.NewFile(filepath.Base(path), content)
		if !ok || !suits(file) {
			return nil, guardrails.Errorf(guardrails.Validation, "In %s: %s is not a %s file. Convert it to one.", list, file.Name, kinds)
		}
		files, room = append(files, file), room-len(content)
	}
	return files, nil
}

func readWithin(dir, path string, limit int) ([]byte, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	if relative, err := filepath.Rel(dir, path); err == nil && filepath.IsAbs(path) {
		path = relative
	}
	info, err := root.Stat(path)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, failure.Err
	}
	if err != nil || !info.Mode().IsRegular() { // opening a pipe would never return
		return nil, errors.New("it is not a file")
	}
	file, err := root.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, int64(limit)+1))
	if len(content) > limit {
		return nil, fmt.Errorf("the files of one step may hold %d MiB in all", maxFileBytes>>20)
	}
	return content, err
}

func writeWithin(dir, name string, content []byte) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	return root.WriteFile(name, content, 0o600)
}
