package loop_test

import (
	"testing"
	"time"

	"hubbub/testutil/fakemodel"
	"hubbub/testutil/harness"
)

const reader = "tools: [http], allowHosts: [target.test]"

func TestTheTimelineIsLive(t *testing.T) {
	harness.OnEachPlatform(t, withAgent(reader), func(t *testing.T, c *harness.Chat) {
		askToFix(c, say("Reading the news.").CallTool("http", `{"url": "http://target.test/news"}`).After(time.Minute), say("All is well.").After(time.Minute))
		c.Wait(30 * time.Second)
		status := c.Want("Mend the site")
		c.Wait(time.Minute)
		wantParts(t, c.Now(status).Text, "Mend the site", "Reading the news.", "Called http")
		wantRun(c, `"status":"IN_PROGRESS"`, `"toolsCalled":["http"]`)
		c.Wait(time.Minute)
		c.Want("All is well.")
		c.Target.WantCalls("/news")
	})
}

func TestACrashRepeatsOnlyTheRequestUnderWay(t *testing.T) {
	harness.Run(t, withAgent(reader), func(t *testing.T, c *harness.Chat) {
		askToFix(c, fetchNews, fakemodel.Hang(), say("All is well."))
		c.Crash()
		c.Want("All is well.")
		c.Target.WantCalls("/news")
	}, harness.Slack)
}

func TestAReplyContinuesTheAgent(t *testing.T) {
	harness.OnEachPlatform(t, withAgent(reader), func(t *testing.T, c *harness.Chat) {
		c.Target.Next(harness.Answer(200, "The cache is cold."))
		askToFix(c, fetchNews, say("It is the cache."))
		c.Want("It is the cache.")
		c.Target.WantCalls("/news")
		first := c.LastRun().ID

		c.Restart()
		c.Model.Script(say("Warm it."))
		c.Say("ana", "and how would you mend that")
		c.Want("Warm it.")
		sent := lastRequest(c.Model)
		wantParts(t, string(sent.Body), "Mend the site", "The cache is cold.", "It is the cache.")
		if lastText(sent) != "and how would you mend that" || c.LastRun().ID == first {
			t.Errorf("the model was asked %q, in run %s after %s", lastText(sent), c.LastRun().ID, first)
		}
	})
}
