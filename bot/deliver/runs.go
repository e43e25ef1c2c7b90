package deliver

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"time"

	"hubbub/bot"
	"hubbub/conversation"
	"hubbub/conversation/present"
	"hubbub/guardrails"
	"hubbub/hub"
	"hubbub/hub/action"
	"hubbub/hub/data"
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
}

// showing is one pass that makes a board match its run.
type showing struct {
	*Deliverer
	board
	ctx     context.Context
	tx      *store.Tx
	run     present.Run
	repeat  bool
	changed bool
	sealed  []int // the posts to erase, now that they are delivered
	faults  []error
}

func (d *Deliverer) showRun(ctx context.Context, job store.Job) (time.Time, error) {
	reads := store.Begin(ctx, d.Hub.Store) // apart from the write, which a newer run must not void
	r, a, err := d.Hub.Load(reads, job.Key)
	if guardrails.IsType(err, guardrails.NotFound) {
		return time.Time{}, nil
	} else if err != nil {
		return time.Time{}, err
	}
	s := &showing{
		Deliverer: d, ctx: ctx, tx: reads, repeat: job.Repeat,
		run: present.Run{View: hub.View{Run: r, Spec: a}, Zone: d.Hub.ZoneOf(r.Requester)},
	}
	key := run.JournalKey(r.ID, "board")
	if found, err := reads.Get(key, &s.board); err != nil {
		return time.Time{}, err
	} else if !found {
		s.Sent = map[string]conversation.Sent{}
		if s.Home, err = s.firstHome(); err != nil {
			return time.Time{}, err
		}
		s.changed = s.Home.Channel != "" // spares each further try the look-up
	}
	if s.Home == (bot.Destination{}) && len(s.Sent) == 0 && len(r.Approvals) > 0 && r.Approvals[0].Confirms {
		if s.Home, err = s.requester(); err != nil { // whoever is asked to confirm should hear how it went
			return time.Time{}, err
		}
	}
	again, shown := s.run.StatusDue(), false
	for s.Home.Channel != "" && r.Origin.ThreadKey != "" && !shown {
		_, _, _ = d.opening.Do(s.sharedThreadKey(), func() (any, error) { // the others wait, and then find the thread
			shown = true
			s.showAndSave(key)
			return nil, nil
		})
	}
	if !shown {
		s.showAndSave(key)
	}
	for _, fault := range s.faults {
		if limited, ok := errors.AsType[*bot.RateLimited](fault); ok {
			again = store.Earliest(again, limited.Until) // a post should not wait out an edit's limit
		} else if fault != nil {
			return time.Time{}, fault // a post may have got through, which matters more than a rate limit does
		}
	}
	return again, cmp.Or(s.faults...)
}

func (s *showing) sharedThreadKey() string {
	origin, sum := s.run.Origin, sha256.Sum256([]byte(s.run.Origin.ThreadKey))
	return conversation.Key(origin.Channel).Record("keyed", s.run.Automation, hex.EncodeToString(sum[:]))
}

func (s *showing) showAndSave(key string) {
	home, keyed := s.Home, s.Home.Channel != "" && s.run.Origin.ThreadKey != ""
	if keyed {
		var thread conversation.Key
		if _, err := s.tx.Get(s.sharedThreadKey(), &thread); !s.note(err) {
			return
		} else if thread != "" {
			s.Home = bot.Destination{Thread: thread}
		}
	}
	if s.show(); !s.changed {
		return
	}
	tx := store.Begin(s.ctx, s.Hub.Store)
	tx.Put(key, s.board)
	if s.Home.Thread != home.Thread && s.Home.Thread != "" {
		if s.Home.Thread.AddRun(tx, s.run.ID); keyed {
			tx.Put(s.sharedThreadKey(), s.Home.Thread)
		}
	}
	for _, n := range s.sealed {
		s.run.ForgetPost(tx, n)
	}
	s.note(tx.Commit())
}

func (s *showing) firstHome() (bot.Destination, error) {
	if origin := s.run.Origin; origin.Thread != "" || origin.Channel == "" {
		return bot.Destination{Thread: conversation.Key(origin.Thread)}, nil
	}
	if unfit, err := s.unfit(s.run.Origin.Channel); err != nil {
		return bot.Destination{}, err
	} else if unfit {
		return s.requester()
	}
	return bot.Destination{Channel: s.run.Origin.Channel}, nil
}

// unfit reports whether a channel is shared with another organisation, or out of reach.
func (s *showing) unfit(channel string) (shared bool, err error) {
	platform, err := s.platform(channel)
	if err == nil {
		shared, err = platform.Shared(s.ctx, channel)
	}
	if !settled(err, "post", bot.Outgoing{To: bot.Destination{Channel: channel}}) {
		return false, err
	}
	return shared || err != nil, nil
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

// show posts what is new, in order, before it edits what has changed: a report
// should not wait for a progress line.
func (s *showing) show() {
	panels := s.run.Progress()
	var posted []present.Panel
	inOrder := true
	place := func(panel present.Panel) {
		if sent := s.Sent[panel.Slot]; !sent.At.IsZero() {
			posted = append(posted, panel)
		} else if inOrder && !panel.EditOnly {
			inOrder = s.note(s.postHome(panel))
		}
	}
	for _, panel := range panels {
		place(panel)
	}
	for inOrder && s.Posts < s.run.Posts {
		inOrder = s.note(s.deliverPost())
	}
	if s.run.Status.Ended() {
		if outcome, err := s.run.Outcome(s.tx); s.note(err) {
			place(outcome)
		}
	}
	for _, panel := range posted {
		if s.Sent[panel.Slot].ID != "" {
			s.note(s.put(panel.Slot, s.Home, panel.Card))
		}
	}
	for _, panel := range panels {
		if panel.Approval != nil {
			s.showCopies(panel)
		} else if panel.Reminds != nil {
			s.remindCopies(panel)
		}
	}
}

func (s *showing) note(err error) (ok bool) {
	if err != nil {
		s.faults = append(s.faults, err)
	}
	return err == nil
}

func (s *showing) put(slot string, to bot.Destination, card conversation.Card) error {
	sent := s.Sent[slot]
	err := s.Put(s.ctx, &sent, bot.Outgoing{To: to, Card: card, Tag: s.run.ID + "/" + slot, Repeat: s.repeat})
	if sent != s.Sent[slot] {
		s.Sent[slot], s.changed = sent, true
	}
	return err
}

// postHome falls back on the requester if the bot cannot write where the run was asked for.
func (s *showing) postHome(panel present.Panel) error {
	if s.Home == (bot.Destination{}) {
		return nil
	}
	if approval := cmp.Or(panel.Approval, panel.Reminds); approval != nil && approval.State == run.Waiting {
		panel.Card.Notify = s.mentions(approval, s.Home.String())
	}
	err := s.put(panel.Slot, s.Home, panel.Card)
	if sent := s.Sent[panel.Slot]; sent.ID != "" {
		s.Home = bot.Destination{Thread: sent.Thread}
	}
	if err == nil || !settled(err, "post", bot.Outgoing{To: s.Home}) {
		return err
	}
	fallback, err := s.requester()
	if err != nil {
		return err
	}
	if s.Home == fallback {
		fallback = bot.Destination{}
	}
	s.Home, s.changed = fallback, true
	return s.postHome(panel)
}

// deliverPost sends the next message of a chat.post step, or tells the thread why it cannot.
func (s *showing) deliverPost() error {
	post, err := s.run.Post(s.tx, s.Posts)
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
		err = s.put(slot, to, card)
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
			s.sealed = append(s.sealed, s.Posts)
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
