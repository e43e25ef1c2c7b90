package run

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"hubbub/guardrails"
	"hubbub/hub/action"
	"hubbub/hub/data"
	"hubbub/store"
)

// Step is a step that has ended.
type Step struct {
	ID        string            `json:"id"`
	Status    Status            `json:"status"`
	Output    data.Object       `json:"output"`
	Error     *guardrails.Error `json:"error,omitempty"`
	Attempts  int               `json:"attempts,omitempty"`
	StartedAt time.Time         `json:"startedAt,omitzero"`
	EndedAt   time.Time         `json:"endedAt,omitzero"`
}

// JournalKey returns the key of a record that lives as long as the run does.
func JournalKey(id string, parts ...string) string {
	return store.Key(append([]string{"journal", id}, parts...)...)
}

func numbered(n int) string { return fmt.Sprintf("%06d", n) }

// EndStep journals the end of the current step.
func (r *Run) EndStep(tx *store.Tx, step Step) {
	step.Attempts, step.StartedAt, step.EndedAt = r.Current.Attempts, r.Current.Began, time.Now().UTC()
	tx.Put(JournalKey(r.ID, "step", numbered(r.Next)), step)
	r.Current, r.Journaled = Progress{}, r.Next+1
}

// Reopen forgets how the current step and those after it ended, so that they can be tried again.
func (r *Run) Reopen(tx *store.Tx) {
	for ; r.Journaled > r.Next; r.Journaled-- {
		tx.Delete(JournalKey(r.ID, "step", numbered(r.Journaled-1)))
	}
}

// Scope keeps the journal of one pass through the current step apart from that of
// the others. A retry goes on with a step's, but cleanup starts afresh in each round.
func (r *Run) Scope() string {
	if r.Ending != nil {
		return fmt.Sprint(r.Next, "-", r.Round())
	}
	return fmt.Sprint(r.Next)
}

// EndItem journals the output of the current call of a forEach step.
func (r *Run) EndItem(tx *store.Tx, output data.Object) {
	tx.Put(JournalKey(r.ID, "item", r.Scope(), numbered(r.Current.Item)), output)
	r.Current.Item++
}

// Items returns the outputs that EndItem has committed.
func (r *Run) Items(tx *store.Tx) ([]data.Object, error) {
	return tx.Values[data.Object](store.Range{Prefix: JournalKey(r.ID, "item", r.Scope(), "")})
}

// Steps returns the ended steps, in the order of the definition.
func (r *Run) Steps(tx *store.Tx) ([]Step, error) {
	if r.Journaled == 0 {
		return nil, nil
	}
	return tx.Values[Step](store.Range{Prefix: JournalKey(r.ID, "step", "")})
}

// CopySteps journals the steps ahead of the next as they ended in an earlier run.
func (r *Run) CopySteps(tx *store.Tx, earlier *Run) error {
	steps, err := earlier.Steps(tx)
	for i, step := range steps[:min(r.Next, len(steps))] {
		tx.Put(JournalKey(r.ID, "step", numbered(i)), step)
	}
	return err
}

// Publish sets the nth entry of the current step's timeline.
func (r *Run) Publish(tx *store.Tx, n int, line string, entry data.Object) {
	const shown = 10
	tx.Put(JournalKey(r.ID, "live", numbered(r.Next), numbered(n)), entry)
	lines := slices.DeleteFunc(r.Current.Timeline, func(l Line) bool { return l.N == n })
	lines = append(lines, Line{n, strings.ToValidUTF8(line[:min(len(line), 240)], "")})
	slices.SortFunc(lines, func(a, b Line) int { return a.N - b.N })
	r.Current.Timeline = slices.Delete(lines, 1, max(len(lines)-shown+1, 1))
}

// Published returns the entries of the current step's timeline.
func (r *Run) Published(tx *store.Tx) ([]data.Object, error) {
	return tx.Values[data.Object](store.Range{Prefix: JournalKey(r.ID, "live", numbered(r.Next), "")})
}

// AddPost journals a message for the chat.
func (r *Run) AddPost(tx *store.Tx, post action.Post) {
	tx.Put(JournalKey(r.ID, "post", numbered(r.Posts)), post)
	r.Posts++
}

// ForgetPost deletes the run's nth message.
func (r *Run) ForgetPost(tx *store.Tx, n int) { tx.Delete(JournalKey(r.ID, "post", numbered(n))) }

// Post returns the run's nth message.
func (r *Run) Post(tx *store.Tx, n int) (post action.Post, err error) {
	_, err = tx.Get(JournalKey(r.ID, "post", numbered(n)), &post)
	return post, err
}

// Report is what a completed run has to say.
type Report struct {
	Text string `json:"text"`
	// Raw is set if Text is a step's output rather than the author's words.
	Raw bool `json:"raw,omitempty"`
}

// SetReport journals the report.
func (r *Run) SetReport(tx *store.Tx, report Report) { tx.Put(JournalKey(r.ID, "report"), report) }

// Report returns the report, which is empty until the run has completed.
func (r *Run) Report(tx *store.Tx) (report Report, err error) {
	if r.Status == Completed {
		_, err = tx.Get(JournalKey(r.ID, "report"), &report)
	}
	return report, err
}
