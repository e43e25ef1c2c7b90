package when

import (
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"hubbub/hub/schedule/cron"
)

// asked is a Wednesday.
func asked(t *testing.T) time.Time {
	zone, err := time.LoadLocation("America/New_York")
	if err != nil {
		t.Fatal(err)
	}
	return time.Date(2027, 3, 10, 10, 0, 0, 0, zone)
}

func TestTimesAreCutFromTheRequest(t *testing.T) {
	for phrase, want := range map[string]string{
		"every weekday at 9":                "0 9 * * 1-5",
		"Every Monday at 14:30":             "30 14 * * 1",
		"at 7.15pm every tue, Thu and sun":  "15 19 * * 2,4,0",
		"every fri-mon at noon":             "0 12 * * 5,6,0,1",
		"on Mondays at 12am":                "0 0 * * 1",
		"on the 1st of every month at 8am":  "0 8 1 * *",
		"monthly on the 15th at 8 a.m.":     "0 8 15 * *",
		"every mon–fri at 9":                "0 9 * * 1,2,3,4,5",
		"every day at 17:30:00":             "30 17 * * *",
		"in 1,000 minutes":                  "Thu 11 Mar 2027 at 02:40 EST",
		"in 1,5 hours":                      "could be 1.5",
		"at 9am +02:00":                     "which time zone",
		"tomorrow at 9 UTC+2":               "which time zone",
		"every evening at 6":                "0 18 * * *",
		"nightly at 2":                      "0 2 * * *",
		"every day at 9 in the evening":     "0 21 * * *",
		"every 15 minutes":                  "*/15 * * * *",
		"every hour on weekdays":            "0 */1 * * 1-5",
		"tomorrow at 6":                     "Thu 11 Mar 2027 at 06:00 EST",
		"for tomorrow 6pm":                  "Thu 11 Mar 2027 at 18:00 EST",
		"at 6":                              "Wed 10 Mar 2027 at 18:00 EST",
		"on Wednesday at 9":                 "Wed 17 Mar 2027 at 09:00 EDT",
		"at 09:00":                          "Thu 11 Mar 2027 at 09:00 EST",
		"tonight at 2":                      "Thu 11 Mar 2027 at 02:00 EST",
		"tonight at midnight":               "Thu 11 Mar 2027 at 00:00 EST",
		"this evening at 7":                 "Wed 10 Mar 2027 at 19:00 EST",
		"in 2 hours":                        "Wed 10 Mar 2027 at 12:00 EST",
		"in an hour and a half":             "Wed 10 Mar 2027 at 11:30 EST",
		"in 2 days at 8am":                  "Fri 12 Mar 2027 at 08:00 EST",
		"on Monday at 9":                    "Mon 15 Mar 2027 at 09:00 EDT",
		"on Wednesday at 9am":               "Wed 17 Mar 2027 at 09:00 EDT",
		"on 14 March at 2:30am":             "Sun 14 Mar 2027 at 03:00 EDT",
		"tomorrow at 9 Europe/Berlin":       "Thu 11 Mar 2027 at 09:00 CET",
		"on 2027-04-01 at 17:00 UTC":        "Thu 1 Apr 2027 at 17:00 UTC",
		"every day":                         "At what time?",
		"tomorrow":                          "At what time?",
		"every week":                        "On which day?",
		"today at 9am":                      "has passed",
		"tomorrow at 25:00":                 "not a time of day",
		"tomorrow at 9 IST":                 "which time zone",
		"on 3/4 at 9":                       "could be",
		"every day at 9 and 17":             "one time of day",
		"every 7 minutes":                   "does not fit evenly",
		"every other Monday":                "can't schedule that",
		"on the 32nd of every month at 8am": "No month has",
	} {
		p, found := Find("run the Backup "+phrase+" host=db-1", asked(t), false)
		got := p.Cron
		if p.Problem != nil {
			got = p.Problem.Error()
		} else if got == "" {
			got = p.Words
		}
		if !found || !strings.Contains(got, want) || p.Problem == nil && p.Rest != "run the Backup host=db-1" {
			t.Errorf("%q: got %q, leaving %q; want %q", phrase, got, p.Rest, want)
		}
	}
}

func TestValuesAreNoTimes(t *testing.T) {
	for _, text := range []string{
		"the report for tomorrow", "the report for today", "logs since Monday", "restart every server", "deploy in production",
		`announce "down tomorrow at 6"`, "announce text='back in 2 hours'", "announce: we deploy every day at 9", "run sync-hourly", "deploy 1.10",
		"run the daily report", "run the hourly sync",
	} {
		if p, found := Find(text, asked(t), false); found {
			t.Errorf("%q was read as %+v", text, p)
		}
	}
	if p, _ := Find("run the daily report at 5pm", asked(t), false); p.Cron != "" || p.Rest != "run the daily report" {
		t.Errorf("a name was read as a time: %+v", p)
	}
	p, _ := Find("run the forecast for tomorrow at 5pm", asked(t), true)
	if p.Rest != "run the forecast for tomorrow" || p.Words != "on Wed 10 Mar 2027 at 17:00 EST" {
		t.Errorf("a date input was not left alone: %+v", p)
	}
}

func FuzzAPhraseIsATimeToComeOrAProblem(f *testing.F) {
	for _, seed := range []string{
		"run x every mon-fri at 9:30pm", "schedule x on the 1st of every month at noon utc", "x every 15 minutes on weekends",
		"x in 2 days at 8 note='at 5'", "x tonight at 2 Europe/Berlin", "x on 3 March 2028 at 7 in the evening",
	} {
		f.Add(seed, false)
	}
	f.Fuzz(func(t *testing.T, text string, takesDate bool) {
		now := asked(t)
		p, found := Find(text, now, takesDate)
		if !found || p.Problem != nil {
			return
		}
		if _, err := cron.Parse(p.Cron); err != nil && (p.Cron != "" || !p.At.After(now)) {
			t.Errorf("%q is read as %+v: %v", text, p, err)
		}
		for word := range strings.FieldsSeq(p.Rest) {
			if !strings.Contains(text, strings.TrimPrefix(word, "run")) { // which replaces "schedule"
				t.Errorf("%q leaves %q, which was not in it", text, word)
			}
		}
	})
}
