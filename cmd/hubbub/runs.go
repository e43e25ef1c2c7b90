package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"hubbub/hub/audit"
	"hubbub/hub/data"
	"hubbub/hub/run"
	"hubbub/hub/wire"
)

func runPath(id string) string {
	return "/runs/" + url.PathEscape(strings.ToLower(strings.TrimSpace(id)))
}

func (c client) run(ctx context.Context, id string) (received[wire.Run], error) {
	return c.call[wire.Run](ctx, http.MethodGet, runPath(id), nil)
}

// outcome is nil unless the run has ended badly.
func outcome(r wire.Run) error {
	switch r.Status {
	case run.Failed:
		return exitError{fmt.Errorf("run %s failed with %s: %s", r.ID, r.Error.Type, r.Error.Message), exitFailed}
	case run.Cancelled:
		return exitError{fmt.Errorf("run %s was cancelled: %s", r.ID, *r.CancelReason), exitCancelled}
	}
	return nil
}

func printRun(w io.Writer, r wire.Run) {
	fmt.Fprintf(w, "Run %s of %s is %s. %s asked for it at %s.\n", r.ID, r.Automation, r.Status, r.Requester, clock(r.CreatedAt))
	printValues(w, r.Inputs)
	if len(r.Steps) > 0 {
		fmt.Fprintln(w, "Steps:")
	}
	for _, step := range r.Steps {
		fmt.Fprintln(w, stepLine(step))
	}
	if r.PendingApproval != nil {
		printApproval(w, r.PendingApproval)
	}
	if err := outcome(r); err != nil {
		fmt.Fprintf(w, "Outcome:\n%s\n", indented(err.Error()))
	} else if r.Report != nil && *r.Report != "" {
		fmt.Fprintf(w, "Report:\n%s\n", indented(*r.Report))
	}
}

func waiting(a *wire.Approval) string {
	return fmt.Sprintf("Waiting for approval by %s (%d of %d) until %s", strings.Join(a.By, ", "), len(a.ApprovedBy), a.Count, clock(a.ExpiresAt))
}

func printApproval(w io.Writer, a *wire.Approval) {
	fmt.Fprintf(w, "%s.\nApproval %s, for %s: %s\n", waiting(a), a.ID, a.Tool, oneLine(a.Reason))
	printValues(w, a.Input)
	if a.Show != "" {
		fmt.Fprintln(w, indented(a.Show))
	}
}

func printValues(w io.Writer, values data.Object) {
	for _, name := range values.Names() {
		fmt.Fprintf(w, "  %s = %s\n", oneLine(name), oneLine(values[name]))
	}
}

func stepLine(step run.Step) string {
	line := fmt.Sprintf("  %s: %s", step.ID, step.Status)
	if step.Attempts > 1 {
		line += fmt.Sprintf(", attempt %d", step.Attempts)
	}
	if !step.StartedAt.IsZero() && !step.EndedAt.IsZero() {
		line += fmt.Sprintf(" (%s)", step.EndedAt.Sub(step.StartedAt).Round(time.Millisecond))
	}
	return line
}

func clock(t time.Time) string { return t.Local().Format("2006-01-02 15:04:05 MST") }

type runsCommand struct {
	remote
	ID         string `arg:"" optional:"" help:"A run to show in full."`
	Status     string `help:"Only the runs with this status."`
	Automation string `help:"Only the runs of this automation."`
	Limit      uint   `help:"How many to list, newest first. 0 lists all." default:"20"`
}

func (c runsCommand) Run(ctx context.Context, g globals) error {
	server, err := c.connect(g)
	if err != nil {
		return err
	}
	if c.ID == "" {
		return c.list(ctx, server)
	}
	answer, err := server.run(ctx, c.ID)
	switch {
	case err != nil:
		return err
	case c.JSON:
		answer.printJSON()
	default:
		printRun(stdout, answer.value)
	}
	return nil
}

func (c runsCommand) list(ctx context.Context, server client) error {
	found := false
	err := server.list(ctx, "/runs", url.Values{"status": {c.Status}, "automation": {c.Automation}}, c.Limit, func(item received[wire.Summary]) {
		if found = true; c.JSON {
			item.printJSON()
			return
		}
		r := item.value
		fmt.Fprintf(stdout, "%s  %s  %-17s  %s  by %s\n", r.ID, clock(r.CreatedAt), r.Status, r.Automation, r.Requester)
	})
	if err == nil && !found {
		fmt.Fprintln(stderr, "There are no such runs that you may see.")
	}
	return err
}

type auditCommand struct {
	remote
	Limit uint `help:"How many entries to print. 0 prints all." default:"50"`
}

func (c auditCommand) Run(ctx context.Context, g globals) error {
	server, err := c.connect(g)
	if err != nil {
		return err
	}
	return server.list(ctx, "/audit", url.Values{}, c.Limit, func(item received[audit.Entry]) {
		if c.JSON {
			item.printJSON()
			return
		}
		e := item.value
		words := []string{fmt.Sprintf("%s  %-18s", clock(e.At), e.Event)}
		for _, field := range [][2]string{{"who", e.Who}, {"automation", e.Automation}, {"run", e.Run}, {"step", e.Step}, {"detail", e.Detail}} {
			if field[1] != "" {
				words = append(words, fmt.Sprintf("%s=%q", field[0], field[1]))
			}
		}
		if len(e.Values) > 0 {
			words = append(words, "values="+data.JSON(e.Values))
		}
		fmt.Fprintln(stdout, strings.Join(words, " "))
	})
}
