package main

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"hubbub/cmd/hubbub/app"
	"hubbub/hub/data"
	"hubbub/hub/runfiles"
	"hubbub/store/bolt"
	"hubbub/store/postgres"
)

type migrateCommand struct {
	From string `help:"The store's file. By default the config's, or data/hubbub.db beside it." placeholder:"FILE"`
	To   string `help:"The database. By default the config's store." placeholder:"URL"`
	JSON bool   `help:"Print JSON, for scripts."`
}

func (c migrateCommand) Run(ctx context.Context, g globals) error {
	config, faults := app.LoadConfig(g.Config)
	if err := faults.Err(); err != nil {
		return err
	}
	config.Store = cmp.Or(c.From, config.Store)
	database := cmp.Or(c.To, config.Database)
	if database == "" {
		return errors.New("name the database: set `store` to its postgres:// URL, or pass --to")
	}
	if _, err := os.Stat(config.Store); err != nil {
		if _, err := os.Stat(retired(config.Store)); err == nil {
			return fmt.Errorf("%s has been moved already, and is now %s", config.Store, retired(config.Store))
		}
		return fmt.Errorf("%w: name the store's file with --from", err)
	}
	if err := checkKeyMoves(config); err != nil {
		return err
	}
	records, jobs, err := move(ctx, config, database)
	if errors.Is(err, postgres.ErrInUse) {
		err = fmt.Errorf("%w, so nothing was moved: create an empty one, and migrate before any node serves from it", err)
	}
	if err != nil {
		return err
	}
	if c.JSON {
		fmt.Fprintln(stdout, data.JSON(data.Object{"records": records, "jobs": jobs, "kept": retired(config.Store)}))
	} else {
		fmt.Fprintf(stdout, "Moved %s and %s. The old store is now %s. With `store` set to the database's URL, start hubbub.\n",
			count(records, "record"), count(jobs, "job"), retired(config.Store))
	}
	return nil
}

// retired is where the file goes, so that no node with the old config runs its approvals a second time.
func retired(file string) string { return file + ".migrated" }

func move(ctx context.Context, config *app.Config, database string) (records, jobs int, err error) {
	from, err := bolt.Open(config.Store)
	if errors.Is(err, bolt.ErrHeld) {
		err = fmt.Errorf("%s is %w: stop that one first", config.Store, bolt.ErrHeld)
	}
	if err != nil {
		return 0, 0, err
	}
	defer func() { err = errors.Join(err, from.Close()) }()
	if err := runfiles.Import(ctx, from, config.Scratch()); err != nil { // so that they move in the same transaction
		return 0, 0, err
	}
	wakes, err := from.Jobs()
	if err != nil {
		return 0, 0, err
	}
	if records, err = postgres.Import(ctx, database, from, wakes); err != nil {
		return 0, 0, err
	}
	return records, len(wakes), os.Rename(config.Store, retired(config.Store))
}

// checkKeyMoves refuses to leave behind the key that pending secret values need.
func checkKeyMoves(config *app.Config) error {
	key, err := os.ReadFile(config.KeyFile())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err == nil && !strings.EqualFold(config.StoreKey, hex.EncodeToString(key)) {
		err = fmt.Errorf("the store's secret values need its key: set storeKey to what `od -An -vtx1 %s | tr -d ' \\n'` prints", config.KeyFile())
	}
	return err
}
