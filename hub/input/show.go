package input

import (
	"fmt"
	"strings"
	"time"

	"hubbub/guardrails"
	"hubbub/hub/data"
)

// Show writes a canonical value for people: "March 2026", "yes", "a, b and c". No value is the empty string.
func (s Spec) Show(value any) string {
	if s.Secret && value != nil {
		return guardrails.Masked
	}
	if s.Type == JSON {
		return data.Text(value)
	}
	switch v := value.(type) {
	case nil:
		return ""
	case []any:
		shown := make([]string, len(v))
		for i, item := range v {
			shown[i] = s.Show(item)
		}
		return joinWith(shown, "and")
	case bool:
		if v {
			return "yes"
		}
		return "no"
	case float64:
		return formatFloat(v)
	case string:
		return s.showText(v)
	default:
		return fmt.Sprint(v)
	}
}

func (s Spec) showText(text string) string {
	switch s.Type {
	case Date:
		if day, err := time.Parse(time.DateOnly, text); err == nil {
			return day.Format(shownDateLayout)
		}
	case Month:
		if month, err := time.Parse(monthLayout, text); err == nil {
			return month.Format(shownMonthLayout)
		}
	case Duration:
		if d, err := time.ParseDuration(text); err == nil {
			return spellDuration(d)
		}
	}
	return text
}

// Hint says what kind of answer is expected, as a phrase that can follow "Give".
func (s Spec) Hint() string {
	switch {
	case s.Unlisted():
		return "an option from a live list"
	case s.Type == JSON:
		return `an object or a list in JSON, such as {"name": "value"} or [1, 2]`
	case s.Type == Choice && s.Multiple:
		return "one or more of: " + someOf(s.Options)
	case s.Multiple:
		return s.kindHint() + " (or several, separated by commas)"
	}
	return s.kindHint()
}

func (s Spec) kindHint() string {
	switch s.Type {
	case Number:
		return s.numberHint()
	case Boolean:
		return "yes or no"
	case Choice:
		return "one of: " + someOf(s.Options)
	case Date:
		return "a date, such as tomorrow, 31 March or 2026-03-31"
	case Month:
		return "a month, such as March or 2026-03"
	case Duration:
		return "a length of time, such as 30 minutes or 2h"
	case Email:
		return "an email address, such as dana@example.com"
	case URL:
		return "a web address that starts with https:// or http://"
	case Person:
		return "a person, such as @dana"
	case File:
		return "an attached file"
	}
	if s.Pattern != nil {
		return "text that matches " + strings.TrimSuffix(strings.TrimPrefix(s.Pattern.String(), "^(?:"), ")$")
	}
	return "some text"
}

func (s Spec) numberHint() string {
	switch {
	case s.Min != nil && s.Max != nil:
		return fmt.Sprintf("a number from %s to %s", formatFloat(*s.Min), formatFloat(*s.Max))
	case s.Min != nil:
		return "a number of at least " + formatFloat(*s.Min)
	case s.Max != nil:
		return "a number of at most " + formatFloat(*s.Max)
	}
	return "a number"
}

// someOf lists names, but no more than fit in a chat message.
func someOf(names []string) string {
	const most = 20
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

func joinWith(items []string, conjunction string) string {
	last := len(items) - 1
	if last < 1 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:last], ", ") + " " + conjunction + " " + items[last]
}
