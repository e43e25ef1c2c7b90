package run

import (
	"time"

	"hubbub/guardrails"
	"hubbub/store"
)

// The jobs of a run, both keyed by its id.
const (
	// AdvanceJob moves the run on.
	AdvanceJob = "advance"
	// ChangedJob is for whoever shows runs to people, who then reads its current state.
	ChangedJob = "changed"
)

// ProgressDelay is how long mere progress waits to be shown. It spares a quick
// run its status message, and keeps a busy one within the platforms' rate limits.
const ProgressDelay = 2 * time.Second

const headPrefix = "run/"

// Load returns the run with this id.
func Load(tx *store.Tx, id string) (*Run, error) {
	var r Run
	found, err := tx.Get(store.Key("run", id), &r)
	if err == nil && !found {
		err = guardrails.Errorf(guardrails.NotFound, "There is no run %q.", id)
	}
	r.indexed = r.Status
	return &r, err
}

// Save writes the run, and has it shown.
func (r *Run) Save(tx *store.Tx) { r.save(tx, time.Now()) }

// SaveProgress is Save for a change that is in no hurry to be shown.
func (r *Run) SaveProgress(tx *store.Tx) { r.save(tx, time.Now().Add(ProgressDelay)) }

func (r *Run) save(tx *store.Tx, show time.Time) {
	tx.Put(store.Key("run", r.ID), r)
	if r.indexed != r.Status {
		if r.indexed == "" {
			tx.Put(ByRequester(r.Requester.ID).key(r.ID), 0)
			tx.Put(ByAutomation(r.Automation).key(r.ID), 0)
		} else {
			tx.Delete(ByStatus(r.indexed).key(r.ID))
		}
		tx.Put(ByStatus(r.Status).key(r.ID), 0)
		r.indexed = r.Status
	}
	if r.Origin.Channel != "" || len(r.Approvals)+r.Posts > 0 {
		tx.Wake(ChangedJob, r.ID, show)
	}
}

// Erase deletes the run with its journal.
func (r *Run) Erase(tx *store.Tx) error {
	journal, err := tx.Scan(store.Range{Prefix: JournalKey(r.ID, "")})
	for _, record := range journal {
		tx.Delete(record.Key)
	}
	for _, index := range []Index{All, ByRequester(r.Requester.ID), ByAutomation(r.Automation), ByStatus(r.Status)} {
		tx.Delete(index.key(r.ID))
	}
	return err
}

// Index is a set of runs that can be listed without reading the others.
type Index string

// All is every run.
const All Index = headPrefix

// ByStatus is the runs with one status.
func ByStatus(s Status) Index { return Index(store.Key("runs", "status", string(s), "")) }

// ByRequester is the runs that one person asked for.
func ByRequester(id string) Index { return Index(store.Key("runs", "requester", id, "")) }

// ByAutomation is the runs of one automation.
func ByAutomation(id string) Index { return Index(store.Key("runs", "automation", id, "")) }

func (i Index) key(id string) string { return string(i) + id }

// IDs returns a page of the index, newest first, from after the given id.
func (i Index) IDs(tx *store.Tx, after string, limit int) ([]string, error) {
	page := store.Range{Prefix: string(i), Reverse: true, Limit: limit}
	if after != "" {
		page.After = i.key(after)
	}
	records, err := tx.Scan(page)
	ids := make([]string, len(records))
	for n, record := range records {
		ids[n] = store.LastPart(record.Key)
	}
	return ids, err
}
