package teams

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"hubbub/bot"
	"hubbub/conversation"
	"hubbub/store"
)

const mentionHint = "To answer in words, @mention me."

// target is a conversation and the way to it.
type target struct {
	thread thread
	place
}

func (a *Adapter) target(ctx context.Context, t thread) (target, error) {
	p, _, err := a.place(ctx, t.place())
	return target{t, p}, err
}

// conversationsURL keeps the service URL's own path.
func conversationsURL(serviceURL string, path ...string) string {
	parts := []string{strings.TrimSuffix(serviceURL, "/"), "v3/conversations"}
	for _, part := range path {
		parts = append(parts, url.PathEscape(part))
	}
	return strings.Join(parts, "/")
}

// messageID holds the thread too, since Edit may be told only of an account or a channel.
func messageID(t thread, activityID string) string { return string(t) + "|" + activityID }

// Post implements bot.Platform. The Connector has no way to find the message again.
func (a *Adapter) Post(ctx context.Context, m bot.Outgoing) (bot.Posted, error) {
	t, err := a.destination(ctx, m.To)
	if err != nil {
		return bot.Posted{}, err
	}
	to, err := a.target(ctx, t)
	if err != nil {
		return bot.Posted{}, err
	}
	var id string
	if card := a.drawFor(ctx, to, m.Card).message(); to.Kind == teamChannel && m.To.Channel != "" {
		t, id, err = a.openThread(ctx, to, card)
	} else {
		id, err = a.send(ctx, to, card, room(m))
	}
	if err != nil {
		return bot.Posted{}, err
	}
	return bot.Posted{ID: messageID(t, id), Thread: a.key(t)}, nil
}

// Edit replaces a posted card for everyone.
func (a *Adapter) Edit(ctx context.Context, id string, m bot.Outgoing) error {
	t, activityID, _ := strings.Cut(id, "|")
	if activityID == "" {
		return &bot.Refused{Reason: "Teams gave that message no id."}
	}
	to, err := a.target(ctx, thread(t))
	if err != nil {
		return err
	}
	address := conversationsURL(to.ServiceURL, t, "activities", activityID)
	return a.paced(ctx, to, room(m), http.MethodPut, address, a.drawFor(ctx, to, m.Card).message(), nil)
}

// room is how many sends must be free for a message to go: progress leaves enough for a card and its buttons.
func room(m bot.Outgoing) int {
	if m.Progress {
		return 3
	}
	return 1
}

func (a *Adapter) destination(ctx context.Context, to bot.Destination) (thread, error) {
	switch {
	case to.Account != "":
		return a.chatWith(ctx, strings.ToLower(strings.TrimPrefix(to.Account, prefix)))
	case to.Channel != "":
		return thread(strings.TrimPrefix(to.Channel, prefix)), nil
	}
	return a.thread(to.Thread)
}

func (a *Adapter) drawFor(ctx context.Context, to target, card conversation.Card) adaptiveCard {
	if to.Kind == personalChat {
		return draw(card, nil) // every message there notifies, and needs no mention
	}
	if !to.Overhears && asks(card) {
		card.Note = strings.TrimSpace(card.Note + "\n" + mentionHint)
	}
	var notify []account
	for _, name := range card.Notify {
		// A mention is not worth holding the card back for.
		id := strings.TrimPrefix(name, prefix)
		p, _, _ := load[person](ctx, a.store, personKey(id))
		if p.Name == "" {
			profile, _ := a.Profile(ctx, id)
			p.Name = profile.Name
		}
		notify = append(notify, account{ID: cmp.Or(p.MemberID, id), Name: p.Name})
	}
	return draw(card, notify)
}

// paced makes a call that counts towards a place's limits, if there is room for needed such calls.
func (a *Adapter) paced(ctx context.Context, to target, needed int, method, address string, body, reply any) error {
	if err := a.pace.take(ctx, to.thread.place(), needed); err != nil {
		return err
	}
	err := a.connector.call(ctx, method, address, body, reply)
	if limited, ok := errors.AsType[*bot.RateLimited](err); ok {
		a.pace.hold(ctx, to.thread.place(), limited.Until)
	}
	return refused(err)
}

// send posts the first of needed messages, and returns its id.
func (a *Adapter) send(ctx context.Context, to target, m message, needed int) (string, error) {
	var sent identified
	err := a.paced(ctx, to, needed, http.MethodPost, conversationsURL(to.ServiceURL, string(to.thread), "activities"), m, &sent)
	return sent.ID, err
}

// tell writes to someone's personal chat.
func (a *Adapter) tell(ctx context.Context, user string, card adaptiveCard) error {
	return a.sendPersonally(ctx, user, card.message())
}

func (a *Adapter) sendPersonally(ctx context.Context, user string, m message) error {
	chat, err := a.chatWith(ctx, user)
	if err != nil {
		return err
	}
	to, err := a.target(ctx, chat)
	if err == nil {
		_, err = a.send(ctx, to, m, 1)
	}
	return err
}

type newConversation struct {
	Bot         identified   `json:"bot"`
	IsGroup     bool         `json:"isGroup"`
	Members     []identified `json:"members,omitempty"`
	Activity    message      `json:"activity,omitzero"`
	TenantID    string       `json:"tenantId"`
	ChannelData struct {
		Tenant  identified `json:"tenant"`
		Channel identified `json:"channel,omitzero"`
	} `json:"channelData"`
}

func (a *Adapter) newConversation() newConversation {
	c := newConversation{Bot: identified{"28:" + a.config.AppID}, TenantID: a.config.TenantID}
	c.ChannelData.Tenant.ID = a.config.TenantID
	return c
}

func (a *Adapter) openThread(ctx context.Context, channel target, first message) (thread, string, error) {
	request := a.newConversation()
	request.IsGroup, request.Activity, request.ChannelData.Channel.ID = true, first, channel.thread.place()
	var created struct{ ActivityID string }
	err := a.paced(ctx, channel, 1, http.MethodPost, conversationsURL(channel.ServiceURL), request, &created)
	return thread(channel.thread.place() + threadMark + created.ActivityID), created.ActivityID, err
}

func (a *Adapter) chatWith(ctx context.Context, user string) (thread, error) {
	p, _, err := load[person](ctx, a.store, personKey(user))
	if err != nil || p.Chat != "" {
		return thread(p.Chat), err
	}
	serviceURL, err := a.anyServiceURL(ctx)
	if err != nil {
		return "", err
	}
	request := a.newConversation()
	request.Members = []identified{{cmp.Or(p.MemberID, user)}}
	var created identified
	if err := a.paced(ctx, target{thread: thread(user)}, 1, http.MethodPost, conversationsURL(serviceURL), request, &created); err != nil {
		return "", err
	}
	return thread(created.ID), store.Update(ctx, a.store, func(tx *store.Tx) error {
		return errors.Join(
			revise(tx, personKey(user), func(p *person) { p.Chat = created.ID }),
			revise(tx, placeKey(created.ID), func(p *place) { p.ServiceURL, p.Kind = serviceURL, personalChat }))
	})
}
