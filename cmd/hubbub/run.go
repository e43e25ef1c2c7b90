package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"hubbub/hub/data"
	"hubbub/hub/run"
	"hubbub/hub/wire"
)

// The exit codes of `hubbub run`, beside 0 for a completed run and 1 for any other error.
const (
	exitFailed      = 2
	exitCancelled   = 3
	exitInterrupted = 130
)

type runCommand struct {
	remote
	Automation string   `arg:"" name:"id" help:"The automation's id."`
	Values     []string `arg:"" name:"name=value" optional:"" sep:"none" help:"Its inputs."`
	Channel    string   `help:"Also report in a new thread there, as in slack:C0OPS."`
	NoWait     bool     `help:"Print the run's id, and do not follow it."`
}

func (c runCommand) Run(ctx context.Context, g globals) error {
	inputs, err := parsePairs(c.Values)
	if err != nil {
		return err
	}
	server, err := c.connect(g)
	if err != nil {
		return err
	}
	body, err := json.Marshal(data.Object{"automation": c.Automation, "inputs": inputs, "channel": c.Channel})
	if err != nil {
		return err
	}
	answer, err := server.call[wire.Run](ctx, http.MethodPost, "/runs", body)
	if err == nil && !c.NoWait {
		answer, err = follow(ctx, server, answer)
	}
	if err != nil {
		return err
	}
	switch r := answer.value; {
	case c.JSON:
		answer.printJSON()
	case c.NoWait:
		fmt.Fprintln(stdout, r.ID)
	case r.Report != nil && *r.Report != "":
		fmt.Fprintln(stdout, *r.Report)
	}
	return outcome(answer.value)
}

func parsePairs(pairs []string) (data.Object, error) {
	values := data.Object{}
	for _, pair := range pairs {
		name, value, ok := strings.Cut(pair, "=")
		if name = strings.TrimSpace(name); !ok || name == "" {
			return nil, fmt.Errorf(`%q is not name=value: put quotes around a value with spaces, as in month="last month"`, pair)
		}
		if _, twice := values[name]; twice {
			return nil, fmt.Errorf("%s is given twice: give it once, with commas between the items of a list", name)
		}
		values[name] = value
	}
	return values, nil
}

// follow prints a run's progress until it ends. A run outlives a restart of the server, and so does this.
func follow(ctx context.Context, server client, latest received[wire.Run]) (received[wire.Run], error) {
	const patience = time.Minute
	id, shown, heard := latest.value.ID, progress{}, time.Now()
	fmt.Fprintf(stderr, "Run %s of %s\n", id, latest.value.Automation)
	for pause := 2 * time.Millisecond; ; pause = min(pause*3/2, time.Second) {
		if shown.update(stderr, latest.value); latest.value.Status.Ended() {
			return latest, nil
		}
		select {
		case <-ctx.Done():
			return latest, exitError{fmt.Errorf("the run goes on: `hubbub runs %s` shows it", id), exitInterrupted}
		case <-time.After(pause):
		}
		switch answer, err := server.run(ctx, id); {
		case err == nil:
			latest, heard = answer, time.Now()
		case !errors.Is(err, errUnreachable) || time.Since(heard) > patience:
			return latest, fmt.Errorf("lost sight of run %s, which may go on: %w", id, err)
		}
	}
}

// progress is the last line that was printed about each part of a run.
type progress map[string]string

func (p progress) update(w io.Writer, r wire.Run) {
	say := func(part, line string) {
		if p[part] != line && line != "" {
			fmt.Fprintln(w, line)
		}
		p[part] = line
	}
	for _, step := range r.Steps {
		if step.Status != run.Pending {
			say("step "+step.ID, stepLine(step))
		}
	}
	held := ""
	if r.PendingApproval != nil {
		held = waiting(r.PendingApproval) + fmt.Sprintf(": `hubbub approve %s`", r.ID)
	} else if r.Status == run.Paused {
		held = "Paused"
	}
	say("run", held)
}
