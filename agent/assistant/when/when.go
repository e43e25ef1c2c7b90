// Package when finds the words in a request that say when it is to run.
package when

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"hubbub/hub/data"
	"hubbub/hub/input"
	"hubbub/hub/schedule"
	"hubbub/hub/schedule/cron"
)

// ErrNoClock is the Problem of a phrase that names no time of day.
var ErrNoClock = errors.New("At what time? Reply with one, such as 9am or 14:30.")

// Phrase is what a request says of when.
type Phrase struct {
	schedule.Timing
	// Problem says why there is no Timing, in words for the asker.
	Problem error
	// Rest is the request without the phrase.
	Rest string
	// Weak is set if the words could as well be a name or a value: "daily", "at 5", "tomorrow".
	Weak bool
}

// Find reads a request made at a time, in the asker's zone. TakesDate says that
// the automation has a date input, to which "for tomorrow" then belongs.
func Find(text string, now time.Time, takesDate bool) (p Phrase, found bool) {
	if !slices.ContainsFunc(strings.FieldsFunc(strings.ToLower(text), isSeparator), isCue) {
		return Phrase{}, false
	}
	r := reader{sentence: newSentence(text), now: now, takesDate: takesDate}
	if found, p.Problem = r.read(&p); !found {
		return Phrase{}, false
	}
	p.Rest, p.Zone = r.rest(), r.now.Location().String()
	if p.Problem == nil && p.Cron == "" {
		if p.Words = "on " + schedule.Show(p.At); !p.At.After(now) {
			p.Problem = fmt.Errorf("%s has passed. Ask again with a later time.", schedule.Show(p.At))
		}
	} else if p.Problem == nil {
		p.Words += " (" + p.Zone + ")"
	}
	return p, true
}

// cues are how the words start of which every time phrase has one. Most requests
// have none, and are spared the patterns.
var cues = strings.Fields("0 1 2 3 4 5 6 7 8 9 every each hour min day daily night week month today tonight tomorrow this " +
	"noon mid mon tue wed thu fri sat sun schedule")

func isCue(word string) bool {
	return slices.ContainsFunc(cues, func(cue string) bool { return strings.HasPrefix(word, cue) })
}

