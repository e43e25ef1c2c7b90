package fakeslack

import (
	"cmp"
	"slices"
	"sort"
	"strconv"
)

// Message is a copy of a message as it stood at one moment.
type Message struct {
	Channel, TS, ThreadTS string
	User                  string // the author
	EphemeralTo           string // the only user who sees it, if any
	Edits                 int
	Raw                   string   // JSON of its text and blocks
	Text                  string   // what a person reads: a line for each block and field
	Buttons               []string // labels

	wire   object   // as the API shows it; replaced, never changed
	events []*event // what announced it, or its latest edit
}

type place struct{ channel, ts string }

// Messages returns the bot's messages, ephemeral ones included, in the order they were posted.
func (s *Slack) Messages() []Message { return s.MessagesFrom(0) }

// MessagesFrom is Messages without the first n, and without the cost of copying those.
func (s *Slack) MessagesFrom(n int) []Message {
	s.mu.Lock()
	defer s.mu.Unlock()
	posted := s.posted[min(n, len(s.posted)):]
	copies := make([]Message, len(posted))
	for i, m := range posted {
		copies[i] = *m
	}
	return copies
}

// Current returns a message as it stands now, or the zero Message if there is none such.
func (s *Slack) Current(m Message) Message {
	s.mu.Lock()
	defer s.mu.Unlock()
	return *cmp.Or(s.messages[place{m.Channel, m.TS}], &Message{})
}

// add gives a message its ts and content, and files it.
func (s *Slack) add(m *Message, content object) *Message {
	if parent := s.messages[place{m.Channel, m.ThreadTS}]; parent != nil {
		m.ThreadTS = cmp.Or(parent.ThreadTS, parent.TS)
	}
	m.TS = s.newTS()
	author := s.users[m.User]
	m.wire = with(nil, object{"type": "message", "user": m.User, "team": author.team(), "ts": m.TS, "thread_ts": m.ThreadTS})
	if m.User == BotUserID {
		m.wire["bot_id"], m.wire["app_id"] = BotID, AppID
	} else if author.Bot {
		m.wire["bot_id"] = "B" + m.User
	}
	s.setContent(m, content)
	s.messages[place{m.Channel, m.TS}] = m
	if m.EphemeralTo == "" {
		timeline := place{m.Channel, m.ThreadTS}
		s.timelines[timeline] = append(s.timelines[timeline], m)
	}
	return m
}

func (s *Slack) setContent(m *Message, content object) {
	m.wire = with(m.wire, content)
	m.wire["text"] = str(m.wire, "text")
	m.Raw = encode(with(nil, object{"text": m.wire["text"], "blocks": m.wire["blocks"]}))
	m.Text, m.Buttons = s.read(m.wire), buttonLabels(m.wire)
}

// revise edits a message and returns the message_changed event for it.
func (s *Slack) revise(m *Message, content object) *event {
	previous, ts := m.wire, s.newTS()
	m.Edits++
	m.wire = with(m.wire, object{"edited": object{"user": m.User, "ts": ts}})
	s.setContent(m, content)
	c := s.channels[m.Channel]
	return s.newEvent(c, object{
		"type": "message", "subtype": "message_changed", "hidden": true, "ts": ts, "event_ts": ts,
		"channel": c.ID, "channel_type": c.kind(), "message": withoutPayload(m.wire), "previous_message": withoutPayload(previous),
	})
}

// announce returns a "message" or "app_mention" event for a message.
func (s *Slack) announce(m *Message, eventType string) *event {
	c := s.channels[m.Channel]
	inner := with(m.wire, object{"type": eventType, "channel": c.ID, "event_ts": m.TS})
	if eventType == "message" {
		inner["channel_type"] = c.kind()
		if m.wire["files"] != nil {
			inner["subtype"] = "file_share"
		}
	}
	if team := s.users[m.User].team(); c.ExtShared || team != TeamID {
		inner["user_team"], inner["source_team"] = team, team
	}
	return s.newEvent(c, inner)
}

func (s *Slack) history(args object) (object, error) {
	c, err := s.joinedChannel(str(args, "channel"))
	if err != nil {
		return nil, err
	}
	found, paging, err := page(between(s.timelines[place{channel: c.ID}], args), args, true)
	return with(paging, object{"messages": s.describeMessages(found, args)}), err
}

func (s *Slack) replies(args object) (object, error) {
	c, err := s.joinedChannel(str(args, "channel"))
	if err != nil {
		return nil, err
	}
	root := s.messages[place{c.ID, str(args, "ts")}]
	if root == nil || root.EphemeralTo != "" {
		return nil, refusal("thread_not_found")
	}
	found, paging, err := page(between(s.timelines[place{c.ID, root.TS}], args), args, false)
	if str(args, "cursor") == "" {
		found = slices.Insert(found, 0, root)
	}
	return with(paging, object{"messages": s.describeMessages(found, args)}), err
}

// between applies the oldest, latest and inclusive arguments.
func between(timeline []*Message, args object) []*Message {
	firstPast := func(bound float64, orAt bool) int {
		return sort.Search(len(timeline), func(i int) bool {
			ts := seconds(timeline[i].TS)
			return ts > bound || orAt && ts == bound
		})
	}
	inclusive := flag(args, "inclusive")
	if latest := seconds(str(args, "latest")); latest > 0 {
		timeline = timeline[:firstPast(latest, !inclusive)]
	}
	return timeline[firstPast(seconds(str(args, "oldest")), inclusive):]
}

func seconds(ts string) float64 {
	f, _ := strconv.ParseFloat(ts, 64)
	return f
}

func (s *Slack) describeMessages(messages []*Message, args object) []object {
	described := make([]object, len(messages))
	for i, m := range messages {
		described[i] = m.wire
		if !flag(args, "include_all_metadata") {
			described[i] = withoutPayload(m.wire)
		}
		if replies := len(s.timelines[place{m.Channel, m.TS}]); replies > 0 {
			described[i] = with(described[i], object{"thread_ts": m.TS, "reply_count": replies})
		}
	}
	return described
}

func withoutPayload(message object) object {
	if metadata := child(message, "metadata"); metadata != nil {
		return with(message, object{"metadata": object{"event_type": metadata["event_type"]}})
	}
	return message
}
