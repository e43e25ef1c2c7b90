package postgres

import (
	"cmp"
	"context"
	"hash/fnv"
	"slices"
	"time"

	"hubbub/store"
)

// A slot makes one commit at a time, and numbers them, so that the database
// recognises one that is sent again.
type slot struct {
	id     int
	serial int64
}

func newSlots(n int) chan *slot {
	slots := make(chan *slot, n)
	for id := range n {
		slots <- &slot{id: id}
	}
	return slots
}

// Commit implements store.Store. Only after store.ErrFenced is it unknown
// whether the batch was applied.
func (s *Store) Commit(ctx context.Context, b *store.Batch) error {
	if err := b.Check(); err != nil {
		return err
	}
	var own *slot
	select {
	case own = <-s.slots:
		defer func() { s.slots <- own }()
	case <-ctx.Done():
		return cmp.Or(store.LeaseOf(ctx).Err(), ctx.Err())
	}
	own.serial++
	lease, c, applied := s.leaseFor(ctx), inColumns(b), false
	err := persist(context.WithoutCancel(ctx), lease, func(ctx context.Context) error {
		return s.pool.QueryRow(ctx, `SELECT hubbub_commit($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13)`,
			lease.Epoch, own.id, own.serial, c.locks, c.expectKeys, c.versions, c.writeKeys, c.values,
			c.countKeys, c.ceilings, c.wakeKinds, c.wakeKeys, c.delays).Scan(&applied)
	})
	if err == nil && !applied {
		return store.ErrConflict
	}
	return err
}

// columns is a batch as hubbub_commit takes it. Locks and wakes are sorted, so
// that two commits cannot wait for each other.
type columns struct {
	locks, versions                            []int64
	expectKeys, writeKeys, countKeys, wakeKeys [][]byte
	values                                     [][]byte
	ceilings                                   []int
	wakeKinds                                  []string
	delays                                     []time.Duration // not times, as clocks differ
}

func inColumns(b *store.Batch) (c columns) {
	for key, version := range b.Expect {
		c.expectKeys, c.versions = append(c.expectKeys, []byte(key)), append(c.versions, version)
	}
	for key, value := range b.Writes {
		c.writeKeys, c.values = append(c.writeKeys, []byte(key)), append(c.values, value)
	}
	for _, count := range b.Counts {
		c.countKeys, c.ceilings = append(c.countKeys, []byte(count.Key)), append(c.ceilings, count.Ceiling)
	}
	for _, wake := range slices.SortedFunc(slices.Values(b.Wakes), func(a, b store.Wake) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Key, b.Key), a.At.Compare(b.At))
	}) {
		c.wakeKinds, c.wakeKeys = append(c.wakeKinds, wake.Kind), append(c.wakeKeys, []byte(wake.Key))
		c.delays = append(c.delays, time.Until(wake.At))
	}
	for _, key := range slices.Concat(c.expectKeys, c.writeKeys, c.countKeys) {
		sum := fnv.New64a() // part of the format: all nodes must agree on it
		sum.Write(key)
		c.locks = append(c.locks, int64(sum.Sum64()))
	}
	slices.Sort(c.locks)
	c.locks = slices.Compact(c.locks)
	return c
}
