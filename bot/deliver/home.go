package deliver

import (
	"maps"

	"hubbub/bot"
	"hubbub/conversation"
	"hubbub/conversation/present"
	"hubbub/guardrails"
)

// settleHome loads the board, and sees to it that the run has a fit place to report in.
func (s *showing) settleHome(panels []present.Panel) error {
	found, err := s.load()
	if err == nil && !found {
		err = s.firstHome()
	}
	for _, panel := range panels {
		if sent := s.Sent[panel.Slot]; err == nil && s.Home.Channel != "" && sent.ID != "" {
			err = s.enter(sent.Thread) // the pass that opened the thread got no further
		}
	}
	if err != nil {
		return err
	}
	if s.Home == (bot.Destination{}) && len(s.Sent) == 0 && len(s.run.Approvals) > 0 && s.run.Approvals[0].Confirms {
		return s.fallBack() // whoever is asked to confirm should hear how it went
	}
	if shared, err := s.exposed(s.ctx, s.Home); err != nil || !shared {
		return err
	}
	return s.leaveHome(panels)
}

// firstHome needs no record unless it falls back, as the next pass would choose the same.
func (s *showing) firstHome() error {
	origin := s.run.Origin
	if origin.Thread != "" || origin.Channel == "" {
		s.Home = bot.Destination{Thread: conversation.Key(origin.Thread)}
		return nil
	}
	s.Home = bot.Destination{Channel: origin.Channel}
	_, err := s.shared(s.ctx, origin.Channel) // settleHome acts on the answer
	if err != nil && settled(err, "post", bot.Outgoing{To: s.Home}) {
		return s.fallBack()
	}
	return err
}

// leaveHome takes the run out of a channel that another organisation can read.
func (s *showing) leaveHome(panels []present.Panel) error {
	for _, panel := range panels {
		if err := s.seekHome(panel.Slot); err != nil {
			return err
		}
	}
	requester, err := s.requester()
	if err != nil {
		return err
	}
	for slot, sent := range s.Sent {
		if sent.Thread == s.Home.Thread {
			s.abandon(slot)
		}
	}
	// Approvers who had the card in the thread now need a copy.
	maps.DeleteFunc(s.Copies, func(_ string, places []bot.Destination) bool { return len(places) == 0 })
	return s.move(requester)
}

// fallBack moves to the requester's direct chat, or from there to nowhere.
func (s *showing) fallBack() error {
	requester, err := s.requester()
	if err != nil || s.Home == (bot.Destination{}) && requester == s.Home {
		return err
	}
	if s.Home == requester {
		requester = bot.Destination{}
	}
	return s.move(requester)
}

// requester returns no destination for a token that has no chat account.
func (s *showing) requester() (bot.Destination, error) {
	who := s.run.Requester
	if s.Hub.People.Serves(who.Via) {
		return bot.Destination{Account: who.Via}, nil
	}
	account, err := s.Hub.People.Account(s.ctx, who.ID, guardrails.Platform(s.run.Origin.Channel))
	return bot.Destination{Account: account}, err
}

// seekHome is seek for a message at home, which may be the one that opened the run's thread.
func (s *showing) seekHome(slot string) error {
	if s.Sent[slot].ID != "" {
		return nil
	}
	if err := s.seek(slot, s.Home); err != nil || s.Sent[slot].ID == "" {
		return err
	}
	return s.enter(s.Sent[slot].Thread)
}

// enter makes home the thread that the run's messages are in.
func (s *showing) enter(thread conversation.Key) error {
	if thread == s.Home.Thread {
		return nil
	}
	thread.AddRun(s.writes, s.run.ID)
	return s.move(bot.Destination{Thread: thread})
}

// move stores a new home at once, so that a later pass knows where to look for what is posted there.
func (s *showing) move(to bot.Destination) error {
	if err := s.concludeKeyedThread(to.Thread); err != nil {
		return err
	}
	s.Home = to
	return s.save()
}
