package guardrails

import (
	"slices"
	"strings"
)

// Standing is what someone is to the organisation.
type Standing string

// Only a Member may run or approve without being named, and the Departed never.
const (
	Member   Standing = ""
	Guest    Standing = "guest"
	Outsider Standing = "outsider"
	Bot      Standing = "bot"
	Departed Standing = "departed"
)

// Person is someone whom code has recognised, by a chat account or a token.
type Person struct {
	// ID is their name in the config's `people`, or else their account.
	ID   string `json:"id"`
	Name string `json:"name"`
	// Via is how they were recognised this time: "slack:U024BE7LH" or "token:dana".
	Via      string   `json:"via"`
	Accounts []string `json:"accounts,omitempty"`
	Emails   []string `json:"emails,omitempty"`
	Standing Standing `json:"standing,omitempty"`
	Zone     string   `json:"zone,omitempty"`
	// Only confines them to the automations whose ids match.
	Only []string `json:"only,omitempty"`
}

// Is reports whether p and q are known to be one person.
func (p Person) Is(q Person) bool {
	return p.ID == q.ID || overlap(p.Accounts, q.Accounts) || overlap(p.Emails, q.Emails)
}

// ProvablyNot reports whether p and q are known to be two people. That is more
// than !Is: a token and a chat account that nothing ties together may be either.
func (p Person) ProvablyNot(q Person) bool {
	sharePlatform := slices.ContainsFunc(p.Accounts, func(a string) bool {
		return slices.ContainsFunc(q.Accounts, func(b string) bool { return Platform(a) == Platform(b) })
	})
	return !p.Is(q) && (sharePlatform ||
		p.listed() && q.listed() ||
		len(p.Emails) > 0 && len(q.Emails) > 0 ||
		p.isProgram() || q.isProgram())
}

func (p Person) listed() bool { return !strings.Contains(p.ID, ":") }

// isProgram holds for a confined token that belongs to nobody, such as CI's.
func (p Person) isProgram() bool { return len(p.Only) > 0 && len(p.Accounts)+len(p.Emails) == 0 }

// Reaches reports whether Only leaves the automation open to p.
func (p Person) Reaches(automation string) bool {
	return len(p.Only) == 0 || slices.ContainsFunc(p.Only, func(glob string) bool { return matches(glob, automation) })
}

// Roster is a list of people with its groups spelt out: each entry is a name
// from `people`, an email or an account.
type Roster []string

// Has reports whether the roster names p.
func (r Roster) Has(p Person) bool {
	return p.Standing != Departed && (slices.Contains(r, p.ID) || overlap(r, p.Accounts) || overlap(r, p.Emails))
}

func overlap(a, b []string) bool {
	return slices.ContainsFunc(a, func(s string) bool { return slices.Contains(b, s) })
}
