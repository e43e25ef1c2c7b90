package slack

import (
	"cmp"
	"context"
	"log/slog"
	"strconv"
	"strings"
	"time"

	slackapi "github.com/slack-go/slack"

	"hubbub/bot"
	"hubbub/conversation"
	"hubbub/store"
)

// The payload types hold only what hubbub reads, so that an event of any kind
// decodes, and can be acknowledged.

type eventPayload struct {
	Type      string
	Challenge string
	Shared    bool `json:"is_ext_shared_channel"`
	Event     struct {
		Type, Subtype, Text, Tab string
		User, Channel, TS        id
		ThreadTS                 id `json:"thread_ts"`
		BotID                    id `json:"bot_id"`
		ChannelType              id `json:"channel_type"`
		Edited                   *struct{}
		Files                    []struct {
			Name     string
			Size     int
			Download string `json:"url_private_download"`
		}
	}
}

// id is a field that other kinds of event fill with an object.
type id string

func (i *id) UnmarshalJSON(text []byte) error {
	unquoted, _ := strconv.Unquote(string(text)) // empty for anything but a string
	*i = id(unquoted)
	return nil
}

// onEvent returns an error if the event was not stored, and must not be acknowledged.
func (a *Adapter) onEvent(ctx context.Context, sink bot.Sink, p eventPayload) (afterAck func(context.Context), err error) {
	e := p.Event
	if e.Type == "app_home_opened" && e.Tab == "home" {
		return func(ctx context.Context) { a.publishHome(ctx, sink, string(e.User)) }, nil
	}
	written := e.Subtype == "" || e.Subtype == "file_share" || e.Subtype == "thread_broadcast"
	if e.Type != "message" && e.Type != "app_mention" || !written || e.Edited != nil || e.BotID != "" || e.User == "" || e.Channel == "" || e.TS == "" {
		return nil, nil
	}
	self, err := a.identity(ctx)
	if err != nil || string(e.User) == self.user {
		return nil, err
	}
	text, mentioned := asTyped(e.Text, self.user)
	direct := e.ChannelType == "im" || isDirect(string(e.Channel))
	at := place{self.team, string(e.Channel), string(e.ThreadTS)}
	m := conversation.Message{
		ID: string(e.TS), Channel: "slack:" + at.channel, From: "slack:" + string(e.User), Text: text,
		Addressed: mentioned || direct || e.Type == "app_mention", Shared: p.Shared && !direct, SentAt: timeOf(string(e.TS)),
	}
	if !m.Addressed && at.thread == "" {
		return nil, nil
	}
	if !direct {
		at.thread = cmp.Or(at.thread, m.ID)
	}
	m.Key = at.key()
	for _, file := range e.Files {
		m.Files = append(m.Files, conversation.Attachment{Name: file.Name, Size: file.Size, Ref: file.Download})
	}
	_, err = sink.Accept(ctx, m)
	return nil, err
}

func timeOf(ts string) time.Time {
	whole, fraction, _ := strings.Cut(ts, ".")
	seconds, _ := strconv.ParseUint(whole, 10, 34) // a malformed ts only sorts first
	micros, _ := strconv.ParseUint(fraction, 10, 20)
	return time.Unix(int64(seconds), int64(micros)*1000)
}

func (a *Adapter) publishHome(ctx context.Context, sink bot.Sink, user string) {
	cards, err := sink.Home(ctx, "slack:"+user)
	if err == nil {
		view := slackapi.HomeTabViewRequest{Type: slackapi.VTHomeTab}
		for _, card := range cards {
			if drawn := blocks(card, ""); len(view.Blocks.BlockSet)+len(drawn) < 2*maxBlocks {
				view.Blocks.BlockSet = append(append(view.Blocks.BlockSet, drawn...), slackapi.NewDividerBlock())
			}
		}
		_, err = a.call(ctx, "views.publish", func() (*slackapi.ViewResponse, error) {
			return a.api.PublishViewContext(ctx, slackapi.PublishViewContextRequest{UserID: user, View: view})
		})
	}
	if err != nil {
		slog.Warn("the App Home could not be shown", "user", user, "error", err)
	}
}

type commandPayload struct {
	Text      string
	UserID    string `json:"user_id"`
	ChannelID string `json:"channel_id"`
	TriggerID string `json:"trigger_id"`
}

// ack is what an acknowledgement can carry.
type ack struct {
	ResponseType   string            `json:"response_type,omitempty"`
	Text           string            `json:"text,omitempty"`
	Blocks         []slackapi.Block  `json:"blocks,omitempty"`
	ResponseAction string            `json:"response_action,omitempty"`
	Errors         map[string]string `json:"errors,omitempty"`
}

func (a *Adapter) onCommand(ctx context.Context, sink bot.Sink, p commandPayload) *ack {
	self, err := a.identity(ctx)
	var card *conversation.Card
	if err == nil {
		text, _ := asTyped(p.Text, self.user)
		card, err = sink.Accept(ctx, conversation.Message{
			ID: cmp.Or(p.TriggerID, store.NewID()), Key: place{team: self.team, channel: p.ChannelID}.key(),
			Channel: "slack:" + p.ChannelID, From: "slack:" + p.UserID, Text: text, Addressed: true, Command: true,
		})
	}
	if err != nil { // Slack does not send a command again
		slog.Error("a command could not be stored", "error", err)
		card = &conversation.Card{Text: "I could not take that in, so nothing was done. Please try again."}
	}
	if card == nil {
		return nil
	}
	return &ack{ResponseType: "ephemeral", Text: fallback(*card), Blocks: blocks(*card, "")}
}
