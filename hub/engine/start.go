package engine

import (
	"context"
	"slices"
	"strings"
	"time"

	"hubbub/guardrails"
	"hubbub/hub/audit"
	"hubbub/hub/data"
	"hubbub/hub/gate"
	"hubbub/hub/input"
	"hubbub/hub/people"
	"hubbub/hub/run"
	"hubbub/hub/spec"
	"hubbub/store"
)

// Request asks for a run.
type Request struct {
	By         Caller
	Automation string
	Inputs     data.Object
	Origin     run.Origin
	// IdempotencyKey makes a repeat of the request return the first one's run.
	IdempotencyKey string
	// Unconfirmed is set if the request comes from a model. The run then waits
	// for the requester's confirmation, unless it only reads or needs an approval.
	Unconfirmed bool

	// prepare makes the run a child or a follow-up, ahead of the gate.
	prepare func(*run.Run)
}

// Preview is what would come of a request.
type Preview struct {
	Automation *spec.Automation
	// Specs are its inputs, with their live options.
	Specs []input.Spec
	// Inputs holds the valid values, defaults included. Secret ones are sealed.
	Inputs   data.Object
	Missing  []string
	Problems []input.Problem
	// The rest is known once nothing is missing or wrong.
	NeedsApproval bool
	Confirm       string

	engine   *Engine // knows the secret inputs
	run      *run.Run
	pass     *gate.Pass
	approval *run.Approval
}

// Complete reports whether every input has a valid value.
func (p Preview) Complete() bool { return len(p.Missing)+len(p.Problems) == 0 }

// Preview tries a request against the input parser and the gate, and starts nothing.
func (e *Engine) Preview(ctx context.Context, request Request) (Preview, error) {
	p, err := e.preview(ctx, request)
	return p, e.refusal(ctx, request, err)
}

// refusal audits err if it is a verdict on the request.
func (e *Engine) refusal(ctx context.Context, request Request, err error) error {
	if err == nil {
		return nil
	}
	return e.Audit.Refusal(ctx, e.requestEntry(request), err)
}

func (e *Engine) requestEntry(r Request) audit.Entry {
	entry := r.By.Sign(audit.Entry{Event: audit.Requested, Automation: r.Automation, Values: r.Inputs, Detail: r.Origin.Text})
	if a := e.Catalog.Get(r.Automation); a != nil {
		entry.Values = concealed(a, r.Inputs, dots)
	}
	return entry
}

func (e *Engine) preview(ctx context.Context, request Request) (p Preview, err error) {
	a := e.Catalog.Get(request.Automation)
	if a == nil {
		return p, guardrails.Errorf(guardrails.NotFound, "There is no automation %q.", request.Automation)
	}
	given, secrets, err := e.openInputs(a, request.Inputs)
	if err != nil {
		return p, err
	}
	var leaks []input.Problem
	if request.prepare == nil { // a child's values, and a follow-up's, are not typed
		leaks = e.dropLeaks(a, given)
	}
	e = e.knowing(secrets)
	p.Automation, p.engine = a, e
	p.run = &run.Run{
		ID: store.NewID(), Automation: a.ID, Definition: a.Digest,
		Requester: request.By.Person, Origin: request.Origin, CreatedAt: time.Now().UTC(),
	}
	p.run.Origin.Text = e.mask(request.Origin.Text)
	if request.prepare != nil {
		request.prepare(p.run)
	}
	if p.pass, err = e.Gate.Enter(ctx, p.run, a, people.Recent); err != nil {
		return p, err
	}
	if p.Specs, err = e.LiveInputsIn(ctx, request.Origin.Channel, request.By.Person, a, given); err != nil {
		return p, err
	}
	var values data.Object
	values, p.Missing, p.Problems = input.Resolve(p.Specs, given, e.InputContext(ctx, request.By.Person))
	for _, leak := range leaks {
		delete(values, leak.Name) // its default is not what was asked for
		p.Missing, p.Problems = slices.DeleteFunc(p.Missing, func(name string) bool { return name == leak.Name }), append(p.Problems, leak)
	}
	for i, problem := range p.Problems {
		p.Problems[i].Name, p.Problems[i].Message = e.mask(problem.Name), e.mask(problem.Message)
	}
	p.run.Inputs, p.Inputs = concealed(a, values, dots), concealed(a, values, func(secret any) (sealed any) {
		sealed, err = e.Vault.Seal(secret)
		return sealed
	})
	if err != nil || !p.Complete() {
		return p, err
	}
	if p.approval, err = p.pass.Start(ctx, e.facts(p.run, a, nil)); err != nil {
		return p, err
	}
	if request.Unconfirmed && p.approval == nil && a.Risk != spec.Read {
		if p.approval, err = p.pass.Confirmation(ctx); err != nil {
			return p, err
		}
	}
	p.NeedsApproval = p.approval != nil
	p.Confirm, err = e.confirmation(p.run, a)
	p.Confirm = e.mask(p.Confirm)
	return p, err
}

