package slack

import (
	"cmp"
	"context"
	"strings"
	"time"

	slackapi "github.com/slack-go/slack"
	"golang.org/x/time/rate"

	"hubbub/guardrails"
	"hubbub/hub/people"
)

// Profile implements people.Source.
func (a *Adapter) Profile(ctx context.Context, id string) (people.Profile, error) {
	return a.profiles.get(id, tolerated(a.profileCalls), func() (people.Profile, error) { return a.askProfile(ctx, id) })
}

func (a *Adapter) askProfile(ctx context.Context, id string) (people.Profile, error) {
	self, err := a.identity(ctx)
	if err != nil {
		return people.Profile{}, err
	}
	return a.call(ctx, "users.info", func() (people.Profile, error) {
		user, err := a.api.GetUserInfoContext(ctx, id)
		if code := errorCode(err); code == "user_not_found" || code == "user_not_visible" {
			return people.Profile{Standing: guardrails.Departed}, nil
		} else if err != nil {
			return people.Profile{}, err
		}
		return people.Profile{
			Name:  cmp.Or(user.Profile.DisplayName, user.Profile.RealName, user.RealName, user.Name),
			Email: user.Profile.Email, Zone: user.TZ, Standing: standingOf(user, self),
		}, nil
	})
}

func standingOf(user *slackapi.User, self *identity) guardrails.Standing {
	sameGrid := self.enterprise != "" && user.Enterprise.EnterpriseID == self.enterprise
	switch {
	case user.Deleted:
		return guardrails.Departed
	case user.IsStranger || user.TeamID != "" && user.TeamID != self.team && !sameGrid:
		return guardrails.Outsider
	case user.IsBot || user.ID == "USLACKBOT":
		return guardrails.Bot
	case user.IsRestricted || user.IsUltraRestricted:
		return guardrails.Guest
	}
	return guardrails.Member
}

// Group implements people.Source.
func (a *Adapter) Group(ctx context.Context, name string) ([]string, error) {
	groups, err := a.userGroups(ctx)
	if err != nil {
		return nil, err
	}
	for _, group := range groups {
		if strings.EqualFold(group.Handle, name) || strings.EqualFold(group.ID, name) {
			return group.Users, nil
		}
	}
	return nil, guardrails.Errorf(guardrails.Configuration, "Slack has no user group @%s. An admin has to correct its name.", name)
}

func (a *Adapter) userGroups(ctx context.Context) ([]slackapi.UserGroup, error) {
	return a.groups.get("", tolerated(a.groupCalls), func() ([]slackapi.UserGroup, error) {
		return a.call(ctx, "usergroups.list", func() ([]slackapi.UserGroup, error) {
			return a.api.GetUserGroupsContext(ctx, slackapi.GetUserGroupsOptionIncludeUsers(true))
		})
	})
}

// tolerated is how old an answer that grants rights may be. Past the budget one serves
// for a few seconds, or a burst of approvals would be refused for a failed look-up.
func tolerated(budget *rate.Limiter) time.Duration {
	if budget.Allow() {
		return 0
	}
	return 8 * time.Second
}

// FindByEmail implements people.Source.
func (a *Adapter) FindByEmail(ctx context.Context, email string) (string, error) {
	return a.call(ctx, "users.lookupByEmail", func() (string, error) {
		user, err := a.api.GetUserByEmailContext(ctx, email)
		if errorCode(err) == "users_not_found" {
			return "", nil
		} else if err != nil {
			return "", err
		}
		return user.ID, nil
	})
}
