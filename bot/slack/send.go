package slack

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	slackapi "github.com/slack-go/slack"

	"hubbub/bot"
	"hubbub/conversation"
)

// Post implements bot.Platform. A message's id is CHANNEL:TS.
func (a *Adapter) Post(ctx context.Context, m bot.Outgoing) (bot.Posted, error) {
	to, err := a.locate(ctx, m.To)
	if err != nil {
		return bot.Posted{}, err
	}
	ts, err := a.chat(ctx, "chat.postMessage", m, url.Values{
		"channel": {to.channel}, "thread_ts": {to.thread}, "unfurl_links": {"false"}, "unfurl_media": {"false"},
	})
	if err != nil {
		return bot.Posted{}, err
	}
	return to.posted(ts), nil
}

var _ bot.Finder = (*Adapter)(nil)

// Find implements bot.Finder.
func (a *Adapter) Find(ctx context.Context, m bot.Outgoing) (bot.Posted, error) {
	in, err := a.locate(ctx, m.To)
	if err != nil {
		return bot.Posted{}, err
	}
	ts, err := a.findTag(ctx, in, m.Tag)
	if ts == "" {
		return bot.Posted{}, err
	}
	return in.posted(ts), nil
}

func (p place) posted(ts string) bot.Posted {
	if p.thread == "" && !isDirect(p.channel) {
		p.thread = ts
	}
	return bot.Posted{ID: p.channel + ":" + ts, Thread: p.key()}
}

func (a *Adapter) locate(ctx context.Context, to bot.Destination) (place, error) {
	if to.Thread != "" {
		return placeOf(to.Thread), nil
	}
	self, err := a.identity(ctx)
	if err != nil {
		return place{}, err
	}
	channel := bare(to.Channel)
	if known, ok := a.directs.Get(to.Account); ok {
		channel = known
	} else if to.Account != "" {
		channel, err = call(a, "conversations.open", func() (string, error) {
			opened, _, _, err := a.api.OpenConversationContext(ctx, &slackapi.OpenConversationParameters{Users: []string{bare(to.Account)}})
			if err != nil {
				return "", err
			}
			a.directs.Add(to.Account, opened.ID)
			return opened.ID, nil
		})
	}
	return place{team: self.team, channel: channel}, err
}

// findTag returns the ts of the bot's recent message with this tag, or "". If
// Slack will not show the history, a second copy is better than none.
func (a *Adapter) findTag(ctx context.Context, in place, tag string) (string, error) {
	self, err := a.identity(ctx)
	if err != nil {
		return "", err
	}
	const page = 200
	since := fmt.Sprintf("%d.000000", time.Now().Add(-24*time.Hour).Unix())
	messages, err := call(a, "conversations.replies", func() (all []slackapi.Message, err error) {
		if in.thread == "" {
			history, err := a.api.GetConversationHistoryContext(ctx, &slackapi.GetConversationHistoryParameters{ChannelID: in.channel, Limit: page})
			if err != nil {
				return nil, err
			}
			return history.Messages, nil
		}
		query := slackapi.GetConversationRepliesParameters{ChannelID: in.channel, Timestamp: in.thread, Oldest: since, Limit: page}
		for range 10 {
			var replies []slackapi.Message
			replies, _, query.Cursor, err = a.api.GetConversationRepliesContext(ctx, &query)
			if all = append(all, replies...); err != nil || query.Cursor == "" {
				break
			}
		}
		return all, err
	})
	for _, m := range messages {
		if m.User == self.user && len(m.Blocks.BlockSet) > 0 && m.Blocks.BlockSet[0].ID() == tag {
			return m.Timestamp, nil
		}
	}
	if _, refused := errors.AsType[*bot.Refused](err); refused {
		err = nil
	}
	return "", err
}

// Edit implements bot.Platform.
func (a *Adapter) Edit(ctx context.Context, id string, m bot.Outgoing) error {
	channel, ts, _ := strings.Cut(id, ":")
	_, err := a.chat(ctx, "chat.update", m, url.Values{"channel": {channel}, "ts": {ts}})
	return err
}

// Upload implements bot.Platform.
func (a *Adapter) Upload(ctx context.Context, thread conversation.Key, file conversation.File) error {
	if len(file.Content) == 0 {
		file.Content = []byte("\n") // Slack takes no empty file
	}
	to := placeOf(thread)
	_, err := call(a, "files.upload", func() (*slackapi.FileSummary, error) {
		return a.api.UploadFileContext(ctx, slackapi.UploadFileParameters{
			Reader: bytes.NewReader(file.Content), FileSize: len(file.Content), Filename: file.Name, Title: file.Name,
			Channel: to.channel, ThreadTimestamp: to.thread,
		})
	})
	return err
}

// Download implements bot.Platform.
func (a *Adapter) Download(ctx context.Context, file conversation.Attachment, limit int) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, file.Ref, nil)
	if err != nil || !a.isOwn(request.URL) {
		return nil, &bot.Refused{Reason: "it is not stored in Slack; upload the file itself"}
	}
	request.Header.Set("Authorization", "Bearer "+a.config.BotToken)
	response, err := a.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	content, err := io.ReadAll(io.LimitReader(response.Body, int64(limit)+1))
	switch {
	case err != nil:
		return nil, err
	case len(content) > limit:
		return nil, &bot.Refused{Reason: fmt.Sprintf("it is over the limit of %d MiB", limit>>20)}
	case response.StatusCode != http.StatusOK || file.Size > 0 && len(content) != file.Size: // a sign-in page comes with status 200
		return nil, &bot.Refused{Reason: "Slack did not hand it over; the app needs the scope files:read"}
	}
	return content, nil
}

// isOwn reports whether a URL from a payload is Slack's, and so may be called.
func (a *Adapter) isOwn(u *url.URL) bool {
	api, err := url.Parse(a.config.APIURL)
	return err == nil && u.Scheme == api.Scheme && (u.Host == api.Host || strings.HasSuffix(u.Host, "."+api.Host))
}
