// Package hub is the front of the automation hub. Chat and REST call the same
// few methods: Preview, Start, Decide and Control, which are the engine's, and
// the reads in this package, which show each person only what they may see.
package hub

import (
	"cmp"
	"context"
	"strings"

	"hubbub/guardrails"
	"hubbub/hub/audit"
	"hubbub/hub/catalog"
	"hubbub/hub/data"
	"hubbub/hub/engine"
	"hubbub/hub/people"
	"hubbub/hub/run"
	"hubbub/hub/spec"
	"hubbub/store"
)

// Hub is the automations, their runs and the rules around them.
type Hub struct {
	*engine.Engine
	People *people.Directory
	Masker *guardrails.Masker
}

// New returns a Hub.
func New(parts engine.Parts) *Hub {
	return &Hub{Engine: engine.New(parts), People: parts.Gate.People, Masker: parts.Gate.Masker}
}

// Visible passes the automations that someone may find, which are those they may run.
func (h *Hub) Visible(ctx context.Context, who guardrails.Person) catalog.Filter {
	unanswered := map[string]bool{} // allow lists whose look-up failed: that refuses, once
	return func(a *spec.Automation) bool {
		list := strings.Join(a.Allow, ",")
		if unanswered[list] {
			return false
		}
		ok, err := h.Gate.MayRun(ctx, who, a, people.Recent)
		unanswered[list] = err != nil
		return ok
	}
}

// View is a run with the definition that it was requested with.
type View struct {
	*run.Run
	Spec *spec.Automation
}

// AllSteps returns every step of the definition as it stands.
func (v View) AllSteps(tx *store.Tx) ([]run.Step, error) {
	steps, err := v.Steps(tx)
	for i := len(steps); i < len(v.Spec.Steps); i++ {
		step := run.Step{ID: v.Spec.Steps[i].ID, Status: run.Pending}
		switch pending := v.Pending(); {
		case v.Status.Ended():
			step.Status = run.Skipped
		case pending != nil && pending.Step == step.ID:
			step.Status = run.AwaitingApproval
		case i == v.Next && !v.Current.Began.IsZero():
			step.Status, step.Attempts, step.StartedAt = run.Running, v.Current.Attempts, v.Current.Began
		}
		steps = append(steps, step)
	}
	// An agent that is under way, or was cut short, shows how far it has got.
	if i := v.Next; err == nil && i < len(steps) && steps[i].Output == nil && v.Spec.Steps[i].About.Fold != nil {
		var published []data.Object
		if published, err = v.Published(tx); len(published) > 0 {
			steps[i].Output = v.Spec.Steps[i].About.Fold(published)
		}
	}
	return steps, err
}

// Run returns a run that someone may read. Any other is as good as absent.
func (h *Hub) Run(tx *store.Tx, who guardrails.Person, id string) (View, error) {
	r, a, err := h.Load(tx, id)
	if err != nil {
		return View{}, err
	}
	ok, err := h.MayControl(tx.Context(), who, r, a)
	for i := 0; !ok && i < len(r.Approvals) && who.Reaches(r.Automation); i++ {
		ok, err = h.People.Among(tx.Context(), who, r.Approvals[i].Quorum.By, people.Recent)
	}
	if ok {
		return View{r, a}, nil
	}
	if err == nil {
		err = guardrails.Errorf(guardrails.NotFound, "There is no run %q.", id)
	}
	return View{}, err
}

// MayVote says beforehand why someone's vote would be refused, for showing them
// the right buttons. Decide checks again.
func (h *Hub) MayVote(ctx context.Context, who guardrails.Person, r *run.Run, approval *run.Approval) error {
	approvers, err := h.People.Roster(ctx, approval.Quorum.By, people.Recent)
	return cmp.Or(err, approval.Quorum.Admits(who, r.Requester, approvers), guardrails.Fresh(who, approval.Votes))
}

// AuditLog returns a page of the log to an admin.
func (h *Hub) AuditLog(ctx context.Context, who guardrails.Person, after string, limit int) ([]audit.Entry, error) {
	admin, err := h.People.Among(ctx, who, []string{people.Admins}, people.Fresh)
	if err != nil {
		return nil, err
	}
	if !admin || who.Only != nil {
		return nil, guardrails.Errorf(guardrails.Forbidden, "Only admins can read the audit log.")
	}
	return h.Audit.Page(ctx, after, limit)
}