// Start creates the run. The caller vouches that the requester has confirmed
// it; approval is never the caller's to give.
func (e *Engine) Start(tx *store.Tx, request Request) (*run.Run, error) {
	if earlier, err := request.earlier(tx); earlier != nil || err != nil {
		return earlier, e.refusal(tx.Context(), request, err)
	}
	p, r, err := e.StartIf(tx, request, func(Preview) bool { return true })
	if r == nil && err == nil {
		err = e.refusal(tx.Context(), request, invalidInputs(p.Automation, p.Missing, p.Problems))
	}
	return r, err
}

// StartIf is Preview and Start in one pass through the gate. The run is nil
// unless the preview is complete and confirmed says that it may start.
func (e *Engine) StartIf(tx *store.Tx, request Request, confirmed func(Preview) bool) (p Preview, r *run.Run, err error) {
	if p, err = e.preview(tx.Context(), request); err == nil && p.Complete() && confirmed(p) {
		r, err = e.create(tx, request, p)
	}
	return p, r, e.refusal(tx.Context(), request, err)
}

func (e *Engine) create(tx *store.Tx, request Request, p Preview) (*run.Run, error) {
	payer := request.By.Person
	if trigger := request.Origin.Trigger; trigger != "" { // or a storm of alerts would lock the owner out
		payer = guardrails.Person{ID: trigger + ":" + p.Automation.ID, Name: "The " + trigger + " of " + p.Automation.Name}
	}
	if err := countRun(tx, payer, p.pass.Policy.RunsPerHour); err != nil {
		return nil, err
	}
	p.engine.Audit.Add(tx, request.By.Sign(audit.Entry{
		Event: audit.Requested, Run: p.run.ID, Automation: p.run.Automation, Values: p.run.Inputs, Detail: request.Origin.Text,
	}))
	e.keepDefinition(tx, p.Automation)
	if err := p.engine.keepSecrets(tx, p.run); err != nil {
		return nil, err
	}
	e.proceed(tx, p.run, p.approval)
	if request.IdempotencyKey != "" {
		tx.Put(request.receiptKey(), receipt{p.run.ID, request.digest()})
	}
	return p.run, nil
}

func invalidInputs(a *spec.Automation, missing []string, problems []input.Problem) error {
	var faults []string
	for _, name := range missing {
		in, _ := input.Find(a.Inputs, name) // Resolve named it
		faults = append(faults, name+" is missing: give "+in.Hint()+".")
	}
	for _, problem := range problems {
		faults = append(faults, problem.Name+": "+problem.Message)
	}
	return guardrails.Errorf(guardrails.Validation, "%s", strings.Join(faults, " "))
}

// A receipt remembers what an idempotency key was used for.
type receipt struct {
	Run     string `json:"run"`
	Request string `json:"request"`
}

const receiptPrefix = "receipt/"

func (r Request) receiptKey() string { return receiptPrefix + store.Digest(r.By.ID, r.IdempotencyKey) }

func (r Request) digest() string {
	return store.Digest(r.Automation, r.Origin.Channel, data.JSON(r.Inputs.Leaves()))
}

func (r Request) earlier(tx *store.Tx) (*run.Run, error) {
	if r.IdempotencyKey == "" {
		return nil, nil
	}
	var first receipt
	if found, err := tx.Get(r.receiptKey(), &first); !found || err != nil {
		return nil, err
	}
	if first.Request != r.digest() {
		return nil, guardrails.Errorf(guardrails.Conflict, "This Idempotency-Key was used for another request (run %s). Use a new key.", first.Run)
	}
	return run.Load(tx, first.Run)
}
