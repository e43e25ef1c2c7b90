package deliver_test

import (
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"hubbub/hub/notice"
	"hubbub/store"
	"hubbub/testutil/fakeslack"
	"hubbub/testutil/faketeams"
	"hubbub/testutil/harness"
)

const outOfDate = "this copy is out of date"

func on(t *testing.T, platform harness.Platform, job string, test func(*testing.T, *harness.Chat)) {
	harness.Run(t, harness.Setup{Automations: map[string]string{"job": job}}, test, platform)
}

// unrecorded lets what the bot is about to post get through, and nothing be stored of it.
func unrecorded(c *harness.Chat, limit func(time.Duration), cause func()) {
	limit(time.Second)
	cause()
	c.BreakStore(true)
	c.Wait(time.Minute)
}

func TestACopyThatTeamsLosesHasNoButtons(t *testing.T) {
	cards := map[string]struct{ ask, text, button string }{
		"approval": {request, "Approval needed", "Withdraw"},
		"question": {"run job", "Which host?", "Cancel"},
	}
	losses := map[string]func(*harness.Chat, func()){
		"lost reply": func(c *harness.Chat, ask func()) {
			c.Teams().LoseReply(faketeams.Send, 1)
			ask()
		},
		"full disk, then a crash": func(c *harness.Chat, ask func()) {
			unrecorded(c, func(d time.Duration) { c.Teams().RateLimit(faketeams.Send, d) }, ask)
			c.Crash()
		},
	}
	for kind, card := range cards {
		for loss, lose := range losses {
			t.Run(kind+", "+loss, func(t *testing.T) {
				on(t, harness.Teams, restart, func(_ *testing.T, c *harness.Chat) {
					lose(c, func() { c.Say("ana", card.ask) })
					c.Wait(2 * time.Minute)
					c.WantClosed(c.Want(card.text), outOfDate)
					live := c.Want(card.text)
					c.WantSilence()
					c.Click("ana", live, card.button)
					if c.WantClosed(live); kind == "approval" {
						c.Want("withdrew")
					}
				})
			})
		}
	}
}

func TestATeamsCardNotifiesAtOnceAndGetsItsButtonsWhateverHappens(t *testing.T) {
	for name, trouble := range map[string]func(*faketeams.Teams){
		"429":        func(f *faketeams.Teams) { f.RateLimit(faketeams.Update, 5*time.Second) },
		"503":        func(f *faketeams.Teams) { f.Fail(faketeams.Update, 2, "503") },
		"not yet in": func(f *faketeams.Teams) { f.Fail(faketeams.Update, 2, "404") },
	} {
		t.Run(name, func(t *testing.T) {
			on(t, harness.Teams, restart, func(t *testing.T, c *harness.Chat) {
				trouble(c.Teams())
				c.Say("ana", request)
				card := c.Want("Approval needed", "@Ben")
				c.WantButtons(card)
				c.Crash()
				c.Wait(time.Minute)
				c.WantButtons(card, "Approve", "Edit", "Reject", "Withdraw")
				if now := c.Now(card).Text; strings.Contains(now, outOfDate) || !strings.Contains(now, "@Ben") {
					t.Errorf("the card reads %q", now)
				}
			})
		})
	}
}

func TestARunKeepsToItsThreadWhicheverCommitIsTheLastBeforeACrash(t *testing.T) {
	for commits := 1; commits <= 6; commits++ {
		t.Run(strconv.Itoa(commits), func(t *testing.T) {
			on(t, harness.Teams, restart, func(t *testing.T, c *harness.Chat) {
				c.BreakStoreAfter(commits)
				c.API("ana", "POST /runs", `{"automation": "job", "inputs": {"host": "web-3"}, "channel": "teams:`+harness.TeamsChannel+`"}`)
				c.Crash()
				c.Wait(time.Minute)
				opener, card := c.In("").Want("requested this run"), c.In("").Want()
				for len(c.Now(card).Buttons) == 0 { // past spare copies
					opener, card = card, c.In("").Want()
				}
				c.Click("ben", c.Now(card), "Approve")
				if c.In(opener.Thread).Want("Restarted web-3."); card.Thread != opener.Thread {
					t.Errorf("the card is in %s, and what opened the run's thread in %s", card.Thread, opener.Thread)
				}
				c.Target.WantCalls("/restart")
			})
		})
	}
}

func TestSlackGetsACardInOneCall(t *testing.T) {
	inBothModes(t, restart, func(t *testing.T, c *harness.Chat) {
		c.Say("ana", request)
		c.WantButtons(c.Want("Approval needed"), "Approve", "Edit", "Reject", "Withdraw")
		for _, method := range []string{"chat.update", "conversations.info", "conversations.replies"} {
			if calls := c.Slack().Calls(method); calls > 0 {
				t.Errorf("%d calls of %s", calls, method)
			}
		}
	})
}

