// Package pgtest gives tests a real PostgreSQL. Where there is none they are
// skipped, unless HUBBUB_REQUIRE_POSTGRES is set.
package pgtest

import (
	"context"
	"crypto/rand"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
)

// Database returns the URL of an empty database that lasts as long as the test. It
// is on the server that HUBBUB_TEST_POSTGRES names, or else on one of its own.
func Database(t testing.TB) string {
	t.Helper()
	server := os.Getenv("HUBBUB_TEST_POSTGRES")
	if server == "" {
		return NewServer(t).URL
	}
	address, err := url.Parse(server)
	if err != nil {
		t.Fatalf("HUBBUB_TEST_POSTGRES must be a URL: %v", err)
	}
	name := "hubbub_test_" + strings.ToLower(rand.Text())
	Exec(t, server, "CREATE DATABASE "+name)
	t.Cleanup(func() { Exec(t, server, "DROP DATABASE "+name+" WITH (FORCE)") })
	address.Path = name
	return address.String()
}

// Exec runs SQL on a connection of its own, and scans its one row if into is given.
func Exec(t testing.TB, database, sql string, into ...any) {
	t.Helper()
	ctx := context.WithoutCancel(t.Context()) // it also serves in cleanups
	conn, err := pgx.Connect(ctx, database)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(ctx)
	if into == nil {
		_, err = conn.Exec(ctx, sql)
	} else {
		err = conn.QueryRow(ctx, sql).Scan(into...)
	}
	if err != nil {
		t.Fatalf("%s: %v", sql, err)
	}
}
