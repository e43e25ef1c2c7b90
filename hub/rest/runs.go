package rest

import (
	"slices"
	"strings"

	"hubbub/guardrails"
	"hubbub/hub"
	"hubbub/hub/audit"
	"hubbub/hub/data"
	"hubbub/hub/engine"
	"hubbub/hub/run"
	"hubbub/hub/wire"
	"hubbub/store"
)

type startBody struct {
	Automation string      `json:"automation"`
	Inputs     data.Object `json:"inputs"`
	Channel    string      `json:"channel"`
}

func (a api) startRun(c call) (wire.Run, error) {
	body, err := c.read[startBody]()
	switch {
	case err != nil:
		return wire.Run{}, err
	case body.Automation == "":
		return wire.Run{}, invalid("automation is required: give the id of one.")
	case body.Channel == "":
	case guardrails.CheckChannel(body.Channel) != nil:
		return wire.Run{}, invalid("%v.", guardrails.CheckChannel(body.Channel))
	case !a.hub.People.Serves(body.Channel):
		return wire.Run{}, invalid("channel is on %s, which is not set up.", guardrails.Platform(body.Channel))
	}
	return a.change(c, func(tx *store.Tx) (*run.Run, error) {
		return a.hub.Start(tx, engine.Request{
			By: c.by, Automation: body.Automation, Inputs: body.Inputs,
			Origin: run.Origin{Channel: body.Channel}, IdempotencyKey: c.Header.Get("Idempotency-Key"),
		})
	})
}

type decisionBody struct {
	Decision      string      `json:"decision"`
	Reason        string      `json:"reason"`
	ModifiedInput data.Object `json:"modifiedInput"`
}

func (a api) decide(c call) (wire.Run, error) {
	body, err := c.read[decisionBody]()
	approve := strings.EqualFold(body.Decision, "approve")
	switch {
	case err != nil:
		return wire.Run{}, err
	case !approve && !strings.EqualFold(body.Decision, "reject"):
		return wire.Run{}, invalid(`decision must be "approve" or "reject".`)
	case !approve && len(body.ModifiedInput) > 0:
		return wire.Run{}, invalid(`modifiedInput goes with "approve".`)
	}
	return a.change(c, func(tx *store.Tx) (*run.Run, error) {
		return a.hub.Decide(tx, engine.Decision{
			By: c.by, Run: c.PathValue("id"), Approval: c.PathValue("approvalId"),
			Approve: approve, Reason: body.Reason, Changes: body.ModifiedInput,
		})
	})
}

func (a api) control(verb engine.Verb) func(call) (wire.Run, error) {
	return func(c call) (wire.Run, error) {
		return a.change(c, func(tx *store.Tx) (*run.Run, error) { return a.hub.Control(tx, c.by, c.PathValue("id"), verb) })
	}
}

// change commits what act does, and answers with the run as it then stands.
func (a api) change(c call, act func(*store.Tx) (*run.Run, error)) (wire.Run, error) {
	var changed *run.Run
	err := store.Update(c.Context(), a.hub.Store, func(tx *store.Tx) (err error) {
		changed, err = act(tx)
		return err
	})
	if err != nil {
		return wire.Run{}, err
	}
	tx := store.Begin(c.Context(), a.hub.Store)
	r, definition, err := a.hub.Load(tx, changed.ID)
	if err != nil {
		return wire.Run{}, err
	}
	return wire.NewRun(tx, a.hub.Masker, hub.View{Run: r, Spec: definition})
}

func (a api) getRun(c call) (wire.Run, error) {
	tx := store.Begin(c.Context(), a.hub.Store)
	view, err := a.hub.Run(tx, c.by.Person, c.PathValue("id"))
	if err != nil {
		return wire.Run{}, err
	}
	return wire.NewRun(tx, a.hub.Masker, view)
}

func (a api) listRuns(c call) (page[wire.Summary], error) {
	cursor, limit, err := c.paging()
	status := run.Status(strings.ToLower(c.URL.Query().Get("status")))
	if err == nil && status != "" && !slices.Contains(run.Statuses, status) {
		err = invalid("status must be one of %v.", run.Statuses)
	}
	if err != nil {
		return page[wire.Summary]{}, err
	}
	views, next, err := a.hub.Runs(c.Context(), c.by.Person, hub.Query{
		Status: status, Automation: c.URL.Query().Get("automation"), After: cursor, Limit: limit,
	})
	items := make([]wire.Summary, len(views))
	for i, view := range views {
		items[i] = wire.NewSummary(a.hub.Masker, view)
	}
	return newPage(items, next), err
}

func (a api) listAudit(c call) (page[audit.Entry], error) {
	cursor, limit, err := c.paging()
	if err != nil {
		return page[audit.Entry]{}, err
	}
	entries, err := a.hub.AuditLog(c.Context(), c.by.Person, cursor, limit+1)
	if len(entries) > limit {
		return newPage(entries[:limit], entries[limit-1].ID), err
	}
	return newPage(entries, ""), err
}
