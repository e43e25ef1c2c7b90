package deliver

import (
	"fmt"
	"slices"

	"hubbub/bot"
	"hubbub/conversation/present"
	"hubbub/guardrails"
	"hubbub/hub/people"
	"hubbub/hub/run"
)

// maxCopies keeps a huge group from getting a direct message each.
const maxCopies = 25

// approvers returns the chat accounts of those who can decide, on the platform of near where possible.
func (s *showing) approvers(approval *run.Approval, near string) (accounts []string, err error) {
	roster, err := s.Hub.People.Roster(s.ctx, approval.Quorum.By, people.Recent)
	if err != nil {
		return nil, err
	}
	for _, entry := range approval.Quorum.Eligible(s.run.Requester, roster) {
		account, err := s.Hub.People.Account(s.ctx, entry, guardrails.Platform(near))
		if err != nil {
			return nil, err
		}
		if account != "" {
			accounts = append(accounts, account)
		}
	}
	return accounts, nil
}

// mentions returns the approvers to notify in a place. A card without them is
// better than a late one, so a failed look-up names nobody.
func (s *showing) mentions(approval *run.Approval, place string) []string {
	accounts, _ := s.approvers(approval, place)
	return slices.DeleteFunc(accounts, func(account string) bool { return guardrails.Platform(account) != guardrails.Platform(place) })
}

func copySlot(slot string, i int) string { return fmt.Sprint(slot, "-", i) }

// showCopies takes an approval's card to approvers who cannot see the run's
// thread, and keeps every copy up to date.
func (s *showing) showCopies(panel present.Panel) error {
	approval := panel.Approval
	waiting := approval.State == run.Waiting
	if _, decided := s.Copies[approval.ID]; !decided && waiting && s.Home.Channel == "" { // until the thread is open, nobody seems to be in it
		places, err := s.placesFor(approval)
		if err != nil {
			return err
		}
		if err := s.addCopies(approval, places); err != nil {
			return err
		}
	}
	for i := 0; i < len(s.Copies[approval.ID]); i++ { //nolint:intrange // a refusal adds places
		to := s.Copies[approval.ID][i]
		err := s.showCopy(copySlot(approval.ID, i), to, panel)
		if err == nil || !settled(err, "post", bot.Outgoing{To: to}) {
			s.note(err)
			continue
		}
		var instead []bot.Destination
		if to.Channel != "" && waiting {
			if instead, err = s.directly(approval); err != nil {
				return err
			}
		}
		s.Copies[approval.ID][i] = bot.Destination{}
		if err := s.addCopies(approval, instead); err != nil {
			return err
		}
	}
	return nil
}

func (s *showing) addCopies(approval *run.Approval, places []bot.Destination) error {
	s.Copies[approval.ID], s.changed = append(s.Copies[approval.ID], places...), true
	if len(places) == 0 {
		return nil
	}
	return s.save()
}

func (s *showing) showCopy(slot string, to bot.Destination, panel present.Panel) error {
	if to == (bot.Destination{}) {
		return nil // it was refused
	}
	shared, err := s.exposed(s.ctx, to)
	if err != nil {
		return err
	}
	waiting := panel.Approval.State == run.Waiting
	if shared || !waiting {
		if err := s.seek(slot, to); err != nil {
			return err
		}
	}
	switch {
	case shared:
		s.abandon(slot)
		return &bot.Refused{Reason: "another organisation can read that channel"}
	case !waiting && s.Sent[slot].ID == "":
		return nil
	case waiting && to.Channel != "":
		panel.Card.Notify = s.mentions(panel.Approval, to.Channel)
	}
	return s.put(present.Panel{Slot: slot, Card: panel.Card}, to)
}

func (s *showing) placesFor(approval *run.Approval) ([]bot.Destination, error) {
	if approval.Channel != "" && approval.Channel != s.run.Origin.Channel {
		if unfit, err := s.unfit(s.ctx, approval.Channel); err != nil || !unfit {
			return []bot.Destination{{Channel: approval.Channel}}, err
		}
	}
	return s.directly(approval)
}

// directly returns the approvers to write to: none if enough of them are in the thread.
func (s *showing) directly(approval *run.Approval) (places []bot.Destination, err error) {
	accounts, err := s.approvers(approval, s.Home.String())
	if err != nil {
		return nil, err
	}
	var members []string
	if platform, _ := s.platform(string(s.Home.Thread)); platform != nil {
		if members, err = platform.Members(s.ctx, s.Home.Thread); err != nil && refusal(err) == nil {
			return nil, err
		}
	}
	if s.run.Origin.Thread != "" {
		members = append(slices.Clip(members), s.run.Requester.Via) // also in a direct chat, which lists nobody
	}
	absent := slices.DeleteFunc(slices.Clone(accounts), func(account string) bool { return slices.Contains(members, account) })
	if len(accounts)-len(absent) >= approval.Quorum.Count {
		return nil, nil
	}
	for _, account := range absent[:min(len(absent), maxCopies)] {
		places = append(places, bot.Destination{Account: account})
	}
	return places, nil
}

// remindCopies posts a reminder under each copy of an approval's card.
func (s *showing) remindCopies(panel present.Panel) {
	for i, place := range s.Copies[panel.Reminds.ID] {
		copied := s.Sent[copySlot(panel.Reminds.ID, i)]
		if panel.Card.Notify = nil; place.Channel != "" {
			panel.Card.Notify = s.mentions(panel.Reminds, place.Channel)
		}
		to := bot.Destination{Thread: copied.Thread}
		if copied.ID != "" {
			if err := s.put(present.Panel{Slot: copySlot(panel.Slot, i), Card: panel.Card}, to); !settled(err, "post", bot.Outgoing{To: to}) {
				s.note(err)
			}
		}
	}
}
