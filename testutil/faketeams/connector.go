package faketeams

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strings"
	"unicode/utf16"
)

const (
	threadMark = ";messageid="
	// maxMessage is in bytes of UTF-16, pictures aside.
	maxMessage = 100_000
)

// Message is a copy of a message as it stood at one moment.
type Message struct {
	Channel, ID, ThreadID string // ThreadID is its root's, if it is a reply in a channel
	User                  string // the author
	EphemeralTo           string // set for the answer to a click, which only the clicker sees
	Edits                 int
	Deleted               bool
	Raw                   string   // JSON of the activity
	Text                  string   // what a person reads: a line for each element
	Buttons               []string // labels
	File                  string   // its name, if the message is a picture, a file or the offer of one

	answers  string // the id of the message that was clicked, if this is the answer
	actions  []object
	consent  object // the attachment, if it asks to send a file
	activity object // what announced a user's message, or its latest edit
}

type place struct{ channel, id string }

// Messages returns the bot's messages, and its notices to clickers, in the order they came.
func (t *Teams) Messages() []Message { return t.MessagesFrom(0) }

// MessagesFrom is Messages without the first n, and without the cost of copying those.
func (t *Teams) MessagesFrom(n int) []Message {
	t.mu.Lock()
	defer t.mu.Unlock()
	posted := t.posted[min(n, len(t.posted)):]
	copies := make([]Message, len(posted))
	for i, m := range posted {
		copies[i] = *m
	}
	return copies
}

// Current returns a message as it stands now, or the zero Message if there is none such.
func (t *Teams) Current(m Message) Message {
	t.mu.Lock()
	defer t.mu.Unlock()
	return *cmp.Or(t.messages[place{m.Channel, m.ID}], &Message{})
}

func (t *Teams) add(m *Message) *Message {
	m.ID = t.newID()
	t.messages[place{m.Channel, m.ID}] = m
	if m.User == BotID {
		t.posted = append(t.posted, m)
	}
	return m
}

// conversation resolves an id that the bot gave.
func (t *Teams) conversation(id string) (c Channel, root string, err error) {
	channel, root, threaded := strings.Cut(id, threadMark)
	c, ok := t.channels[channel]
	switch {
	case !ok || threaded && (c.kind() != "channel" || t.messages[place{channel, root}] == nil):
		return c, "", notFound("ConversationNotFound")
	case c.WithoutBot:
		return c, "", forbidden("BotNotInConversationRoster")
	}
	return c, root, nil
}

func (r *request) object() (o object, err error) {
	if !strings.HasPrefix(r.Header.Get("Content-Type"), "application/json") || json.Unmarshal(r.body, &o) != nil {
		return nil, malformed("the body is not JSON, or is not marked so")
	}
	return o, nil
}

func (t *Teams) createConversation(r *request) (any, error) {
	args, err := r.object()
	if err != nil {
		return nil, err
	}
	if str(args, "channelData", "tenant", "id") != TenantID || str(args, "bot", "id") != BotID {
		return nil, malformed("channelData.tenant.id and bot.id must be given")
	}
	if args["isGroup"] == true {
		c, _, err := t.conversation(str(args, "channelData", "channel", "id"))
		if err != nil {
			return nil, err
		}
		if c.kind() != "channel" {
			return nil, malformed("only a channel has threads")
		}
		m, err := t.post(c, "", child(args, "activity"))
		return object{"id": c.ID + threadMark + m.ID, "activityId": m.ID}, err
	}
	members := children(args, "members")
	if len(members) != 1 {
		return nil, malformed("a personal chat has one member")
	}
	u := t.userBy(str(members[0], "id"))
	switch {
	case !u.inDirectory():
		return nil, refusal{status: http.StatusBadRequest, code: "BadSyntax", message: "not a user of the tenant"}
	case u.WithoutBot:
		return nil, forbidden("ForbiddenOperationException")
	}
	return object{"id": t.DM(u.ID)}, nil
}

func (t *Teams) send(r *request) (any, error) {
	c, root, err := t.conversation(r.PathValue("conversation"))
	if err != nil {
		return nil, err
	}
	activity, err := r.object()
	if err != nil {
		return nil, err
	}
	m, err := t.post(c, root, activity)
	return object{"id": m.ID}, err
}

func (t *Teams) post(c Channel, root string, activity object) (Message, error) {
	m := &Message{Channel: c.ID, ThreadID: root, User: BotID}
	if err := t.setContent(m, activity); err != nil {
		return Message{}, err
	}
	return *t.add(m), nil
}

func (t *Teams) own(r *request) (*Message, error) {
	c, root, err := t.conversation(r.PathValue("conversation"))
	if err != nil {
		return nil, err
	}
	switch m := t.messages[place{c.ID, r.PathValue("id")}]; {
	case m == nil || m.Deleted || m.EphemeralTo != "" || root != "" && root != cmp.Or(m.ThreadID, m.ID):
		return nil, notFound("ActivityNotFoundInConversation")
	case m.User != BotID:
		return nil, refusal{status: http.StatusForbidden, code: "NotEnoughPermissions", message: "the message is someone else's", mistake: true}
	default:
		return m, nil
	}
}

func (t *Teams) update(r *request) (any, error) {
	m, err := t.own(r)
	if err != nil {
		return nil, err
	}
	activity, err := r.object()
	if err != nil {
		return nil, err
	}
	if err := t.setContent(m, activity); err != nil {
		return nil, err
	}
	m.Edits++
	return object{"id": m.ID}, nil
}

func (t *Teams) delete(r *request) (any, error) {
	m, err := t.own(r)
	if err == nil {
		err = t.countSend(m.Channel)
	}
	if err == nil {
		m.Deleted, m.Buttons = true, nil
	}
	return object{}, err
}

// setContent changes nothing if it fails.
func (t *Teams) setContent(m *Message, activity object) error {
	attachments := children(activity, "attachments")
	if str(activity, "type") != "message" || len(attachments) != 1 || activity["text"] != nil {
		return malformed("a message needs one attachment and no text, or Teams splits it and it cannot be edited")
	}
	a, raw := attachments[0], encode(activity)
	size := len(utf16.Encode([]rune(raw)))
	if strings.HasPrefix(str(a, "contentUrl"), "data:") {
		size -= len(str(a, "contentUrl"))
	}
	if 2*size > maxMessage {
		return refusal{status: http.StatusRequestEntityTooLarge, code: "MessageSizeTooBig", mistake: true}
	}
	var shown reading
	var picture []byte
	var err error
	if str(a, "contentType") == cardType {
		shown, err = t.readCard(child(a, "content"))
	} else {
		shown.lines = []string{str(a, "name")}
		picture, err = t.checkFile(t.channels[m.Channel], a)
	}
	if err == nil {
		err = t.countSend(m.Channel)
	}
	if err != nil {
		return err
	}
	m.File = str(a, "name")
	m.Raw, m.Text, m.Buttons, m.actions = raw, shown.text(), shown.buttons(), shown.actions
	if str(a, "contentType") == consentType {
		m.consent, m.Buttons = a, []string{allow, decline}
	}
	if picture != nil {
		t.uploaded = append(t.uploaded, File{str(a, "name"), picture, m.Channel, m.ThreadID})
	}
	return nil
}
