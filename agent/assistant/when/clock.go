package when

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// A clock is a time of day.
type clock struct {
	hour, minute int
	// either is set if the hour could be before or after noon, and bare if it is only a number.
	either, bare bool
	match        *match
}

const meridiem = `[ap]\.m\.|[ap]m`

var (
	clockForm = words(`(?:at (noon|midday|midnight)|(?:at|@) (\d\d?)(?:[:.h](\d\d)(?::\d\d)?)?(?: ?(` + meridiem + `)| o['’]?clock)?|(\d\d?)(?:[:.](\d\d))? ?(` + meridiem + `))` +
		`(?: (?:in the|at) (` + partOfDay + `))?((?: ?(?:,|and) (?:at )?\d\d?(?::\d\d)?(?: ?[ap]m)?)*)` +
		`(?: (?:in )?((?:utc|gmt) ?[+-]\d\d?(?::?\d\d)?|[+-]\d\d:?\d\d|utc|gmt|(?:africa|america|asia|atlantic|australia|europe|indian|pacific)/[a-z_/-]+|[ecmp][sd]?t|[cew]es?t|[bij]st|[a-z]+ time))?`)
)

func (r *reader) readClock() (c clock, found bool, err error) {
	if c.match = r.take(clockForm); c.match == nil {
		return c, false, nil
	}
	g := c.match.groups
	named, hour, minute, half, part, more, zone := g[1], g[2]+g[5], g[3]+g[6], g[4]+g[7], g[8], g[9], g[10]
	c.hour, _ = strconv.Atoi(hour) // the form has only digits there, or nothing
	c.minute, _ = strconv.Atoi(minute)
	c.bare = named+minute+half+part+zone == ""
	switch {
	case more != "":
		return c, true, errors.New("A schedule has one time of day. Ask for each time by itself.")
	case c.hour > 23 || c.minute > 59 || half != "" && c.hour > 12 && half[0] == 'a':
		return c, true, fmt.Errorf("“%s” is not a time of day. Give one such as 9am or 14:30.", g[0])
	case named == "noon" || named == "midday":
		c.hour = 12
	case strings.HasPrefix(half, "a"):
		c.hour %= 12
	case strings.HasPrefix(half, "p"):
		c.hour = c.hour%12 + 12
	case named == "":
		c.either = hour[0] != '0' && c.hour <= 12
	}
	if zone != "" && zone != "my time" && zone != "local time" {
		err = r.moveTo(zone)
	}
	return c.during(part), true, err
}

// moveTo changes to a zone that the request names. Abbreviations are refused: IST is three zones.
func (r *reader) moveTo(name string) error {
	proper := []byte(name)
	for i := range proper {
		if i == 0 || strings.ContainsRune("/_-", rune(proper[i-1])) {
			proper[i] = name[i] &^ ('a' - 'A')
		}
	}
	zone, err := time.LoadLocation(cmp.Or(map[string]string{"utc": "UTC", "gmt": "UTC"}[name], string(proper)))
	if err != nil || zone != time.UTC && !strings.Contains(name, "/") {
		return fmt.Errorf("I can't be sure which time zone “%s” is. Name it as in Europe/Berlin or UTC, or leave it out for your own.", name)
	}
	r.now = r.now.In(zone)
	return nil
}

// during settles an hour that could be either, by the part of the day that some words name.
func (c clock) during(words string) clock {
	night := strings.Contains(words, "night")
	switch {
	case !c.either:
		return c
	case strings.Contains(words, "morning") || night && (c.hour < 6 || c.hour == 12):
		c.hour, c.either = c.hour%12, false
	case night || strings.Contains(words, "afternoon") || strings.Contains(words, "evening"):
		c.hour, c.either = c.hour%12+12, false
	}
	return c
}
