package schedule_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"hubbub/testutil/harness"
)

const ping = `
name: Ping
risk: write
steps: [{action: http, with: {url: "http://target.test/{{ requester.id }}"}}]
report: Pinged.
`

const (
	hourly  = "\nschedule: {cron: '0 * * * *', channel: 'slack:C0OPS', notify: failure}\n"
	byDan   = "owner: dan"
	onSlack = harness.Slack
)

func with(source string) harness.Setup {
	return harness.Setup{Automations: map[string]string{"ping": source}, Config: "timezone: UTC"}
}

func until(c *harness.Chat, utc string) {
	at, _ := time.Parse(time.DateTime, utc) // a slip gives the zero time, and the test fails
	c.Wait(time.Until(at))
}

func TestEachOccurrenceFiresOnceAcrossRestarts(t *testing.T) {
	harness.Run(t, with(ping+byDan+hourly), func(_ *testing.T, c *harness.Chat) {
		until(c, "2000-01-01 00:59:59")
		c.Crash()
		c.Target.WantCalls()
		c.Wait(2 * time.Second)
		c.Target.WantCalls("/dan")
		c.Crash()
		c.Restart()
		until(c, "2000-01-01 02:00:30")
		c.Target.WantCalls("/dan")
	}, onSlack)
}

func TestMissedOccurrencesAreReportedAndNotMadeUp(t *testing.T) {
	harness.Run(t, with(ping+byDan+hourly), func(_ *testing.T, c *harness.Chat) {
		c.BreakStore(true)
		until(c, "2000-01-01 03:30:00")
		c.Crash()
		c.Wait(time.Minute)
		c.Want("I skipped Ping", "01:00 UTC", "other times")
		c.Target.WantCalls()
		until(c, "2000-01-01 04:00:30")
		c.Target.WantCalls("/dan")
	}, onSlack)
}

func TestArmingIsNoApprovalAndRunsDoNotOverlap(t *testing.T) {
	harness.Run(t, with(strings.Replace(ping, "write", "destructive", 1)+byDan+hourly), func(_ *testing.T, c *harness.Chat) {
		until(c, "2000-01-01 01:00:30")
		c.Want("Approval needed: Ping")
		until(c, "2000-01-01 02:00:30")
		c.In("").Want("I skipped Ping", "02:00 UTC", "still awaiting approval")
	}, onSlack)
}

func TestARefusalIsReported(t *testing.T) {
	harness.Run(t, with(ping+"allow: [ana]\n"+byDan+hourly), func(_ *testing.T, c *harness.Chat) {
		until(c, "2000-01-01 01:00:30")
		c.Want("I skipped Ping", "Dan is not allowed")
		c.API("ben", "GET /audit", "").Want(http.StatusOK, `"event":"skipped"`)
	}, onSlack)
}

func TestWithoutATokenOrAnOwner(t *testing.T) {
	for owner, want := range map[string]string{"owner: eve": "/eve", "owner: admins": "/automation:ping", "": "/automation:ping"} {
		setup := with(ping + owner + "\nschedule: {cron: '@hourly'}")
		setup.Config = "  eve: {}"
		harness.Run(t, setup, func(_ *testing.T, c *harness.Chat) {
			until(c, "2000-01-01 01:00:30")
			c.Target.WantCalls(want)
		})
	}
}

func TestRelativeInputsAreReadInTheSchedulesZone(t *testing.T) {
	harness.Run(t, with(`
name: Ping
risk: read
owner: dan
inputs: [{name: day, type: date}]
steps: [{action: http, with: {url: "http://target.test/{{ inputs.day }}"}}]
schedule: {cron: 0 1 * * *, timezone: Asia/Tokyo, inputs: {day: yesterday}}`), func(_ *testing.T, c *harness.Chat) {
		c.Wait(48 * time.Hour)
		c.Target.WantCalls("/2000-01-01", "/2000-01-02")
	})
}

func TestAnAgentWithADestructiveToolWaitsToBeArmed(t *testing.T) {
	agent := func(goal string) string {
		return `
name: Ping
risk: write
owner: dan
steps:
  - {action: http, with: {url: "http://target.test/{{ requester.id }}"}}
  - action: ai.agent
    if: "false"
    with:
      goal: ` + goal + `
      tools: [shell, web.fetch, git, {tool: git, set: {operation: status}}, "file.*", {tool: http, set: {method: GET}}]` + hourly
	}
	setup := with(agent("Tidy up"))
	setup.Model = true
	harness.Run(t, setup, func(_ *testing.T, c *harness.Chat) {
		c.In("").Want("schedule of Ping is disarmed", "holds file.*, git, shell,")
		until(c, "2000-01-01 01:00:30")
		c.Target.WantCalls()

		c.Say("ana", "arm the schedule of ping")
		card := c.Want("Arm the schedule of Ping", "file.*, git, shell.", "act as you")
		c.Click("ana", card, "Arm")
		c.Want("is armed")
		c.Restart()
		until(c, "2000-01-01 02:00:30")
		c.Target.WantCalls("/ana")

		c.Setup.Automations["ping"] = agent("Delete it all")
		c.Restart()
		c.In("").Want("schedule of Ping is disarmed")
		c.Say("ana", "arm the ping schedule")
		card = c.Want("Arm the schedule of Ping")
		c.Setup.Automations["ping"] = agent("Tidy up")
		c.Restart()
		c.Click("ana", card, "Arm")
		c.Want("has changed or ended since I asked")
		until(c, "2000-01-01 03:00:30")
	}, onSlack)
}
