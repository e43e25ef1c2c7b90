package console

import (
	"net/http"
	"slices"
	"strings"
	"time"

	"hubbub/conversation"
	"hubbub/conversation/present"
	"hubbub/hub"
	"hubbub/hub/engine"
	"hubbub/hub/run"
	"hubbub/store"
)

type runsPage struct {
	Query    hub.Query
	Statuses []run.Status
	Runs     []runSummary
	Paging   paging
}

type runSummary struct {
	ID, Automation, Name, Requester, Asked, Took string
	Status                                       run.Status
	Values                                       []conversation.Fact
}

// Brief gives the values in one line.
func (s runSummary) Brief() string { return conversation.Clip(present.Inline(s.Values), 140) }

func (v *visit) summarise(view hub.View) runSummary {
	return runSummary{
		ID: view.ID, Automation: view.Automation, Name: view.Spec.Name, Requester: view.Requester.Name, Status: view.Status,
		Asked: v.clock(view.CreatedAt), Took: took(view.StartedAt, view.EndedAt),
		Values: present.Values(view.Spec.Inputs, view.Inputs.Masked(v.mask)),
	}
}

func took(start, end time.Time) string {
	if start.IsZero() || end.IsZero() {
		return ""
	}
	if d := end.Sub(start); d < time.Second {
		return d.Round(time.Millisecond).String()
	}
	return end.Sub(start).Round(time.Second).String()
}

func (v *visit) showRuns() error {
	query := hub.Query{
		Status: run.Status(v.r.FormValue("status")), Automation: strings.TrimSpace(v.r.FormValue("automation")),
		After: v.r.FormValue("after"), Limit: pageSize,
	}
	if query.Status != "" && !slices.Contains(run.Statuses, query.Status) {
		return invalid("status must be one of %v.", run.Statuses)
	}
	if v.r.FormValue("mine") != "" {
		query.Requester = v.who.ID
	}
	if named := v.hub.Catalog.Named(query.Automation, v.hub.Visible(v.r.Context(), v.who.Person)); len(named) == 1 {
		query.Automation = named[0].ID
	}
	views, next, err := v.hub.Runs(v.r.Context(), v.who.Person, query)
	if err != nil {
		return err
	}
	page := runsPage{Query: query, Statuses: run.Statuses, Paging: v.paging(next)}
	for _, view := range views {
		page.Runs = append(page.Runs, v.summarise(view))
	}
	return v.render(http.StatusOK, "runs", "Runs", page)
}

type runPage struct {
	runSummary
	Standing, Parent string
	Verbs            []engine.Verb
	Outcome          *conversation.Card
	Pending          *approvalCard
	Decided          []approvalCard
	Steps            []step
	Posts            []post
}

func (v *visit) showRun() error {
	tx := v.reads()
	view, err := v.hub.Run(tx, v.who.Person, v.r.PathValue("id"))
	if err != nil {
		return err
	}
	page := runPage{runSummary: v.summarise(view), Standing: v.mask(v.present(view).Standing())}
	if view.Lineage != nil {
		page.Parent = view.Lineage.Parent
	}
	for i := range view.Approvals {
		if card := v.approvalCard(view, &view.Approvals[i]); card.Waiting {
			page.Pending = &card
		} else {
			page.Decided = append(page.Decided, card)
		}
	}
	if view.Status.Ended() {
		outcome, err := v.present(view).Outcome(tx)
		if err != nil {
			return err
		}
		page.Outcome = new(outcome.Card.Masked(v.mask))
		if page.Posts, err = v.posts(tx, view); err != nil { // only now, as their files are too large to read on each poll
			return err
		}
	}
	if may, _ := v.hub.MayControl(v.r.Context(), v.who.Person, view.Run, view.Spec); may { // a failed look-up offers nothing
		page.Verbs = slices.DeleteFunc(slices.Clone(engine.Verbs), func(verb engine.Verb) bool { return verb.AppliesTo(view.Run) != nil })
	}
	if page.Steps, err = v.steps(tx, view); err != nil {
		return err
	}
	return v.render(http.StatusOK, "run", view.Spec.Name, page)
}

func (v *visit) controlRun() error {
	verb := engine.Verb(v.r.PostFormValue("verb"))
	if !slices.Contains(engine.Verbs, verb) {
		return invalid("verb must be one of %v.", engine.Verbs)
	}
	return v.change(func(tx *store.Tx) (*run.Run, error) { return v.hub.Control(tx, v.who, v.r.PathValue("id"), verb) })
}
