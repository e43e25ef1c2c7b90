package teams

import (
	"cmp"
	"encoding/json"
	"strings"
	"time"

	"hubbub/store"
)

// activity is what Teams sends.
type activity struct {
	Type, Name, Action string
	ID, ReplyToID      string
	Timestamp          time.Time
	LocalTimezone      string
	ServiceURL         string
	ChannelID          string
	From, Recipient    account
	Conversation       struct{ ID, ConversationType, TenantID string }
	ChannelData        struct {
		EventType                string
		Tenant, Team, ReplyChain identified
		Channel                  struct{ ID, Type string }
	}
	Text        string
	Entities    []entity
	Attachments []struct {
		ContentType, ContentURL, Name string
		Content                       json.RawMessage
	}
	Value json.RawMessage
}

type identified struct {
	ID string `json:"id"`
}

type account struct {
	ID       string `json:"id"`
	Name     string `json:"name,omitempty"`
	ObjectID string `json:"aadObjectId,omitempty"`
}

type entity struct {
	Type      string  `json:"type"`
	Text      string  `json:"text"`
	Mentioned account `json:"mentioned"`
}

// The values of conversationType.
const (
	personalChat = "personal"
	groupChat    = "groupChat"
	teamChannel  = "channel"
)

// sender is "" for a bot or an anonymous visitor.
func (act *activity) sender() string { return strings.ToLower(act.From.ObjectID) }

// identity is the same for every delivery of a message, even under a new id:
// nobody writes the same thing twice in one instant.
func (act *activity) identity() string {
	if act.Timestamp.IsZero() {
		return act.thread().place() + ":" + act.ID // an id is a time, and unique only in its place
	}
	parts := []string{string(act.thread()), act.sender(), act.Timestamp.UTC().Format(time.RFC3339Nano), act.Text}
	for _, file := range act.files() {
		parts = append(parts, file.Name)
	}
	return store.Digest(parts...)[:32]
}

func (act *activity) thread() thread {
	if act.Conversation.ConversationType != teamChannel {
		return thread(act.Conversation.ID)
	}
	channel, root, _ := strings.Cut(act.Conversation.ID, threadMark)
	root = cmp.Or(act.ChannelData.ReplyChain.ID, root, act.ReplyToID, act.ID)
	return thread(cmp.Or(act.ChannelData.Channel.ID, channel) + threadMark + root)
}

func (act *activity) inSharedChannel() bool {
	return strings.EqualFold(act.ChannelData.Channel.Type, "shared") || strings.EqualFold(act.ChannelData.EventType, "channelShared")
}

// pressed holds for an Action.Submit, which arrives as a message.
func (act *activity) pressed() bool {
	return act.Type == "message" && act.Text == "" && len(act.Value) > len("null")
}

// written holds for a new message by a person. An edit has an event type.
func (act *activity) written() bool {
	return act.Type == "message" && act.ChannelData.EventType == "" && act.sender() != "" && !act.pressed()
}

func (act *activity) addressed() bool {
	for _, e := range act.Entities {
		if e.Type == "mention" && e.Mentioned.ID == act.Recipient.ID {
			return true
		}
	}
	return act.Conversation.ConversationType == personalChat
}

// message is an activity that the bot sends.
type message struct {
	Type        string       `json:"type"`
	Summary     string       `json:"summary,omitempty"`
	Attachments []attachment `json:"attachments"`
}

type attachment struct {
	ContentType string `json:"contentType"`
	ContentURL  string `json:"contentUrl,omitempty"`
	Name        string `json:"name,omitempty"`
	Content     any    `json:"content,omitempty"`
}

func messageWith(a attachment) message { return message{Type: "message", Attachments: []attachment{a}} }
