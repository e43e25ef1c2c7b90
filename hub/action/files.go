package action

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Files reads the files in the run's folder that an argument lists, which may hold
// limit bytes in all. It skips an empty path, which an optional input leaves.
func (c Call) Files(name string, limit int) (files []File, err error) {
	room := limit
	for _, path := range c.List(name) {
		if strings.TrimSpace(path) == "" {
			continue
		}
		content, err := readWithin(c.Scratch, path, room+1)
		if room -= len(content); room < 0 {
			err = fmt.Errorf("the files of one step may hold %d MiB in all", limit>>20)
		}
		if failure, ok := errors.AsType[*fs.PathError](err); ok {
			err = failure.Err
		}
		if err != nil {
			return nil, fmt.Errorf("%s cannot be read from run.dir: %w", path, err)
		}
		files = append(files, File{Name: filepath.Base(path), Content: content})
	}
	return files, nil
}

func readWithin(dir, path string, most int) ([]byte, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	if relative, err := filepath.Rel(dir, path); err == nil && filepath.IsAbs(path) {
		path = relative
	}
	if info, err := root.Stat(path); err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() { // opening a pipe would never return
		return nil, errors.New("it is not a file")
	}
	file, err := root.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, int64(most)))
}
