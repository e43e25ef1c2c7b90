package teams_test

import (
	"errors"
	"fmt"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"hubbub/bot"
	"hubbub/conversation"
	"hubbub/testutil/faketeams"
)

var hello = conversation.Card{Text: "Hello."}

var approval = conversation.Card{
	Title: "Restart payments on web-3?", Text: "Ana Lind asks for this. It needs one approval from on-call.",
	Quote:  "restart *payments* on [web-3](https://evil.test) <at>Gil</at>",
	Facts:  []conversation.Fact{{Name: "host", Value: "web_3_a"}, {Name: "when", Value: "{{DATE(2027-02-14T06:08:39Z, SHORT)}}"}},
	Output: "NAME      READY\npayments  1/1\n  - <b>canary</b>", Note: "Expires in 4 hours.",
	Buttons: []conversation.Button{
		{Label: "Approve", Action: conversation.Approve, Ref: "r1", Style: conversation.Primary},
		{Label: "Edit", Action: conversation.Edit, Ref: "r1"},
		{Label: "Reject", Action: conversation.Reject, Ref: "r1", Style: conversation.Danger},
	},
}

func TestCardShowsItsTextAsItIs(t *testing.T) {
	inBubble(t, func(r *rig) {
		card := approval
		card.Notify = []string{"teams:" + ana, "teams:" + ben}
		msg := r.post(r.thread(), card)
		r.equal(msg.Text, strings.NewReplacer("host:", "host", "when:", "when").Replace(card.Plain())+"\n@Ana Lind @Ben O'Neil")
		r.equal(msg.Buttons, []string{"Approve", "Edit", "Reject"})
		r.contains(msg.Raw, `"data":{"action":"approve","ref":"r1"}`)
	})
}

func TestAnyFittedCardIsWithinTheSizeLimit(t *testing.T) {
	for _, unit := range []string{"a", "😀", `"`, "\x01", "\u2028", "<", "\t", "\xff", "<at>", "{{DATE("} {
		inBubble(t, func(r *rig) {
			long := strings.Repeat(unit, 9000)
			r.AddUser(faketeams.User{ID: ben, Name: strings.Repeat("𝒜", 256)})
			card := conversation.Card{
				Title: long, Text: long, Quote: long, Output: long, Note: long,
				Facts:   slices.Repeat([]conversation.Fact{{Name: long, Value: strings.Repeat(unit, 84)}}, 100),
				Notify:  slices.Repeat([]string{"teams:" + ben}, 50),
				Buttons: slices.Repeat([]conversation.Button{{Label: long, Action: conversation.Choose, Ref: strings.Repeat("r", 40)}}, 12),
			}
			r.equal(len(r.post(r.thread(), card.Fitted()).Buttons), 12)
		})
	}
}

func TestBotStartsAndEditsAfterRestart(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.must(r.Install(ana, joint))
		for to, channel := range map[bot.Destination]string{
			{Account: "teams:" + ben}: r.DM(ben), {Channel: "teams:" + ops}: ops, {Channel: "teams:" + chat}: chat,
		} {
			r.restart()
			posted, err := r.tryPost(to, approval)
			r.must(err)
			msg := last(r.Messages())
			r.restart()
			r.must(r.adapter.Edit(r.Context(), posted.ID, bot.Outgoing{To: to, Card: hello}))
			now := r.Current(msg)
			r.equal([]any{now.Channel, now.Text, len(now.Buttons)}, []any{channel, "Hello.", 0})
			_, err = r.Say(ben, channel, msg.ID, faketeams.Mention+" thanks")
			r.must(err)
			r.equal(last(r.messages).Key, posted.Thread)
		}
		r.equal(len(r.Messages()), 3)
	})
}

