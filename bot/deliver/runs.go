package deliver

import (
	"cmp"
	"context"
	"time"

	"hubbub/bot"
	"hubbub/conversation/present"
	"hubbub/guardrails"
	"hubbub/hub/run"
	"hubbub/store"
)

// showRun brings a run's messages up to date.
func (d *Deliverer) showRun(ctx context.Context, job store.Job) (time.Time, error) {
	s := &showing{Deliverer: d, ctx: ctx, repeat: job.Repeat, reads: store.Begin(ctx, d.Hub.Store), writes: store.Begin(ctx, d.Hub.Store)}
	r, a, err := d.Hub.Load(s.reads, job.Key)
	if guardrails.IsType(err, guardrails.NotFound) {
		return time.Time{}, nil
	} else if err != nil {
		return time.Time{}, err
	}
	s.run = present.Run{Run: r, Spec: a, Zone: d.Hub.ZoneOf(r.Requester)}
	again := s.run.StatusDue()
	if s.note(s.show()); s.changed {
		s.writes.Unhurried(job)
		s.note(s.save())
	}
	for _, fault := range s.faults {
		limited := rateLimit(fault)
		if limited == nil {
			return time.Time{}, fault
		}
		again = store.Earliest(again, limited.Until) // a post should not wait out an edit's limit
	}
	return again, cmp.Or(s.faults...)
}

// show posts what is new, in order, before it edits what has changed: a report
// should not wait for a progress line.
func (s *showing) show() error {
	panels := s.run.Progress()
	progress := len(panels)
	if s.run.Status.Ended() {
		if outcome, err := s.run.Outcome(s.reads); s.note(err) {
			panels = append(panels, outcome)
		}
	}
	if err := s.settleHome(panels); err != nil {
		return err
	}
	if err := s.followReplies(); err != nil {
		return err
	}
	var stale []present.Panel
	inOrder := true
	place := func(panels []present.Panel) {
		for _, panel := range panels {
			if panel.EditOnly {
				s.note(s.seekHome(panel.Slot)) // it may have been worth posting when an earlier pass ran
			}
			if s.Sent[panel.Slot].ID != "" {
				stale = append(stale, panel)
			} else if inOrder && !panel.EditOnly {
				inOrder = s.note(s.postHome(panel)) || panel.Progress
			}
		}
	}
	place(panels[:progress])
	for inOrder && s.Posts < s.run.Posts {
		inOrder = s.note(s.deliverPost())
	}
	place(panels[progress:])
	for _, panel := range panels {
		if panel.Approval != nil {
			s.note(s.showCopies(panel))
		} else if panel.Reminds != nil {
			s.remindCopies(panel)
		}
	}
	for _, panel := range stale {
		s.note(s.putHome(panel))
	}
	s.blankAbandoned()
	return nil
}

// postHome falls back on the requester if the bot cannot write where the run was asked for.
func (s *showing) postHome(panel present.Panel) error {
	if s.Home == (bot.Destination{}) {
		return nil
	}
	if err := s.joinKeyedThread(panel.Slot); err != nil {
		return err
	}
	err := s.putHome(panel)
	if sent := s.Sent[panel.Slot]; sent.ID != "" {
		return cmp.Or(s.enter(sent.Thread), err)
	}
	if !settled(err, "post", bot.Outgoing{To: s.Home}) {
		return err
	}
	if err := s.fallBack(); err != nil {
		return err
	}
	return s.postHome(panel)
}

// putHome mentions the approvers on a waiting card until it is complete.
func (s *showing) putHome(panel present.Panel) error {
	if approval := cmp.Or(panel.Approval, panel.Reminds); approval != nil && approval.State == run.Waiting && s.Sent[panel.Slot].Digest == "" {
		panel.Card.Notify = s.mentions(approval, s.Home.String())
	}
	return s.put(panel, s.Home)
}
