package fakeslack

import (
	"net/http"
	"regexp"
	"time"
	"unicode/utf8"
)

const (
	maxPostedText  = 40_000
	maxUpdatedText = 4_000
)

func (s *Slack) postMessage(args object) (object, error) {
	id := str(args, "channel")
	if _, isUser := s.users[id]; isUser {
		id = s.DM(id)
	}
	c, err := s.joinedChannel(id)
	if err != nil {
		return nil, err
	}
	m, err := s.post("chat.postMessage", c.ID, "", args)
	if err != nil {
		return nil, err
	}
	return object{"channel": c.ID, "ts": m.TS, "message": m.wire}, nil
}

func (s *Slack) postEphemeral(args object) (object, error) {
	c, err := s.joinedChannel(str(args, "channel"))
	if err != nil {
		return nil, err
	}
	u, ok := s.users[str(args, "user")]
	if !ok || !c.has(u.ID) {
		return nil, refusal("user_not_in_channel")
	}
	m, err := s.post("chat.postEphemeral", c.ID, u.ID, args)
	if err != nil {
		return nil, err
	}
	return object{"message_ts": m.TS}, nil
}

func (s *Slack) updateMessage(args object) (object, error) {
	c, err := s.joinedChannel(str(args, "channel"))
	if err != nil {
		return nil, err
	}
	m := s.messages[place{c.ID, str(args, "ts")}]
	switch length := utf8.RuneCountInString(str(args, "text")); {
	case m == nil || m.EphemeralTo != "":
		return nil, refusal("message_not_found")
	case m.User != BotUserID:
		return nil, malformed("cant_update_message", "%s wrote it", m.User)
	case length > maxUpdatedText:
		return nil, malformed("msg_too_long", "text has %d characters, over %d", length, maxUpdatedText)
	}
	content, err := s.content("chat.update", args)
	if err != nil {
		return nil, err
	}
	s.echo(s.revise(m, content))
	return object{"channel": c.ID, "ts": m.TS, "text": m.wire["text"], "message": m.wire}, nil
}

// post adds a message from the bot, by whichever way it came.
func (s *Slack) post(via, channel, ephemeralTo string, args object) (*Message, error) {
	content, err := s.content(via, args)
	if err != nil {
		return nil, err
	}
	m := s.add(&Message{Channel: channel, ThreadTS: str(args, "thread_ts"), User: BotUserID, EphemeralTo: ephemeralTo}, content)
	s.posted = append(s.posted, m)
	if ephemeralTo == "" {
		s.echo(s.announce(m, "message"))
	}
	return m, nil
}

// content checks a message's arguments and returns them as changes to a message.
// Blocks that are left out are removed; text and metadata that are left out stay.
func (s *Slack) content(via string, args object) (object, error) {
	text, blocks := str(args, "text"), args["blocks"]
	if list, ok := blocks.([]any); ok && len(list) == 0 {
		blocks = nil
	}
	if markdown := str(args, "markdown_text"); markdown != "" {
		if text != "" || blocks != nil {
			return nil, malformed("markdown_text_conflict", "markdown_text excludes text and blocks")
		}
		blocks = []any{object{"type": "markdown", "text": markdown}}
	}
	switch {
	case len(children(args, "attachments")) > 0:
		return nil, malformed("invalid_attachments", "the fake has no legacy attachments; use blocks")
	case text == "" && blocks == nil:
		return nil, malformed("no_text", "neither text nor blocks")
	case blocks != nil:
		if err := checkBlocks(blocks, maxMessageBlocks); err != nil {
			return nil, malformed("invalid_blocks", "blocks%v", err)
		}
	}
	if utf8.RuneCountInString(text) > maxPostedText {
		text = string([]rune(text)[:maxPostedText])
		s.violate("%s: text was cut at %d characters", via, maxPostedText)
	}
	if flag(args, "link_names") {
		s.violate("%s: link_names turns a plain @here into a mention", via)
	}
	content := with(nil, object{"text": text, "metadata": args["metadata"]})
	if metadata := child(args, "metadata"); content["metadata"] != nil {
		if str(metadata, "event_type") == "" || child(metadata, "event_payload") == nil {
			return nil, malformed("invalid_metadata_format", "metadata needs event_type and event_payload")
		}
	}
	content["blocks"] = blocks
	s.accept(via, content)
	return content, nil
}

var broadcast = regexp.MustCompile(`<!(channel|here|everyone)(\|[^>]*)?>`)

// accept takes in a valid message or view: it fills in missing ids, as Slack does,
// and records text that Slack would show but that could notify a crowd.
func (s *Slack) accept(via string, surface object) {
	lint := func(text string) {
		if token := broadcast.FindString(text); token != "" {
			s.violate("%s: unescaped %s in %.80q", via, token, text)
		}
	}
	lint(str(surface, "text"))
	walk(surface["blocks"], func(o object) {
		if o["type"] == "mrkdwn" || o["type"] == "markdown" {
			lint(str(o, "text"))
		}
		if o["type"] == "mrkdwn" && o["verbatim"] != true {
			s.violate("%s: mrkdwn without verbatim: true in %.80q", via, o["text"])
		}
	})
	for _, block := range children(surface, "blocks") {
		if str(block, "block_id") == "" {
			block["block_id"] = s.newID("block")
		}
		for _, control := range controls(block) {
			if str(control, "action_id") == "" {
				control["action_id"] = s.newID("action")
			}
		}
	}
}

// responder is what stands behind one response_url.
type responder struct {
	user    string
	origin  place // without a ts after a slash command
	expires time.Time
	left    int
}

func (s *Slack) newResponseURL(user string, origin place) string {
	id := s.newID("R")
	s.responders[id] = &responder{user: user, origin: origin, expires: time.Now().Add(30 * time.Minute), left: 5}
	return s.url("/respond/" + id)
}

func (s *Slack) serveResponseURL(w http.ResponseWriter, r *http.Request) {
	s.answer(w, r, ResponseURL, func(args object) (object, error) {
		to := s.responders[r.PathValue("id")]
		switch {
		case to == nil:
			return nil, malformed("invalid_token", "no such response_url was handed out")
		case time.Now().After(to.expires):
			return nil, refusal("expired_url")
		case to.left == 0:
			return nil, malformed("used_url", "a response_url takes 5 posts")
		}
		to.left--
		if args["replace_original"] != false {
			s.violate("%s: without replace_original: false the clicked message is overwritten", ResponseURL)
			if original := s.messages[to.origin]; original != nil {
				content, err := s.content(ResponseURL, args)
				if err == nil {
					s.revise(original, content)
				}
				return nil, err
			}
		}
		_, err := s.respond(ResponseURL, to.user, to.origin.channel, args)
		return nil, err
	})
}

// respond posts the answer to a click or a command, which is private unless it says otherwise.
func (s *Slack) respond(via, user, channel string, args object) (*Message, error) {
	if args["response_type"] == "in_channel" {
		user = ""
	}
	return s.post(via, channel, user, args)
}
