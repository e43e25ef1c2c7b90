package console

import (
	"encoding/csv"
	"encoding/json"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"hubbub/conversation"
	"hubbub/hub/audit"
	"hubbub/hub/data"
)

type auditPage struct {
	Entries []auditRow
	Paging  paging
}

type auditRow struct {
	audit.Entry
	When, Brief string
}

func (v *visit) showAudit() error {
	entries, err := v.hub.AuditLog(v.r.Context(), v.who.Person, v.r.FormValue("after"), pageSize+1)
	if err != nil {
		return err
	}
	next := ""
	if len(entries) > pageSize {
		entries, next = entries[:pageSize], entries[pageSize-1].ID
	}
	page := auditPage{Paging: v.paging(next)}
	for _, entry := range entries {
		entry.Detail = conversation.Clip(entry.Detail, 400)
		page.Entries = append(page.Entries, auditRow{entry, v.clock(entry.At), conversation.Clip(valuesOf(entry), 400)})
	}
	return v.render(http.StatusOK, "audit", "Audit log", page)
}

func valuesOf(entry audit.Entry) string {
	if len(entry.Values) == 0 {
		return ""
	}
	return data.JSON(entry.Values)
}

func (v *visit) exportJSONLines() error {
	lines := json.NewEncoder(v.w)
	return v.export("audit.jsonl", "application/jsonl", "", func(entry audit.Entry) error { return lines.Encode(entry) })
}

func (v *visit) exportCSV() error {
	const header = "id,at,event,who,via,where,run,automation,step,approvalId,values,detail\n"
	table := csv.NewWriter(v.w)
	defer table.Flush()
	return v.export("audit.csv", "text/csv", header, func(e audit.Entry) error {
		row := []string{e.ID, e.At.Format(time.RFC3339Nano), string(e.Event), e.Who, e.Via, e.Where, e.Run, e.Automation, e.Step, e.Approval, valuesOf(e), e.Detail}
		for i, cell := range row {
			row[i] = inert(cell)
		}
		return table.Write(row)
	})
}

// inert keeps a spreadsheet from taking a cell for a formula.
func inert(cell string) string {
	if strings.IndexAny(strings.TrimSpace(cell), "=+-@＝＋－＠") == 0 || strings.IndexAny(cell, "\t\r\n") == 0 {
		return "'" + cell
	}
	return cell
}

// export streams the whole log, newest first, holding one batch at a time.
func (v *visit) export(name, contentType, header string, write func(audit.Entry) error) error {
	const batch = 500
	entries, err := v.hub.AuditLog(v.r.Context(), v.who.Person, "", batch)
	if err != nil {
		return err
	}
	v.attach(name, contentType)
	_, err = v.w.Write([]byte(header))
	for err == nil && len(entries) > 0 {
		if err = write(entries[0]); err == nil && len(entries) == 1 {
			entries, err = v.hub.AuditLog(v.r.Context(), v.who.Person, entries[0].ID, batch)
		} else {
			entries = entries[1:]
		}
	}
	if err != nil {
		slog.Warn("an export of the audit log was cut short", "error", err)
		panic(http.ErrAbortHandler) // so that the browser does not take a part for the whole
	}
	return nil
}
