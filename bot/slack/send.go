package slack

import (
	"context"
	"strings"
	"time"

	slackapi "github.com/slack-go/slack"

	"hubbub/bot"
)

// Post implements bot.Platform. A message's id is CHANNEL:TS.
func (a *Adapter) Post(ctx context.Context, m bot.Outgoing) (bot.Posted, error) {
	to, err := a.locate(ctx, m.To)
	if err != nil {
		return bot.Posted{}, err
	}
	ts, err := a.chat(ctx, "chat.postMessage", m, chatRequest{Channel: to.channel, Thread: to.thread, UnfurlLinks: off, UnfurlMedia: off})
	if err != nil {
		return bot.Posted{}, err
	}
	return to.posted(ts), nil
}

// Edit implements bot.Platform.
func (a *Adapter) Edit(ctx context.Context, id string, m bot.Outgoing) error {
	channel, ts, _ := strings.Cut(id, ":")
	_, err := a.chat(ctx, "chat.update", m, chatRequest{Channel: channel, TS: ts, Parse: "none"})
	return err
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
	if to.Account != "" {
		channel, err = a.directs.get(to.Account, 24*time.Hour, func() (string, error) { return a.openDirect(ctx, bare(to.Account)) })
	}
	return place{team: self.team, channel: channel}, err
}

func (a *Adapter) openDirect(ctx context.Context, user string) (string, error) {
	return a.call(ctx, "conversations.open", func() (string, error) {
		opened, _, _, err := a.api.OpenConversationContext(ctx, &slackapi.OpenConversationParameters{Users: []string{user}})
		if err != nil {
			return "", err
		}
		return opened.ID, nil
	})
}
