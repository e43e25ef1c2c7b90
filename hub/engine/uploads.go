package engine

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"hubbub/guardrails"
	"hubbub/hub/action"
	"hubbub/hub/data"
	"hubbub/hub/input"
	"hubbub/hub/run"
	"hubbub/hub/spec"
	"hubbub/store"
)

// MaxUpload is the size limit of a file given as an input.
const MaxUpload = 32 << 20

const uploadPrefix = "upload/"

// Upload stores a file, and returns the reference that its owner alone can give
// as the value of a `file` input.
func (e *Engine) Upload(ctx context.Context, owner guardrails.Person, file action.File) (string, error) {
	name := strings.Map(func(r rune) rune {
		if r < ' ' || r == '/' || r == ',' {
			return '_'
		}
		return r
	}, strings.ToValidUTF8(file.Name[max(len(file.Name)-200, 0):], ""))
	reference := store.NewID() + "/" + cmp.Or(strings.TrimLeft(name, "."), "file")
	tx := store.Begin(ctx, e.Store)
	tx.Put(uploadPrefix+reference, owner.ID)
	tx.Put(uploadPrefix+reference+"/content", append([]byte{}, file.Content...))
	return reference, tx.Commit()
}

// findUpload also takes an upload's path in a run's folder, as a parent hands it to a child.
func (e *Engine) findUpload(ctx context.Context, text string, who guardrails.Person) (reference string, err error) {
	var owner string
	reference = filepath.Join(filepath.Base(filepath.Dir(text)), filepath.Base(text))
	if _, err := store.Begin(ctx, e.Store).Get(uploadPrefix+reference, &owner); err != nil || owner != who.ID {
		if !e.Gate.People.Serves(who.Via) {
			return "", errors.New("That needs a file. Upload one with POST /api/v2/files, and give its reference.")
		}
		return "", errors.New("That needs a file. Attach one to your message.")
	}
	return reference, nil
}

// createFolder makes the run's folder, which appears with all its input files in it or not at all.
func (e *Engine) createFolder(ctx context.Context, r *run.Run, a *spec.Automation) error {
	draft := e.folders.Path(r.ID) + ".new"
	defer os.RemoveAll(draft)
	err := os.MkdirAll(draft, 0o700)
	for _, in := range a.Inputs {
		if in.Type == input.File && r.Inputs[in.Name] != nil {
			for _, leaf := range (data.Object{in.Name: r.Inputs[in.Name]}).Leaves() {
				err = cmp.Or(err, e.writeUpload(ctx, draft, data.Text(leaf.Value)))
			}
		}
	}
	if err != nil {
		return err
	}
	return os.Rename(draft, e.folders.Path(r.ID))
}

func (e *Engine) writeUpload(ctx context.Context, folder, reference string) error {
	var content []byte
	if found, err := store.Begin(ctx, e.Store).Get(uploadPrefix+reference+"/content", &content); !found {
		return cmp.Or(err, errors.New("the file "+filepath.Base(reference)+" is no longer stored"))
	}
	path := filepath.Join(folder, reference)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, content, 0o600)
}
