package teams

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"hubbub/conversation"
	"hubbub/guardrails"
	"hubbub/hub/people"
	"hubbub/store"
)

// maxTeamsSearched bounds the search, without Graph, for someone who has never written to the bot.
const maxTeamsSearched = 20

var errNoSuchMember = errors.New("no such member")

// member is an entry of a conversation's roster.
type member struct {
	ID, Name, Email, UserPrincipalName, TenantID, UserRole string
	AADObjectID, ObjectID                                  string // endpoints differ in which they fill
}

func (m member) id() string { return strings.ToLower(cmp.Or(m.AADObjectID, m.ObjectID)) }

func (m member) standing(tenant string) guardrails.Standing {
	switch role := strings.ToLower(m.UserRole); {
	case role == "guest" || isGuestName(m.UserPrincipalName):
		return guardrails.Guest
	case role == "anonymous" || !strings.EqualFold(m.TenantID, tenant):
		return guardrails.Outsider
	}
	return guardrails.Member
}

func isGuestName(principal string) bool { return strings.Contains(strings.ToUpper(principal), "#EXT#") }

// emailOf falls back on the sign-in name, which is in one of the tenant's verified domains.
func emailOf(mail, principal string) string {
	if mail == "" && !isGuestName(principal) {
		return principal
	}
	return mail
}

// Profile asks Graph if it may, as only Graph knows of a disabled account, and otherwise the
// rosters of the conversations that the bot is in.
func (a *Adapter) Profile(ctx context.Context, id string) (people.Profile, error) {
	id = strings.ToLower(id)
	known, _, err := load[person](ctx, a.store, personKey(id))
	if err != nil {
		return people.Profile{}, err
	}
	profile, graphErr := a.graph.profile(ctx, id)
	if !errors.Is(graphErr, ErrNoGraph) && !errors.Is(graphErr, errNoSuchMember) {
		profile.Zone = known.Zone
		return profile, graphErr
	}
	m, err := a.search(ctx, id, known)
	standing := m.standing(a.config.TenantID)
	// A roster can outlive an account, but the directory never holds an outsider.
	if errors.Is(err, errNoSuchMember) || err == nil && errors.Is(graphErr, errNoSuchMember) && standing != guardrails.Outsider {
		return people.Profile{Name: known.Name, Standing: guardrails.Departed}, nil
	} else if err != nil {
		return people.Profile{}, err
	}
	return people.Profile{Name: m.Name, Email: emailOf(m.Email, m.UserPrincipalName), Zone: known.Zone, Standing: standing}, nil
}

// FindByEmail without Graph finds those whom the bot has met, and the members of its teams.
func (a *Adapter) FindByEmail(ctx context.Context, email string) (string, error) {
	id, err := a.graph.findByEmail(ctx, email)
	if !errors.Is(err, ErrNoGraph) {
		return id, err
	}
	id, met, err := load[string](ctx, a.store, emailKey(email))
	if err != nil {
		return "", err
	}
	var known person
	if met {
		if known, _, err = load[person](ctx, a.store, personKey(id)); err != nil {
			return "", err
		}
	}
	m, err := a.search(ctx, cmp.Or(id, email), known)
	if err != nil && !errors.Is(err, errNoSuchMember) {
		return "", err
	}
	if m.standing(a.config.TenantID) == guardrails.Outsider || !strings.EqualFold(m.Email, email) && !strings.EqualFold(m.UserPrincipalName, email) {
		return "", nil
	}
	return m.id(), nil
}

// Group lists an Entra group's members, with those of the groups inside it.
func (a *Adapter) Group(ctx context.Context, id string) ([]string, error) {
	return a.graph.members(ctx, id)
}

