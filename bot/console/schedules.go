package console

import (
	"net/http"
	"slices"

	"hubbub/conversation"
	"hubbub/hub/data"
	"hubbub/hub/schedule"
	"hubbub/store"
)

type scheduleRow struct {
	schedule.Entry
	Due    string
	Values []conversation.Fact
}

func (v *visit) showSchedules() error {
	entries, err := schedule.New(v.hub).List(v.r.Context(), v.who.Person)
	if err != nil {
		return err
	}
	rows := make([]scheduleRow, len(entries))
	for i, entry := range entries {
		rows[i] = scheduleRow{Entry: entry, Due: v.clock(entry.Next)}
		for _, leaf := range entry.Inputs.Masked(v.mask).Leaves() {
			rows[i].Values = append(rows[i].Values, conversation.Fact{Name: leaf.Path, Value: data.Text(leaf.Value)})
		}
	}
	return v.render(http.StatusOK, "schedules", "Schedules", rows)
}

func (v *visit) changeSchedule() error {
	verb, verbs := schedule.Verb(v.r.PostFormValue("verb")), []schedule.Verb{schedule.Arm, schedule.Pause, schedule.Remove}
	if !slices.Contains(verbs, verb) {
		return invalid("verb must be one of %v.", verbs)
	}
	err := store.Update(v.r.Context(), v.hub.Store, func(tx *store.Tx) error {
		return schedule.New(v.hub).Change(tx, v.who, v.r.PostFormValue("id"), verb)
	})
	if err == nil {
		v.redirect(Root + "schedules")
	}
	return err
}
