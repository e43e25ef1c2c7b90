package deliver

import (
	"cmp"
	"context"
	"fmt"
	"hash/fnv"
	"strconv"
	"strings"
	"time"

	"hubbub/bot"
	"hubbub/conversation"
	"hubbub/store"
)

// awaitingButtons has to stay true of a copy whose id was lost, as that is never edited.
const awaitingButtons = "The buttons follow in a moment. If they do not, this copy is out of date: go by my later messages."

// settling is how long a platform may deny a message that it has just taken.
const settling = 10 * time.Second

// Put posts a card that has no buttons and is never edited, and notes in sent where it went.
func (d *Deliverer) Put(ctx context.Context, sent *conversation.Sent, m bot.Outgoing) error {
	return d.update(ctx, sent, m, nil)
}

// Private prepares a card that an adapter shows to one person at once, where no file can follow.
func (d *Deliverer) Private(card conversation.Card) conversation.Card {
	return card.Masked(d.Hub.Masker.Text).Abridged()
}

// update makes a message show a card, masked and fitted: it posts it the first
// time, and later edits it if the card has changed. It notes in sent how far it
// got, even on an error, and calls record when that must be stored before it goes on.
func (d *Deliverer) update(ctx context.Context, sent *conversation.Sent, m bot.Outgoing, record func() error) error {
	if err := d.find(ctx, sent, m); err != nil {
		return err
	}
	platform, err := d.platform(cmp.Or(string(sent.Thread), m.To.String()))
	if err = cmp.Or(err, store.LeaseOf(ctx).Err()); err != nil {
		return err
	}
	m.Card = fit(m.Card.Masked(d.Hub.Masker.Text), sent)
	files := m.Card.Files
	m.Card.Files = nil
	if sent.ID == "" {
		if err := post(ctx, platform, sent, m, record); err != nil {
			return err
		}
	}
	m.To = bot.Destination{Thread: sent.Thread}
	if err := edit(ctx, platform, sent, m); err != nil {
		return err
	}
	for ; sent.Files < len(files); sent.Files++ {
		if err := platform.Upload(ctx, sent.Thread, files[sent.Files]); !settled(err, "upload", m) {
			return err
		}
	}
	return nil
}

// find notes in sent the message of an earlier try, if there is one and the platform can tell.
func (d *Deliverer) find(ctx context.Context, sent *conversation.Sent, m bot.Outgoing) error {
	platform, _ := d.platform(m.To.String())
	finder, finds := platform.(bot.Finder)
	if !finds || !m.Repeat || sent.ID != "" {
		return nil
	}
	found, err := finder.Find(ctx, m)
	if found.ID != "" {
		sent.ID, sent.Thread, sent.At = found.ID, found.Thread, time.Unix(0, 0)
	}
	return unlessRefused(err) // a second copy is better than none
}

func post(ctx context.Context, platform bot.Platform, sent *conversation.Sent, m bot.Outgoing, record func() error) error {
	_, finds := platform.(bot.Finder)
	blind := !finds && record != nil
	if blind && m.Repeat {
		if err := record(); err != nil { // or a store that is down would cost a copy for each try
			return err
		}
	}
	digest, bare := digestOf(m.Card), blind && len(m.Card.Buttons) > 0
	if bare {
		digest, m.Card.Buttons, m.Card.Note = "", nil, withLine(m.Card.Note, awaitingButtons)
	}
	began := time.Now()
	posted, err := platform.Post(ctx, m)
	if err != nil {
		return err
	}
	sent.ID, sent.Thread, sent.At, sent.Digest = posted.ID, posted.Thread, began, digest
	if blind {
		return record()
	}
	return nil
}

func edit(ctx context.Context, platform bot.Platform, sent *conversation.Sent, m bot.Outgoing) error {
	digest := digestOf(m.Card)
	if sent.Digest == digest {
		return nil
	}
	err := platform.Edit(ctx, sent.ID, m)
	switch {
	case refusal(err) != nil && sent.Digest == "" && time.Since(sent.At) < settling:
		return fmt.Errorf("a new card cannot take its buttons yet: %s", refusal(err).Reason)
	case settled(err, "edit", m):
		sent.Digest = digest
		return nil
	case rateLimit(err) == nil:
		sent.Digest = "" // it may have got through
	}
	return err
}

// fit returns the card within the limits. If the values of a long card have
// changed since it was attached in full, it is attached again under a new name.
func fit(whole conversation.Card, sent *conversation.Sent) conversation.Card {
	card, own := whole.Fitted(), len(whole.Files)
	if len(card.Files) == own {
		return card
	}
	values := digestOf(conversation.Card{Facts: whole.Facts, Output: whole.Output})
	if values != sent.Values && sent.Files > own {
		sent.Files, sent.Revised = own, sent.Revised+1
	}
	if sent.Values = values; sent.Revised > 0 {
		card.Files[own].Name = fmt.Sprintf("full-text-%d.txt", sent.Revised+1)
		card.Note = withLine(card.Note, "The values have changed: read "+card.Files[own].Name+", not an earlier file.")
	}
	return card
}

func withLine(text, line string) string { return strings.TrimSpace(text + "\n" + line) }

// digestOf leaves out Notify, so that a change in a group edits nothing.
func digestOf(card conversation.Card) string {
	sum := fnv.New64a()
	sum.Write([]byte(card.Plain()))
	for _, button := range card.Buttons {
		sum.Write([]byte(button.Label + button.Ref))
	}
	return strconv.FormatUint(sum.Sum64(), 36)
}
