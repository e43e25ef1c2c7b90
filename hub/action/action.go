// Package action is the seam between the engine and the things that steps do.
package action

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"hubbub/hub/data"
)

// Action is something that a step can do.
type Action interface {
	Describe() Description
	// Run does it. A *guardrails.Error says how it failed; the result may then
	// still hold output. It returns promptly once ctx ends.
	Run(ctx context.Context, call Call) (Result, error)
}

// Description tells the file checker and the engine about an action.
type Description struct {
	// Summary tells a model, or a reader of the catalog, what it does.
	Summary string
	Params  []Param
	// Schema is the JSON Schema of the arguments, where another system defines
	// them. Without one, a model is told of the Params.
	Schema json.RawMessage
	// Open is set if the arguments are not known until it runs, so any are taken.
	Open bool
	// Family is the connection or the built-in group that it belongs to, and MCP
	// is set if that is an MCP server.
	Family string
	MCP    bool
	// Risk rates a call. With no arguments, it gives the least that any call has.
	// A nil Risk rates every call Destructive.
	Risk func(with data.Object) Risk
	// Scratch is set if it needs the run's folder.
	Scratch bool
	// Durable actions keep their progress with the Host. They go on by themselves
	// after a crash, and the time limit of one tool does not bind them.
	Durable bool
	// Fold builds the output so far from what a running action has published.
	Fold    func(published []data.Object) data.Object
	Outputs []string
	// Gist names the output that stands in for a missing `report`.
	Gist string
	// Harmless actions can be repeated after a crash.
	Harmless bool
	// Check, if set, finds fault with how the arguments go together. It sees
	// them as written, with their holes, and again once they are filled in.
	Check func(with data.Object, written bool) error
}

// Param is one key of a step's `with`.
type Param struct {
	Name     string
	Kind     Kind
	Required bool
	// Pinned arguments say what runs or where it goes, so an approver can
	// change only the values that fill their holes.
	Pinned bool
	// About tells a model what to give.
	About string
	// Target marks a host or a recipient: where data leaves to.
	Target bool
	// AuthorOnly arguments are never a model's to choose.
	AuthorOnly bool
}

// Kind is the shape of an argument.
type Kind int

// A List may be given as its single item.
const (
	Text   Kind = iota // anything, read as text
	Script             // text without holes
	URL                // text whose values are escaped for their place
	Boolean
	List
	Object
	JSON
)

// Accepts refuses a value of the wrong shape.
func (p Param) Accepts(value any) error {
	_, isObject := value.(map[string]any)
	_, isList := value.([]any)
	_, isBool := value.(bool)
	switch {
	case value == nil && p.Required:
		return fmt.Errorf("%s needs a value", p.Name)
	case value == nil:
	case p.Kind == Object && !isObject:
		return fmt.Errorf("%s must be names with values, as in {NAME: value}", p.Name)
	case p.Kind == List && isObject:
		return fmt.Errorf("%s must be a list, as in [a, b]", p.Name)
	case p.Kind == Script && (isObject || isList):
		return fmt.Errorf("%s must be text; for several lines, start it with |", p.Name)
	case p.Kind == Boolean && !isBool:
		return fmt.Errorf("%s must be true or false", p.Name)
	}
	return nil
}

// Call is one attempt at a step.
type Call struct {
	With data.Object
	// Dir is the folder of the automation's file, and Scratch the run's own.
	Dir, Scratch string
	// Began is when the step first started. It stays the same after a wait.
	Began time.Time
	// Resumed is set when the time that the last call's Until asked for has come.
	Resumed bool
	// OpenHost is set when free text from a requester decides a URL's host.
	OpenHost bool
	// MaxWait is the policy's limit on any one wait.
	MaxWait time.Duration
	// Zone is the requester's time zone.
	Zone *time.Location
	// Scope is the folder that an agent's file tools are confined to. Without
	// one, they see only Scratch.
	Scope string
	// ID is the same for each attempt at this step of this run, and for no other.
	ID string
	// Workspace is the automation's, and Requester a person's id.
	Workspace, Requester string
	// FollowUp is the reply in the thread with which this run continues an
	// earlier run's agent.
	FollowUp string
	Host     Host
}

// Text returns an argument as text.
func (c Call) Text(name string) string { return data.Text(c.With[name]) }

// List returns the items of an argument as text.
func (c Call) List(name string) []string {
	items, ok := c.With[name].([]any)
	if !ok && c.With[name] != nil {
		items = []any{c.With[name]}
	}
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = data.Text(item)
	}
	return texts
}

// Object returns an argument of kind Object.
func (c Call) Object(name string) map[string]any {
	object, _ := c.With[name].(map[string]any)
	return object
}

// Result is what came of a call. The engine commits it with the step.
type Result struct {
	Output data.Object
	// Post is a message for the chat.
	Post *Post
	// Until suspends the step. The wait is a record, not a goroutine: the
	// action is called again at that time, perhaps by another process.
	Until time.Time
}

// Post is a message that a step wants delivered.
type Post struct {
	Text    string `json:"text"`
	Channel string `json:"channel,omitempty"` // the run's thread if empty
	Private bool   `json:"private,omitempty"` // to the requester alone
	Files   []File `json:"files,omitempty"`
	// Sealed is Text with the run's own secrets left in, for the requester.
	Sealed string `json:"sealed,omitempty"`
}

// File is an attachment.
type File struct {
	Name    string `json:"name"`
	Content []byte `json:"content"`
}
