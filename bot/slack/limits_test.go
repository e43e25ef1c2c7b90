package slack_test

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"hubbub/bot"
	"hubbub/bot/slack"
	"hubbub/conversation"
	"hubbub/store"
	"hubbub/store/bolt"
	"hubbub/testutil/fakeslack"
	"hubbub/testutil/harness"
	"hubbub/testutil/memnet"
)

// withNodes gives test a workspace on a fake clock, and the adapters of two nodes with one store.
func withNodes(t *testing.T, test func(t *testing.T, fake *fakeslack.Slack, one, other *slack.Adapter)) {
	synctest.Test(t, func(t *testing.T) {
		fake, network := harness.NewSlack(), memnet.New()
		network.Serve(t, "slack.test:80", fake)
		defer fake.Close()
		shared, err := bolt.Open(filepath.Join(t.TempDir(), "store"))
		must(t, err)
		defer shared.Close()
		var listening sync.WaitGroup
		defer listening.Wait()
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		node := func() *slack.Adapter {
			a := slack.New(slack.Config{BotToken: fakeslack.BotToken, APIURL: "http://slack.test/api"}, network.Client())
			a.SharePauses(shared)
			listening.Go(func() { _ = a.Listen(ctx, nil) })
			return a
		}
		test(t, fake, node(), node())
		if faults := fake.Violations(); len(faults) > 0 {
			t.Error(faults)
		}
	})
}

func hello(to bot.Destination, tag string) bot.Outgoing {
	return bot.Outgoing{To: to, Card: conversation.Card{Text: "Hello"}, Tag: tag}
}

var inOps = bot.Destination{Channel: "slack:" + ops}

func wantPutOff(t *testing.T, err error) time.Time {
	t.Helper()
	limited, ok := errors.AsType[*bot.RateLimited](err)
	if !ok {
		t.Fatalf("got %v, want a rate limit", err)
	}
	return limited.Until
}

func TestANodeHonoursAnothersRetryAfter(t *testing.T) {
	withNodes(t, func(t *testing.T, fake *fakeslack.Slack, one, other *slack.Adapter) {
		fake.RateLimit("chat.postMessage", 30*time.Second)
		_, err := one.Post(t.Context(), hello(inOps, "a"))
		until := wantPutOff(t, err)
		time.Sleep(1500 * time.Millisecond)
		if _, err = other.Post(t.Context(), hello(inOps, "b")); !wantPutOff(t, err).Equal(until) || fake.Calls("chat.postMessage") != 1 {
			t.Errorf("the other node called Slack, or waits until another time: %v", err)
		}
		time.Sleep(time.Until(until))
		_, err = other.Post(t.Context(), hello(inOps, "b"))
		must(t, err)
	})
}

func TestANodeWhoseLeaseRanOutPostsNothing(t *testing.T) {
	withNodes(t, func(t *testing.T, fake *fakeslack.Slack, one, _ *slack.Adapter) {
		lease := store.NewLease(1, time.Now().Add(time.Second))
		time.Sleep(time.Minute)
		stalled := context.WithoutCancel(lease.Context()) // it runs on ahead of its timers
		if _, err := one.Post(stalled, hello(inOps, "a")); !errors.Is(err, store.ErrFenced) || fake.Calls("chat.postMessage") > 0 {
			t.Errorf("got %v after %d calls", err, fake.Calls("chat.postMessage"))
		}
	})
}

func TestProgressLeavesRoomForOtherEdits(t *testing.T) {
	withNodes(t, func(t *testing.T, fake *fakeslack.Slack, one, _ *slack.Adapter) {
		fake.EnforceRateTiers()
		closing := hello(inOps, "a")
		progress := closing
		progress.Progress = true
		posted, err := one.Post(t.Context(), closing)
		must(t, err)
		for range 500 {
			_ = one.Edit(t.Context(), posted.ID, progress)
			time.Sleep(100 * time.Millisecond)
		}
		for range 10 {
			must(t, one.Edit(t.Context(), posted.ID, closing))
		}
		if calls := fake.Calls("chat.update"); calls < 40 {
			t.Errorf("only %d edits, so progress stands still", calls)
		}

		fake.RateLimit("chat.update", time.Minute)
		time.Sleep(time.Until(wantPutOff(t, one.Edit(t.Context(), posted.ID, closing))))
		later := wantPutOff(t, one.Edit(t.Context(), posted.ID, progress))
		must(t, one.Edit(t.Context(), posted.ID, closing))
		time.Sleep(time.Until(later))
		must(t, one.Edit(t.Context(), posted.ID, progress))
	})
}

