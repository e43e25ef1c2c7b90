package input

import (
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strings"
	"time"
)

type timeUnit struct {
	size      time.Duration
	spellings []string // the name in full comes first
}

var timeUnits = []timeUnit{
	{7 * 24 * time.Hour, strings.Fields("week weeks w wk wks")},
	{24 * time.Hour, strings.Fields("day days d")},
	{time.Hour, strings.Fields("hour hours h hr hrs")},
	{time.Minute, strings.Fields("minute minutes m min mins")},
	{time.Second, strings.Fields("second seconds s sec secs")},
	{time.Millisecond, strings.Fields("millisecond milliseconds ms")},
	{time.Microsecond, strings.Fields("microsecond microseconds us µs μs")},
	{time.Nanosecond, strings.Fields("nanosecond nanoseconds ns")},
}

const maxDurationLength = 200

var (
	// One term is an amount and a unit, with "and a half" after either.
	durationTerm = regexp.MustCompile(`^(?:([\d.,]*\d)[ -]?|(half(?: an?)?|a half|(?:a )?quarter(?: of an?)?|` +
		`[a-z]+ty[ -](?:` + strings.Join(smallNumbers[1:10], "|") + `)|[a-z]+)[ -])` +
		`(and a half )?([a-zµμ]+)( and a half)?,? ?(?:and )?`)
	unevenUnit = regexp.MustCompile(`^(months?|mo|years?|yrs?|y)$`)
)

// ParseDuration reads a length of time: "1h30m", "90 minutes", "2 days", "an hour and a half". A day is 24 hours.
func ParseDuration(text string) (time.Duration, error) {
	rest := strings.ToLower(tidy(text))
	if len(rest) > maxDurationLength {
		return 0, wrongKindError{text, Spec{Type: Duration}}
	}
	if plainNumber.MatchString(rest) {
		return 0, fmt.Errorf("%s has no unit. Say which you mean, such as %s minutes or %[2]s hours.", quote(text), rest)
	}
	total, err := sumTerms(strings.TrimPrefix(rest, "-"))
	switch {
	case errors.Is(err, ErrWrongKind):
		return 0, wrongKindError{text, Spec{Type: Duration}}
	case err != nil:
		return 0, err
	case rest[0] == '-':
		return 0, fmt.Errorf("%s is negative. Give a length of time without the minus.", quote(text))
	}
	nanoseconds := new(big.Int).Quo(total.Num(), total.Denom())
	if !nanoseconds.IsInt64() {
		return 0, fmt.Errorf("%s is too long. Give less than 290 years.", quote(text))
	}
	return time.Duration(nanoseconds.Int64()), nil
}

// sumTerms adds up terms whose units go from large to small.
func sumTerms(text string) (*big.Rat, error) {
	if text == "" {
		return nil, ErrWrongKind
	}
	total, allowed := new(big.Rat), timeUnits
	for text != "" {
		m := durationTerm.FindStringSubmatch(text)
		if m == nil {
			return nil, ErrWrongKind
		}
		i := slices.IndexFunc(allowed, func(u timeUnit) bool { return slices.Contains(u.spellings, m[4]) })
		if i < 0 && !unevenUnit.MatchString(m[4]) {
			return nil, ErrWrongKind
		}
		amount, err := readAmount(m[1] + m[2])
		if err != nil {
			return nil, err
		}
		if i < 0 {
			return nil, errors.New("Months and years vary in length. Give the time in days, such as 30 days.")
		}
		if m[3]+m[5] != "" {
			amount.Add(amount, big.NewRat(1, 2))
		}
		total.Add(total, amount.Mul(amount, big.NewRat(int64(allowed[i].size), 1)))
		text, allowed = text[len(m[0]):], allowed[i+1:]
	}
	return total, nil
}

func readAmount(text string) (*big.Rat, error) {
	switch {
	case text == "a" || text == "an":
		return big.NewRat(1, 1), nil
	case strings.Contains(text, "half"):
		return big.NewRat(1, 2), nil
	case strings.Contains(text, "quarter"):
		return big.NewRat(1, 4), nil
	}
	return readDecimal(text)
}

var zeroParts = strings.NewReplacer("h0m0s", "h", "h0m", "h", "m0s", "m")

// FormatDuration writes a length of time with no zero parts: "2h", "1h30m".
func FormatDuration(d time.Duration) string { return zeroParts.Replace(d.String()) }

// spellDuration writes "36h" as "1 day 12 hours".
func spellDuration(d time.Duration) string {
	var parts []string
	for _, unit := range timeUnits[1:] {
		switch n := d / unit.size; {
		case n == 1:
			parts = append(parts, "1 "+unit.spellings[0])
		case n > 1:
			parts = append(parts, fmt.Sprintf("%d %s", n, unit.spellings[1]))
		}
		d %= unit.size
	}
	if parts == nil {
		return "0 seconds"
	}
	return strings.Join(parts, " ")
}
