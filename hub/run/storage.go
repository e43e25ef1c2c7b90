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

const blink = 50 * time.Millisecond

// Load returns the run with this id.
func Load(tx *store.Tx, id string) (*Run, error) {
	var r Run
	found, err := tx.Get(store.Key("run", id), &r)
	if err == nil && !found {
		err = guardrails.Errorf(guardrails.NotFound, "There is no run %q.", id)
	}
	r.indexed = r.shelf()
	return &r, err
}

// Save writes the run, and has it shown.
func (r *Run) Save(tx *store.Tx) { r.save(tx, time.Now()) }

// SaveQueued is Save for a run that is about to go on. If it ends within a blink, both are shown in one go.
func (r *Run) SaveQueued(tx *store.Tx) { r.save(tx, time.Now().Add(blink)) }

// SaveProgress is Save for a change that is in no hurry to be shown.
func (r *Run) SaveProgress(tx *store.Tx) { r.save(tx, time.Now().Add(ProgressDelay)) }

func (r *Run) save(tx *store.Tx, show time.Time) {
	tx.Put(store.Key("run", r.ID), r)
	r.reindex(tx)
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
	for _, index := range append(r.decidedIndexes(), All, ByRequester(r.Requester.ID), ByAutomation(r.Automation), ByStatus(r.shelf())) {
		tx.Delete(index.key(r.ID))
	}
	return err
}
