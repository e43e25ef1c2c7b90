package assistant_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"hubbub/conversation"
	"hubbub/testutil/harness"
)

func TestAsksForWhatIsMissing(t *testing.T) {
	inOtherWords(t, []string{
		"Send the monthly sales report", "can you email the sales report please?", "run sales-report", "RUN MONTHLY SALES REPORT",
		"I need the sales reprot", "`run sales-report`",
	}, func(c *harness.Chat, text string) {
		c.Say("ana", text)
		question := c.Want("Monthly Sales Report", "Which month?")
		c.Say("ana", "last month")
		confirmation := c.Want("Run Monthly Sales Report for December 1999 and email it to finance@example.com?")
		c.WantButtons(confirmation, "Run", "Edit", "Cancel")
		c.WantClosed(question)
		c.Target.WantCalls()
		c.Say("ana", "yes")
		c.Want("The report was emailed to finance@example.com.")
		c.WantClosed(confirmation, "Confirmed by Ana")
		c.Target.WantCalls(`/report {"month":"1999-12","recipient":"finance@example.com"}`)
	})
}

func TestStatesEveryValueAndTakesCorrections(t *testing.T) {
	inOtherWords(t, []string{
		"Send the March sales report to finance", "Email the sales report for march to finance", "sales report for Mar 1999 please",
		"run sales-report month=1999-03",
	}, func(c *harness.Chat, text string) {
		c.Say("ana", text)
		first := c.Want("March 1999", "finance@example.com?")
		c.Say("ana", "no, April")
		second := c.Want("April 1999", "finance@example.com?")
		c.Click("ana", first, "Run")
		c.WantNotice("ana", "did nothing")

		c.Click("ana", second, "Edit")
		c.Submit("ana", map[string]string{"recipient": "cfo@example.com"})
		c.Click("ana", c.Want("April 1999", "cfo@example.com?"), "Run")
		c.Want("emailed to cfo@example.com")
		c.Target.WantCalls(`/report {"month":"1999-04","recipient":"cfo@example.com"}`)
	})
}

func TestOffersSeveralAndRunsNone(t *testing.T) {
	inOtherWords(t, []string{"Run the backup job", "do a backup", "please start the backup"}, func(c *harness.Chat, text string) {
		c.Say("ana", text)
		choice := c.Want("Which one", "Database Backup", "File Backup")
		c.Say("ana", "yes")
		c.Want("Which one?")
		c.Say("ana", "the database one")
		c.Want("Run Database Backup?")
		c.WantClosed(choice, "You chose Database Backup")
		c.Say("ana", "cancel")
		c.Want("Cancelled")
		c.Say("ana", "yes")
		c.Want("no open question")
	})
}

func TestACertainReadRunsAtOnceUnlessSomethingIsLeftOver(t *testing.T) {
	everywhere(t, func(_ *testing.T, c *harness.Chat) {
		c.Say("ana", "show the disk usage for host web-3")
		c.Want("Disk Usage finished")
		c.Target.WantCalls(`/disk {"host":"web-3"}`)
		c.Say("ana", "run disk-usage hots=web-3")
		c.Want("hots", "Run Disk Usage with host web-1?")
		c = c.In("")
		c.Say("ana", "show the disk usage on alpha")
		c.Want("Run Disk Usage with host web-1?")
	})
}

func TestTypedPunctuation(t *testing.T) {
	inOtherWords(t, []string{
		"run notify text=“disk is full”", "run\u00a0notify\u00a0text=\"disk is full\"", "`run notify text='disk is full'`",
	}, func(c *harness.Chat, text string) {
		c.Say("ana", text)
		c.Click("ana", c.Want("Run Notify with text disk is full?"), "Run")
		c.Want("Notify finished")
		c.Target.WantCalls(`/notify {"text":"disk is full"}`)
	})
}

func TestAnyWordsCanBeATextsValue(t *testing.T) {
	everywhere(t, func(_ *testing.T, c *harness.Chat) {
		c.Say("ana", "run notify")
		c.Want("Which text?")
		c.Say("ana", "the database backup has failed")
		c.Want("Run Notify with text the database backup has failed?")
	})
}

func TestAnAmbiguousValueIsAskedAbout(t *testing.T) {
	everywhere(t, func(_ *testing.T, c *harness.Chat) {
		c.Say("ana", "plan maintenance on 03/04")
		c.Want("3 April", "4 March", "Which day?")
		c.Say("ana", "30 February")
		c.Want("Which day?")
		c.Say("ana", "next Friday")
		c.Click("ana", c.Want("Which region?"), "us")
		c.Want("announce: yes or no?")
		c.Say("ana", "no")
		c.Click("ana", c.Want("7 January 2000", "region us", "announce no"), "Run")
		c.Want("finished")
		c.Target.WantCalls(`/window {"announce":false,"day":"2000-01-07","region":"us"}`)
	})
}

func TestAFormFillsEverythingAtOnce(t *testing.T) {
	everywhere(t, func(_ *testing.T, c *harness.Chat) {
		c.Say("ana", "run maintenance")
		c.Click("ana", c.Want("Which day?", "I will also need region and announce"), "Fill in")
		c.Submit("ana", map[string]string{"day": "2000-02-01", "region": "eu", "announce": "yes"})
		c.Want("1 February 2000", "region eu", "announce yes")
	})
}

