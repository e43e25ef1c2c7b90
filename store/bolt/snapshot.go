package bolt

import (
	"errors"
	"fmt"
	"io"
	"time"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

// ErrHeld means that a running hubbub has the file.
var ErrHeld = errors.New("held by another hubbub")

// Snapshot writes the store as it is at one moment, as a file that Open reads.
// Commits go on meanwhile, unless the file has to be mapped anew: so w should be quick.
func (s *Store) Snapshot(w io.Writer) error { return snapshot(s.db, w) }

// SnapshotFile is Snapshot for a store that is not open. It changes nothing at path.
func SnapshotFile(path string, w io.Writer) error {
	db, err := bbolt.Open(path, 0o600, &bbolt.Options{ReadOnly: true, Timeout: 100 * time.Millisecond})
	if errors.Is(err, bolterrors.ErrTimeout) {
		err = ErrHeld
	}
	if err != nil {
		return fmt.Errorf("open the store %s: %w", path, err)
	}
	return errors.Join(snapshot(db, w), db.Close())
}

func snapshot(db *bbolt.DB, w io.Writer) error {
	return db.View(func(tx *bbolt.Tx) error {
		_, err := tx.WriteTo(w)
		return err
	})
}
