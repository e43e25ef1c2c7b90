package slack

import (
	"context"
	"slices"
	"time"

	slackapi "github.com/slack-go/slack"

	"hubbub/conversation"
)

const (
	pageSize = 999 // the most that every paged method takes
	maxPages = 10
)

// Shared implements bot.Platform. Slack describes only 50 single channels a minute,
// which would hold up a burst of cards, so past a budget one listing answers for all.
func (a *Adapter) Shared(ctx context.Context, channel string) (bool, error) {
	if channel = bare(channel); isDirect(channel) {
		return false, nil
	}
	if !a.channelCalls.Allow() {
		joined, _ := a.joined.get("", 5*time.Second, func() (map[string]bool, error) { return a.listJoined(ctx) })
		if shared, listed := joined[channel]; listed {
			return shared, nil
		}
	}
	return a.call(ctx, "conversations.info", func() (bool, error) {
		info, err := a.api.GetConversationInfoContext(ctx, &slackapi.GetConversationInfoInput{ChannelID: channel})
		return err == nil && isShared(info), err
	})
}

// isShared is false for a channel that only the workspaces of one organisation share.
func isShared(c *slackapi.Channel) bool { return c.IsExtShared || c.IsPendingExtShared }

// listJoined says of the channels that the bot is in whether each is shared.
func (a *Adapter) listJoined(ctx context.Context) (map[string]bool, error) {
	return a.call(ctx, "users.conversations", func() (map[string]bool, error) {
		shared := map[string]bool{}
		page := slackapi.GetConversationsForUserParameters{Types: []string{"public_channel", "private_channel"}, ExcludeArchived: true, Limit: pageSize}
		for range maxPages {
			channels, next, err := a.api.GetConversationsForUserContext(ctx, &page)
			if err != nil {
				return nil, err
			}
			for i := range channels {
				shared[channels[i].ID] = isShared(&channels[i])
			}
			if page.Cursor = next; next == "" {
				break
			}
		}
		return shared, nil
	})
}

// Members implements bot.Platform. Past maxPages, the rest count as absent, which
// costs an approver no more than a direct message.
func (a *Adapter) Members(ctx context.Context, thread conversation.Key) ([]string, error) {
	channel := placeOf(thread).channel
	if isDirect(channel) {
		return nil, nil // the requester alone
	}
	return a.members.get(channel, time.Minute, func() ([]string, error) {
		return a.call(ctx, "conversations.members", func() (accounts []string, err error) {
			page := slackapi.GetUsersInConversationParameters{ChannelID: channel, Limit: pageSize}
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
			return slices.Clip(accounts), nil
		})
	})
}
