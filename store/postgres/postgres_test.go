package postgres

import (
	"context"
	"strings"
	"sync"
	"testing"

	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"

	"hubbub/store"
	"hubbub/store/storetest"
	"hubbub/testutil/pgtest"
)

// open returns a node, and a function that closes it before the test's end does.
func open(t testing.TB, url string) (*Store, func()) {
	t.Helper()
	s, err := Open(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	closeNode := sync.OnceFunc(func() {
		if err := s.Close(); err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(closeNode)
	return s, closeNode
}

func put(ctx context.Context, s store.Store, key string) error {
	return s.Commit(ctx, &store.Batch{Writes: map[string][]byte{key: []byte("1")}})
}

func TestConformance(t *testing.T) {
	storetest.Run(t, func(t *testing.T, test func(*testing.T, storetest.Subject)) {
		url := pgtest.Database(t)
		s, closeNode := open(t, url)
		test(t, storetest.Subject{Store: s, Reopen: func() store.Store {
			closeNode()
			s, _ := open(t, url)
			return s
		}})
	})
}

func TestNodesThatStartTogetherSetUpOnce(t *testing.T) {
	t.Parallel()
	url := pgtest.Database(t)
	var nodes sync.WaitGroup
	for range 3 {
		nodes.Go(func() {
			s, err := Open(t.Context(), url)
			if err == nil {
				err = s.Close()
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	nodes.Wait()
}

func TestNewerFormatIsRefusedUntouched(t *testing.T) {
	t.Parallel()
	url := pgtest.Database(t)
	_, closeNode := open(t, url)
	closeNode()
	pgtest.Exec(t, url, `UPDATE hubbub_format SET format = 99; DELETE FROM hubbub_lease; DELETE FROM river_migration`)

	if _, err := Open(t.Context(), url); err == nil || !strings.Contains(err.Error(), "format 99") {
		t.Errorf("got %v, want an error that names the format", err)
	}
	var written int
	if pgtest.Exec(t, url, `SELECT (SELECT count(*) FROM hubbub_lease) + (SELECT count(*) FROM river_migration)`, &written); written > 0 {
		t.Errorf("%d rows were written", written)
	}
}

func TestRiverBringsNoMigrationThatTheFormatLacks(t *testing.T) {
	riverVersions := map[int]int{1: 8}
	migrator, err := rivermigrate.New(riverpgxv5.New(nil), nil)
	if err != nil {
		t.Fatal(err)
	}
	if got := len(migrator.AllVersions()); got != riverVersions[format] {
		t.Errorf("River has %d migrations and format %d applies %d: add a format", got, format, riverVersions[format])
	}
}

func TestErrorsKeepThePasswordToThemselves(t *testing.T) {
	for _, url := range []string{"postgres://me:hunter2#/?@127.0.0.1:1/db", "postgres://me:hunter2@127.0.0.1:1/db?sslmode=hunter2"} {
		if _, err := Open(t.Context(), url); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v", url, err)
		}
	}
}
