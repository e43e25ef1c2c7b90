package bolt

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"

	"go.etcd.io/bbolt"

	"hubbub/store"
	"hubbub/store/storetest"
)

func open(t testing.TB, path string) *Store {
	t.Helper()
	s, err := Open(path)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestConformance(t *testing.T) {
	storetest.Run(t, func(t *testing.T, test func(*testing.T, storetest.Subject)) {
		synctest.Test(t, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "data", "hubbub.db")
			s := open(t, path)
			t.Cleanup(func() { s.Close() })
			test(t, storetest.Subject{Store: s, Reopen: func() store.Store {
				s.Close()
				s = open(t, path)
				return s
			}})
		})
	})
}

func TestNewerFormatIsRefusedUntouched(t *testing.T) {
	path := filepath.Join(t.TempDir(), "hubbub.db")
	s := open(t, path)
	if err := s.db.Update(func(tx *bbolt.Tx) error { return tx.Bucket(metaBucket).Put([]byte("format"), []byte("99")) }); err != nil {
		t.Fatal(err)
	}
	s.Close()
	before, _ := os.ReadFile(path)

	if _, err := Open(path); err == nil || !strings.Contains(err.Error(), "format 99") {
		t.Errorf("got %v, want an error that names the format", err)
	}
	if after, _ := os.ReadFile(path); !bytes.Equal(before, after) {
		t.Error("the file was changed")
	}
}

func TestSecondProcessIsTurnedAway(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "hubbub.db")
		defer open(t, path).Close()
		if _, err := Open(path); err == nil || !strings.Contains(err.Error(), "another hubbub") {
			t.Errorf("got %v, want an error that names the other process", err)
		}
	})
}

func BenchmarkCommit(b *testing.B) {
	s := open(b, filepath.Join(b.TempDir(), "hubbub.db"))
	defer s.Close()
	commit := func() {
		if err := s.Commit(b.Context(), &store.Batch{Writes: map[string][]byte{store.NewID(): make([]byte, 500)}}); err != nil {
			b.Error(err)
		}
	}
	b.Run("one writer", func(b *testing.B) {
		for b.Loop() {
			commit()
		}
	})
	b.Run("many writers", func(b *testing.B) {
		b.SetParallelism(32)
		b.RunParallel(func(pb *testing.PB) {
			for pb.Next() {
				commit()
			}
		})
	})
}
