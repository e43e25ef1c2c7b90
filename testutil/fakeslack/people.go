package fakeslack

import (
	"encoding/json"
	"fmt"
	"regexp"
)

var botMention = regexp.MustCompile(`<@` + BotUserID + `[|>]`)

// Say posts raw Slack markup as a user and waits for the bot to acknowledge each event that
// follows. The message is returned even if that fails, so that it can be redelivered.
func (s *Slack) Say(user, channel, threadTS, text string, files ...File) (Message, error) {
	return s.write(func() (*Message, error) {
		if err := s.checkPresence(user, channel); err != nil {
			return nil, err
		}
		content := object{"text": text, "client_msg_id": s.newID("client")}
		var shared []object
		for _, f := range files {
			shared = append(shared, s.describeFile(s.storeFile(f, user)))
			content["files"] = shared
		}
		m := s.add(&Message{Channel: channel, ThreadTS: threadTS, User: user}, content)
		m.events = s.eventsFor(m, s.announce(m, "message"))
		return m, nil
	})
}

// Edit changes the text of a user's message. The same text again is what a link preview causes.
func (s *Slack) Edit(msg Message, text string) (Message, error) {
	return s.write(func() (*Message, error) {
		m := s.messages[place{msg.Channel, msg.TS}]
		if m == nil || m.User == BotUserID {
			return nil, fmt.Errorf("no user wrote a message %s in %s", msg.TS, msg.Channel)
		}
		m.events = s.eventsFor(m, s.revise(m, object{"text": text}))
		return m, nil
	})
}

// write makes a change under the lock, and delivers the message's events outside it.
func (s *Slack) write(change func() (*Message, error)) (Message, error) {
	s.mu.Lock()
	m, err := change()
	if err != nil {
		s.mu.Unlock()
		return Message{}, err
	}
	msg := *m
	s.mu.Unlock()
	return msg, s.sendEvents(msg.events...)
}

// eventsFor adds the app_mention that comes with a message event, if one does.
func (s *Slack) eventsFor(m *Message, first *event) []*event {
	switch c := s.channels[m.Channel]; {
	case c.WithoutBot:
		return nil
	case c.directWith == "" && botMention.MatchString(str(m.wire, "text")):
		return []*event{first, s.announce(m, "app_mention")}
	}
	return []*event{first}
}

// Redeliver sends the events of a Say or an Edit again, as retries under the same ids.
func (s *Slack) Redeliver(msg Message) error {
	if len(msg.events) == 0 {
		return fmt.Errorf("message %s caused no events to redeliver", msg.TS)
	}
	return s.sendEvents(msg.events...)
}

// OpenHome opens the app's Home tab as a user.
func (s *Slack) OpenHome(user string) error {
	var ts string
	s.locked(func() { ts = s.newTS() })
	return s.SendEvent(encode(object{"type": "app_home_opened", "user": user, "channel": s.DM(user), "tab": "home", "event_ts": ts}))
}

// SendEvent delivers any inner event, given as JSON, in an event_callback wrapper.
func (s *Slack) SendEvent(innerJSON string) error {
	var inner object
	if err := json.Unmarshal([]byte(innerJSON), &inner); err != nil {
		return fmt.Errorf("the event is not a JSON object: %w", err)
	}
	var e *event
	s.locked(func() { e = s.newEvent(s.channels[str(inner, "channel")], inner) })
	return s.sendEvents(e)
}