// search looks for an object id or a sign-in name where that person was seen, and then in the bot's teams.
func (a *Adapter) search(ctx context.Context, who string, known person) (member, error) {
	teams, err := store.Begin(ctx, a.store).Values[string](store.Range{Prefix: teamKey(""), Limit: maxTeamsSearched})
	if err != nil {
		return member{}, err
	}
	tried := map[string]bool{"": true}
	for _, place := range slices.Concat(known.Places, []string{known.Chat}, teams) {
		if tried[place] {
			continue
		}
		tried[place] = true
		if m, err := a.memberOf(ctx, place, cmp.Or(known.MemberID, who)); err == nil {
			return m, a.meet(ctx, m, place)
		} else if !errors.Is(err, errNoSuchMember) {
			return member{}, err
		}
	}
	return member{}, errNoSuchMember
}

func (a *Adapter) meet(ctx context.Context, m member, place string) error {
	return store.Update(ctx, a.store, func(tx *store.Tx) error {
		if email := emailOf(m.Email, m.UserPrincipalName); email != "" && m.standing(a.config.TenantID) != guardrails.Outsider {
			if err := revise(tx, emailKey(email), func(id *string) { *id = m.id() }); err != nil {
				return err
			}
		}
		return revise(tx, personKey(m.id()), func(p *person) {
			p.MemberID, p.Name = cmp.Or(p.MemberID, m.ID), cmp.Or(p.Name, m.Name)
			p.seenIn(place)
		})
	})
}

func (a *Adapter) memberOf(ctx context.Context, place, who string) (m member, err error) {
	p, _, err := a.place(ctx, place)
	if err != nil {
		return m, err
	}
	err = a.connector.call(ctx, http.MethodGet, conversationsURL(p.ServiceURL, place, "members", who), nil, &m)
	if f := failureOf(err); f.unknownID() || f.Code == notInRoster || f.Code == blockedByUser || err == nil && m.id() == "" {
		return member{}, errNoSuchMember
	}
	return m, refused(err)
}

func (a *Adapter) roster(ctx context.Context, id string, p place) ([]member, error) {
	var all []member
	for query := (url.Values{"pageSize": {"500"}}); ; {
		var page struct {
			Members           []member
			ContinuationToken string
		}
		address := conversationsURL(p.ServiceURL, id, "pagedmembers") + "?" + query.Encode()
		if err := a.connector.call(ctx, http.MethodGet, address, nil, &page); err != nil {
			return nil, refused(err)
		}
		if all = append(all, page.Members...); page.ContinuationToken == "" {
			return slices.DeleteFunc(all, func(m member) bool { return strings.HasPrefix(m.ID, "28:") }), nil // bots
		}
		query.Set("continuationToken", page.ContinuationToken)
	}
}

// Members lists the accounts that can read a thread.
func (a *Adapter) Members(ctx context.Context, key conversation.Key) ([]string, error) {
	t, err := a.thread(key)
	if err != nil {
		return nil, err
	}
	to, err := a.target(ctx, t)
	if err != nil {
		return nil, err
	}
	members, err := a.roster(ctx, t.place(), to.place)
	var accounts []string
	for _, m := range members {
		if m.id() != "" {
			accounts = append(accounts, prefix+m.id())
		}
	}
	return accounts, err
}

// Shared holds for a shared channel, and for any place with someone from another tenant in it.
func (a *Adapter) Shared(ctx context.Context, channel string) (bool, error) {
	id := strings.TrimPrefix(channel, prefix)
	p, known, err := a.place(ctx, id)
	if err != nil {
		return false, err
	}
	return a.shared(ctx, id, p, !known || p.Kind == groupChat && !p.Surveyed)
}

// shared goes by the roster if told to survey it. Teams marks a shared channel, but not a shared chat.
func (a *Adapter) shared(ctx context.Context, id string, p place, survey bool) (bool, error) {
	if !survey {
		return p.Shared, nil
	}
	members, err := a.roster(ctx, id, p)
	if err != nil {
		return false, err
	}
	shared := slices.ContainsFunc(members, func(m member) bool { return m.standing(a.config.TenantID) == guardrails.Outsider })
	if p.Kind != groupChat {
		return shared, nil
	}
	return shared, update(ctx, a.store, placeKey(id), func(stored *place) {
		if stored.Changes == p.Changes {
			stored.ServiceURL, stored.Kind, stored.Shared, stored.Surveyed = p.ServiceURL, p.Kind, shared, true
		}
	})
}