func TestAnAttachedFileIsAnInput(t *testing.T) {
	everywhere(t, func(_ *testing.T, c *harness.Chat) {
		file := conversation.File{Name: "my notes.txt", Content: []byte("a\nb\nc\n")}
		c = c.In(harness.Direct("ana"))
		c.Say("ana", "count the lines", file)
		c.Want("It has 3 lines.")
		c.Say("ana", "run count-lines document=/etc/passwd")
		c.Want("Please attach the file")
		c.Say("ana", "", file)
		c.Want("It has 3 lines.")
	})
}

func TestOnlyTheRequestersYesCountsAndOnlyInItsThread(t *testing.T) {
	everywhere(t, func(_ *testing.T, c *harness.Chat) {
		other := c.In("")
		c.Say("ana", "run db-backup")
		question := c.Want("Run Database Backup?")
		other.Say("ana", "run files-backup")
		unanswered := other.Want("Run File Backup?")

		c.Say("dan", "yes")
		c.Want("no open question")
		c.Click("ben", question, "Run")
		c.WantNotice("ben", "for the person who asked")
		c.Target.WantCalls()

		c.Restart()
		c.Say("ana", "Yes please!")
		c.Want("Database Backup finished")
		c.Target.WantCalls("/db {}")

		c.Wait(time.Hour)
		c.WantClosed(unanswered, "expired")
		other.Say("ana", "yes")
		other.Want("no open question")
	})
}

func TestAYesAheadOfTheQuestionConfirmsNothing(t *testing.T) {
	harness.Run(t, plain, func(_ *testing.T, c *harness.Chat) {
		c.Slack().RateLimit("chat.postMessage", 5*time.Second)
		c.Say("ana", "run db-backup")
		c.Say("ana", "yes")
		c.Wait(time.Minute)
		c.Want("Run Database Backup?")
		c.Want("came before my question")
	}, harness.Slack)
}

func TestAChangedAutomationIsConfirmedAgain(t *testing.T) {
	harness.Run(t, plain, func(_ *testing.T, c *harness.Chat) {
		c.Say("ana", "run db-backup")
		question := c.Want("Run Database Backup?")
		c.Setup.Automations = map[string]string{"db-backup": "name: Database Backup\nrisk: write" + calling("drop")}
		c.Restart()
		c.Click("ana", question, "Run")
		c.Want("has changed since I asked", "Run Database Backup?")
	}, harness.Slack)
}

func TestPeopleFindOnlyWhatTheyMayRun(t *testing.T) {
	harness.OnEachPlatform(t, plain, func(t *testing.T, c *harness.Chat) {
		for _, text := range []string{"run payroll", "what is the meaning of life"} {
			c.Say("ana", text)
			c.Want("I found no automation")
		}
		c.Say("ana", "what can I run?")
		c.Want("Database Backup", "Disk Usage")
		if strings.Contains(c.Transcript(), "Payroll") {
			t.Error("Ana was shown what she may not run")
		}
		c.API("ben", "GET /audit", "").Want(http.StatusOK, `"event":"refused","who":"ana"`)
		c.Say("cy", "run payroll")
		c.Want("Payroll Export finished")
		c.Target.WantCalls("/payroll {}")
	})
}

func TestAChannelCanBeNarrowed(t *testing.T) {
	setup := harness.Setup{Automations: automations, Config: `channels: {"slack:` + harness.SlackChannel + `": {workspaces: [finance]}}`}
	harness.Run(t, setup, func(_ *testing.T, c *harness.Chat) {
		c.Say("ana", "run the backup job")
		c.Want("I found no automation")
		c = c.In(harness.Direct("ana"))
		c.Say("ana", "run the backup job")
		c.Want("Which one")
	}, harness.Slack)
}

func TestHelpListAndDescribe(t *testing.T) {
	everywhere(t, func(t *testing.T, c *harness.Chat) {
		c.Say("ana", "help")
		c.Want("Tell me what you need")
		c.Say("ana", "list backups")
		if m := c.Want("Database Backup", "File Backup"); strings.Contains(m.Text, "Sales") {
			t.Errorf("the list is not narrowed: %s", m.Text)
		}
		c.Say("ana", "list automations in finance")
		c.Want("Monthly Sales Report")
		c.Say("ana", "what does the sales report do?")
		c.Want("Builds the sales report", "Default: finance@example.com")
		c.Say("ana", "who owns the crm sync?")
		c.Want("Owner dan")
	})
}

func TestRunsAreCountedOverTheLastHour(t *testing.T) {
	setup := schedulable
	setup.Config = "policies: {default: {maxRunsPerHour: 20}}"
	harness.Run(t, setup, func(_ *testing.T, c *harness.Chat) {
		ask := func(times int, answer string) {
			for range times {
				c.Say("ana", "run backup")
				c.Want(answer)
			}
		}
		for range 10 { // enough minutes for a subtotal, which the second run in each then uses
			ask(2, "Backed up.")
			c.Wait(time.Minute)
		}
		ask(2, "limit of 20 runs an hour")
		c.Wait(51 * time.Minute) // the first minute has left the hour
		ask(2, "Backed up.")
		ask(1, "limit of 20 runs an hour")
		c.Target.WantCalls(slices.Repeat([]string{"/backup/ana/1"}, 22)...)
	}, harness.Web)
}
