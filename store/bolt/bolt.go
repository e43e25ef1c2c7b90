// Package bolt is the embedded store: one bbolt file, held by one process.
package bolt

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"hubbub/store"
)

// format changes whenever an older release could not read the file.
const format = "1"

var (
	metaBucket    = []byte("meta")    // "format"
	recordsBucket = []byte("records") // key: version, time of change, value
	jobsBucket    = []byte("jobs")    // kind NUL key: due time, failures
	dueBucket     = []byte("due")     // kind NUL due time, key: nothing
)

// Store implements store.Store.
type Store struct {
	db     *bbolt.DB
	opened time.Time

	commits chan *commit
	ended   store.Bell // a job's outcome waits to be written
	hurry   store.Bell // an unhurried commit can wait no longer
	closing chan struct{}
	closed  chan struct{}

	mu       sync.Mutex
	claims   map[jobName]*claim
	outcomes []*claim
	workers  map[string]store.Bell // by kind: there may be a job to start
}

// Open opens the file at path, creating it and its folder if need be.
func Open(path string) (*Store, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, fmt.Errorf("create the store's folder: %w", err)
	}
	db, err := bbolt.Open(path, 0o600, &bbolt.Options{
		Timeout:         2 * time.Second,
		FreelistType:    bbolt.FreelistMapType,
		InitialMmapSize: 1 << 28, // address space only; remapping would stall readers
	})
	if errors.Is(err, bolterrors.ErrTimeout) {
		return nil, fmt.Errorf("%s is %w: stop that one, or set `store` to another file", path, ErrHeld)
	}
	if err != nil {
		return nil, fmt.Errorf("open the store %s: %w", path, err)
	}
	db.AllocSize = 1 << 20
	if err := prepare(db); err != nil {
		return nil, errors.Join(fmt.Errorf("open the store %s: %w", path, err), db.Close())
	}
	s := &Store{
		db: db, opened: time.Now(),
		commits: make(chan *commit), ended: store.NewBell(), hurry: store.NewBell(),
		closing: make(chan struct{}), closed: make(chan struct{}),
		claims: map[jobName]*claim{}, workers: map[string]store.Bell{},
	}
	go s.write()
	return s, nil
}

// prepare sets up an empty file, and leaves one that it cannot read untouched.
func prepare(db *bbolt.DB) error {
	empty := false
	err := db.View(func(tx *bbolt.Tx) error {
		if first, _ := tx.Cursor().First(); first == nil {
			empty = true
			return nil
		}
		meta := tx.Bucket(metaBucket)
		if meta == nil {
			return errors.New("it is not a hubbub store")
		}
		if found := string(meta.Get([]byte("format"))); found != format {
			return store.NewerFormat(found, format)
		}
		return nil
	})
	if err != nil || !empty {
		return err
	}
	return db.Update(func(tx *bbolt.Tx) error {
		for _, name := range [][]byte{metaBucket, recordsBucket, jobsBucket, dueBucket} {
			if _, err := tx.CreateBucket(name); err != nil {
				return err
			}
		}
		return tx.Bucket(metaBucket).Put([]byte("format"), []byte(format))
	})
}

// Close releases the file. Calls of Work must have returned.
func (s *Store) Close() error {
	close(s.closing)
	<-s.closed
	return s.db.Close()
}

// Get implements store.Store.
func (s *Store) Get(_ context.Context, key string) (store.Record, error) {
	record := store.Record{Key: key}
	err := s.db.View(func(tx *bbolt.Tx) error {
		if stored := tx.Bucket(recordsBucket).Get([]byte(key)); stored != nil {
			record = decodeRecord(key, stored)
		}
		return nil
	})
	return record, err
}

// Scan implements store.Store.
func (s *Store) Scan(_ context.Context, r store.Range) (records []store.Record, err error) {
	err = s.db.View(func(tx *bbolt.Tx) error {
		c, prefix := tx.Bucket(recordsBucket).Cursor(), []byte(r.Prefix)
		step := c.Next
		if r.Reverse {
			step = c.Prev
		}
		for key, stored := seek(c, r); key != nil && bytes.HasPrefix(key, prefix); key, stored = step() {
			if records = append(records, decodeRecord(string(key), stored)); len(records) == r.Limit {
				break
			}
		}
		return nil
	})
	return records, err
}

// seek moves c to the first record of r.
func seek(c *bbolt.Cursor, r store.Range) (key, stored []byte) {
	from, to := r.Bounds()
	if !r.Reverse {
		return c.Seek([]byte(from))
	}
	if key, _ := c.Seek([]byte(to)); key == nil {
		return c.Last()
	}
	return c.Prev()
}

const recordHeader = 16

func encodeRecord(version uint64, changed time.Time, value []byte) []byte {
	stored := binary.BigEndian.AppendUint64(make([]byte, 0, recordHeader+len(value)), version)
	return append(appendTime(stored, changed), value...)
}

func decodeRecord(key string, stored []byte) store.Record {
	return store.Record{
		Key: key, Version: versionOf(stored), Changed: readTime(stored[8:]),
		Value: bytes.Clone(stored[recordHeader:]),
	}
}

func versionOf(stored []byte) int64 {
	if stored == nil {
		return 0
	}
	return int64(binary.BigEndian.Uint64(stored))
}

// appendTime writes t so that bytes sort as times do.
func appendTime(b []byte, t time.Time) []byte {
	return binary.BigEndian.AppendUint64(b, uint64(max(t.UnixMicro(), 0)))
}

func readTime(b []byte) time.Time { return time.UnixMicro(int64(binary.BigEndian.Uint64(b))) }
