package deliver

import (
	"fmt"

	"hubbub/bot"
	"hubbub/conversation"
	"hubbub/conversation/present"
	"hubbub/hub/action"
	"hubbub/hub/data"
)

// deliverPost sends the next message of a chat.post step, or tells the thread why it cannot.
func (s *showing) deliverPost() error {
	post, err := s.run.Post(s.reads, s.Posts)
	if err != nil {
		return err
	}
	slot, card := fmt.Sprint("post-", s.Posts), conversation.Card{Text: post.Text, Files: post.Files}
	if revealed, err := s.Hub.Vault.Open(post.Sealed); err == nil && post.Sealed != "" { // else it goes masked
		card.Text = data.Text(revealed)
	}
	to, err := s.destination(post)
	switch {
	case err != nil || post.Text == "" && post.Files == nil:
	case to == s.Home:
		err = s.postHome(present.Panel{Slot: slot, Card: card})
	default:
		err = s.put(present.Panel{Slot: slot, Card: card}, to)
	}
	if refused := refusal(err); refused != nil {
		settled(err, "post", bot.Outgoing{To: to})
		err = s.postHome(present.Panel{Slot: slot, Card: conversation.Card{
			Text: fmt.Sprintf("⚠️ A message from %s could not be delivered: %s.", s.run.Spec.Name, refused.Reason),
		}})
	}
	if err == nil {
		delete(s.Sent, slot) // it is never edited
		if post.Sealed != "" {
			s.run.ForgetPost(s.writes, s.Posts)
		}
		s.Posts, s.changed = s.Posts+1, true
	}
	return err
}

func (s *showing) destination(post action.Post) (to bot.Destination, err error) {
	switch {
	case post.Channel != "":
		return bot.Destination{Channel: post.Channel}, nil
	case !post.Private && s.Home != to:
		return s.Home, nil
	}
	if to, err = s.requester(); err == nil && to.Account == "" {
		err = &bot.Refused{Reason: s.run.Requester.Name + " has no chat account"}
	}
	return to, err
}
