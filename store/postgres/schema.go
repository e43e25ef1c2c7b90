package postgres

import (
	"context"
	"embed"
	"fmt"
	"log/slog"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"

	"hubbub/store"
)

// format is the number of the last migration. An upgrade of River that brings
// migrations of its own needs a new one too, even if it is empty.
const format = 1

//go:embed migrations
var migrations embed.FS

// prepare brings the tables up to this release's format, and leaves those of a newer one untouched.
func prepare(ctx context.Context, pool *pgxpool.Pool) error {
	conn, err := pgx.ConnectConfig(ctx, pool.Config().ConnConfig) // without the pool's time-outs
	if err != nil {
		return err
	}
	defer conn.Close(ctx) // which frees the lock
	found, err := formatOf(ctx, conn)
	if err != nil || found == format {
		return err
	}
	if _, err := conn.Exec(ctx, `SELECT pg_advisory_lock(1752523362, 2)`); err != nil {
		return err
	}
	if found, err = formatOf(ctx, conn); err != nil { // another node may have been quicker
		return err
	}
	migrator, err := rivermigrate.New(riverpgxv5.New(pool), &rivermigrate.Config{Logger: slog.New(newRiverLog())})
	if err == nil {
		_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
	}
	for ; found < format && err == nil; found++ {
		err = migrate(ctx, conn, found+1)
	}
	return err
}

// formatOf returns 0 for a database that hubbub has not used yet.
func formatOf(ctx context.Context, conn *pgx.Conn) (found int, err error) {
	var used bool
	if err := conn.QueryRow(ctx, `SELECT to_regclass('hubbub_format') IS NOT NULL`).Scan(&used); err != nil || !used {
		return 0, err
	}
	if err = conn.QueryRow(ctx, `SELECT format FROM hubbub_format`).Scan(&found); found > format {
		err = store.NewerFormat(fmt.Sprint(found), fmt.Sprint(format))
	}
	return found, err
}

// migrate applies one file, whole or not at all.
func migrate(ctx context.Context, conn *pgx.Conn, to int) error {
	script, err := migrations.ReadFile(fmt.Sprintf("migrations/%03d.sql", to))
	if err == nil {
		_, err = conn.Exec(ctx, fmt.Sprintf("%s; UPDATE hubbub_format SET format = %d", script, to))
	}
	return err
}
