package scoped

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"hubbub/guardrails"
	"hubbub/hub/action"
)

const maxPath = 1024

// scope is the folder of one call. A path is first resolved to one without
// links, and judged; it is then opened a name at a time, following no link, so
// that what is opened is what was judged.
type scope struct {
	denyList
	dir  string // absolute, without links
	root *os.Root
}

func openScope(call action.Call, protected []string) (*scope, error) {
	dir := call.Scratch
	if call.Scope != "" {
		dir = relativeTo(call.Dir, call.Scope)
	}
	if dir == "" {
		return nil, guardrails.Errorf(guardrails.Configuration, "There is no folder to work in: set agentFileScopeRoot.")
	}
	s := &scope{denyList: newDenyList(protected, call.Scratch), dir: followLinks(absolute(dir))}
	if s.denies(s.dir) {
		return nil, guardrails.Errorf(guardrails.Forbidden, "The scope %s is protected: set agentFileScopeRoot to another folder.", dir)
	}
	var err error
	if s.root, err = os.OpenRoot(s.dir); err != nil {
		return nil, guardrails.Errorf(guardrails.Configuration, "The scope %s cannot be opened: %v.", dir, cause(err))
	}
	return s, nil
}

func relativeTo(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// resolve returns where a path really leads, relative to the scope, or refuses it.
func (s *scope) resolve(path string) (string, error) {
	if len(path) > maxPath || strings.ContainsRune(path, 0) {
		return "", guardrails.Errorf(guardrails.Validation, "A path has at most %d bytes, and no NUL.", maxPath)
	}
	rel, inside := within(s.dir, followLinks(relativeTo(s.dir, path)))
	if !inside {
		return "", guardrails.Errorf(guardrails.Forbidden, "%s leads outside the scope. Give a path within %s.", path, s.dir)
	}
	// The name counts too: .ssh may be a link to a folder that is called something else.
	named, _ := within(s.dir, relativeTo(s.dir, path))
	if s.hides(rel) || filepath.IsLocal(named) && s.hides(named) {
		return "", guardrails.Errorf(guardrails.Forbidden,
			"%s is protected: credentials, system folders and hubbub's own files are closed in every scope. Go on without it.", path)
	}
	return rel, nil
}

func (s *scope) hides(rel string) bool { return s.denies(filepath.Join(s.dir, rel)) }

// openFolder opens a resolved path, making what is missing if create is set.
func (s *scope) openFolder(rel string, create bool) (*os.Root, error) {
	folder, err := s.root.OpenRoot(".")
	for name := range strings.SplitSeq(rel, "/") {
		if err != nil {
			break
		}
		parent := folder
		if create {
			err = parent.Mkdir(name, 0o755)
		}
		if err == nil || errors.Is(err, fs.ErrExist) {
			folder, err = enter(parent, name)
		}
		parent.Close()
	}
	return folder, err
}

var (
	errLink    = errors.New("it goes through a link that is broken, or it changed during the call")
	errSpecial = errors.New("it is a device, a pipe or a socket, not a file")
)

// enter opens a folder directly within parent.
func enter(parent *os.Root, name string) (*os.Root, error) {
	seen, err := parent.Lstat(name)
	if err = cmp.Or(err, expect(seen, fs.ModeDir)); err != nil {
		return nil, err
	}
	folder, err := parent.OpenRoot(name)
	if err != nil {
		return nil, openError(err)
	}
	if opened, err := folder.Stat("."); err != nil || !os.SameFile(seen, opened) {
		folder.Close()
		return nil, errLink
	}
	return folder, nil
}

// openFile opens a regular file directly within folder.
func openFile(folder *os.Root, name string) (*os.File, error) {
	seen, err := folder.Lstat(name)
	if err = cmp.Or(err, expect(seen, 0)); err != nil {
		return nil, err
	}
	file, err := folder.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0) // a pipe put in its place would block
	if err != nil {
		return nil, openError(err)
	}
	if opened, err := file.Stat(); err != nil || !os.SameFile(seen, opened) {
		file.Close()
		return nil, errLink
	}
	return file, nil
}

// openError recognises os.Root's refusal of a link, which has no error number.
func openError(err error) error {
	if _, ordinary := errors.AsType[syscall.Errno](err); ordinary {
		return err
	}
	return errLink
}

// expect refuses an entry of another type. A missing one passes.
func expect(info fs.FileInfo, want fs.FileMode) error {
	switch {
	case info == nil || info.Mode().Type() == want:
		return nil
	case info.Mode().Type() == fs.ModeSymlink:
		return errLink
	case info.IsDir():
		return syscall.EISDIR
	case want.IsDir():
		return syscall.ENOTDIR
	}
	return errSpecial
}

// explain words a failure to use a path.
func explain(path string, err error) error {
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return guardrails.Errorf(guardrails.NotFound, "%s does not exist. file.list shows what does.", path)
	case errors.Is(err, errLink), errors.Is(err, fs.ErrPermission):
		return guardrails.Errorf(guardrails.Forbidden, "%s is refused: %v.", path, cause(err))
	}
	return guardrails.Errorf(guardrails.Validation, "%s cannot be used: %v.", path, cause(err))
}

// cause drops the system call and the partial path from an error.
func cause(err error) error { return cmp.Or(errors.Unwrap(err), err) }