func TestAnUnrecordedStatusIsClosedThoughTheRunHasEnded(t *testing.T) {
	inBothModes(t, waits(1, "5s"), func(_ *testing.T, c *harness.Chat) {
		c.Slack().LoseReply("chat.postMessage", 1)
		c.Slack().RateLimit("conversations.replies", 20*time.Second)
		c.Say("ana", "run job")
		c.Wait(10 * time.Second)
		status := c.Want("Slow is running")
		c.WantButtons(status, "Stop")
		c.Wait(time.Minute)
		c.Want("All done.")
		c.WantClosed(status, "has ended")
	})
}

func TestAnUnrecordedFailureLosesItsRetryButton(t *testing.T) {
	inBothModes(t, restart+"risk: read", func(_ *testing.T, c *harness.Chat) {
		c.Target.Next(harness.Answer(http.StatusBadRequest, "no"))
		c.Slack().LoseReply("chat.postMessage", 1)
		c.Slack().RateLimit("conversations.replies", 20*time.Second)
		c.Say("ana", request)
		failure := c.Want("failed")
		c.Click("ana", failure, "Retry")
		c.Wait(time.Minute)
		c.Want("Restarted web-3.")
		c.WantClosed(failure, "tried again")
		c.Target.WantCalls("/restart", "/restart")
	})
}

func TestAnUnrecordedCopyIsClosedThoughTheApprovalIsOver(t *testing.T) {
	inBothModes(t, restart+`approval: {channel: "slack:C0APPROVALS"}`, func(t *testing.T, c *harness.Chat) {
		c.Slack().AddChannel(fakeslack.Channel{ID: "C0APPROVALS"})
		c.Slack().RateLimit("conversations.info", time.Second) // holds the copy back until the card is out
		c.Say("ana", request)
		card := c.Want("Approval needed")
		c.Slack().LoseReply("chat.postMessage", 1)
		c.Slack().RateLimit("conversations.replies", 10*time.Second)
		c.Slack().RateLimit("conversations.history", 10*time.Second)
		c.Wait(time.Second)
		copied := wantIn(t, c, "C0APPROVALS", "Approval needed")
		c.Crash()
		c.Click("ana", card, "Withdraw")
		c.Wait(time.Minute)
		c.Want("withdrew")
		c.WantClosed(card)
		c.WantClosed(copied)
	})
}

func TestAnUnrecordedQuestionIsFoundAndClosed(t *testing.T) {
	inBothModes(t, restart, func(_ *testing.T, c *harness.Chat) {
		unrecorded(c, func(d time.Duration) { c.Slack().RateLimit("chat.postMessage", d) }, func() { c.Say("ana", "run job") })
		question := c.Want("Which host?")
		c.Slack().RateLimit("conversations.replies", 5*time.Second)
		c.Crash()
		c.Click("ana", question, "Cancel")
		c.Wait(time.Minute)
		c.WantClosed(question)
	})
}

func TestARateLimitDoesNotHideAnUnrecordedNotice(t *testing.T) {
	inBothModes(t, restart, func(t *testing.T, c *harness.Chat) {
		tx := store.Begin(t.Context(), c.Store())
		tx.Put(notice.Key("n"), notice.Notice{Channel: "slack:" + harness.SlackChannel, People: []string{"slack:UBEN"}, Text: "Take note."})
		tx.Wake(notice.Job, "n", time.Now().Add(time.Second))
		if err := tx.Commit(); err != nil {
			t.Fatal(err)
		}
		c.Slack().RateLimit("conversations.open", 10*time.Second)
		c.BreakStore(true)
		c.Wait(2 * time.Second)
		c.BreakStore(false)
		c.Wait(time.Minute)
		c.Want("Take note.")
		c.In(harness.Direct("ben")).Want("Take note.")
	})
}

func TestOneKeyOpensOneThreadThoughTheOpenerCrashes(t *testing.T) {
	const job = `{name: Alert, risk: read, owner: dan, report: Noted., steps: [{action: wait, with: {for: 1s}}],
  webhook: {secret: KEY, channel: "slack:C0OPS", threadKey: disk}}`
	inBothModes(t, job, func(t *testing.T, c *harness.Chat) {
		const runs = 3
		c.Slack().LoseReply("chat.postMessage", 1)
		for range runs {
			c.Request(http.MethodPost, "/hooks/job", "{}", "Authorization", "Bearer "+harness.Secret).Want(http.StatusAccepted)
			c.Wait(10 * time.Millisecond)
		}
		c.Crash()
		c.Wait(time.Minute)
		reports := 0
		for range 2 * runs {
			reports += strings.Count(c.Want("Alert").Text, "Noted.")
		}
		if reports != runs {
			t.Errorf("%d reports of %d runs", reports, runs)
		}
	})
}
