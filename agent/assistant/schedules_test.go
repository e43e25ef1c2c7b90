package assistant_test

import (
	"testing"
	"time"

	"hubbub/testutil/harness"
)

// The clock starts at midnight on Saturday 1 January 2000.
var schedulable = harness.Setup{Config: "timezone: UTC", Automations: map[string]string{
	"backup": `
name: Backup
risk: read
owner: dan
inputs: [{name: copies, type: number, default: 1}]
steps: [{action: http, with: {url: "http://target.test/backup/{{ requester.id }}/{{ inputs.copies }}"}}]
report: Backed up.`,
	"daily-report": `
name: Daily Report
risk: read
inputs: [{name: day, type: date}]
steps: [{action: http, with: {url: "http://target.test/report/{{ inputs.day }}"}}]
report: Reported.`,
}}

func scheduleAs(c *harness.Chat, person, request string, stated ...string) {
	c.Say(person, request)
	c.Want(stated...)
	c.Say(person, "yes")
	c.Want("Scheduled")
}

func TestAScheduleFromChatIsListedPausedResumedAndRemoved(t *testing.T) {
	harness.OnEachPlatform(t, schedulable, func(_ *testing.T, c *harness.Chat) {
		scheduleAs(c, "ana", "run the backup every day at 2", "copies 1 every day at 02:00 (UTC)?")
		c.Target.WantCalls()
		c.Say("ana", "list schedules")
		c.Want("Backup", "armed, as Ana, next on Sat 1 Jan 2000 at 02:00 UTC")
		c.Wait(3 * time.Hour)
		c.Want("Backed up.")
		c.Target.WantCalls("/backup/ana/1")

		c.Say("ana", "pause the backup schedule")
		c.Click("ana", c.Want("Pause the schedule of Backup"), "Pause")
		c.Want("is paused")
		c.Wait(24 * time.Hour)
		c.Target.WantCalls()
		c.Say("dan", "resume the schedule")
		c.Click("dan", c.Want("Resume the schedule of Backup"), "Resume")
		c.Want("is armed")
		c.Wait(24 * time.Hour)
		c.Want("Backed up.")
		c.Target.WantCalls("/backup/ana/1")

		c.Say("ana", "remove my schedule")
		c.Want("Remove the schedule of Backup")
		c.Say("ana", "yes")
		c.Want("is removed")
		c.Wait(24 * time.Hour)
	})
}

func TestAOneOffFiresOnceAndIsGone(t *testing.T) {
	harness.Run(t, schedulable, func(_ *testing.T, c *harness.Chat) {
		c.Say("ana", "run the backup tomorrow")
		c.Want("At what time?")
		scheduleAs(c, "ana", "6", "on Sun 2 Jan 2000 at 06:00 UTC?")
		c.Crash()
		c.Wait(72 * time.Hour)
		c.Want("Backed up.")
		c.Target.WantCalls("/backup/ana/1")
		c.Say("ana", "what's scheduled?")
		c.Want("no such schedule")
	}, harness.Slack)
}

func TestOnlyTheirOwnSchedulesAreOfferedToSomeone(t *testing.T) {
	harness.Run(t, schedulable, func(_ *testing.T, c *harness.Chat) {
		scheduleAs(c, "dan", "run the backup in 2 hours", "02:00")
		scheduleAs(c, "dan", "schedule the backup every Monday at 14:30", "every Monday at 14:30")
		c.Say("ana", "remove the backup schedule")
		c.Want("can't find")
		c.Say("dan", "remove the backup schedule")
		card := c.Want("Which one")
		c.Click("ana", card, "1")
		c.WantNotice("ana", "for the person who asked")
		c.Click("dan", card, "1")
		c.Click("dan", c.Want("Remove the schedule", "02:00"), "Remove")
		c.Want("is removed")
		c.Wait(3 * time.Hour)
	}, harness.Slack)
}