func TestAPostIsFoundBehindManyOthers(t *testing.T) {
	withNodes(t, func(t *testing.T, fake *fakeslack.Slack, one, other *slack.Adapter) {
		head, err := one.Post(t.Context(), hello(inOps, "head"))
		must(t, err)
		for _, to := range []bot.Destination{inOps, {Thread: head.Thread}, {Account: "slack:UANA"}} {
			var sought bot.Posted
			for i := range 420 {
				posted, err := one.Post(t.Context(), hello(to, fmt.Sprint(i)))
				if must(t, err); i == 210 {
					sought = posted
				}
			}
			for tag, want := range map[string]bot.Posted{"210": sought, "never": {}} {
				if found, err := other.Find(t.Context(), hello(to, tag)); err != nil || found != want {
					t.Errorf("%s in %s: found %v, %v, want %v", tag, to, found, err, want)
				}
			}
		}
		if pages := fake.Calls("conversations.history") + fake.Calls("conversations.replies"); pages > 15 {
			t.Errorf("%d pages were read, want none past a find", pages)
		}
	})
}

func TestALostAnswerToAnUploadGivesOneFile(t *testing.T) {
	withNodes(t, func(t *testing.T, fake *fakeslack.Slack, one, _ *slack.Adapter) {
		const method = "files.completeUploadExternal"
		head, err := one.Post(t.Context(), hello(inOps, "head"))
		must(t, err)
		for i, trouble := range []func(){func() { fake.LoseReply(method, 1) }, func() { fake.Fail(method, 2, "503") }} {
			trouble()
			must(t, one.Upload(t.Context(), head.Thread, conversation.File{Name: "rows.csv", Content: []byte("a,b")}))
			if files := len(fake.Files()); files != i+1 {
				t.Errorf("%d files after %d uploads", files, i+1)
			}
		}
	})
}

func TestANewlySharedChannelIsNoticedAmongMany(t *testing.T) {
	withNodes(t, func(t *testing.T, fake *fakeslack.Slack, one, _ *slack.Adapter) {
		const channels = 300
		fake.EnforceRateTiers()
		for _, sharedOne := range []int{-1, 250} {
			for i := range channels {
				fake.AddChannel(fakeslack.Channel{ID: fmt.Sprint("C", i), Private: i%2 == 0, ExtShared: i == sharedOne})
			}
			for i := range channels {
				if shared, err := one.Shared(t.Context(), fmt.Sprint("slack:C", i)); err != nil || shared != (i == sharedOne) {
					t.Fatalf("channel %d is shared: %t, %v", i, shared, err)
				}
			}
			time.Sleep(5 * time.Second)
		}
	})
}

func TestAFormIsSubmittedToAProcessThatDidNotOpenIt(t *testing.T) {
	inBothModes(t, automations, func(_ *testing.T, c *harness.Chat) {
		c.Say("ana", "run restart-web host=web-3")
		c.Click("ben", c.Want("Approval needed"), "Edit")
		c.Crash()
		c.Submit("ben", map[string]string{"host": "web-4"})
		c.Want("Restarted web-4.")
		c.Target.WantCalls("/restart/web-4")
	})
}

func TestAClickThatIsNotStoredIsNotAcknowledged(t *testing.T) {
	inBothModes(t, automations, func(t *testing.T, c *harness.Chat) {
		c.Say("ana", "run restart-web host=web-3")
		c.Want("Approval needed")
		c.BreakStore(true)
		c.Slack().ExpectNoAck()
		if c.Slack().Click("UBEN", c.Slack().Messages()[0], "Approve") == nil {
			t.Error("the click was acknowledged")
		}
		c.BreakStore(false)
		c.Settle()
		c.WantNotice("ben")
	})
}
