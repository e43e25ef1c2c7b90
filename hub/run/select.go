package run

import (
	"cmp"
	"iter"

	"hubbub/store"
)

const (
	aboveEveryID = "~"
	// A cursor's reads start at about a page of runs, and double while more is wanted.
	minBatch, maxBatch = 64, 1024
)

// A Union is the runs that are in any of its indexes.
type Union []Index

// WithStatus returns the runs with one status.
func WithStatus(tx *store.Tx, s Status) (Union, error) {
	if s == AwaitingApproval {
		return AwaitingFrom(tx, func([]string) bool { return true })
	}
	return Union{ByStatus(s)}, nil
}

// Select yields the ids of the runs that are in every one of the unions, newest first,
// from after the given id. Each union leaps to where the last has got, so the work
// follows the smallest.
func Select(tx *store.Tx, after string, unions ...Union) iter.Seq2[string, error] {
	if len(unions) == 0 {
		unions = []Union{{All}}
	}
	return func(yield func(string, error) bool) {
		cursors := make([]cursors, len(unions))
		for n, union := range unions {
			for _, index := range union {
				cursors[n] = append(cursors[n], &cursor{index: index, batch: minBatch})
			}
		}
		below, candidate, agreed := cmp.Or(after, aboveEveryID), "", 0
		for n := 0; ; n = (n + 1) % len(cursors) {
			id, err := cursors[n].newest(tx, below)
			if err != nil {
				yield("", err)
			}
			if id == "" {
				return
			}
			if id != candidate {
				below, candidate, agreed = id+"\x00", id, 0
			}
			if agreed++; agreed == len(cursors) {
				if below = id; !yield(id, nil) {
					return
				}
			}
		}
	}
}

// A cursor goes down one index.
type cursor struct {
	index Index
	ahead []store.Record
	batch int
	ended bool
}

type cursors []*cursor

// newest returns the highest id below a bound that only ever falls, or "".
func (all cursors) newest(tx *store.Tx, below string) (id string, err error) {
	for _, c := range all {
		for len(c.ahead) > 0 && store.LastPart(c.ahead[0].Key) >= below {
			c.ahead = c.ahead[1:]
		}
		if len(c.ahead) == 0 && !c.ended {
			c.ahead, err = tx.Scan(store.Range{Prefix: string(c.index), After: c.index.key(below), Reverse: true, Limit: c.batch})
			if err != nil {
				return "", err
			}
			c.ended, c.batch = len(c.ahead) < c.batch, min(2*c.batch, maxBatch)
		}
		if len(c.ahead) > 0 {
			id = max(id, store.LastPart(c.ahead[0].Key))
		}
	}
	return id, nil
}
