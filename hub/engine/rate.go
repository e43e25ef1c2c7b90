package engine

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"hubbub/guardrails"
	"hubbub/store"
)

// countRun holds a person to their runs per hour, counted by the minute.
func countRun(tx *store.Tx, who guardrails.Person, limit guardrails.Limit) error {
	count := hourlyCount{who: who.ID, now: time.Now().UTC()}
	earlier, current, err := count.read(tx)
	if err != nil {
		return err
	}
	if earlier+current >= int(limit) {
		return guardrails.Errorf(guardrails.BudgetExceeded,
			"%s has reached the limit of %d runs an hour. Try again later, or ask an admin to raise maxRunsPerHour.", who.Name, limit)
	}
	tx.Count(count.key(0), int(limit)-earlier)
	return nil
}

// An hourlyCount is a record for each minute with a run. So that a busy person's
// sixty are not read at every start, the first in a minute leaves a subtotal of
// those that can no longer change: all before the last.
type hourlyCount struct {
	who string
	now time.Time
}

const subtotalMark = "+"

func (c hourlyCount) key(ago time.Duration) string {
	return store.Key("rate", c.who, c.now.Add(-ago).Format("20060102T1504"))
}

// read returns the runs of the hour before this minute, and those of this minute.
func (c hourlyCount) read(tx *store.Tx) (earlier, current int, err error) {
	// Three minutes and their subtotals, as another node's clock may be in the next.
	latest := store.Range{Prefix: store.Key("rate", c.who, ""), Reverse: true, Limit: 6}
	thisMinute, lastMinute, anHourAgo := c.key(0), c.key(time.Minute), c.key(time.Hour)
	subtotal := thisMinute + subtotalMark
	records, err := tx.Scan(latest)
	summed := slices.ContainsFunc(records, func(r store.Record) bool { return r.Key == subtotal })
	toSum := !summed && len(records) == latest.Limit
	if toSum {
		records, err = tx.Scan(store.Range{Prefix: latest.Prefix})
	}
	closed := 0
	for _, record := range records {
		n, _ := strconv.Atoi(string(record.Value)) // the store wrote it
		switch {
		case record.Key == subtotal && summed:
			closed = n
		case record.Key < anHourAgo, strings.HasSuffix(record.Key, subtotalMark):
			tx.Delete(record.Key)
		case record.Key == thisMinute:
			current = n
		case record.Key >= lastMinute:
			earlier += n
		case !summed:
			closed += n
		}
	}
	if toSum {
		tx.Put(subtotal, closed)
	}
	return earlier + closed, current, err
}
