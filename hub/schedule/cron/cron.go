// Package cron finds the times that a cron expression names in a time zone.
// The library's own search skips 02:30 in spring and finds 01:30 twice in
// autumn, so it is asked about wall clocks, which are placed in the zone here.
package cron

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	robfig "github.com/robfig/cron/v3"

	"hubbub/hub/input"
)

// Cron is a parsed expression.
type Cron struct {
	source string
	times  robfig.Schedule
}

// Parse reads five fields, or a descriptor such as @daily or @every 10m.
func Parse(source string) (Cron, error) {
	c := Cron{source: strings.Join(strings.Fields(strings.ToLower(source)), " ")}
	if strings.Contains(c.source, "tz=") {
		return c, errors.New("a time zone does not go in cron: give it as timezone")
	}
	var err error
	if pace, ok := strings.CutPrefix(c.source, "@every "); ok {
		c.times, err = every(pace)
	} else {
		c.times, err = parseFields(c.source)
	}
	if err != nil {
		return c, fmt.Errorf(`%q is not a cron expression (%w): give minute, hour, day, month and weekday, as in "0 9 * * mon-fri"`, source, err)
	}
	if c.Next(time.Now(), time.UTC).IsZero() {
		return c, fmt.Errorf("%q names a day that never comes: check the day and the month", source)
	}
	return c, nil
}

func every(text string) (robfig.Schedule, error) {
	pace, err := input.ParseDuration(text)
	if err == nil && pace < time.Second {
		err = errors.New("@every takes a second or more")
	}
	return robfig.Every(pace), err
}

var (
	plainMarks = strings.NewReplacer("–", "-", "‑", "-", ", ", ",")
	longName   = regexp.MustCompile(`\b(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|january|february|march|april|june|july|august|september|october|november|december)\b`)
	// Sunday ends a range as 7, where the library knows it only as 0.
	dayNumbers = strings.NewReplacer("sun-sun", "0", "-sun", "-7", "sun", "0", "mon", "1", "tue", "2", "wed", "3", "thu", "4", "fri", "5", "sat", "6")
	stepSize   = regexp.MustCompile(`/(\d+)`)
)

func parseFields(source string) (robfig.Schedule, error) {
	fields := strings.Fields(longName.ReplaceAllStringFunc(plainMarks.Replace(source), func(name string) string { return name[:3] }))
	if len(fields) != 5 {
		return robfig.ParseStandard(strings.Join(fields, " "))
	}
	for i, size := range []int{60, 24, 31, 12, 7} {
		for _, match := range stepSize.FindAllStringSubmatch(fields[i], -1) {
			if step, _ := strconv.Atoi(match[1]); step > size { // */90 would fire every hour
				return nil, fmt.Errorf("a step in that field is %d at most; for a longer pace, write as in @every 90m", size)
			}
		}
	}
	fields[4] = toSeven.ReplaceAllStringFunc(dayNumbers.Replace(fields[4]), spellOutWeekdays)
	return robfig.ParseStandard(strings.Join(fields, " "))
}

// toSeven matches the weekdays that end in Sunday as 7, which the library refuses.
var toSeven = regexp.MustCompile(`(?:^|,)(?:([0-7])-)?7\b(?:/([1-9]))?`)

func spellOutWeekdays(item string) string {
	match, days := toSeven.FindStringSubmatch(item), []string{}
	from, err := strconv.Atoi(match[1])
	if err != nil {
		from = 7
	}
	step, _ := strconv.Atoi(match[2]) // none is 1
	for day := from; day <= 7; day += max(step, 1) {
		days = append(days, strconv.Itoa(day%7))
	}
	if item[0] == ',' {
		return "," + strings.Join(days, ",")
	}
	return strings.Join(days, ",")
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (c *Cron) UnmarshalText(text []byte) (err error) {
	*c, err = Parse(string(text))
	return err
}

func (c Cron) String() string { return c.source }

// Next returns the first occurrence after a time, or the zero time if there is none.
func (c Cron) Next(after time.Time, zone *time.Location) time.Time {
	const allHours = 1<<24 - 1
	if fields, ok := c.times.(*robfig.SpecSchedule); !ok || fields.Hour&allHours == allHours {
		return c.times.Next(after.In(zone)) // it names no hour, so it keeps its pace when the clocks change
	}
	for wall := c.times.Next(wallOf(after.In(zone))); !wall.IsZero(); wall = c.times.Next(wall) {
		if at := Instant(wall, zone); at.After(after) {
			return at
		}
	}
	return time.Time{}
}

// Instant returns the first moment at which the zone's clocks show wall's date
// and time, or at which they jump past it.
func Instant(wall time.Time, zone *time.Location) time.Time {
	wall = wallOf(wall)
	at := time.Date(wall.Year(), wall.Month(), wall.Day(), wall.Hour(), wall.Minute(), wall.Second(), 0, zone)
	start, end := at.ZoneBounds()
	switch shown := wallOf(at); {
	case shown.Before(wall):
		return end
	case shown.After(wall):
		return start
	}
	_, offsetBefore := start.Add(-time.Second).Zone()
	if first := wall.Add(-time.Duration(offsetBefore) * time.Second); first.Before(start) {
		return first.In(zone)
	}
	return at
}

// wallOf returns what t's clock shows, as a time in UTC.
func wallOf(t time.Time) time.Time {
	return time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), 0, time.UTC)
}
