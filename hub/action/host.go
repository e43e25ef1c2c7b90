package action

import (
	"context"
	"errors"
	"fmt"
	"time"

	"hubbub/guardrails"
	"hubbub/hub/data"
)

// ErrSuspended means that the run has to wait, for an approval, a timer or a
// child run. The action returns it at once. It is then run again from its start,
// perhaps by another process, and what it had finished answers from the journal.
var ErrSuspended = errors.New("the step is suspended")

// ErrUnsaved is ErrSuspended for a step whose last writes were lost, as the process is stopping without its store.
var ErrUnsaved = fmt.Errorf("%w, and its progress is not saved", ErrSuspended)

// Host is the engine, as a running action sees it. Any error from it must end the action.
type Host interface {
	// Tools returns what a name or glob stands for: actions, CONNECTION.TOOL, and
	// automation.ID for the automations that are marked as tools.
	Tools(ctx context.Context, glob string) ([]Tool, error)
	// Invoke takes a call through the gate and makes it, once for each ID.
	Invoke(ctx context.Context, call Invocation) (Outcome, error)

	// Save journals a value as JSON, and Load reads it back when the step goes on.
	Save(key string, value any) error
	Load(key string, value any) (found bool, err error)
	// Recall is Load from the run that a FollowUp continues.
	Recall(key string, value any) (found bool, err error)
	// Publish sets the nth entry of what people see of the step while it runs:
	// the line in its status message, and the entry through Description.Fold.
	Publish(n int, line string, entry data.Object) error
	// Batch runs work, and holds back what it saves, publishes and spends, and how its
	// calls end, until the next Invoke or Allowance or its own end. Load sees none of that.
	Batch(work func() error) error
	// Persist runs work that uses the store. If the store fails, the step is suspended.
	Persist(work func() error) error

	// Allowance fails with BUDGET_EXCEEDED if the run may ask a model no more, and
	// else returns the most tokens that one response may have.
	Allowance() (responseTokens int, err error)
	// Spend counts a model's answer, and fails if that passes the run's budget.
	Spend(tokens int, cost float64) error
	// Mask hides secrets. All that is sent to a model passes through it.
	Mask(text string) string
}

// Tool is an action under the name by which it is invoked.
type Tool struct {
	Name string
	Description
	// Automation is set for automation.ID, which runs as a child run.
	Automation bool
}

// Invocation is a call that an agent has chosen.
type Invocation struct {
	// ID is unique within the step, and the same each time the step is run again.
	ID   string
	Tool string
	// Chosen is the model's arguments, and Set the author's, which win and which
	// no approver can change. Neither is ever read as a template.
	Chosen, Set data.Object
	// AllowHosts are the hosts that the model may name without a confirmation,
	// even if they are private.
	AllowHosts []string
	Scope      string
	// MaxWait, if not zero, is one more limit on the wait for an approval.
	MaxWait time.Duration
}

// Outcome is how an invocation ended. Its secrets are masked.
type Outcome struct {
	Output data.Object `json:"output,omitempty"`
	// Failure is for the model to hear: the call was invalid, was denied, or failed.
	Failure *guardrails.Error `json:"failure,omitempty"`
	// Edited holds the arguments that ran instead of Chosen, if a person changed them.
	Edited    data.Object `json:"edited,omitempty"`
	StartedAt time.Time   `json:"startedAt"`
	EndedAt   time.Time   `json:"endedAt"`
	// Replayed is set if the answer came from the journal.
	Replayed bool `json:"-"`
}
