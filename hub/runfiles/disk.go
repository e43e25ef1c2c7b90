package runfiles

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

const chunkSize = 1 << 20

// walk visits a folder as ".", and then all that is in it. It follows no link,
// and passes over what vanishes meanwhile.
func (f *Folders) walk(id string, visit func(path string, info fs.FileInfo) error) error {
	return filepath.WalkDir(f.Path(id), func(path string, found fs.DirEntry, err error) error {
		var info fs.FileInfo
		if err == nil {
			info, err = found.Info()
		}
		if err == nil {
			path, _ = filepath.Rel(f.Path(id), path) // it lies within
			err = visit(path, info)
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return err
	})
}

// carried is false of sockets, pipes and devices, which mean nothing on another machine.
func carried(mode fs.FileMode) bool { return mode.Type()&^(fs.ModeDir|fs.ModeSymlink) == 0 }

// A stamp changes whenever a file does. Unlike the time of modification, a program cannot set it.
type stamp struct {
	inode         uint64
	size, changed int64
	path          string
}

func stampOf(path string, info fs.FileInfo) stamp {
	stat := info.Sys().(*syscall.Stat_t)
	return stamp{stat.Ino, info.Size(), changeTime(stat), path}
}

// settled reports whether a further change would show, on a file system with a coarse clock.
func (s stamp) settled() bool { return time.Since(time.Unix(0, s.changed)) > 2*time.Second }

// chunks returns the digests of a file's chunks. It reads the file, and shows
// them to each, unless it knows them from before and they satisfy enough.
func (f *Folders) chunks(root *os.Root, path string, info fs.FileInfo, enough func([]string) bool, each func(digest string, chunk []byte) error) ([]string, error) {
	stamp := stampOf(filepath.Join(root.Name(), path), info)
	if digests, ok := f.digests.Get(stamp); ok && enough(digests) {
		return digests, nil
	}
	settled := stamp.settled()
	file, err := root.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0) // it may have become a pipe
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var digests []string
	chunk := bytes.NewBuffer(make([]byte, 0, min(info.Size(), chunkSize)+bytes.MinRead))
	for left := info.Size(); left > 0; left -= chunkSize {
		chunk.Reset()
		if _, err := chunk.ReadFrom(io.LimitReader(file, min(left, chunkSize))); err != nil || chunk.Len() == 0 {
			return digests, err
		}
		sum := sha256.Sum256(chunk.Bytes())
		digests = append(digests, hex.EncodeToString(sum[:]))
		if err := each(digests[len(digests)-1], chunk.Bytes()); err != nil {
			return nil, err
		}
	}
	if settled {
		f.digests.Add(stamp, digests)
	}
	return digests, nil
}
