package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"

	"hubbub/hub/data"
	"hubbub/hub/wire"
)

// ballot is what approve and reject have in common.
type ballot struct {
	remote
	ID       string `arg:"" name:"run" help:"The run's id."`
	Reason   string `help:"Why, for the requester and the audit log."`
	Approval string `help:"Decide only if this is the approval that waits." placeholder:"ID"`
	Yes      bool   `short:"y" help:"Do not ask first. Without a terminal, nothing is asked anyway."`
}

type approveCommand struct {
	ballot
	Edits []string `arg:"" name:"name=value" optional:"" sep:"none" help:"Values to change."`
}

func (c approveCommand) Run(ctx context.Context, g globals) error {
	edits, err := parsePairs(c.Edits)
	if err != nil {
		return err
	}
	return c.cast(ctx, g, "approve", edits)
}

type rejectCommand struct{ ballot }

func (c rejectCommand) Run(ctx context.Context, g globals) error {
	return c.cast(ctx, g, "reject", nil)
}

// cast decides the approval that it has shown. If the values change meanwhile,
// that is another approval, and the server refuses.
func (b ballot) cast(ctx context.Context, g globals, decision string, edits data.Object) error {
	server, err := b.connect(g)
	if err != nil {
		return err
	}
	answer, err := server.run(ctx, b.ID)
	if err != nil {
		return err
	}
	r, pending := answer.value, answer.value.PendingApproval
	if pending == nil {
		return fmt.Errorf("run %s is %s, and waits for no approval", r.ID, r.Status)
	}
	fmt.Fprintf(stderr, "%s asked to run %s.\n", r.Requester, r.Automation)
	printApproval(stderr, pending)
	if b.Approval != "" && !strings.EqualFold(b.Approval, pending.ID) {
		return fmt.Errorf("nothing was decided: the approval that waits is %s, not %s", pending.ID, b.Approval)
	}
	if len(edits) > 0 {
		keepTypes(edits, pending.Input)
		fmt.Fprintln(stderr, "With your changes:")
		printValues(stderr, edits)
	}
	if !b.Yes && atTerminal() && !agrees(ctx, decision) {
		return errors.New("nothing was decided")
	}
	body, err := json.Marshal(data.Object{"decision": decision, "reason": b.Reason, "modifiedInput": edits})
	if err != nil {
		return err
	}
	answer, err = server.call[wire.Run](ctx, http.MethodPost, runPath(r.ID)+"/approvals/"+url.PathEscape(pending.ID), body)
	switch r = answer.value; {
	case err != nil:
		return err
	case b.JSON:
		answer.printJSON()
	case r.PendingApproval != nil:
		fmt.Fprintf(stdout, "Your vote is counted. %s.\n", waiting(r.PendingApproval))
	default:
		fmt.Fprintf(stdout, "Your vote is counted. Run %s is %s.\n", r.ID, r.Status)
	}
	return nil
}

// keepTypes reads an edit as JSON where the value that it replaces is not text.
func keepTypes(edits, current data.Object) {
	for name, edit := range edits {
		if _, isText := current[name].(string); isText || current[name] == nil {
			continue
		}
		if value, err := data.Decode([]byte(data.Text(edit))); err == nil {
			edits[name] = value
		}
	}
}

func agrees(ctx context.Context, decision string) bool {
	fmt.Fprintf(stderr, "Do you %s this? [y/N] ", decision)
	typed := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(os.Stdin).ReadString('\n') // no line is a no
		typed <- line
	}()
	select {
	case line := <-typed:
		return slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(line)))
	case <-ctx.Done():
		return false
	}
}
