package assistant_test

import (
	"net/http"
	"testing"
	"time"

	"hubbub/testutil/harness"
)

// startSync leaves the sync in its ten-minute wait, and returns its status message.
func startSync(c *harness.Chat) harness.Message {
	c.Say("ana", "run crm-sync")
	c.Click("ana", c.Want("Run CRM Sync?"), "Run")
	c.Wait(3 * time.Second)
	c.Target.WantCalls("/export")
	return c.Want("CRM Sync is running step 2 of 3", "Let it settle")
}

func failSync(c *harness.Chat) harness.Message {
	status := startSync(c)
	c.Target.Next(harness.Answer(http.StatusServiceUnavailable, "the CRM is in maintenance"))
	c.Wait(10 * time.Minute)
	c.Target.WantCalls("/upload")
	c.WantClosed(status)
	return c.Want("CRM Sync failed")
}

func TestStopAsksFirst(t *testing.T) {
	inOtherWords(t, []string{"Stop that sync", "please cancel the CRM sync", "abort", "kill the job", "can you stop it?"}, func(c *harness.Chat, text string) {
		status := startSync(c)
		c.Say("ana", text)
		question := c.Want("Stop CRM Sync, which Ana asked for")
		c.WantButtons(status, "Stop")
		c.Say("ana", "yes")
		c.Want("CRM Sync was stopped", "Already done Export customers")
		c.WantClosed(question)
		c.WantClosed(status)
		c.Wait(time.Hour)
	})
}

func TestStopFromAnotherThread(t *testing.T) {
	everywhere(t, func(_ *testing.T, c *harness.Chat) {
		startSync(c)
		other := c.In("")
		other.Say("ana", "stop that backup")
		other.Want("can't find a run")
		other.Say("ben", "stop that sync")
		other.Click("ben", other.Want("Stop CRM Sync, which Ana asked for"), "Cancel")
		c.Wait(10 * time.Minute)
		c.Want("The customers are in sync.")
		c.Target.WantCalls("/upload")
	})
}

func TestStopCanBeAnAutomation(t *testing.T) {
	everywhere(t, func(_ *testing.T, c *harness.Chat) {
		startSync(c)
		c.Say("ana", "stop the server")
		c.Want("Run Stop Server?")
	})
}

func TestWithTwoRunsItAsksWhich(t *testing.T) {
	everywhere(t, func(_ *testing.T, c *harness.Chat) {
		older, newer := startSync(c), startSync(c)
		c.Say("ana", "stop the sync")
		c.Click("ana", c.Want("Which one should I stop?"), "Stop 2")
		c.Want("was stopped")
		c.WantClosed(older)
		c.WantButtons(newer, "Stop")
	})
}

func TestPauseAndResume(t *testing.T) {
	everywhere(t, func(_ *testing.T, c *harness.Chat) {
		status := startSync(c)
		c.Say("ana", "resume the sync")
		c.Want("nothing to resume", "is running")
		c.Say("ana", "pause that sync")
		c.Click("ana", c.Want("Pause CRM Sync"), "Pause")
		c.WantButtons(status, "Resume", "Stop")
		c.Wait(time.Hour)
		c.Target.WantCalls()

		c.Say("ana", "resume it")
		c.Want("Resume CRM Sync")
		c.Target.WantCalls()
		c.Say("ana", "ok")
		c.Want("The customers are in sync.")
		c.Target.WantCalls("/upload")
	})
}

func TestExplainsAFailureAndRetries(t *testing.T) {
	inOtherWords(t, []string{
		"Why did the job fail?", "what went wrong", "why didn't the sync finish?", "what happened to that sync", "What should I do next?",
		"how come it failed", "any idea why the sync broke?", "what's the reason for the failure?",
	}, func(c *harness.Chat, text string) {
		failure := failSync(c)
		c.Say("ana", text)
		c.Want("Upload to the CRM", "503 Service Unavailable", "the CRM is in maintenance",
			"Already done Export customers and Let it settle", "What to do next Retry", "Owner dan")
		c.Say("ana", "try again")
		c.Click("ana", c.Want("Retry CRM Sync"), "Retry")
		c.Want("The customers are in sync.")
		c.WantClosed(failure, "Ana had it tried again")
		c.Target.WantCalls("/upload")
	})
}

func TestADoubleClickRetriesOnce(t *testing.T) {
	everywhere(t, func(_ *testing.T, c *harness.Chat) {
		failure := failSync(c)
		c.Target.Next(harness.Answer(http.StatusBadGateway, ""))
		c.Click("ana", failure, "Retry")
		c.Want("CRM Sync failed", "502")
		c.Click("ana", failure, "Retry")
		c.WantNotice("ana", "already been retried")
		c.Target.WantCalls("/upload")
	})
}

func TestAnswersAboutARun(t *testing.T) {
	inOtherWords(t, []string{
		"has it started?", "status", "which step is the sync on?", "what is it waiting for", "is my sync done yet?", "how's the job going",
		"what's next?", "where are we with the sync?", "is the sync still running",
	}, func(c *harness.Chat, text string) {
		startSync(c)
		c.Say("ana", text)
		c.Want("running step 2 of 3", "waits until 1 Jan 00:10 UTC", "Done so far Export customers", "Next Upload to the CRM")
	})
}

func TestSaysOnWhomARunWaits(t *testing.T) {
	setup := harness.Setup{Automations: map[string]string{"wipe": "name: Wipe Cache\napproval: {by: [cy]}" + calling("wipe")}}
	harness.OnEachPlatform(t, setup, func(_ *testing.T, c *harness.Chat) {
		c.Say("ana", "wipe the cache")
		c.Want("Approval needed")
		c.Say("ana", "who needs to approve it?")
		c.Want("has not started", "approval from cy")
		c.Say("cy", "what's waiting for me?")
		c.Want("Wipe Cache, for Ana")
		c.Say("ben", "anything waiting for me?")
		c.Want("Nothing is waiting")
		c.Say("cy", "approve")
		c.Want("Use the buttons")
		c.Say("dan", "status")
		c.Want("can't find a run")
	})
}

func TestLogs(t *testing.T) {
	everywhere(t, func(_ *testing.T, c *harness.Chat) {
		failSync(c)
		c.Say("ana", "show me the logs")
		c.Want("Export customers: completed", `{"result": "ok"}`, "Upload to the CRM: failed", "the CRM is in maintenance")
	})
}
