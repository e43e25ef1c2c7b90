package faults

import "time"

// What a person can do about a run. Each is the label of its button.
const (
	approve  = "Approve"
	reject   = "Reject"
	edit     = "Edit" // an approver's approves another amount; the requester's asks for it
	withdraw = "Withdraw"
	stop     = "Stop"
)

// hastyWait is how long mirror waits for its approval.
const hastyWait = 4 * time.Second

// vaguely stands for the amount in a request that takes the model.
const vaguely = "for the customary sum"

func amountOf(task int) int { return 100_000 + task }

// A plan is a kind of task.
type plan struct {
	automation string
	overREST   bool
	vague      bool
	moves      []move // they race, from when the card is there
}

// A move is made by an approver of its own, or by the requester.
type move struct {
	verb      string
	requester bool
	after     time.Duration
	within    time.Duration // a further, random delay
}

var (
	approves = move{verb: approve, within: 5 * time.Millisecond}
	rejects  = move{verb: reject, within: 5 * time.Millisecond}
	edits    = move{verb: edit, within: 5 * time.Millisecond}
	revises  = move{verb: edit, requester: true}
	stops    = move{verb: stop, requester: true}
	// withdraws uses the approval's card, which may be stale by then, and so stops the run at any stage.
	withdraws = move{verb: withdraw, requester: true, within: 300 * time.Millisecond}
	// dawdles approves at about the deadline.
	dawdles = move{verb: approve, after: hastyWait - time.Second, within: time.Second}
)

var mix = []plan{
	{automation: "pay", moves: []move{approves}},
	{automation: "pay", moves: []move{approves, approves}},
	{automation: "pay", moves: []move{approves, rejects}},
	{automation: "pay", moves: []move{approves, edits}},
	{automation: "pay", moves: []move{approves, revises}},
	{automation: "pay", moves: []move{approves, withdraws}},
	{automation: "pay", vague: true, moves: []move{approves}},
	{automation: "pay", vague: true, moves: []move{edits, edits}},
	{automation: "pay", overREST: true, moves: []move{approves, rejects}},
	{automation: "pay", overREST: true, moves: []move{approves, edits}},
	{automation: "mirror"},
	{automation: "mirror", moves: []move{approves}},
	{automation: "mirror", moves: []move{dawdles}},
	{automation: "deploy", moves: []move{approves, approves}},
	{automation: "deploy", moves: []move{approves, approves, rejects}},
	{automation: "deploy", moves: []move{approves, approves, withdraws}},
	{automation: "deploy", overREST: true, moves: []move{approves, approves, approves}},
	{automation: "drain", moves: []move{approves, stops}},
	{automation: "drain", overREST: true, moves: []move{approves, stops}},
}

// A script is what the judge knows of an automation in testdata.
type script struct {
	quorum  int
	steps   []string
	finally bool // its last step is release
	locked  bool
	lapses  bool
}

var scripts = map[string]script{
	"pay":    {quorum: 1, steps: []string{"charge"}},
	"mirror": {quorum: 1, steps: []string{"copy"}, lapses: true},
	"deploy": {quorum: 2, steps: []string{"reserve", "charge"}, finally: true, locked: true},
	"drain":  {quorum: 1, steps: []string{"hang", "charge"}, finally: true},
}

// attempts is how often hubbub tries an idempotent step.
const attempts = 4

// onceOnly is the one step that is not idempotent.
const onceOnly = "charge"
