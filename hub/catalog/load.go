package catalog

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"hubbub/hub/spec"
	"hubbub/hub/yamlfile"
)

// Load reads every automation under dir. It passes over files and folders whose
// names start with . or _, which is where scripts can keep their own YAML and JSON,
// or with the ~ of an editor's lock file.
func Load(dir string, world spec.World) (*Catalog, yamlfile.Faults) {
	paths, err := find(dir)
	if err != nil {
		return New(nil), yamlfile.Faults{{File: dir, Message: "cannot read the automations folder: " + err.Error()}}
	}
	parsed, faults := make([]*spec.Automation, len(paths)), make([]yamlfile.Faults, len(paths))
	var readers errgroup.Group
	readers.SetLimit(runtime.GOMAXPROCS(0))
	for i, path := range paths {
		readers.Go(func() error {
			source, err := read(path)
			if err != nil {
				faults[i] = yamlfile.Faults{{File: path, Message: err.Error()}}
			} else {
				parsed[i], faults[i] = spec.Parse(source, path, world)
			}
			return nil
		})
	}
	_ = readers.Wait() // each reports through faults

	var good []*spec.Automation
	owners, titles := map[string]string{}, map[[3]string]string{}
	for i, a := range parsed {
		if a == nil {
			continue
		}
		if first, taken := owners[strings.ToLower(a.ID)]; taken {
			faults[i] = append(faults[i], yamlfile.Fault{File: paths[i], Message: "it has the same id as " + first + ": rename one"})
		}
		title := [3]string{a.Workspace, a.Collection, a.Name}
		if other := titles[title]; other != "" && a.Name != "" {
			faults[i] = append(faults[i], yamlfile.Fault{File: paths[i], Warning: true,
				Message: "it has the same name as " + other + ", and both are in use: start a backup's file name with _"})
		}
		titles[title] = paths[i]
		if owners[strings.ToLower(a.ID)] = paths[i]; faults[i].Err() == nil {
			good = append(good, a)
		}
	}
	loaded, all := New(good), slices.Concat(faults...)
	if all.Err() == nil { // or a child that has a fault would be called missing too
		all = append(all, loaded.checkChildren(world)...)
	}
	return loaded, all
}

func find(dir string) (paths []string, err error) {
	err = fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == "." {
			return err
		}
		switch hidden := strings.ContainsAny(entry.Name()[:1], "._~"); {
		case hidden && entry.IsDir():
			return fs.SkipDir
		case !hidden && !entry.IsDir() && slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(path))):
			paths = append(paths, filepath.Join(dir, path))
		}
		return nil
	})
	return paths, err
}

func read(path string) (source spec.Source, err error) {
	if source.Path, err = filepath.Abs(path); err != nil {
		return source, err
	}
	file, err := os.Open(path)
	if err != nil {
		return source, err
	}
	defer file.Close()
	source.Text, err = io.ReadAll(io.LimitReader(file, yamlfile.MaxBytes+1))
	return source, err
}