func isSeparator(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

type reader struct {
	*sentence
	now       time.Time
	takesDate bool
}

var (
	delayForm = words(`in ((?:half )?(?:an?|\d+(?:[.,]\d+)*|[a-z]+(?:[- ]five)?) ?(?:` + delayUnit + `)(?: ?(?:and )?(?:a half|\d+ ?(?:` + delayUnit + `)))?)(?: from now)?`)
	dayForm   = words(`(?:(for|from|since|until|to|of|on) )?(today|tonight|this (?:morning|afternoon|evening)|(?:the day after )?tomorrow(?: ` + partOfDay + `)?|` +
		`(?:(?:next|this) )?` + weekday + `(?: ` + partOfDay + `)?|\d{4}-\d\d-\d\d|\d\d?[./]\d\d?(?:[./]\d{4}|\.)?|` +
		`(?:the )?\d\d?(?:st|nd|rd|th)? (?:of )?` + month + `(?: \d{4})?|` + month + ` \d\d?(?:st|nd|rd|th)?(?:,? \d{4})?)`)
	trailingPart = regexp.MustCompile(` ` + partOfDay + `$`)
	numericDay   = regexp.MustCompile(`^\d\d?[./]`)
)

const (
	delayUnit = `seconds?|secs?|minutes?|mins?|hours?|hrs?|days?|weeks?|[smhd]`
	partOfDay = `(?:morning|afternoon|evening|night)`
	month     = `(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)`
)

func (r *reader) read(p *Phrase) (found bool, err error) {
	if found, err := r.readPace(p); found {
		return true, err
	}
	days, repeats, err := r.readDays(p)
	if err != nil {
		return true, err
	}
	c, timed, err := r.readClock()
	switch {
	case err != nil:
		p.Weak = !repeats && c.bare
		return true, err
	case repeats && !timed:
		return true, ErrNoClock
	case repeats:
		c = c.during(days.words)
		p.Weak, p.Cron = false, fmt.Sprintf("%d %d %s", c.minute, c.hour, days.fields)
		p.Words = fmt.Sprintf("%s at %02d:%02d", days.words, c.hour, c.minute)
		return true, nil
	}
	if delay, ok, err := r.readDelay(); ok {
		p.At, p.Weak = r.now.Add(delay).Truncate(time.Second), !timed && r.takesDate && delay >= 24*time.Hour
		if timed {
			p.At = c.on(p.At, r.now.Location())
		}
		return true, err
	}
	return r.readOnce(p, c, timed)
}

func (r *reader) readDelay() (delay time.Duration, found bool, err error) {
	m := r.find(delayForm)
	if m == nil {
		return 0, false, nil
	}
	if delay, err = input.ParseDuration(m.groups[1]); errors.Is(err, input.ErrWrongKind) {
		return 0, false, nil
	}
	r.cut(m)
	return delay, true, err
}

func (r *reader) readOnce(p *Phrase, c clock, timed bool) (found bool, err error) {
	day := r.findDay(c, timed)
	switch {
	case day == nil && !timed:
		p.Weak = true
		return r.explicit, ErrNoClock
	case day == nil:
		p.Weak = c.bare
		p.At = c.next(r.now, r.now, r.now.AddDate(0, 0, 1))
		return true, nil
	}
	r.cut(day)
	name := trailingPart.ReplaceAllString(day.groups[2], "")
	if name == "this" {
		name = "today"
	}
	value, err := input.Spec{Type: input.Date}.Parse(name, input.Context{Now: r.now})
	if p.Weak = !timed; err != nil || !timed {
		return true, cmp.Or(err, ErrNoClock)
	}
	date, err := time.Parse(time.DateOnly, data.Text(value))
	c = c.during(day.groups[2])
	if strings.Contains(day.groups[2], "night") && c.hour < 6 {
		date = date.AddDate(0, 0, 1) // tonight at 2 is on tomorrow's date
	}
	if bareWeekday.MatchString(name) && !c.on(date, r.now.Location()).After(r.now) {
		date = date.AddDate(0, 0, 7) // who means this evening does not name the day
	}
	p.At = c.next(r.now, date)
	return true, err
}

// findDay passes over the days that are values: "the report for tomorrow", "logs since Monday".
func (r *reader) findDay(c clock, timed bool) *match {
	for _, m := range r.findAll(dayForm) {
		lead, name := m.groups[1], m.groups[2]
		besideClock := timed && r.adjoin(m, c.match)
		switch {
		case !timed && (r.takesDate || lead == "for" && !r.explicit || !futureDay.MatchString(lead+" "+name)):
		case lead == "for" && r.takesDate && (!r.explicit || !besideClock):
		case lead != "" && lead != "on" && lead != "for":
		case !besideClock && (r.takesDate || numericDay.MatchString(name)):
		default:
			return m
		}
	}
	return nil
}

var (
	bareWeekday = regexp.MustCompile(`^` + weekday + `$`)
	// Without a time of day, only these ask for a later run.
	futureDay = regexp.MustCompile(`tomorrow|tonight|next |this (?:afternoon|evening)|^on [a-z]+day`)
)

// on places the clock on a date.
func (c clock) on(date time.Time, zone *time.Location) time.Time {
	return cron.Instant(time.Date(date.Year(), date.Month(), date.Day(), c.hour, c.minute, 0, 0, time.UTC), zone)
}

// next returns the first time on the dates that is after now, or else the last
// that it tried. An hour that could be either is tried in the afternoon too.
func (c clock) next(now time.Time, dates ...time.Time) (at time.Time) {
	for _, date := range dates {
		if at = c.on(date, now.Location()); at.After(now) {
			return at
		}
		if later := c.during("afternoon").on(date, now.Location()); later.After(now) {
			return later
		}
	}
	return at
}
