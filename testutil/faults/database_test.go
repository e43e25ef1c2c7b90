package faults

import (
	"fmt"
	"sync"
	"time"

	"hubbub/testutil/pgtest"
)

const databaseCrashed = "store: database crash"

// fullDiskFunction raises PostgreSQL's own error for a full disk while fault.is_full is set.
const fullDiskFunction = `
CREATE TABLE fault AS SELECT false AS is_full;
CREATE FUNCTION refuse_if_full() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
	IF (SELECT is_full FROM fault) THEN
		RAISE disk_full USING MESSAGE = 'could not extend file: No space left on device';
	END IF;
	RETURN NULL;
END $$`

// fullDiskTriggers lock one table at a time, since the nodes are already at work.
const fullDiskTriggers = `
DO $$
DECLARE name text;
BEGIN
	FOR name IN SELECT tablename FROM pg_tables WHERE tablename ~ '^(hubbub|river)_' LOOP
		EXECUTE format('CREATE TRIGGER full_disk BEFORE INSERT OR UPDATE ON %I EXECUTE FUNCTION refuse_if_full()', name);
		COMMIT;
	END LOOP;
END $$`

// database does one fault at a time to the cluster's PostgreSQL.
type database struct {
	*world
	mu sync.Mutex
}

func newDatabase(w *world) *database {
	pgtest.Exec(w.t, w.database.URL, fullDiskFunction)
	pgtest.Exec(w.t, w.database.URL, fullDiskTriggers)
	return &database{world: w}
}

func (d *database) crash(downFor time.Duration) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.database.Crash()
	d.tally.add(databaseCrashed)
	d.sleep(downFor)
	d.database.Start()
}

func (d *database) fillDisk() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.whileFull(func(full bool) { pgtest.Exec(d.t, d.database.URL, fmt.Sprint("UPDATE fault SET is_full = ", full)) })
}
