package teams

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"hubbub/guardrails"
	"hubbub/hub/people"
	"hubbub/store"
)

// ErrNoGraph marks what Verify says of Microsoft Graph. The bot works without Graph.
var ErrNoGraph = errors.New("Microsoft Graph is not available")

const (
	graphDenied = "Authorization_RequestDenied"
	// graphPause is how long the bot does without Graph before it asks again.
	graphPause = 5 * time.Minute
)

type graph struct {
	*api
	url   string // empty in another cloud, until the config names it
	store store.Store

	pausedUntil atomic.Int64 // Unix time
}

// readUsers gives ErrNoGraph if the permission is missing, or if Graph has never answered, as behind
// a firewall. Once it has, an outage is an error: going on without it would let disabled accounts in.
func (g *graph) readUsers(ctx context.Context, path string, reply any) error {
	if g.url == "" || time.Now().Unix() < g.pausedUntil.Load() {
		return ErrNoGraph
	}
	limited, cancel := context.WithTimeout(ctx, lookUpTime)
	defer cancel()
	err := g.call(limited, http.MethodGet, g.url+"users"+path, nil, reply)
	f, granted := failureOf(err), false
	// Whether users have been read, and not denied since, must hold on every node and after a restart.
	storeErr := update(ctx, g.store, store.Key("teams", "graph", g.url), func(stored *bool) {
		*stored = err == nil || f.unknownID() || *stored && f.status != http.StatusForbidden
		granted = *stored
	})
	switch {
	case granted:
		return err
	case storeErr != nil || ctx.Err() != nil:
		return cmp.Or(storeErr, err)
	}
	g.pausedUntil.Store(time.Now().Add(graphPause).Unix())
	return ErrNoGraph
}

func (g *graph) profile(ctx context.Context, id string) (people.Profile, error) {
	var user struct {
		ID, DisplayName, Mail, UserPrincipalName, UserType string
		AccountEnabled                                     *bool // withheld under a lesser permission
	}
	err := g.readUsers(ctx, "/"+url.PathEscape(id)+"?$select=id,displayName,mail,userPrincipalName,userType,accountEnabled", &user)
	if failureOf(err).unknownID() || err == nil && !strings.EqualFold(user.ID, id) {
		return people.Profile{}, errNoSuchMember
	}
	profile := people.Profile{Name: user.DisplayName, Email: emailOf(user.Mail, user.UserPrincipalName)}
	if user.AccountEnabled != nil && !*user.AccountEnabled {
		profile.Standing = guardrails.Departed
	} else if user.UserType == "Guest" || user.UserType == "" && isGuestName(user.UserPrincipalName) {
		profile.Standing = guardrails.Guest
	}
	return profile, err
}

// findByEmail gives "" if two accounts have the address.
func (g *graph) findByEmail(ctx context.Context, email string) (string, error) {
	filter := fmt.Sprintf("mail eq '%[1]s' or userPrincipalName eq '%[1]s'", strings.ReplaceAll(email, "'", "''"))
	var found struct{ Value []identified }
	err := g.readUsers(ctx, "?$select=id&$filter="+strings.ReplaceAll(url.QueryEscape(filter), "+", "%20"), &found)
	if err != nil || len(found.Value) != 1 {
		return "", err
	}
	return strings.ToLower(found.Value[0].ID), nil
}

// members takes an id and never a name, since anyone may create a group and call it what they like.
func (g *graph) members(ctx context.Context, group string) ([]string, error) {
	if g.url == "" {
		return nil, guardrails.Errorf(guardrails.Configuration, "I cannot read the group teams:@%s. An admin must set teams.graphUrl.", group)
	}
	var ids []string
	for next := g.url + "groups/" + url.PathEscape(group) + "/transitiveMembers?$select=id&$top=999"; next != ""; {
		if !strings.HasPrefix(next, g.url) {
			return nil, errors.New("Microsoft Graph named a next page that is not under teams.graphUrl")
		}
		var page struct {
			Next  string `json:"@odata.nextLink"`
			Value []struct {
				Type string `json:"@odata.type"`
				ID   string
			}
		}
		err := g.call(ctx, http.MethodGet, next, nil, &page)
		switch f := failureOf(err); {
		case f.status == http.StatusForbidden:
			return nil, guardrails.Errorf(guardrails.Configuration, "I may not read the group teams:@%s. An admin must grant the app GroupMember.Read.All in Microsoft Graph.", group)
		case f.unknownID():
			return nil, guardrails.Errorf(guardrails.Configuration, "There is no Entra group with the id %s. Write teams:@ and the group's Object ID.", group)
		case err != nil:
			return nil, err
		}
		for _, m := range page.Value {
			if m.Type == "#microsoft.graph.user" {
				ids = append(ids, strings.ToLower(m.ID))
			}
		}
		next = page.Next
	}
	return ids, nil
}

// Verify tries the credentials. If only Graph is amiss, the error is an ErrNoGraph.
func (a *Adapter) Verify(ctx context.Context) error {
	if _, err := a.connector.authorization(ctx); err != nil {
		return err
	}
	if _, err := a.verifier.fetch(ctx); err != nil {
		return err
	}
	if a.graph.url == "" {
		return fmt.Errorf("%w: with a tokenUrl of another cloud, set graphUrl too", ErrNoGraph)
	}
	var missing []string
	for _, need := range []struct{ path, permission string }{
		{"users", "User.Read.All (to notice disabled accounts, and to find anyone by email)"},
		{"groups", "GroupMember.Read.All (for teams:@GROUP-ID)"},
	} {
		err := a.graph.call(ctx, http.MethodGet, a.graph.url+need.path+"?$select=id&$top=1", nil, nil)
		if failureOf(err).status == http.StatusForbidden {
			missing = append(missing, need.permission)
		} else if err != nil {
			return fmt.Errorf("%w: %w", ErrNoGraph, err)
		}
	}
	if len(missing) > 0 {
		return fmt.Errorf("%w in full: under the app registration's API permissions, add and consent to the application permission %s",
			ErrNoGraph, strings.Join(missing, " and "))
	}
	return nil
}
