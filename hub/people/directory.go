package people

import (
	"cmp"
	"context"
	"crypto/sha256"
	"slices"
	"strings"

	"hubbub/guardrails"
)

// Source is a chat platform's knowledge of its users. Ids have no platform prefix.
type Source interface {
	// Profile describes a user. One who does not exist has Departed.
	Profile(ctx context.Context, id string) (Profile, error)
	// Group lists the members of a group, given its handle or id.
	Group(ctx context.Context, name string) ([]string, error)
	// FindByEmail returns the id of the user with that email, or "".
	FindByEmail(ctx context.Context, email string) (string, error)
}

// Profile is what a platform vouches for.
type Profile struct {
	Name, Email, Zone string
	Standing          guardrails.Standing
}

// Directory joins the config's people with what the platforms know.
type Directory struct {
	people  map[string]Entry
	groups  map[string][]string
	owners  map[string]string // account or email to name
	tokens  map[[sha256.Size]byte]string
	sources map[string]Source

	profiles *cache[Profile]
	members  *cache[[]string]
	byEmail  *cache[string]
}

// New returns a Directory over sources, which are keyed by platform.
func New(config Config, sources map[string]Source) *Directory {
	d := &Directory{
		people: map[string]Entry{}, groups: map[string][]string{Admins: nil}, owners: map[string]string{},
		tokens: map[[sha256.Size]byte]string{}, sources: sources,
		profiles: newCache[Profile](), members: newCache[[]string](), byEmail: newCache[string](),
	}
	for name, entry := range config.People {
		name = canonical(name)
		d.people[name] = entry
		for _, handle := range slices.Concat(entry.accounts(), entry.emails()) {
			d.owners[handle] = name
		}
		if entry.Token != "" {
			d.tokens[sha256.Sum256([]byte(entry.Token))] = "token:" + name
		}
		if entry.MCPToken != "" {
			d.tokens[sha256.Sum256([]byte(entry.MCPToken))] = "mcp:" + name
		}
	}
	for name, members := range config.Groups {
		d.groups[canonical(name)] = members
	}
	return d
}

// Serves reports whether the platform of an account or channel is set up.
func (d *Directory) Serves(address string) bool {
	return d.sources[guardrails.Platform(address)] != nil
}

// ByToken returns the holder of an API token.
func (d *Directory) ByToken(token string) (guardrails.Person, bool) { return d.holder("token:", token) }

// ByMCPToken returns the holder of an mcpToken.
func (d *Directory) ByMCPToken(token string) (guardrails.Person, bool) {
	return d.holder("mcp:", token)
}

// holder compares only digests, so the time it takes says nothing of any token.
func (d *Directory) holder(kind, token string) (guardrails.Person, bool) {
	name, ok := strings.CutPrefix(d.tokens[sha256.Sum256([]byte(token))], kind)
	return d.listed(name, kind+name), ok
}

func (d *Directory) listed(name, via string) guardrails.Person {
	entry := d.people[name]
	return guardrails.Person{ID: name, Name: name, Via: via, Accounts: entry.accounts(), Emails: entry.emails(), Only: entry.Only}
}

// Identify returns the person behind an account, or behind an earlier Person's Via.
func (d *Directory) Identify(ctx context.Context, via string, age Age) (guardrails.Person, error) {
	platform, id, _ := strings.Cut(via, ":")
	switch platform {
	case "token", "mcp", "person":
		p := d.listed(id, via)
		if entry, ok := d.people[id]; !ok || platform == "token" && entry.Token == "" || platform == "mcp" && entry.MCPToken == "" {
			p.Standing = guardrails.Departed
		}
		return p, nil
	case "automation":
		return Unowned(id), nil
	}
	profile, err := d.lookUp(ctx, d.profiles, via, age, Source.Profile)
	if err != nil {
		return guardrails.Person{}, err
	}
	email := strings.ToLower(profile.Email)
	if profile.Standing == guardrails.Outsider {
		email = "" // another organisation can put any address there
	}
	p := guardrails.Person{ID: via, Via: via}
	if name := cmp.Or(d.owners[via], d.owners[email]); name != "" {
		p = d.listed(name, via)
	}
	p.Name, p.Zone, p.Standing = cmp.Or(profile.Name, p.ID), profile.Zone, profile.Standing
	p.Accounts, p.Emails = include(p.Accounts, via), include(p.Emails, email)
	return p, nil
}

// Sole returns the roster entry of the one person whom a name stands for.
func (d *Directory) Sole(name string) (entry string, ok bool) {
	entries, platformGroups := d.Expand([]string{name})
	if len(entries) != 1 || platformGroups != nil {
		return "", false
	}
	_, listed := d.people[entries[0]]
	return entries[0], listed || accountForm.MatchString(entries[0]) || emailForm.MatchString(entries[0])
}

// Absent returns the person behind a roster entry, for acting in their name. It
// goes by their chat account where there is one, which tells when they have left.
func (d *Directory) Absent(ctx context.Context, entry string) (guardrails.Person, error) {
	account, err := d.Account(ctx, entry, "")
	if err != nil {
		return guardrails.Person{}, err
	}
	return d.Identify(ctx, cmp.Or(account, "person:"+entry), Recent)
}

// Unowned is who an automation acts as when it starts by itself and no one person
// owns it. No list can name it, so it may do only what every member may. Only
// marks it as a program, which no approver can be mistaken for.
func Unowned(automation string) guardrails.Person {
	via := "automation:" + automation
	return guardrails.Person{ID: via, Name: automation, Via: via, Only: []string{"*"}}
}

func include(list []string, item string) []string {
	if item == "" || slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

// lookUp asks the platform that address names, through a cache.
func (d *Directory) lookUp[T any](ctx context.Context, c *cache[T], address string, age Age,
	ask func(Source, context.Context, string) (T, error),
) (T, error) {
	platform, id, _ := strings.Cut(address, ":")
	source := d.sources[platform]
	if source == nil {
		var none T
		return none, guardrails.Errorf(guardrails.Configuration, "I cannot look up %s, because %s is not set up.", address, platform)
	}
	value, err := c.get(ctx, address, age, func(ctx context.Context) (T, error) {
		return ask(source, ctx, strings.TrimPrefix(id, "@"))
	})
	if _, typed := guardrails.AsError(err); err != nil && !typed {
		err = guardrails.Errorf(guardrails.UpstreamTool, "I could not look up %s (%v), so I cannot tell who may do this. Try again shortly.", address, err)
	}
	return value, err
}
