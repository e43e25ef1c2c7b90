package faketeams

import (
	"cmp"
	"encoding/json"
	"fmt"
	"html"
	"maps"
	"slices"
	"strings"
	"time"
)

// activity starts something that a user causes in a conversation.
func (t *Teams) activity(kind, user, channel, root string) (object, error) {
	u, c := t.users[user], t.channels[channel]
	if c.ID == "" || !c.has(u) || u.Disabled {
		return nil, fmt.Errorf("no active user %s in a channel %s; see AddUser and AddChannel", user, channel)
	}
	conversation := object{"id": c.ID, "conversationType": c.kind(), "tenantId": TenantID, "isGroup": !c.personal}
	data := object{"tenant": object{"id": TenantID}}
	if c.kind() == "channel" {
		data["team"], data["channel"] = object{"id": c.ID}, object{"id": c.ID, "name": c.Name}
		if c.ExtShared {
			child(data, "channel")["type"] = "shared"
		}
		if root != "" {
			conversation["id"] = c.ID + threadMark + root
		}
	}
	return object{
		"type": kind, "id": "f:" + t.newID(), "timestamp": time.Now().UTC(), "localTimezone": u.TZ,
		"serviceUrl": t.serviceURL(), "channelId": "msteams", "conversation": conversation, "channelData": data,
		"from": object{"id": u.memberID(), "name": u.Name, "aadObjectId": u.ID}, "recipient": object{"id": BotID, "name": BotName},
	}, nil
}

// Install tells the bot that a user has added it to a channel or chat. Until some activity has
// come, a bot has no service URL and can start nothing.
func (t *Teams) Install(user, channel string) error {
	return t.SendActivity(user, channel, `{"type":"installationUpdate","action":"add"}`)
}

// SendActivity delivers any activity. The given JSON's properties replace those of a bare message.
func (t *Teams) SendActivity(user, channel, properties string) error {
	var activity object
	var err error
	if t.locked(func() { activity, err = t.activity("message", user, channel, "") }); err != nil {
		return err
	}
	if err := json.Unmarshal([]byte(properties), &activity); err != nil {
		return fmt.Errorf("the activity is not a JSON object: %w", err)
	}
	_, err = t.deliver(t.Token(), activity)
	return err
}

// Say posts raw Teams markup as a user, and waits for the bot's answer if it is sent the message.
// Only a channel has threads; elsewhere threadID is ignored. The message is returned even if the
// bot fails, so that it can be redelivered.
func (t *Teams) Say(user, channel, threadID, text string, files ...File) (Message, error) {
	msg, err := t.write(user, channel, threadID, text, files)
	if err != nil || msg.activity == nil {
		return msg, err
	}
	return msg, t.Redeliver(msg)
}

// SayWithFlaw is Say in a request that has one thing wrong. It returns the bot's HTTP status.
func (t *Teams) SayWithFlaw(flaw Flaw, user, channel, text string) (status int, err error) {
	msg, err := t.write(user, channel, "", text, nil)
	if err != nil || msg.activity == nil {
		return 0, cmp.Or(err, errNotSent)
	}
	var token string
	t.locked(func() { token = t.sign(flaw, msg.activity) })
	status, _, err = t.postToBot(token, msg.activity)
	return status, err
}

func (t *Teams) write(user, channel, threadID, text string, files []File) (Message, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	c := t.channels[channel]
	m := &Message{Channel: channel, User: user}
	if parent := t.messages[place{channel, threadID}]; parent != nil && c.kind() == "channel" {
		m.ThreadID = cmp.Or(parent.ThreadID, parent.ID)
	} else if threadID != "" && c.kind() == "channel" {
		return Message{}, fmt.Errorf("no message %s in %s", threadID, channel)
	}
	err := t.announce(t.add(m), "message", text, files)
	return *m, err
}

// announce gives a user's message its text, and an activity if the bot is to see it.
func (t *Teams) announce(m *Message, kind, text string, files []File) error {
	activity, err := t.activity(kind, m.User, m.Channel, cmp.Or(m.ThreadID, m.ID))
	if err != nil {
		return err
	}
	c := t.channels[m.Channel]
	entities := []object{{"type": "clientInfo", "locale": "en-US", "timezone": t.users[m.User].TZ}}
	for _, tag := range mentionTag.FindAllStringSubmatch(text, -1) {
		id, name := BotID, html.UnescapeString(tag[1])
		if name != BotName {
			id = t.userWhere(func(u User) bool { return u.Name == name }).memberID()
		}
		entities = append(entities, object{"type": "mention", "text": tag[0], "mentioned": object{"id": id, "name": name}})
	}
	attachments := []object{{"contentType": "text/html", "content": "<p>" + text + "</p>"}}
	for _, f := range files {
		attachments = append(attachments, t.attach(c, f))
	}
	maps.Copy(activity, object{"id": m.ID, "text": text, "textFormat": "plain", "entities": entities, "attachments": attachments})
	if kind == "messageUpdate" {
		child(activity, "channelData")["eventType"] = "editMessage"
	}
	m.Text, m.activity = html.UnescapeString(mentionTag.ReplaceAllString(text, "@$1")), nil
	if !c.WithoutBot && (!c.MentionsOnly || strings.Contains(text, Mention)) {
		m.activity = activity
	}
	return nil
}

