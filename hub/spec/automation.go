// Package spec reads and checks automation files.
package spec

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"path/filepath"
	"slices"
	"strings"

	"hubbub/guardrails"
	"hubbub/hub/action"
	"hubbub/hub/data"
	"hubbub/hub/input"
	"hubbub/hub/template"
)

// Source is an automation as it was written. A run stores it, and so keeps the
// definition that it was requested with.
type Source struct {
	Path string `json:"path"` // absolute
	Text []byte `json:"text"`
}

// ID is the file's name without its ending.
func (s Source) ID() string { return strings.TrimSuffix(filepath.Base(s.Path), filepath.Ext(s.Path)) }

// digest leaves out the folder, which may differ from node to node.
func (s Source) digest() string {
	sum := sha256.Sum256(append([]byte(s.ID()+"\x00"), s.Text...))
	return hex.EncodeToString(sum[:16])
}

// Automation is a checked definition.
type Automation struct {
	ID     string
	Source Source
	Digest string
	Inputs []input.Spec
	// Main is how many of the Steps are its own. Those of `onFailure` and `finally` follow.
	Main int
	// UsesScratch is set if the run needs its folder, run.dir.
	UsesScratch bool

	Name        string         `yaml:"name"`
	Description string         `yaml:"description"`
	Workspace   string         `yaml:"workspace"`
	Collection  string         `yaml:"collection"`
	Tags        []string       `yaml:"tags"`
	Examples    []string       `yaml:"examples"`
	Owner       string         `yaml:"owner"`
	Risk        Risk           `yaml:"risk"`
	Allow       []string       `yaml:"allow"`
	Approval    *Approval      `yaml:"approval"`
	Policies    []string       `yaml:"policies"`
	IsTool      bool           `yaml:"tool"` // an agent may call it
	Lock        *template.Text `yaml:"lock"`
	Triggers
	Confirm *template.Text `yaml:"confirm"`
	Steps   []Step         `yaml:"steps"`
	Report  *template.Text `yaml:"report"`
}

// Tool is the name by which policy rules know the automation.
func (a *Automation) Tool() string { return "automation." + a.ID }

// Risk says what it takes to start an automation.
type Risk = action.Risk

// The risks, as package action defines them.
const (
	Read        = action.Read
	Write       = action.Write
	Destructive = action.Destructive
)

// Approval is an author's demand for consent, at the start or on a step.
type Approval struct {
	When    *guardrails.Expression `yaml:"when"`
	By      []string               `yaml:"by"`
	Count   guardrails.Limit       `yaml:"count"`
	Self    bool                   `yaml:"self"`
	Edit    *bool                  `yaml:"edit"`
	Channel string                 `yaml:"channel"`
	Reason  string                 `yaml:"reason"`
	Show    *template.Text         `yaml:"show"`
}

// Asks reports whether the block demands approval now. A nil one never does.
func (a *Approval) Asks(facts map[string]any) bool {
	return a != nil && (a.When == nil || a.When.MayHold(facts))
}

// Step is one call of an action.
type Step struct {
	ID                string                 `yaml:"id"`
	Name              string                 `yaml:"name"`
	Action            string                 `yaml:"action"`
	Written           map[string]any         `yaml:"with"`
	If                *guardrails.Expression `yaml:"if"`
	Approval          *Approval              `yaml:"approval"`
	Timeout           guardrails.Limit       `yaml:"timeoutSeconds"`
	Idempotent        bool                   `yaml:"idempotent"`
	ContinueOnFailure bool                   `yaml:"continueOnFailure"`
	RetryOnFailure    bool                   `yaml:"retryOnFailure"`
	Sensitive         bool                   `yaml:"sensitive"`
	WrittenList       any                    `yaml:"forEach"`
	Until             *guardrails.Expression `yaml:"until"`
	Every             Interval               `yaml:"every"`
	Progress          *template.Text         `yaml:"progress"`

	Arguments
	ForEach *template.Value
	// OnFailure is set for a cleanup step that runs only after a failure.
	OnFailure bool
	// OpenHost is set if a free-text input decides the host of a URL.
	OpenHost bool
	// Child is the automation that it runs, if that is written out.
	Child string
}

// Contradicts reports whether a call plainly sends or writes, and so has no place
// in a `read` automation. What a script or a request does is its author's word,
// and the run's own folder is nobody else's business.
func (a *Automation) Contradicts(name string, about action.Description, with data.Object) bool {
	unlisted := about.Open && about.Schema == nil
	return a.Risk == Read && about.Risk != nil && !unlisted && about.RiskOf(with) == Destructive &&
		!slices.Contains([]string{"shell", "http", "file.write"}, name)
}

// SecretInput returns the input that a name refers to, if it is a secret one.
func (a *Automation) SecretInput(name string) (input.Spec, bool) {
	if !slices.ContainsFunc(a.Inputs, func(in input.Spec) bool { return in.Secret }) {
		return input.Spec{}, false
	}
	in, _ := input.Find(a.Inputs, name) // an unknown name is no secret
	return in, in.Secret
}

// Title is what people are shown.
func (s *Step) Title() string { return cmp.Or(s.Name, s.ID) }

// StandIn returns the index of the first step whose approval stands for a
// destructive automation's approval at the start, or -1. One with a `when`
// cannot, because a false `when` lifts no other approval.
func (a *Automation) StandIn() int {
	for i := range a.Steps {
		if approval := a.Steps[i].Approval; approval != nil && approval.When == nil {
			return i
		}
	}
	return -1
}
