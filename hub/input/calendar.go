package input

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const (
	monthLayout      = "2006-01"
	shownDateLayout  = "2 January 2006"
	shownMonthLayout = "January 2006"

	maxDateLength = 60
)

var (
	yearFirstDate = regexp.MustCompile(`^(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[t ]00:00(?::00(?:\.0+)?)?z?)?$`)
	dottedDate    = regexp.MustCompile(`^(\d\d?)\. ?(\d\d?)\. ?(\d{4})$`)
	slashedDate   = regexp.MustCompile(`^(\d\d?)(?:/(\d\d?)|[-/](\d\d?)[-/](\d{4}))$`)
	shortYearDate = regexp.MustCompile(`^\d\d?(/\d\d?/|-\d\d?-|\.\d\d\.)\d\d$`)
	dayFirstDate  = regexp.MustCompile(`^(\d\d?)(?:st|nd|rd|th|\.)?[ /-]?(?:of )?([a-z]+)\.?(?:[ /-](?:of )?(\d{4}|\w+ year))?$`)
	nameFirstDate = regexp.MustCompile(`^([a-z]+)\.? (?:the )?(\d\d?)(?:st|nd|rd|th)?(?: (?:of )?(\d{4}|\w+ year))?$`)

	yearFirstMonth = regexp.MustCompile(`^(\d{4})[-/.](\d\d?)$`)
	yearLastMonth  = regexp.MustCompile(`^(\d\d?)[-/.](\d{4})$`)
	namedMonth     = regexp.MustCompile(`^([a-z]+)\.?[ -](?:of )?(\d{4}|\w+ year)$`)

	distance = regexp.MustCompile(`^(in )?(\d{1,4}|[a-z]+) (day|week|month)s?( ago| from now| from today)?$`)

	namedDays  = map[string]int{"today": 0, "tonight": 0, "tomorrow": 1, "yesterday": -1, "day after tomorrow": 2, "day before yesterday": -2}
	directions = map[string]int{"last": -1, "previous": -1, "past": -1, "this": 0, "current": 0, "next": 1, "coming": 1}
)

func readDate(text string, now time.Time) (string, error) {
	day, err := findDay(calendarWords(text), midnight(now))
	return day.Format(time.DateOnly), err
}

func readMonth(text string, now time.Time) (string, error) {
	first, err := findMonth(calendarWords(text), midnight(now).AddDate(0, 0, 1-now.Day()))
	return first.Format(monthLayout), err
}

func calendarWords(text string) string {
	if len(text) > maxDateLength {
		return ""
	}
	return strings.TrimPrefix(tidy(plainMarks.Replace(strings.ToLower(text))), "the ")
}

// plainMarks also undoes the dashes of a word processor.
var plainMarks = strings.NewReplacer(",", " ", "‐", "-", "‑", "-", "–", "-", "−", "-")

// midnight moves the asker's date to UTC, where no day is cut short by daylight saving.
func midnight(now time.Time) time.Time {
	return time.Date(now.Year(), now.Month(), now.Day(), 0, 0, 0, 0, time.UTC)
}

func findDay(text string, today time.Time) (time.Time, error) {
	if days, ok := namedDays[text]; ok {
		return today.AddDate(0, 0, days), nil
	}
	switch n, unit := readDistance(text); unit {
	case "day":
		return today.AddDate(0, 0, n), nil
	case "week":
		return today.AddDate(0, 0, 7*n), nil
	}
	direction, name := cutDirection(text)
	if weekday, ok := weekdays[name]; ok {
		return today.AddDate(0, 0, steps(int(weekday-today.Weekday()), 7, direction)), nil
	}
	first, rest, _ := strings.Cut(text, " ")
	weekday, ok := weekdays[first]
	if !ok {
		return writtenDay(text, today)
	}
	day, err := writtenDay(strings.TrimPrefix(rest, "the "), today)
	if err == nil && day.Weekday() != weekday {
		err = fmt.Errorf("%s is a %s, not a %s. Say which day you mean.", day.Format(shownDateLayout), day.Weekday(), weekday)
	}
	return day, err
}

func writtenDay(text string, today time.Time) (time.Time, error) {
	if m := yearFirstDate.FindStringSubmatch(text); m != nil {
		return dayOf(m[1], atoi(m[2]), atoi(m[3]), today)
	}
	if m := dottedDate.FindStringSubmatch(text); m != nil {
		return dayOf(m[3], atoi(m[2]), atoi(m[1]), today)
	}
	if m := slashedDate.FindStringSubmatch(text); m != nil {
		return eitherOrder(text, atoi(m[1]), atoi(m[2]+m[3]), m[4], today)
	}
	if m := dayFirstDate.FindStringSubmatch(text); m != nil && monthNamed(m[2]) > 0 {
		return dayOf(m[3], monthNamed(m[2]), atoi(m[1]), today)
	}
	if m := nameFirstDate.FindStringSubmatch(text); m != nil && monthNamed(m[1]) > 0 {
		return dayOf(m[3], monthNamed(m[1]), atoi(m[2]), today)
	}
	if shortYearDate.MatchString(text) {
		return time.Time{}, fmt.Errorf("It is unclear which part of %s is the year. Write the year in full, as in 2026-03-31.", quote(text))
	}
	return time.Time{}, ErrWrongKind
}