// Edit changes the text of a user's message. The same text again is what a link preview causes.
func (t *Teams) Edit(msg Message, text string) (Message, error) {
	err := fmt.Errorf("no user wrote a message %s in %s", msg.ID, msg.Channel)
	t.locked(func() {
		if m := t.messages[place{msg.Channel, msg.ID}]; m != nil && m.User != BotID {
			m.Edits++
			err = t.announce(m, "messageUpdate", text, nil)
			msg = *m
		}
	})
	if err != nil || msg.activity == nil {
		return msg, err
	}
	return msg, t.Redeliver(msg)
}

// Redeliver sends the activity of a Say or an Edit again, under the same id.
func (t *Teams) Redeliver(msg Message) error {
	if msg.activity == nil {
		return errNotSent
	}
	_, err := t.deliver(t.Token(), msg.activity)
	return err
}

// RedeliverUnderNewID is Redeliver with nothing changed but the activity's id, as after a slow answer.
func (t *Teams) RedeliverUnderNewID(msg Message) error {
	if msg.activity = maps.Clone(msg.activity); msg.activity != nil {
		t.locked(func() { msg.activity["id"] = t.newID() })
	}
	return t.Redeliver(msg)
}

func (msg Message) button(user, label string) (object, error) {
	i := slices.Index(msg.Buttons, label)
	switch {
	case i < 0:
		return nil, fmt.Errorf("no button %q among %q", label, msg.Buttons)
	case msg.EphemeralTo != "" && msg.EphemeralTo != user:
		return nil, fmt.Errorf("only %s sees this message", msg.EphemeralTo)
	case msg.consent != nil:
		return nil, nil
	}
	return msg.actions[i], nil
}

// Click presses a button on this copy of a message, however stale. Whatever the bot answers with,
// a notice or a card, joins the Messages with EphemeralTo set; a dialog becomes the user's Modal.
func (t *Teams) Click(user string, msg Message, buttonLabel string) error {
	action, err := msg.button(user, buttonLabel)
	switch {
	case err != nil:
		return err
	case msg.consent != nil:
		return t.answerConsent(user, msg, buttonLabel)
	case str(action, "type") == "Action.Submit":
		return t.submit(user, msg, action)
	}
	return t.invoke(user, msg, "adaptiveCard/action", object{"action": action, "trigger": "manual"}, func(answer object) error {
		switch text, isText := answer["value"].(string); {
		case answer["statusCode"] != 200.0:
		case str(answer, "type") == "application/vnd.microsoft.activity.message" && isText:
			if text != "" {
				t.notify(user, msg, reading{lines: []string{text}}, answer)
			}
			return nil
		case str(answer, "type") == cardType:
			r, err := t.readCard(child(answer, "value"))
			if len(r.fields) > 0 {
				return malformed("a form took the place of a card that others share")
			}
			t.notify(user, msg, r, answer)
			return err
		}
		return malformed("neither a notice nor a card: %.200s", encode(answer))
	})
}

// ClickOnOldClient is Click where Action.Execute is unknown, and its fallback is used.
func (t *Teams) ClickOnOldClient(user string, msg Message, buttonLabel string) error {
	action, err := msg.button(user, buttonLabel)
	if str(action, "type") != "Action.Execute" {
		return cmp.Or(err, t.Click(user, msg, buttonLabel))
	}
	if action["fallback"] == nil {
		return fmt.Errorf("%q has no fallback", buttonLabel)
	}
	return t.submit(user, msg, child(action, "fallback"))
}

func (t *Teams) submit(user string, msg Message, action object) error {
	if str(action, "data", "msteams", "type") == "task/fetch" {
		data := maps.Clone(child(action, "data"))
		delete(data, "msteams")
		data["type"] = "task/fetch"
		return t.openDialog(user, msg, "task/fetch", data)
	}
	activity, err := t.reaction("message", user, msg, action["data"])
	if err == nil {
		_, err = t.deliver(t.Token(), activity)
	}
	return err
}

func (t *Teams) reaction(kind, user string, to Message, value any) (object, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	id := cmp.Or(to.answers, to.ID)
	activity, err := t.activity(kind, user, to.Channel, cmp.Or(to.ThreadID, id))
	if err == nil {
		activity["replyToId"], activity["value"] = id, value
	}
	return activity, err
}

func (t *Teams) notify(user string, about Message, shown reading, answer object) {
	id := cmp.Or(about.answers, about.ID)
	m := &Message{
		Channel: about.Channel, User: BotID, EphemeralTo: user, answers: id,
		Raw: encode(answer), Text: shown.text(), Buttons: shown.buttons(), actions: shown.actions,
	}
	if t.channels[m.Channel].kind() == "channel" {
		m.ThreadID = cmp.Or(about.ThreadID, id)
	}
	t.add(m)
}
