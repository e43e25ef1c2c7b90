package people

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"hubbub/guardrails"
)

// Roster spells out a list of people and groups.
func (d *Directory) Roster(ctx context.Context, names []string, age Age) (guardrails.Roster, error) {
	entries, platformGroups := d.Expand(names)
	for _, group := range platformGroups {
		ids, err := d.lookUp(ctx, d.members, group, age, Source.Group)
		if err != nil {
			return nil, err
		}
		for _, id := range ids {
			account := guardrails.Platform(group) + ":" + id
			entries = append(entries, cmp.Or(d.owners[account], account))
		}
	}
	slices.Sort(entries)
	return slices.Compact(entries), nil
}

// Expand spells out the config's own groups, and returns beside them the
// platforms' groups, which take a look-up.
func (d *Directory) Expand(names []string) (entries guardrails.Roster, platformGroups []string) {
	seen := map[string]bool{}
	for queue := slices.Clone(names); len(queue) > 0; queue = queue[1:] {
		name := canonical(queue[0])
		if name = cmp.Or(d.owners[name], name); seen[name] {
			continue
		}
		seen[name] = true
		members, isGroup := d.groups[name]
		switch _, isPerson := d.people[name]; {
		case isGroup && !isPerson:
			queue = append(queue, members...)
		case strings.Contains(name, ":@"):
			platformGroups = append(platformGroups, name)
		default:
			entries = append(entries, name)
		}
	}
	return entries, platformGroups
}

// Among reports whether a list of people and groups names p.
func (d *Directory) Among(ctx context.Context, p guardrails.Person, names []string, age Age) (bool, error) {
	// Being put in a platform's group, which many can do, does not name a guest.
	if entries, _ := d.Expand(names); entries.Has(p) || p.Standing != guardrails.Member {
		return entries.Has(p), nil
	}
	roster, err := d.Roster(ctx, names, age)
	return roster.Has(p), err
}

// Account returns a chat account of a roster's entry, on the preferred platform
// if they have one there, or "" if they have none.
func (d *Directory) Account(ctx context.Context, entry, preferred string) (string, error) {
	accounts, email := d.people[entry].accounts(), d.people[entry].Email
	if accountForm.MatchString(entry) {
		accounts = []string{entry}
	} else if emailForm.MatchString(entry) {
		email = entry
	}
	for _, platform := range []string{preferred, "slack", "teams", "web"} {
		if d.sources[platform] == nil {
			continue
		}
		if i := slices.IndexFunc(accounts, func(a string) bool { return guardrails.Platform(a) == platform }); i >= 0 {
			return accounts[i], nil
		}
		if email != "" {
			if id, err := d.lookUp(ctx, d.byEmail, platform+":"+email, Recent, Source.FindByEmail); err != nil || id != "" {
				return platform + ":" + id, err
			}
		}
	}
	return "", nil
}

// Canonical reads the value of a `person` input: their name in the config, or
// else their email or account.
func (d *Directory) Canonical(ctx context.Context, text string, asker guardrails.Person) (string, error) {
	name := canonical(strings.TrimPrefix(strings.TrimSpace(text), "@"))
	if name == "me" || name == "myself" {
		name = asker.ID
	}
	name = cmp.Or(d.owners[name], name)
	if _, listed := d.people[name]; listed || emailForm.MatchString(name) {
		return name, nil
	}
	if accountForm.MatchString(name) {
		p, err := d.Identify(ctx, name, Recent)
		if err != nil {
			return "", err
		}
		if p.Standing != guardrails.Departed {
			return p.ID, nil
		}
	}
	return "", fmt.Errorf("I don't know who %q is. Mention them with @, or give their email.", text)
}
