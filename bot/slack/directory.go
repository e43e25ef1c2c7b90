package slack

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	slackapi "github.com/slack-go/slack"

	"hubbub/conversation"
	"hubbub/guardrails"
	"hubbub/hub/people"
)

// Profile implements people.Source.
func (a *Adapter) Profile(ctx context.Context, id string) (people.Profile, error) {
	self, err := a.identity(ctx)
	if err != nil {
		return people.Profile{}, err
	}
	return call(a, "users.info", func() (people.Profile, error) {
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

const groupPace = 4 * time.Second

type groupList struct {
	groups []slackapi.UserGroup
	at     time.Time
}

// userGroups keeps within Slack's 20 calls a minute, or a burst of approvals would be
// refused for a failed look-up. Past that pace, an answer serves for a few seconds.
func (a *Adapter) userGroups(ctx context.Context) ([]slackapi.UserGroup, error) {
	if last, inBudget := a.groups.Load(), a.groupCalls.Allow(); last != nil && !inBudget && time.Since(last.at) < 2*groupPace {
		return last.groups, nil
	}
	return call(a, "usergroups.list", func() ([]slackapi.UserGroup, error) {
		groups, err := a.api.GetUserGroupsContext(ctx, slackapi.GetUserGroupsOptionIncludeUsers(true))
		if err == nil {
			a.groups.Store(&groupList{groups, time.Now()})
		}
		return groups, err
	})
}

// FindByEmail implements people.Source.
func (a *Adapter) FindByEmail(ctx context.Context, email string) (string, error) {
	return call(a, "users.lookupByEmail", func() (string, error) {
		user, err := a.api.GetUserByEmailContext(ctx, email)
		if errorCode(err) == "users_not_found" {
			return "", nil
		} else if err != nil {
			return "", err
		}
		return user.ID, nil
	})
}

// Shared implements bot.Platform.
func (a *Adapter) Shared(ctx context.Context, channel string) (bool, error) {
	if isDirect(bare(channel)) {
		return false, nil
	}
	return call(a, "conversations.info", func() (bool, error) {
		info, err := a.api.GetConversationInfoContext(ctx, &slackapi.GetConversationInfoInput{ChannelID: bare(channel)})
		return err == nil && (info.IsExtShared || info.IsPendingExtShared), err
	})
}

type membership struct {
	accounts []string
	at       time.Time
}

// Members implements bot.Platform. Past maxPages, the rest count as absent, which
// costs an approver no more than a direct message.
func (a *Adapter) Members(ctx context.Context, thread conversation.Key) ([]string, error) {
	const maxPages = 5
	channel := placeOf(thread).channel
	if known, ok := a.members.Get(channel); ok && time.Since(known.at) < time.Minute {
		return known.accounts, nil
	}
	if isDirect(channel) {
		return nil, nil // the requester alone
	}
	return call(a, "conversations.members", func() (accounts []string, err error) {
		page := slackapi.GetUsersInConversationParameters{ChannelID: channel, Limit: 1000}
		for range maxPages {
			var ids []string
			if ids, page.Cursor, err = a.api.GetUsersInConversationContext(ctx, &page); err != nil {
				return nil, err
			}
			for _, id := range ids {
				accounts = append(accounts, "slack:"+id)
			}
			if page.Cursor == "" {
				break
			}
		}
		a.members.Add(channel, membership{slices.Clip(accounts), time.Now()})
		return accounts, nil
	})
}
