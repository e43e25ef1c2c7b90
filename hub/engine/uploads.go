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

func (e *Engine) checkUpload(ctx context.Context, reference string, who guardrails.Person) error {
	var owner string
	if _, err := store.Begin(ctx, e.Store).Get(uploadPrefix+reference, &owner); err != nil || owner != who.ID {
		if !e.Gate.People.Serves(who.Via) {
			return errors.New("That needs a file. Upload one with POST /api/v2/files, and give its reference.")
		}
		return errors.New("That needs a file. Attach one to your message.")
	}
	return nil
}

func (e *Engine) uploadPath(r *run.Run, reference string) string {
	return filepath.Join(e.scratchOf(r.ID), reference)
}

// prepareScratch makes the run's folder, with its input files in it.
func (e *Engine) prepareScratch(ctx context.Context, r *run.Run, a *spec.Automation) error {
	if !a.UsesScratch {
		return nil
	}
	if _, err := os.Stat(e.scratchOf(r.ID)); err == nil && r.Calls > 1 && r.Lineage == nil {
		return nil
	}
	err := os.MkdirAll(e.scratchOf(r.ID), 0o700)
	for _, in := range a.Inputs {
		if in.Type == input.File && r.Inputs[in.Name] != nil {
			for _, leaf := range (data.Object{in.Name: r.Inputs[in.Name]}).Leaves() {
				err = cmp.Or(err, e.writeUpload(ctx, r, data.Text(leaf.Value)))
			}
		}
	}
	return err
}

func (e *Engine) writeUpload(ctx context.Context, r *run.Run, reference string) error {
	var content []byte
	if found, err := store.Begin(ctx, e.Store).Get(uploadPrefix+reference+"/content", &content); !found {
		return cmp.Or(err, errors.New("the file "+filepath.Base(reference)+" is no longer stored"))
	}
	path := e.uploadPath(r, reference)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, content, 0o600)
}
