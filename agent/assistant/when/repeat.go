package when

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"hubbub/conversation/present"
	"hubbub/hub/input"
)

const (
	every    = `(?:every|each)`
	weekday  = `(?:mon(?:day)?|tue(?:s|sday)?|wed(?:nesday)?|thu(?:rs?|rsday)?|fri(?:day)?|sat(?:urday)?|sun(?:day)?)`
	weekdays = weekday + `s?(?:(?:, |,? and | ?- ?| to | through )` + weekday + `s?)*`
	nth      = `(?:the )?(?:day )?(\d\d?|first)(?:st|nd|rd|th)?(?: day)?`
)

var (
	paceForm    = words(every + ` ((?:\d+ ?|[a-z]+ )?(?:minutes?|mins?|hours?|hrs?)|half an hour|\d+[mh])|hourly`)
	monthlyForm = words(`(?:on |every )?` + nth + ` of (?:every|each|the) month|(?:` + every + ` month|monthly) on ` + nth)
	weeklyForm  = words(`(?:` + every + `(?: week on)?|weekly on) (` + weekdays + `)(?: (` + partOfDay + `))?|on ((?:mon|tues|wednes|thurs|fri|satur|sun)days(?:(?:, |,? and )` + weekday + `s?)*)`)
	dailyForm   = words(every + ` (day|week ?day|work(?:ing)? ?day|business day|weekend|` + partOfDay + `)(?: (` + partOfDay + `))?|(?:on )?(weekdays|weekends)|(daily|nightly)`)
	// The rest must not pass for a request to run now, or for a simpler schedule.
	unsupportedForm = words(every + ` (?:other|second|third|fourth|first|last|\d+|two|three|four) (?:days?|weeks?|months?|` + weekday + `)|` +
		every + ` (?:\d+ ?)?(?:seconds?|quarter|year|fortnight)|(?:last day|` + weekday + `|(?:week|work|business )day) of (?:every|each|the) month`)
	vagueForm     = words(every + ` (?:week|month)`)
	exceptionForm = words(`except|excluding|(?:between|until|from) \d\d?(?::\d\d| ?[ap]m)|between \d\d? and`)
	weekdayOrDash = regexp.MustCompile(weekday + `|-|to|through`)

	errUnsupported = errors.New("I can't schedule that from chat. I know such times as “every 15 minutes”, “every weekday at 9”, " +
		"“every Monday at 14:30” and “on the 1st of every month at 8am”. A cron in the automation's file can say more.")
)

var afterAdverb = regexp.MustCompile(`^\s*(?:$|[\x00,.!?@\d]|(?:at|on|please)\b)`)

// takeAdverb is take, but passes over the "daily" of "the daily report".
func (r *reader) takeAdverb(form *regexp.Regexp) *match {
	for _, m := range r.findAll(form) {
		if strings.Contains(m.groups[0], " ") || afterAdverb.Match(r.open[m.end:]) {
			r.cut(m)
			return m
		}
	}
	return nil
}

// readPace reads "every 15 minutes". Only a pace that divides the hour or the day is even.
func (r *reader) readPace(p *Phrase) (found bool, err error) {
	m := r.takeAdverb(paceForm)
	if m == nil {
		return false, nil
	}
	p.Weak = m.groups[1] == ""
	length := strings.Replace(cmp.Or(m.groups[1], "hour"), "half hour", "half an hour", 1)
	pace, err := input.ParseDuration(length)
	if err != nil {
		pace, err = input.ParseDuration("1 " + length)
	}
	days, limited, daysErr := r.readDays(&Phrase{})
	switch {
	case err != nil || daysErr != nil || pace < time.Minute || r.find(clockForm) != nil || r.find(exceptionForm) != nil:
		return true, errUnsupported
	case pace < time.Hour && pace%time.Minute == 0 && time.Hour%pace == 0:
		p.Cron = fmt.Sprintf("*/%d * ", pace/time.Minute)
	case pace%time.Hour == 0 && 24*time.Hour%pace == 0:
		p.Cron = fmt.Sprintf("0 */%d ", pace/time.Hour)
	default:
		return true, fmt.Errorf("“%s” does not fit evenly into an hour or a day. Choose a pace that does, such as 15 minutes or 6 hours.", m.groups[0])
	}
	if p.Cron, p.Words = p.Cron+cmp.Or(days.fields, "* * *"), "every "+length; limited {
		p.Words += ", " + days.words
	}
	return true, nil
}

// days are those on which a schedule fires: cron's last three fields, and the same in words.
type days struct{ fields, words string }

func (r *reader) readDays(p *Phrase) (d days, found bool, err error) {
	if r.take(unsupportedForm) != nil {
		return d, true, errUnsupported
	}
	if m := r.take(monthlyForm); m != nil {
		d, err = dayOfMonth(m.groups[1] + m.groups[2])
	} else if m := r.take(weeklyForm); m != nil {
		d = daysOfWeek(m.groups[1]+m.groups[3], m.groups[2])
	} else if m := r.takeAdverb(dailyForm); m != nil {
		d, p.Weak = kindOfDay(m.groups[1]+m.groups[3]+m.groups[4], m.groups[2]), m.groups[1] == ""
	} else if r.take(vagueForm) != nil {
		return d, true, errors.New("On which day? Ask again as in “every Monday at 9” or “on the 1st of every month at 9”.")
	}
	if d.fields != "" && r.find(exceptionForm) != nil {
		err = errUnsupported
	}
	return d, d.fields != "", err
}

func dayOfMonth(text string) (days, error) {
	day, _ := strconv.Atoi(strings.Replace(text, "first", "1", 1)) // the form has only those
	d := days{fmt.Sprintf("%d * *", day), fmt.Sprintf("on day %d of every month", day)}
	if day < 1 || day > 31 {
		return d, fmt.Errorf("No month has a day %d. Give one from 1 to 31.", day)
	} else if day > 28 {
		d.words += " that has one"
	}
	return d, nil
}

func daysOfWeek(list, part string) days {
	var numbers, names []string
	var day time.Weekday
	spanning := false
	for _, word := range weekdayOrDash.FindAllString(list, -1) {
		if !bareWeekday.MatchString(word) {
			spanning = true
			continue
		}
		for named := false; !named; {
			day = (day + 1) % 7
			named = strings.EqualFold(day.String()[:3], word[:3])
			if (named || spanning) && !slices.Contains(names, day.String()) {
				numbers, names = append(numbers, strconv.Itoa(int(day))), append(names, day.String())
			}
		}
		spanning = false
	}
	return days{"* * " + strings.Join(numbers, ","), strings.TrimSpace("every " + present.And(names) + " " + part)}
}

func kindOfDay(kind, part string) days {
	switch kind {
	case "day", "daily":
		return days{"* * *", "every " + cmp.Or(part, "day")}
	case "morning", "afternoon", "evening", "night", "nightly":
		return days{"* * *", "every " + strings.TrimSuffix(kind, "ly")}
	case "weekend", "weekends":
		return daysOfWeek("sat sun", part)
	}
	return days{"* * 1-5", strings.TrimSpace("every weekday " + part)}
}
