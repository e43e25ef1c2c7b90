package bot_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"hubbub/testutil/fakeslack"
	"hubbub/testutil/harness"
)

const crowd = 200

const rollOut = `
name: Roll Out
report: Rolled out.
steps:
  - {id: drain, action: wait, with: {for: 10s}}
  - {id: swap, action: wait, with: {for: 10s}}
  - {id: warm, action: wait, with: {for: 10s}}
`

// watch moves time on until done has held of as many messages as there are runs, and returns how long since began.
func watch(t *testing.T, c *harness.Chat, began time.Time, done func(fakeslack.Message) bool) time.Duration {
	t.Helper()
	for ; count(c, done) < crowd; c.Wait(time.Second) {
		if time.Since(began) > 20*time.Minute {
			t.Fatalf("only %d of %d runs got that far", count(c, done), crowd)
		}
	}
	return time.Since(began).Round(time.Second)
}

func count(c *harness.Chat, is func(fakeslack.Message) bool) int {
	return len(slices.DeleteFunc(c.Slack().Messages(), func(m fakeslack.Message) bool { return !is(m) }))
}

func says(text string) func(fakeslack.Message) bool {
	return func(m fakeslack.Message) bool { return strings.Contains(m.Text, text) }
}

func TestACrowdOfSlowRunsGetsCardsAndReportsAheadOfProgress(t *testing.T) {
	// The bounds are what Slack's limits leave possible, and a margin.
	for name, want := range map[string]struct {
		channels       int
		cards, reports time.Duration
	}{
		"one channel":    {1, 205 * time.Second, 245 * time.Second},
		"a channel each": {crowd, 5 * time.Second, 65 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			setup := harness.Setup{Automations: map[string]string{"roll-out": rollOut}, Config: "policies: {default: {maxRunsPerHour: 1000}}"}
			harness.Run(t, setup, func(t *testing.T, c *harness.Chat) {
				fake, began := c.Slack(), time.Now()
				for i := range want.channels {
					fake.AddChannel(fakeslack.Channel{ID: fmt.Sprint("C", i)})
				}
				fake.EnforceRateTiers()
				for i := range crowd {
					if _, err := fake.Say("UANA", fmt.Sprint("C", i%want.channels), "", "<@"+fakeslack.BotUserID+"> run roll-out"); err != nil {
						t.Fatal(err)
					}
				}
				cards := watch(t, c, began, says("Approval needed"))

				began = time.Now()
				for _, card := range fake.Messages() {
					if err := fake.Click("UBEN", card, "Approve"); err != nil {
						t.Fatal(err)
					}
				}
				reports := watch(t, c, began, says("Rolled out."))
				closed := watch(t, c, began, says("Approved by Ben"))
				for count(c, func(m fakeslack.Message) bool { return len(m.Buttons) > 0 }) > 0 && time.Since(began) < 6*time.Minute {
					c.Wait(time.Second)
				}
				t.Logf("last card %s after the requests; after the clicks, last report %s, last closed card %s, last edit %s; %d status messages",
					cards, reports, closed, time.Since(began).Round(time.Second), len(fake.Messages())-2*crowd)
				if cards > want.cards || reports > want.reports {
					t.Errorf("want the cards within %s and the reports within %s", want.cards, want.reports)
				}
				for _, m := range fake.Messages() {
					if c.In("").Want(); len(m.Buttons) > 0 || m.Edits > 1 {
						t.Errorf("%q has the buttons %q after %d edits, want none after one at most", m.Text, m.Buttons, m.Edits)
					}
				}
				wantNoHerd(t, fake)
			}, harness.SlackHTTP)
		})
	}
}

func wantNoHerd(t *testing.T, fake *fakeslack.Slack) {
	t.Helper()
	// A burst may meet a limit at full width once, and then once for each pause.
	for method, most := range map[string]int{
		"chat.postMessage": 150, "chat.update": 45, "conversations.members": 40,
		"conversations.info": 0, "users.conversations": 0, "conversations.replies": 0, "users.info": 0, "users.lookupByEmail": 0,
	} {
		if t.Logf("%s: %d calls, %d refused", method, fake.Calls(method), fake.Throttled(method)); fake.Throttled(method) > most {
			t.Errorf("want %d refused at most", most)
		}
	}
}
