package slack

import (
	"context"
	"fmt"
	"time"

	slackapi "github.com/slack-go/slack"

	"hubbub/bot"
)

// skew is how far this machine's clock may be from Slack's, as for a signature.
const skew = 5 * time.Minute

var _ bot.Finder = (*Adapter)(nil)

// Find implements bot.Finder. The tag is the id of a message's first block.
func (a *Adapter) Find(ctx context.Context, m bot.Outgoing) (bot.Posted, error) {
	self, err := a.identity(ctx)
	if err != nil {
		return bot.Posted{}, err
	}
	in, err := a.locate(ctx, m.To)
	if err != nil {
		return bot.Posted{}, err
	}
	if m.Since.IsZero() {
		m.Since = time.Now().Add(-24 * time.Hour)
	}
	oldest, cursor := fmt.Sprintf("%d.000000", m.Since.Add(-skew).Unix()), ""
	for range maxPages {
		page, err := a.read(ctx, in, oldest, cursor)
		if err != nil {
			return bot.Posted{}, err
		}
		for _, message := range page.messages {
			if blocks := message.Blocks.BlockSet; message.User == self.user && len(blocks) > 0 && blocks[0].ID() == m.Tag {
				return in.posted(message.Timestamp), nil
			}
		}
		if cursor = page.next; cursor == "" {
			break
		}
	}
	return bot.Posted{}, nil
}

type messagePage struct {
	messages []slackapi.Message
	next     string
}

// read returns a page of a thread, or of the top level of a channel or direct chat.
func (a *Adapter) read(ctx context.Context, in place, oldest, cursor string) (messagePage, error) {
	if in.thread != "" {
		return a.call(ctx, "conversations.replies", func() (page messagePage, err error) {
			page.messages, _, page.next, err = a.api.GetConversationRepliesContext(ctx, &slackapi.GetConversationRepliesParameters{
				ChannelID: in.channel, Timestamp: in.thread, Oldest: oldest, Cursor: cursor, Limit: pageSize,
			})
			return page, err
		})
	}
	return a.call(ctx, "conversations.history", func() (messagePage, error) {
		history, err := a.api.GetConversationHistoryContext(ctx, &slackapi.GetConversationHistoryParameters{
			ChannelID: in.channel, Oldest: oldest, Cursor: cursor, Limit: pageSize,
		})
		if err != nil {
			return messagePage{}, err
		}
		return messagePage{history.Messages, history.ResponseMetaData.NextCursor}, nil
	})
}
