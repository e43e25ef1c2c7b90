package deliver

import (
	"context"
	"slices"

	"hubbub/bot"
	"hubbub/conversation"
	"hubbub/conversation/present"
	"hubbub/hub/run"
	"hubbub/store"
)

// board is the messages that a run has on the platforms.
type board struct {
	// Home is where it reports. Without one, only approvers hear of it.
	Home bot.Destination              `json:"home,omitzero"`
	Sent map[string]conversation.Sent `json:"sent"`
	// Copies says where each approval's card has gone besides.
	Copies map[string][]bot.Destination `json:"copies,omitempty"`
	Posts  int                          `json:"posts,omitempty"` // how many have been delivered
	// Abandoned are messages in channels that have become shared, until they are blanked.
	Abandoned []conversation.Sent `json:"abandoned,omitempty"`
}

// showing is one pass that makes a board match its run.
type showing struct {
	*Deliverer
	board
	ctx    context.Context
	run    present.Run
	repeat bool
	reads  *store.Tx // apart from writes, which a newer run must not void
	writes *store.Tx // what is to be saved with the board

	changed bool
	faults  []error
}

func (s *showing) boardKey() string { return run.JournalKey(s.run.ID, "board") }

func (s *showing) load() (found bool, err error) {
	s.Sent, s.Copies = map[string]conversation.Sent{}, map[string][]bot.Destination{}
	return s.reads.Get(s.boardKey(), &s.board)
}

func (s *showing) save() error {
	s.writes.Put(s.boardKey(), s.board)
	err := s.writes.Commit()
	if s.changed = err != nil; err == nil {
		s.writes.Reset()
	}
	return err
}

// note keeps a fault for the end of the pass, which goes on with what it can.
func (s *showing) note(err error) (ok bool) {
	if err != nil {
		s.faults = append(s.faults, err)
	}
	return err == nil
}

func (s *showing) outgoing(panel present.Panel, to bot.Destination) bot.Outgoing {
	return bot.Outgoing{
		To: to, Card: panel.Card, Progress: panel.Progress,
		Tag: s.run.ID + "/" + panel.Slot, Repeat: s.repeat, Since: s.run.CreatedAt,
	}
}

func (s *showing) setSent(slot string, sent conversation.Sent) {
	if sent != s.Sent[slot] {
		s.Sent[slot], s.changed = sent, true
	}
}

// put posts or edits the message in a panel's slot.
func (s *showing) put(panel present.Panel, to bot.Destination) error {
	sent := s.Sent[panel.Slot]
	defer func() { s.setSent(panel.Slot, sent) }()
	return s.update(s.ctx, &sent, s.outgoing(panel, to), func() error {
		s.setSent(panel.Slot, sent)
		return s.save()
	})
}

// seek fills a slot with the message that an earlier pass posted but did not record.
func (s *showing) seek(slot string, in bot.Destination) error {
	sent := s.Sent[slot]
	err := s.find(s.ctx, &sent, s.outgoing(present.Panel{Slot: slot}, in))
	s.setSent(slot, sent)
	return err
}

// abandon empties a slot, so that its card can go elsewhere.
func (s *showing) abandon(slot string) {
	if sent := s.Sent[slot]; sent.ID != "" {
		s.Abandoned = append(s.Abandoned, sent)
	}
	delete(s.Sent, slot)
	s.changed = true
}

func (s *showing) blankAbandoned() {
	s.Abandoned = slices.DeleteFunc(s.Abandoned, func(sent conversation.Sent) bool {
		m := bot.Outgoing{Card: withheld}
		s.changed = true
		err := s.update(s.ctx, &sent, m, nil)
		return settled(err, "edit", m) || s.note(err)
	})
}