// eitherOrder reads a/b as a day and month, provided that only one order makes sense.
func eitherOrder(text string, a, b int, year string, today time.Time) (time.Time, error) {
	dayFirst, dayFirstErr := dayOf(year, b, a, today)
	monthFirst, monthFirstErr := dayOf(year, a, b, today)
	switch {
	case b > 12:
		return monthFirst, monthFirstErr
	case a == b || monthFirstErr != nil:
		return dayFirst, dayFirstErr
	}
	return time.Time{}, fmt.Errorf("%s could be %s or %s. Write the month's name.",
		quote(text), dayFirst.Format(shownDateLayout), monthFirst.Format(shownDateLayout))
}

// dayOf checks that a day exists. With no year, it takes the one that lies nearest to today.
func dayOf(yearText string, month, day int, today time.Time) (time.Time, error) {
	if month < 1 || month > 12 {
		return time.Time{}, fmt.Errorf("There is no month %d. Give one from 1 to 12, or its name.", month)
	}
	const leapCycle = 4
	from, to := today.Year()-leapCycle, today.Year()+leapCycle
	if yearText != "" {
		year, err := readYear(yearText, today)
		if err != nil {
			return time.Time{}, err
		}
		from, to, yearText = year, year, fmt.Sprintf(" %04d", year)
	}
	var nearest time.Time
	found := false
	for year := from; year <= to; year++ {
		t := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
		if t.Day() == day && (!found || t.Sub(today).Abs() <= nearest.Sub(today).Abs()) {
			nearest, found = t, true
		}
	}
	if !found {
		return time.Time{}, fmt.Errorf("There is no %d %s%s. Give a day that exists.", day, time.Month(month), yearText)
	}
	return nearest, nil
}

func findMonth(text string, current time.Time) (time.Time, error) {
	if n, unit := readDistance(text); unit == "month" {
		return current.AddDate(0, n, 0), nil
	}
	direction, name := cutDirection(text)
	if name == "month" && name != text {
		return current.AddDate(0, direction, 0), nil
	}
	if month := monthNamed(name); month > 0 {
		ahead := month - int(current.Month())
		switch {
		case name == text: // the most recent one
			ahead = -steps(-ahead, 12, 0)
		case direction != 0:
			ahead = steps(ahead, 12, direction)
		}
		return current.AddDate(0, ahead, 0), nil
	}
	if m := yearFirstMonth.FindStringSubmatch(text); m != nil {
		return dayOf(m[1], atoi(m[2]), 1, current)
	}
	if m := yearLastMonth.FindStringSubmatch(text); m != nil {
		return dayOf(m[2], atoi(m[1]), 1, current)
	}
	if m := namedMonth.FindStringSubmatch(text); m != nil && monthNamed(m[1]) > 0 {
		return dayOf(m[2], monthNamed(m[1]), 1, current)
	}
	return time.Time{}, ErrWrongKind
}

// steps is how far to move in a cycle to reach a place that is offset away: strictly back for a negative
// direction, strictly ahead for a positive one, and ahead or not at all for zero.
func steps(offset, cycle, direction int) int {
	ahead := (offset + cycle) % cycle
	switch {
	case direction < 0:
		return ahead - cycle
	case direction > 0 && ahead == 0:
		return cycle
	}
	return ahead
}

func cutDirection(text string) (direction int, rest string) {
	first, rest, _ := strings.Cut(text, " ")
	if direction, ok := directions[first]; ok {
		return direction, rest
	}
	return 0, text
}

// readDistance reads "in 3 days" or "a month ago". The unit is empty for anything else.
func readDistance(text string) (n int, unit string) {
	m := distance.FindStringSubmatch(text)
	if m == nil || (m[1] == "") == (m[4] == "") {
		return 0, ""
	}
	amount, err := readAmount(m[2])
	if err != nil || !amount.IsInt() {
		return 0, ""
	}
	n = int(amount.Num().Int64())
	if m[4] == " ago" {
		n = -n
	}
	return n, m[3]
}

func readYear(text string, today time.Time) (int, error) {
	if direction, rest := cutDirection(text); rest == "year" {
		return today.Year() + direction, nil
	}
	year, err := strconv.Atoi(text)
	if err != nil {
		return 0, ErrWrongKind
	}
	return year, nil
}

var (
	months   = spellings(time.January, time.December, map[string]time.Month{"sept": time.September})
	weekdays = spellings(time.Sunday, time.Saturday, map[string]time.Weekday{"tues": time.Tuesday, "thur": time.Thursday, "thurs": time.Thursday})
)

// spellings adds each name from first to last, and its three-letter form, to names.
func spellings[T time.Month | time.Weekday](first, last T, names map[string]T) map[string]T {
	for v := first; v <= last; v++ {
		name := strings.ToLower(fmt.Sprint(v))
		names[name], names[name[:3]] = v, v
	}
	return names
}

func monthNamed(name string) int { return int(months[name]) }

// atoi reads digits that a pattern has already vouched for.
func atoi(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}