func TestHintUntilRepliesAreSeen(t *testing.T) {
	inBubble(t, func(r *rig) {
		hinted := func(key conversation.Key, text string) bool {
			return strings.Contains(r.post(key, conversation.Card{Text: text}).Text, "@mention me")
		}
		key := r.thread()
		r.equal([]bool{hinted(key, "Which host?"), hinted(key, "Done."), hinted(r.say(ana, r.DM(ana), "hi").Key, "Which host?")}, []bool{true, false, false})
		r.say(ben, ops, "lunch?")
		r.equal(hinted(key, "Which host?"), false)
	})
}

func TestSendLimitsAreKeptWithoutSleeping(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.EnforceRateTiers()
		keys, start := []conversation.Key{r.thread(), r.thread()}, time.Now()
		for sent := 0; sent < 1801; {
			before := time.Now()
			_, err := r.tryPost(bot.Destination{Thread: keys[sent%2]}, hello)
			r.equal(time.Since(before), time.Duration(0))
			if limited, ok := errors.AsType[*bot.RateLimited](err); ok {
				time.Sleep(time.Until(limited.Until))
				continue
			}
			r.must(err)
			sent++
		}
		r.equal(time.Since(start), time.Hour)
		r.equal(r.Calls(faketeams.Token), 2)
	})
}

func TestRetryAfterHoldsThePlace(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.RateLimit(faketeams.Send, 20*time.Second)
		want := &bot.RateLimited{Until: time.Now().Add(20 * time.Second)}
		for range 2 {
			_, err := r.tryPost(bot.Destination{Thread: r.thread()}, hello)
			r.equal(err, want)
			r.restart() // as another node would be
			time.Sleep(10 * time.Second)
		}
		r.post(r.thread(), hello)
		r.equal(r.Calls(faketeams.Send), 2)
	})
}

func TestRefusalsAndPassingFaults(t *testing.T) {
	inBubble(t, func(r *rig) {
		key := r.thread()
		r.AddUser(faketeams.User{ID: ben, WithoutBot: true})
		r.AddChannel(faketeams.Channel{ID: chat, WithoutBot: true})
		for to, mend := range map[bot.Destination]string{
			{Account: "teams:" + ben}: "can add it", {Channel: "teams:" + chat}: "Add the app",
			{Channel: "teams:19:typo@thread.tacv2"}: "Check its id", {Thread: "teams:other:" + ops}: "tenant",
		} {
			_, err := r.tryPost(to, hello)
			r.refused(err, mend)
		}
		r.RevokeTokens()
		r.Teams.Fail(faketeams.Send, 1, "412")
		for _, status := range []string{"401", "412"} {
			_, err := r.tryPost(bot.Destination{Thread: key}, hello)
			_, final := errors.AsType[*bot.Refused](err)
			r.equal(final, false)
			r.contains(fmt.Sprint(err), status)
		}
		r.post(key, hello)
		r.equal(len(r.Messages()), 1)
	})
}

func TestOnLoopback(t *testing.T) {
	r := newRig(t)
	fake, hubbub := httptest.NewServer(r.Teams), httptest.NewUnstartedServer(nil)
	defer fake.Close()
	defer hubbub.Close()
	r.SetBaseURL(fake.URL)
	r.config.OpenIDURL, r.config.TokenURL, r.config.GraphURL, r.client = r.OpenIDURL(), r.TokenURL(), r.GraphURL(), fake.Client()
	r.restart()
	hubbub.Config.Handler = r.handler
	hubbub.Start()
	r.DeliverTo(hubbub.URL+"/teams/messages", hubbub.Client())
	r.equal(r.post(r.thread(), hello).Text, "Hello.")
}

func TestProgressLeavesRoomForACard(t *testing.T) {
	inBubble(t, func(r *rig) {
		to, sent := bot.Destination{Thread: r.thread()}, 0
		for range 7 {
			if _, err := r.adapter.Post(r.Context(), bot.Outgoing{To: to, Card: hello, Progress: true}); err == nil {
				sent++
			}
		}
		r.equal(sent, 5)
		r.post(to.Thread, hello)
		r.post(to.Thread, hello)
	})
}
