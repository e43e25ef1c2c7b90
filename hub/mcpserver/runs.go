package mcpserver

import (
	"context"
	"fmt"
	"strings"
	"time"

	"hubbub/guardrails"
	"hubbub/hub"
	"hubbub/hub/audit"
	"hubbub/hub/engine"
	"hubbub/hub/input"
	"hubbub/hub/run"
	"hubbub/hub/wire"
	"hubbub/store"
)

// patience is how long run_automation stays with a run, so that a quick one answers in one call.
const patience = 5 * time.Second

func (s Server) runAutomation(ctx context.Context, c call) (wire.Run, string, error) {
	err := s.Hub.Audit.Refusal(ctx, c.by.Sign(audit.Entry{Automation: c.Automation}), s.refuseSecrets(ctx, c))
	if err != nil {
		return wire.Run{}, "", err
	}
	var r *run.Run
	err = store.Update(ctx, s.Hub.Store, func(tx *store.Tx) (err error) {
		r, err = s.Hub.Start(tx, engine.Request{By: c.by, Automation: c.Automation, Inputs: c.Inputs, Unconfirmed: true})
		return err
	})
	if err != nil {
		return wire.Run{}, "", err
	}
	c.Run = r.ID
	s.stayWith(ctx, r)
	return s.getRun(ctx, c)
}

func (s Server) stayWith(ctx context.Context, r *run.Run) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var err error
	for pause := 5 * time.Millisecond; err == nil && (r.Status == run.Queued || r.Status == run.Running); pause = min(2*pause, 200*time.Millisecond) {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
			r, err = run.Load(store.Begin(ctx, s.Hub.Store), r.ID)
		}
	}
}

// refuseSecrets keeps a model from asking its user for a secret, or from passing one on.
func (s Server) refuseSecrets(ctx context.Context, c call) error {
	a := s.Hub.Catalog.Get(c.Automation)
	if a == nil || !s.Hub.Visible(ctx, c.by.Person)(a) {
		return nil // the engine refuses these in its own words
	}
	given := map[string]bool{}
	for name := range c.Inputs {
		in, _ := input.Find(a.Inputs, name) // and an unknown name too
		given[in.Name] = true
	}
	for _, in := range a.Inputs {
		if in.Secret && (in.Required || given[in.Name]) {
			return guardrails.Errorf(guardrails.Validation,
				"%s is a secret, which is entered only in hubbub's own form. Do not ask for it: %s can run %s in chat or in the console.", in.Name, c.by.Name, a.ID)
		}
	}
	return nil
}

func (s Server) getRun(ctx context.Context, c call) (wire.Run, string, error) {
	tx := store.Begin(ctx, s.Hub.Store)
	v, err := s.Hub.Run(tx, c.by.Person, c.Run)
	if err != nil {
		return wire.Run{}, "", err
	}
	body, err := wire.NewRun(tx, s.Hub.Masker, v)
	fitRun(&body)
	return body, s.standing(ctx, v), err
}

// standing says where a run stands, and what waits for whom.
func (s Server) standing(ctx context.Context, v hub.View) string {
	pending := v.Pending()
	switch {
	case pending != nil:
		return s.awaited(ctx, v, pending)
	case v.Status == run.Failed && v.Error != nil:
		return fmt.Sprintf("%s failed: %s", v.Spec.Name, clip(v.Error.Message, maxValues))
	case v.Status == run.Cancelled:
		return fmt.Sprintf("%s was cancelled: %s.", v.Spec.Name, strings.ReplaceAll(string(v.CancelReason), "_", " "))
	case v.Status == run.Completed:
		return v.Spec.Name + " has completed."
	}
	return fmt.Sprintf("%s is %s. Follow it with get_run.", v.Spec.Name, v.Status)
}

func (s Server) awaited(ctx context.Context, v hub.View, pending *run.Approval) string {
	held := v.Spec.Name + " has not started"
	if pending.Step != "" {
		held = fmt.Sprintf("%s is held at its step %s", v.Spec.Name, pending.Step)
	}
	consent := fmt.Sprintf("approval by %d of: %s", pending.Quorum.Count-len(pending.Votes), strings.Join(pending.Quorum.By, ", "))
	if pending.Confirms {
		consent = v.Requester.Name + " to confirm it, in chat, in the console or through the REST API"
		if account, err := s.Hub.People.Account(ctx, v.Requester.ID, ""); account == "" && err == nil {
			consent = v.Requester.Name + ", who has no chat account, to confirm it in the console or through the REST API"
		}
	}
	return fmt.Sprintf("%s: it waits for %s. No tool can do that. It is cancelled if nobody has decided by %s.",
		held, consent, pending.ExpiresAt.UTC().Format(time.RFC3339))
}

func (s Server) listRuns(ctx context.Context, c call) (list[wire.Summary], string, error) {
	views, _, err := s.Hub.Runs(ctx, c.by.Person, hub.Query{Requester: c.by.ID, Status: c.Status, Limit: maxListed})
	items := make([]wire.Summary, len(views))
	for i, v := range views {
		items[i] = wire.NewSummary(s.Hub.Masker, v)
		fitSummary(&items[i], maxValuesListed)
	}
	return list[wire.Summary]{items}, fmt.Sprintf("The latest runs that %s requested, newest first: %d.", c.by.Name, len(items)), err
}

func (s Server) controlRun(ctx context.Context, c call) (body wire.Summary, message string, err error) {
	v, err := s.Hub.Run(store.Begin(ctx, s.Hub.Store), c.by.Person, c.Run)
	if err == nil {
		err = s.ask(ctx, c, v)
	}
	if err != nil {
		return body, "", s.Hub.Audit.Refusal(ctx, c.by.Sign(audit.Entry{Run: c.Run, Detail: string(c.Action)}), err)
	}
	body = wire.NewSummary(s.Hub.Masker, v)
	fitSummary(&body, maxValues)
	return body, fmt.Sprintf("Nothing has changed yet. %s is asked in their direct chat with hubbub whether to %s %s, and only they can answer.",
		c.by.Name, c.Action, v.Spec.Name), nil
}

// ask spares the person a question that they could not say yes to.
func (s Server) ask(ctx context.Context, c call, v hub.View) error {
	if permitted, err := s.Hub.MayControl(ctx, c.by.Person, v.Run, v.Spec); err != nil {
		return err
	} else if !permitted {
		return guardrails.Errorf(guardrails.Forbidden, "%s may read this run, but only its requester, its automation's owner or an admin can %s it.", c.by.Name, c.Action)
	}
	if err := c.Action.AppliesTo(v.Run); err != nil {
		return err
	}
	account, err := s.Hub.People.Account(ctx, c.by.ID, guardrails.Platform(v.Origin.Channel))
	if err != nil {
		return err
	} else if account == "" {
		return guardrails.Errorf(guardrails.Configuration,
			"Nothing has changed: %s has no chat account in which to be asked. They can %s the run in the console or through the REST API.", c.by.Name, c.Action)
	}
	return s.AskToControl(ctx, account, c.Action, v)
}
