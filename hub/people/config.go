// Package people recognises who is speaking, and spells out who is in a group.
package people

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"hubbub/guardrails"
	"hubbub/hub/yamlfile"
)

// Admins is the group that approves where nobody else is named, sees and stops
// any run, and reads the audit log.
const Admins = "admins"

// Config is the config's `people` and `groups`.
type Config struct {
	People map[string]Entry    `yaml:"people"`
	Groups map[string][]string `yaml:"groups"`
}

// Entry ties one person's accounts and token together.
type Entry struct {
	Slack string `yaml:"slack"`
	Teams string `yaml:"teams"`
	Email string `yaml:"email"`
	Token string `yaml:"token"`
	// MCPToken opens /mcp, and nothing else.
	MCPToken string   `yaml:"mcpToken"`
	Only     []string `yaml:"only"`
}

func (e Entry) accounts() (accounts []string) {
	if e.Slack != "" {
		accounts = append(accounts, canonical("slack:"+strings.TrimPrefix(e.Slack, "slack:")))
	}
	if e.Teams != "" {
		accounts = append(accounts, canonical("teams:"+strings.TrimPrefix(e.Teams, "teams:")))
	}
	return accounts
}

func (e Entry) emails() []string { return strings.Fields(strings.ToLower(e.Email)) }

// canonical gives every spelling of a name, email or account one form.
func canonical(name string) string {
	name = strings.ToLower(strings.TrimSpace(name))
	if id, ok := strings.CutPrefix(name, "slack:"); ok && !strings.HasPrefix(id, "@") {
		return "slack:" + strings.ToUpper(id)
	}
	return name
}

var (
	accountForm = regexp.MustCompile(`^(slack|teams|web):@?[^\s@:]+$`)
	emailForm   = regexp.MustCompile(`^[^\s@:]+@[^\s@:]+$`)
	nameForm    = regexp.MustCompile(`^[^@:]+$`)
)

// CheckName refuses an entry of a list of people that names nobody.
func (c Config) CheckName(name string) error {
	spelt := canonical(name)
	if _, listed := c.People[name]; listed || c.Groups[name] != nil || accountForm.MatchString(spelt) || emailForm.MatchString(spelt) {
		return nil
	}
	known := slices.Concat(slices.Collect(maps.Keys(c.People)), slices.Collect(maps.Keys(c.Groups)), []string{Admins})
	if slices.ContainsFunc(known, func(k string) bool { return canonical(k) == spelt }) {
		return nil
	}
	return fmt.Errorf("%q is not a person or group of the config, an email, slack:USER-ID or slack:@usergroup: %s",
		name, yamlfile.Suggest(name, slices.Compact(slices.Sorted(slices.Values(known)))))
}

// Check records the faults of the two sections.
func (c Config) Check(root yamlfile.Place) {
	owners := map[string]string{}
	claim := func(at yamlfile.Place, owner, what, value string) {
		if other, taken := owners[what+value]; taken {
			at.Faultf("%s has the same %s as %s: each needs its own", owner, what, other)
		}
		owners[what+value] = owner
	}
	checkName := func(at yamlfile.Place, name string) {
		if !nameForm.MatchString(name) {
			at.Faultf("%q cannot be a name here, as it has @ or : in it", name)
		}
		claim(at, name, "name", canonical(name))
	}
	for _, name := range slices.Sorted(maps.Keys(c.People)) {
		entry, at := c.People[name], root.Key("people", name)
		checkName(at, name)
		for _, handle := range slices.Concat(entry.accounts(), entry.emails()) {
			claim(at, name, "account or email", handle)
		}
		if entry.Email != "" && !emailForm.MatchString(entry.Email) {
			at.Key("email").Faultf("%q is not an email address", entry.Email)
		}
		if entry.Token != "" {
			claim(at.Key("token"), name, "token", entry.Token)
		}
		if entry.MCPToken != "" {
			claim(at.Key("mcpToken"), name, "token", entry.MCPToken)
		}
		if at.Key("only").Written() && (len(entry.Only) == 0 || slices.ContainsFunc(entry.Only, func(g string) bool { return !guardrails.ValidGlob(g) })) {
			at.Key("only").Faultf("only must list automation ids or globs, such as [deploy, report-*]")
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.Groups)) {
		checkName(root.Key("groups", name), name)
		for i, member := range c.Groups[name] {
			if err := c.CheckName(member); err != nil {
				root.Key("groups", name).Index(i).Faultf("%v", err)
			}
		}
	}
}