func TestDatesAreValuesAndMoveWithEachFiring(t *testing.T) {
	harness.Run(t, schedulable, func(_ *testing.T, c *harness.Chat) {
		c.Say("ana", "run the daily report for tomorrow")
		c.Want("Reported.")
		c.Target.WantCalls("/report/2000-01-02")

		scheduleAs(c, "ana", "run the daily report for yesterday every day at 9", "every day at 09:00")
		c.Say("ana", "run the daily report every day at 10")
		c.Want("Which day?")
		c.Say("ana", "today")
		c.Want("every day at 10:00")
		c.Say("ana", "yes")
		c.Click("ana", c.Want("take day as “today” at each run"), "Schedule")
		c.Want("Scheduled")
		c.Wait(48 * time.Hour)
		for range 4 {
			c.Want("Reported.")
		}
		c.Target.WantCalls("/report/1999-12-31", "/report/2000-01-01", "/report/2000-01-01", "/report/2000-01-02")
	}, harness.Slack)
}

func TestATimeThatIsNotUnderstoodRunsNothing(t *testing.T) {
	harness.Run(t, schedulable, func(_ *testing.T, c *harness.Chat) {
		c.Say("ana", "run the backup every other week")
		c.Want("can't schedule that")
		c.Say("ana", "run the backup at 25:00")
		c.Want("not a time of day")
		c.Say("ana", "schedule the backup")
		c.Want("At what time?")
		c.Say("ana", "every weekday at 9")
		c.Want("every weekday at 09:00")
		c.Say("ana", "no")
		c.Want("Cancelled")
		c.Wait(72 * time.Hour)
	}, harness.Slack)
}

func TestATimeIsCorrectedInTheConfirmation(t *testing.T) {
	for _, said := range [][3]string{
		{"every weekday at 9", "no, at 5pm", "copies 1 every weekday at 17:00"},
		{"every Monday and Thursday at 9", "17:30", "every Monday and Thursday at 17:30"},
		{"on the 1st of every month at 8am", "make it 5pm", "every month at 17:00"},
		{"tomorrow at 6", "No, 5 PM instead.", "on Sun 2 Jan 2000 at 17:00"},
		{"tomorrow at 6", "no, at 7", "copies 1 on Sun 2 Jan 2000 at 07:00"},
		{"tomorrow at 6", "no, on Monday", "on Mon 3 Jan 2000 at 06:00"},
		{"tomorrow at 6", "on Monday at 9", "on Mon 3 Jan 2000 at 09:00"},
		{"tomorrow at 6", "in 2 hours", "on Sat 1 Jan 2000 at 02:00"},
		{"every day at 9", "actually every Friday", "every Friday at 09:00"},
		{"every day at 9", "every 15 minutes", "every 15 minutes"},
		{"every day at 9", "at 5pm with copies=3", "copies 3 every day at 17:00"},
		{"every day at 9", "no, 5", "copies 5 every day at 09:00"},
		{"every day at 9", "no, now", "copies 1?"},
		{"every day at 9", "no, at 25:00", "not changed the time"},
	} {
		t.Run(said[1], func(t *testing.T) {
			harness.Run(t, schedulable, func(_ *testing.T, c *harness.Chat) {
				c.Say("ana", "run the backup "+said[0])
				c.Want("Run Backup")
				c.Say("ana", said[1])
				c.Want(said[2])
			}, harness.Web)
		})
	}
	harness.OnEachPlatform(t, schedulable, func(_ *testing.T, c *harness.Chat) {
		c.Say("ana", "run the backup at 9am")
		first := c.Want("09:00")
		scheduleAs(c, "ana", "no, at 5pm", "17:00")
		c.WantClosed(first)
		c.Wait(16 * time.Hour)
		c.Target.WantCalls()
		c.Wait(2 * time.Hour)
		c.Want("Backed up.")
		c.Target.WantCalls("/backup/ana/1")
	})
}
