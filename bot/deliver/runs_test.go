package deliver_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"hubbub/testutil/fakeslack"
	"hubbub/testutil/harness"
)

func TestARESTRunReportsInANewThread(t *testing.T) {
	inBothModes(t, restart, func(t *testing.T, c *harness.Chat) {
		startIn(t, c, harness.SlackChannel)
		c.Want("requested this run", "host web-3")
		c.Click("ben", c.Want("Approval needed"), "Approve")
		c.Want("Restarted web-3.")
		if _, err := c.Slack().Say("UANA", harness.SlackChannel, c.Thread, "status"); err != nil {
			t.Fatal(err)
		}
		c.Settle()
		c.Want("completed")
		c.Target.WantCalls("/restart")
	})
}

func TestARESTRunFallsBackOnItsRequester(t *testing.T) {
	inBothModes(t, restart+"risk: write", func(t *testing.T, c *harness.Chat) {
		c.Slack().AddChannel(fakeslack.Channel{ID: "C0SHARED", ExtShared: true})
		c.Slack().AddChannel(fakeslack.Channel{ID: "C0AWAY", WithoutBot: true})
		direct := c.In(harness.Direct("ana"))
		for _, channel := range []string{"C0SHARED", "C0AWAY", "C0MISSING"} {
			startIn(t, c, channel)
			direct.Want("requested this run")
			direct.Want("Restarted web-3.")
			c.Target.WantCalls("/restart")
		}
	})
}

func TestPostsGoWhereTheyAreMeantAndInOrder(t *testing.T) {
	const job = `
name: Announce
risk: write
steps:
  - {id: make, action: shell, with: {run: 'printf a,b > "$DIR/rows.csv"', env: {DIR: "{{ run.dir }}"}}}
  - {id: here, action: chat.post, with: {text: To the thread, files: [rows.csv]}}
  - {id: there, action: chat.post, with: {text: To the news, channel: "slack:C0NEWS"}}
  - {id: aside, action: chat.post, with: {text: To you alone, private: true}}
  - {id: lost, action: chat.post, with: {text: To nowhere, channel: "slack:C0MISSING"}}
report: Announced.`
	inBothModes(t, job, func(t *testing.T, c *harness.Chat) {
		c.Slack().AddChannel(fakeslack.Channel{ID: "C0NEWS"})
		c.Say("ana", "run job")
		c.Click("ana", c.Want("Announce"), "Run")
		c.Want("To the thread")
		wantIn(t, c, "C0NEWS", "To the news")
		c.In(harness.Direct("ana")).Want("To you alone")
		c.Want("could not be delivered", "/invite")
		c.Want("Announced.")
		if files := c.Slack().Files(); len(files) != 1 || files[0].Name != "rows.csv" || string(files[0].Content) != "a,b" || files[0].ThreadTS != c.Thread {
			t.Errorf("the files are %+v", files)
		}
	})
}

func waits(steps int, each string) string {
	job := []byte("name: Slow\nrisk: read\nreport: All done.\nsteps:\n")
	for i := range steps {
		job = fmt.Appendf(job, "  - {id: s%d, action: wait, with: {for: %s}}\n", i, each)
	}
	return string(job)
}

func TestAQuickRunHasNoStatusMessage(t *testing.T) {
	inBothModes(t, waits(1, "1s"), func(_ *testing.T, c *harness.Chat) {
		c.Say("ana", "run job")
		c.Wait(time.Minute)
		c.Want("All done.")
	})
}

func TestASlowRunHasOneStatusMessageWithPacedEdits(t *testing.T) {
	inBothModes(t, waits(20, "1s"), func(t *testing.T, c *harness.Chat) {
		c.Say("ana", "run job")
		c.Wait(3 * time.Second)
		status := c.Want("Slow is running step")
		if c.Wait(10 * time.Second); c.Now(status).Text == status.Text {
			t.Error("the status stands still")
		}
		c.Wait(time.Minute)
		c.Want("All done.")
		c.WantClosed(status, "has ended")
		if edits := c.Slack().Calls("chat.update"); edits > 10 {
			t.Errorf("%d edits in 20 seconds", edits)
		}
	})
}

func TestTheStatusMessageStopsTheRun(t *testing.T) {
	inBothModes(t, waits(2, "1h"), func(_ *testing.T, c *harness.Chat) {
		c.Say("ana", "run job")
		c.Wait(3 * time.Second)
		status := c.Want("step 1 of 2")
		c.Click("dan", status, "Stop")
		c.WantNotice("dan")
		c.Click("ana", status, "Stop")
		c.Want("Ana stopped it.")
		c.WantClosed(status, "has ended")
		c.Wait(3 * time.Hour)
	})
}

func TestLongOutputIsAnExcerptAndAFile(t *testing.T) {
	const job = `{name: Dump, risk: read, report: "{{ steps.get.output.body }}", steps: [{id: get, action: http, with: {url: "http://target.test/"}}]}`
	output := "first\n" + strings.Repeat("a line & more\n", 22_000) + harness.Secret + "\nlast"
	inBothModes(t, job, func(t *testing.T, c *harness.Chat) {
		c.Target.Next(harness.Answer(http.StatusOK, output))
		c.Slack().Fail("files.completeUploadExternal", 1, "503")
		c.Say("ana", "run job")
		c.Wait(time.Second)
		c.Want("first", "characters left out: see the attached file", "last")
		files := c.Slack().Files()
		if len(files) != 1 || files[0].ThreadTS != c.Thread || !strings.Contains(string(files[0].Content), output[:300_000]) {
			t.Errorf("got %d files, want the whole output in the thread", len(files))
		}
		if strings.Contains(c.Transcript(), harness.Secret) {
			t.Error("the secret shows")
		}
		c.Target.WantCalls("/")
	})
}

func TestLongValuesAreAttachedAgainAfterAnEditOnly(t *testing.T) {
	inBothModes(t, restart, func(t *testing.T, c *harness.Chat) {
		long := func(middle string) string { return strings.Repeat("a", 1100) + middle + strings.Repeat("z", 600) }
		c.Say("ana", "run job host="+long("OLD"))
		card := c.Want("Approval needed", "see the attached file")
		c.Click("ben", card, "Edit")
		c.Submit("ben", map[string]string{"host": long("NEW")})
		if now := c.Now(card).Text; !strings.Contains(now, "read full-text-2.txt") {
			t.Errorf("the card reads %q", now)
		}
		c.Want("Restarted")
		c.Target.WantCalls("/restart")
		if files := c.Files(); len(files) != 2 || files[1].Name != "full-text-2.txt" || !strings.Contains(string(files[1].Content), long("NEW")) {
			t.Errorf("got %d files, want the old values and then the new", len(files))
		}
	})
}

func TestHomePromisesNoFile(t *testing.T) {
	inBothModes(t, restart, func(t *testing.T, c *harness.Chat) {
		c.Say("ana", "run job host="+strings.Repeat("a", 1700))
		c.Want("Approval needed", "see the attached file")
		if err := c.Slack().OpenHome("UBEN"); err != nil {
			t.Fatal(err)
		}
		c.Settle()
		home, _ := c.Slack().Home("UBEN")
		if shown := fmt.Sprint(home); !strings.Contains(shown, "characters left out") || strings.Contains(shown, "attached") {
			t.Errorf("Home reads %s", shown)
		}
	})
}