// Command runs a slash command as a user. It returns the message that the ack carried,
// which is among the Messages too, or the zero Message after an empty ack.
func (s *Slack) Command(user, channel, command, text string) (Message, error) {
	ack, err := s.interact("slash_commands", user, func(u User) (object, error) {
		if u.team() != TeamID {
			return nil, fmt.Errorf("%s is from another organisation, which has no %s", user, command)
		}
		return object{
			"command": command, "text": text, "user_id": user, "user_name": u.Name, "team_id": TeamID, "api_app_id": AppID,
			"channel_id": channel, "channel_name": s.channels[channel].Name, "is_enterprise_install": "false",
			"response_url": s.newResponseURL(user, place{channel: channel}),
		}, s.checkPresence(user, channel)
	})
	if err != nil || len(ack) == 0 {
		return Message{}, err
	}
	var args object
	if json.Unmarshal(ack, &args) != nil {
		args = object{"text": string(ack)}
	}
	if len(args) == 0 {
		return Message{}, nil
	}
	via := command + " ack"
	s.mu.Lock()
	defer s.mu.Unlock()
	m, err := s.respond(via, user, channel, args)
	if err != nil {
		s.noteMistake(via, err)
		return Message{}, err
	}
	return *m, nil
}

// Click presses a button on this copy of a message, however stale, and confirms if asked to.
func (s *Slack) Click(user string, msg Message, buttonLabel string) error {
	return s.press(user, msg.wire, buttonLabel, func() (object, error) {
		ephemeral := msg.EphemeralTo != ""
		if ephemeral && msg.EphemeralTo != user {
			return nil, fmt.Errorf("only %s sees this message", msg.EphemeralTo)
		}
		container := object{"type": "message", "channel_id": msg.Channel, "message_ts": msg.TS, "is_ephemeral": ephemeral}
		where := object{
			"container":    with(container, object{"thread_ts": msg.ThreadTS}),
			"channel":      object{"id": msg.Channel, "name": s.channels[msg.Channel].Name},
			"response_url": s.newResponseURL(user, place{msg.Channel, msg.TS}),
		}
		if !ephemeral {
			where["message"] = msg.wire
		}
		return where, s.checkPresence(user, msg.Channel)
	})
}

// ClickView presses a button in a modal or on the Home tab.
func (s *Slack) ClickView(user string, view View, buttonLabel string) error {
	return s.press(user, view.wire, buttonLabel, func() (object, error) {
		return object{"container": object{"type": "view", "view_id": view.ID}, "view": view.wire}, nil
	})
}

func (s *Slack) press(user string, surface object, buttonLabel string, locate func() (object, error)) error {
	for block, button := range buttons(surface) {
		if label(button, "text") != buttonLabel {
			continue
		}
		_, err := s.interact("interactive", user, func(u User) (object, error) {
			where, err := locate()
			payload := with(interaction("block_actions", u), where)
			payload["state"] = object{"values": object{}}
			payload["actions"] = []object{with(button, object{"block_id": block["block_id"], "action_ts": s.newTS(), "confirm": nil})}
			return payload, err
		})
		return err
	}
	return fmt.Errorf("no button %q among %q", buttonLabel, buttonLabels(surface))
}

func interaction(kind string, u User) object {
	return object{
		"type": kind, "api_app_id": AppID, "team": object{"id": TeamID},
		"user": object{"id": u.ID, "username": u.Name, "name": u.Name, "team_id": u.team()},
	}
}

// interact builds a payload under the lock, delivers it with a fresh trigger and returns the ack's payload.
func (s *Slack) interact(kind, user string, build func(User) (object, error)) (ack []byte, err error) {
	var payload object
	s.locked(func() {
		if err = s.checkUser(user); err == nil {
			payload, err = build(s.users[user])
		}
	})
	if err != nil {
		return nil, err
	}
	send, err := s.route(socketWait)
	if err != nil {
		return nil, err
	}
	s.locked(func() { payload["trigger_id"] = s.newTrigger(user) }) // its 3 s start once there is a route
	return send(delivery{kind: kind, payload: payload})
}

func (s *Slack) checkUser(user string) error {
	if u, ok := s.users[user]; !ok || u.Deleted {
		return fmt.Errorf("no active user %s; add one with AddUser", user)
	}
	return nil
}

func (s *Slack) checkPresence(user, channel string) error {
	if c, ok := s.channels[channel]; !ok || !c.has(user) {
		return fmt.Errorf("%s is in no channel %s; see AddChannel", user, channel)
	}
	return s.checkUser(user)
}
