package run

import (
	"net/url"
	"strings"

	"hubbub/store"
)

// Index is a set of runs that can be listed without reading the others.
type Index string

// All is every run.
const All Index = "run/"

// decided has the runs whose approvals have ended, in a part for each list of approvers.
const decided Index = "runs/decided/"

// ByStatus is the runs with one status. That of AwaitingApproval has a part for each list of approvers.
func ByStatus(s Status) Index { return "runs/status/" + Index(s) + "/" }

// ByRequester is the runs that one person asked for.
func ByRequester(id string) Index { return Index(store.Key("runs", "requester", id, "")) }

// ByAutomation is the runs of one automation.
func ByAutomation(id string) Index { return Index(store.Key("runs", "automation", id, "")) }

// AwaitingFrom returns the runs that wait for a wanted list of approvers.
func AwaitingFrom(tx *store.Tx, wanted func(approvers []string) bool) (Union, error) {
	return ByStatus(AwaitingApproval).parts(tx, wanted)
}

// OncePutTo returns the runs that have waited for a wanted list of approvers.
func OncePutTo(tx *store.Tx, wanted func(approvers []string) bool) (Union, error) {
	return decided.parts(tx, wanted)
}

func (i Index) key(id string) string { return string(i) + id }

// Count returns how many runs the index holds.
func (i Index) Count(tx *store.Tx) (n int, err error) {
	page := store.Range{Prefix: string(i), Limit: maxBatch}
	for {
		records, err := tx.Scan(page)
		if n += len(records); err != nil || len(records) < page.Limit {
			return n, err
		}
		page.After = records[len(records)-1].Key
	}
}

// parts reads one key of each part, and leaps over the rest.
func (i Index) parts(tx *store.Tx, wanted func(approvers []string) bool) (parts Union, err error) {
	first := store.Range{Prefix: string(i), Limit: 1}
	for {
		records, err := tx.Scan(first)
		if err != nil || len(records) == 0 {
			return parts, err
		}
		name, _, _ := strings.Cut(records[0].Key[len(i):], "/")
		part := i + Index(name) + "/"
		if wanted(approversIn(name)) {
			parts = append(parts, part)
		}
		first.After = part.key(aboveEveryID)
	}
}

func partName(approvers []string) string {
	escaped := make([]string, len(approvers))
	for n, name := range approvers {
		escaped[n] = url.PathEscape(name)
	}
	return strings.Join(escaped, ",")
}

func approversIn(part string) []string {
	approvers := strings.Split(part, ",")
	for n, escaped := range approvers {
		approvers[n], _ = url.PathUnescape(escaped) // partName wrote it
	}
	return approvers
}

// shelf is the run's status, with the approvers whom it waits for.
func (r *Run) shelf() Status {
	if r.Status != AwaitingApproval {
		return r.Status
	}
	var approvers []string
	if pending := r.Pending(); pending != nil {
		approvers = pending.Quorum.By
	}
	return r.Status + "/" + Status(partName(approvers))
}

// reindex writes only what has changed, as each record costs a commit a page.
func (r *Run) reindex(tx *store.Tx) {
	was, is := r.indexed, r.shelf()
	if was == is {
		return
	}
	if was == "" {
		tx.Put(ByRequester(r.Requester.ID).key(r.ID), 0)
		tx.Put(ByAutomation(r.Automation).key(r.ID), 0)
	} else {
		tx.Delete(ByStatus(was).key(r.ID))
	}
	if was == "" || strings.HasPrefix(string(was), string(AwaitingApproval)) {
		for _, index := range r.decidedIndexes() {
			tx.Put(index.key(r.ID), 0)
		}
	}
	tx.Put(ByStatus(is).key(r.ID), 0)
	r.indexed = is
}

// decidedIndexes leaves out confirmations, which only the requester gives.
func (r *Run) decidedIndexes() (indexes []Index) {
	for _, a := range r.Approvals {
		if a.State != Waiting && !a.Confirms {
			indexes = append(indexes, decided+Index(partName(a.Quorum.By))+"/")
		}
	}
	return indexes
}
