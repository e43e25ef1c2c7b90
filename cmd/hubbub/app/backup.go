package app

import (
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"hubbub/guardrails"
	"hubbub/hub/audit"
	"hubbub/hub/engine"
	"hubbub/hub/people"
	"hubbub/hub/wire"
	"hubbub/store"
)

const backedUp audit.Event = "backed_up"

// ErrBackupElsewhere is the answer to a backup of PostgreSQL.
var ErrBackupElsewhere = guardrails.Errorf(guardrails.Configuration, "The store is in PostgreSQL: back it up with pg_dump, or with the database's own backups.")

// snapshotter is a store that can copy itself.
type snapshotter interface{ Snapshot(io.Writer) error }

func (a *App) serveBackup(w http.ResponseWriter, r *http.Request) {
	who, ok := wire.Authenticate(w, r, "token", a.hub.People.ByToken)
	if !ok {
		return
	}
	file, err := a.snapshot(r.Context(), engine.Caller{Person: who, Where: "rest"})
	if err != nil {
		status := http.StatusInternalServerError
		if guardrails.IsType(err, guardrails.Forbidden) {
			status = http.StatusForbidden
		}
		wire.Write(w, status, wire.NewFailure(a.hub.Masker, r.Pattern, err))
		return
	}
	defer file.Close()
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("Content-Type", "application/octet-stream")
	r.Header.Del("Range") // parts of different snapshots do not fit together
	http.ServeContent(w, r, "", time.Time{}, file)
}

// snapshot copies the store for an admin. It goes to a file without a name first,
// so that a slow download cannot hold the store up.
func (a *App) snapshot(ctx context.Context, by engine.Caller) (*os.File, error) {
	entry := by.Sign(audit.Entry{Event: backedUp})
	admin, err := a.hub.People.Among(ctx, by.Person, []string{people.Admins}, people.Fresh)
	if err == nil && (!admin || by.Only != nil) {
		err = guardrails.Errorf(guardrails.Forbidden, "Only admins can take a backup.")
	}
	if err != nil {
		return nil, a.hub.Audit.Refusal(ctx, entry, err)
	}
	source, ok := a.hub.Store.(snapshotter)
	if !ok {
		return nil, ErrBackupElsewhere
	}
	file, err := os.CreateTemp(filepath.Dir(a.setup.Store), ".backup-*")
	if err != nil {
		return nil, err
	}
	if err = errors.Join(os.Remove(file.Name()), source.Snapshot(file)); err == nil {
		tx := store.Begin(ctx, a.hub.Store)
		a.hub.Audit.Add(tx, entry)
		err = tx.Commit()
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// WriteWhole leaves at path all that fill writes, for its owner alone, or else what was there.
func WriteWhole(path string, fill func(io.Writer) error) error {
	folder, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer folder.Close()
	draft, err := os.CreateTemp(folder.Name(), "."+filepath.Base(path)+"-*")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	if err := errors.Join(fill(draft), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	if err := os.Rename(draft.Name(), path); err != nil {
		return err
	}
	return folder.Sync()
}
