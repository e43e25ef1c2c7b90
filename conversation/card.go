package conversation

import (
	"slices"
	"strings"

	"hubbub/hub/action"
)

// Card is what the bot has to say, in the order of its fields. All of it is plain
// text, which an adapter must show as it is: never as markup or as a mention.
type Card struct {
	Title string `json:"title,omitempty"`
	Text  string `json:"text,omitempty"`
	// Quote is someone's own words.
	Quote string `json:"quote,omitempty"`
	Facts []Fact `json:"facts,omitempty"`
	// Output is shown in a fixed-width font.
	Output string `json:"output,omitempty"`
	// Note is small print.
	Note string `json:"note,omitempty"`
	// Notify lists the accounts to mention, all on the card's own platform.
	Notify  []string `json:"notify,omitempty"`
	Buttons []Button `json:"buttons,omitempty"`
	// Files follow the card, each by an upload of its own.
	Files []File `json:"files,omitempty"`
}

// File is an attachment that the bot sends.
type File = action.File

// Fact is a named value.
type Fact struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Action says what a button or form does.
type Action string

// The actions on a question, on an approval, and on a run.
const (
	Confirm    Action = "confirm"
	Choose     Action = "choose"
	Fill       Action = "fill"
	SubmitFill Action = "submit_fill"
	Cancel     Action = "cancel"

	Approve      Action = "approve"
	Edit         Action = "edit"
	SubmitEdit   Action = "submit_edit"
	Reject       Action = "reject"
	SubmitReason Action = "submit_reason"

	Stop   Action = "stop"
	Resume Action = "resume"
	Retry  Action = "retry"
)

// Style hints at a button's weight.
type Style string

// The zero Style is an ordinary button.
const (
	Primary Style = "primary"
	Danger  Style = "danger"
)

// Button carries only an opaque Ref. What it stands for stays in the store.
type Button struct {
	Label  string `json:"label"`
	Action Action `json:"action"`
	Ref    string `json:"ref"`
	Style  Style  `json:"style,omitempty"`
}

// Ref joins the id of a run or a question with the part of it that a button is about.
func Ref(id, part string) string { return id + "." + part }

// SplitRef undoes Ref.
func SplitRef(ref string) (id, part string) {
	id, part, _ = strings.Cut(ref, ".")
	return id, part
}

// Form asks for several values at once.
type Form struct {
	Title  string  `json:"title"`
	Text   string  `json:"text,omitempty"`
	Fields []Field `json:"fields"`
	Submit string  `json:"submit"`
	Action Action  `json:"action"`
	Ref    string  `json:"ref"`
}

// FieldKind is the control that suits a field. Whatever it is, its value is text.
type FieldKind string

// A Date is 2026-03-31, a Person an account, and Choices are joined by ", ".
const (
	Line    FieldKind = "line"
	Lines   FieldKind = "lines"
	Choice  FieldKind = "choice"
	Choices FieldKind = "choices"
	Date    FieldKind = "date"
	Person  FieldKind = "person"
	// A Password never has a Value, and is hidden as it is typed where the platform can do that.
	Password FieldKind = "password"
)

// Field is one value of a form. Its Name is also its label.
type Field struct {
	Name     string    `json:"name"`
	Hint     string    `json:"hint,omitempty"`
	Kind     FieldKind `json:"kind"`
	Options  []string  `json:"options,omitempty"`
	Value    string    `json:"value,omitempty"`
	Optional bool      `json:"optional,omitempty"`
}

// Plain writes the card as lines of text.
func (c Card) Plain() string {
	lines := []string{c.Title, c.Text, c.Quote}
	for _, fact := range c.Facts {
		lines = append(lines, fact.Name+": "+fact.Value)
	}
	lines = append(lines, c.Output, c.Note)
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n")
}

// Masked returns the card with mask applied to all that people can read.
func (c Card) Masked(mask func(string) string) Card {
	c.Title, c.Text, c.Quote, c.Output, c.Note = mask(c.Title), mask(c.Text), mask(c.Quote), mask(c.Output), mask(c.Note)
	c.Facts, c.Buttons = slices.Clone(c.Facts), slices.Clone(c.Buttons)
	for i, fact := range c.Facts {
		c.Facts[i] = Fact{mask(fact.Name), mask(fact.Value)}
	}
	for i, button := range c.Buttons {
		c.Buttons[i].Label = mask(button.Label)
	}
	return c
}
