package slack

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"strings"

	slackapi "github.com/slack-go/slack"

	"hubbub/bot"
	"hubbub/conversation"
)

type interactionPayload struct {
	Type      string
	TriggerID string `json:"trigger_id"`
	User      struct{ ID string }
	Channel   struct{ ID string }
	Container struct {
		ChannelID string `json:"channel_id"`
		ThreadTS  string `json:"thread_ts"`
		MessageTS string `json:"message_ts"`
	}
	Message struct {
		ThreadTS string `json:"thread_ts"`
	}
	Actions []struct {
		ActionID string `json:"action_id"`
		Value    string
	}
	View struct {
		Type       string
		CallbackID string `json:"callback_id"`
		Ref        string `json:"private_metadata"`
		State      struct {
			Values map[string]map[string]fieldState
		}
	}
}

var errUnsaved = errors.New("a click could not be stored")

// onInteraction acts on a click or a submission. What must be said or shown
// because of it waits until after the acknowledgement. With errUnsaved there
// must be none, so that Slack shows an error even if the notice is lost.
func (a *Adapter) onInteraction(ctx context.Context, sink bot.Sink, p interactionPayload) (answer *ack, afterAck func(context.Context), err error) {
	click := conversation.Click{From: "slack:" + p.User.ID}
	at := place{channel: cmp.Or(p.Container.ChannelID, p.Channel.ID), thread: cmp.Or(p.Container.ThreadTS, p.Message.ThreadTS)}
	if self, err := a.identity(ctx); err == nil && at.channel != "" {
		at.team = self.team
		click.Key = at.key()
	}
	switch {
	case p.User.ID == "":
		return nil, nil, nil
	case p.Type == "block_actions" && len(p.Actions) > 0:
		action, _, _ := strings.Cut(p.Actions[0].ActionID, ":")
		click.Action, click.Ref = conversation.Action(action), p.Actions[0].Value
	case p.Type == "view_submission":
		click.Action, click.Ref, click.Values = conversation.Action(p.View.CallbackID), p.View.Ref, map[string]string{}
		for name, controls := range p.View.State.Values {
			for _, state := range controls {
				click.Values[name] = state.text()
			}
		}
	default:
		return nil, nil, nil
	}

	response := sink.Press(ctx, click)
	if fields := slices.Sorted(maps.Keys(click.Values)); len(fields) > 0 && response.Notice != "" {
		response.Errors = map[string]string{fields[0]: response.Notice} // a form has no other place for it
	}
	if len(response.Errors) > 0 {
		return &ack{ResponseAction: "errors", Errors: response.Errors}, nil, nil
	}
	if response.Unsaved {
		err = errUnsaved
	}
	if response.Form == nil && response.Notice == "" && p.View.Type != "home" {
		return nil, nil, err
	}
	return nil, func(ctx context.Context) {
		if err := a.respond(ctx, p, at, response); err != nil {
			slog.Warn("a click could not be answered", "user", p.User.ID, "error", err)
		}
		if p.View.Type == "home" {
			a.publishHome(ctx, sink, p.User.ID)
		}
	}, err
}

func (a *Adapter) respond(ctx context.Context, p interactionPayload, at place, response conversation.Response) (err error) {
	if response.Form != nil {
		_, err = a.call(ctx, "views.open", func() (*slackapi.ViewResponse, error) {
			return a.api.OpenViewContext(ctx, p.TriggerID, modal(response.Form))
		})
		if err != nil && response.Form.Action != conversation.SubmitReason {
			response.Notice = "The form did not open. Please click again."
		}
	}
	if response.Notice == "" {
		return err
	}
	notice := bot.Outgoing{To: bot.Destination{Account: "slack:" + p.User.ID}, Card: conversation.Card{Text: response.Notice}.Abridged()}
	if at.channel == "" {
		_, err = a.Post(ctx, notice)
		return err
	}
	if at.thread == p.Container.MessageTS {
		at.thread = "" // the card heads a thread, which the clicker need not have open
	}
	_, err = a.chat(ctx, "chat.postEphemeral", notice, chatRequest{Channel: at.channel, User: p.User.ID, Thread: at.thread})
	return err
}
