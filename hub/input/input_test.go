package input

import (
	"encoding/json"
	"errors"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

// It is Wednesday 15 April 2026 for the asker, and still Tuesday in UTC.
var here = Context{Now: time.Date(2026, 4, 15, 1, 0, 0, 0, time.FixedZone("", 10*3600))}

// refused is an expected error, given by a part of its message.
type refused string

var options = []string{"us-east-1", "Dry Run", "R and D", "a_b", "a-b", "12", "Café"}

var examples = map[Type]map[any]any{
	Text: {
		" as  “typed” ": " as  “typed” ", 7: "7", true: "true", 1e6: "1000000", json.Number("1.50"): "1.50",
		"a\x00": refused("NUL"), "\xff": refused("UTF-8"), nil: refused("empty"),
	},
	Number: {
		"5": 5, 5.0: 5, "1,000": 1000, "−2.5": -2.5, "010": 10, "1e3": 1000, "0.1": 0.1, "Twenty-one": 21, "\u00a07\u200b": 7,
		"1.000,5": 1000.5, "1.000.000": 1000000, "1_000": 1000, "1’000.5": 1000.5, "1.234": 1.234, "0.500": 0.5, "2.500": refused("2.5 or 2500"),
		json.Number("9007199254740993"): 9007199254740993,
		"1,5":                           refused("1.5 or two numbers"), "0,500": refused("0.500"), "NaN": refused("a number"),
		math.Inf(1): refused("too large"), "0x10": refused("a number"), "1/2": refused("a number"), true: refused("a number"),
		"99999999999999999999": refused("too large"), "0.12345678901234567890": refused("digits"), 1e17: refused("every digit"),
	},
	Boolean: {"YES": true, "off": false, false: false, 1: true, "maybe": refused("yes or no")},
	Choice: {
		"US East 1": "us-east-1", "dry_run": "Dry Run", "a-b": "a-b", "cafe\u0301": "Café", 12: "12",
		"A B": refused("a_b or a-b"), "1-2": refused("one of: us-east-1"), "-12": refused("one of"),
	},
	Date: {
		"2026-03-31": "2026-03-31", "2026/3/1": "2026-03-01", "31.03.2026": "2026-03-31", "03.04.2026": "2026-04-03",
		"2026‑03‑31": "2026-03-31", "31. 3. 2026": "2026-03-31", "31/Mar/2026": "2026-03-31",
		"2026-03-31T00:00:00.000Z": "2026-03-31", "2026-03-31T23:00:00Z": refused("a date"),
		"3 March": "2026-03-03", "March 3rd, 2025": "2025-03-03", "the 1st of Dec": "2025-12-01", "1 Sept": "2026-09-01",
		"29 Feb": "2028-02-29", "13/04": "2026-04-13", "04/13/2026": "2026-04-13", "04/04": "2026-04-04",
		"Today": "2026-04-15", "tomorrow": "2026-04-16", "yesterday": "2026-04-14", "in 3 days": "2026-04-18",
		"2 days ago": "2026-04-13", "a week ago": "2026-04-08", "Friday": "2026-04-17", "next Friday": "2026-04-17",
		"last Friday": "2026-04-10", "wednesday": "2026-04-15", "next wed": "2026-04-22", "last wed": "2026-04-08",
		"Friday, April 17": "2026-04-17", time.Date(2026, 1, 2, 0, 0, 0, 0, time.UTC): "2026-01-02",
		"03/04": refused("3 April 2026 or 4 March 2026"), "03/04/2026": refused("3 April 2026 or 4 March 2026"),
		"30 February": refused("no 30 February"), "2026-02-29": refused("no 29 February 2026"), "2026-13-01": refused("no month 13"),
		"Monday 17 April": refused("is a Friday"), "1/2/26": refused("year"), "3 days": refused("a date"), "0/4": refused("no"),
	},
	Month: {
		"March": "2026-03", "april": "2026-04", "May": "2025-05", "last month": "2026-03", "this month": "2026-04",
		"next month": "2026-05", "Mar 2024": "2024-03", "03/2026": "2026-03", "2026-3": "2026-03", "last April": "2025-04",
		"next March": "2027-03", "this May": "2026-05", "March last year": "2025-03", "5 months ago": "2025-11",
		"2026-13": refused("no month 13"), "month": refused("a month"), "3": refused("a month"),
	},
	Duration: {
		"90 minutes": "1h30m", "2 days": "48h", "an hour": "1h", "1.5h": "1h30m", "half an hour": "30m", "1h0m5s": "1h5s",
		"1 hour and 10 minutes": "1h10m", "an hour and a half": "1h30m", "two and a half hours": "2h30m", "500ms": "500ms",
		"twenty five minutes": "25m", "twenty minutes and ten seconds": "20m10s", "a quarter of an hour": "15m", "0s": "0s",
		"30": refused("no unit"), 30: refused("no unit"), "-1h": refused("negative"), "2 months": refused("in days"),
		"1,5h": refused("1.5"), "999999 weeks": refused("too long"), "1h 2h": refused("length of time"), "-": refused("length of time"),
	},
	Email: {
		"Dana <dana@example.com>": "dana@example.com", "mailto:a@example.com": "a@example.com",
		"finance": refused("email address"), "a@example.com, b@example.com": refused("email address"),
		"a@example.com\r\nBcc: b@example.com": refused("email address"),
	},
	URL: {
		" https://example.test/a?b=c ": "https://example.test/a?b=c", "ftp://example.test": refused("https://"),
		"example.test": refused("https://"), "https://example.test/a b": refused("%20"),
	},
	Person: {"dana": "dana", " ": refused("a person")},
	File:   {"a.csv": refused("Attach")},
}

func check(t *testing.T, s Spec, raw, want any) {
	t.Helper()
	got, err := s.Parse(raw, here)
	if part, ok := want.(refused); ok {
		if got != nil || err == nil || !strings.Contains(err.Error(), string(part)) {
			t.Errorf("%s %.80v = %v, %v; want an error with %q", s.Type, raw, got, err, part)
		}
	} else if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("%s %.80v = %#v, %v; want %#v", s.Type, raw, got, err, want)
	}
}

func TestParse(t *testing.T) {
	for kind, cases := range examples {
		for raw, want := range cases {
			check(t, Spec{Type: kind, Options: options}, raw, want)
		}
	}
}

func TestLimits(t *testing.T) {
	bounded := Spec{Type: Number, Min: new(1.0), Max: new(10.0)}
	check(t, bounded, "10", 10)
	check(t, bounded, "10.5", refused("from 1 to 10"))
	check(t, Spec{Pattern: regexp.MustCompile(`^T-\d+$`)}, "X-1", refused(`T-\d+`))
	check(t, Spec{}, strings.Repeat("a", maxBytes+1), refused("64 KiB"))
	check(t, Spec{}, []any{"a", "b"}, refused("not a list"))
	check(t, Spec{}, map[string]any{}, refused("object"))
	check(t, Spec{Multiple: true}, strings.Repeat("a,", maxItems+1), refused("at most 1000"))
}

func TestLists(t *testing.T) {
	for _, c := range []struct {
		kind      Type
		raw, want any
	}{
		{Text, "a, b, and c", []any{"a", "b", "c"}},
		{Text, []any{"a, b", 2}, []any{"a, b", "2"}},
		{Number, "1,2 and 3", []any{1, 2, 3}},
		{Number, "1,000, 2,000", []any{1000, 2000}},
		{Number, "100,200", refused("one number or several")},
		{Number, 4, []any{4}},
		{Choice, "r and d and dry run", []any{"R and D", "Dry Run"}},
		{Date, "March 3, 2025, today", []any{"2025-03-03", "2026-04-15"}},
		{URL, "http://a.test/x,y,http://b.test", []any{"http://a.test/x,y", "http://b.test"}},
		{Email, "a@example.com, bob", refused(`"bob"`)},
	} {
		check(t, Spec{Type: c.kind, Multiple: true, Options: options}, c.raw, c.want)
	}
}

func TestWrongKindIsToldFromAWrongValue(t *testing.T) {
	for text, want := range map[string]bool{"soon": true, "03/04": false, "30 February": false} {
		if _, err := (Spec{Type: Date}).Parse(text, here); errors.Is(err, ErrWrongKind) != want {
			t.Errorf("%q: %v; want wrong kind to be %v", text, err, want)
		}
	}
}

func TestShow(t *testing.T) {
	for _, c := range []struct {
		kind  Type
		value any
		want  string
	}{
		{Month, []any{"2026-03", "2026-04", "2026-05"}, "March 2026, April 2026 and May 2026"},
		{Date, "2026-03-31", "31 March 2026"},
		{Boolean, true, "yes"},
		{Duration, "49h30m", "2 days 1 hour 30 minutes"},
		{Number, 2e6, "2000000"},
		{Text, "2026-03", "2026-03"},
		{Text, nil, ""},
	} {
		if got := (Spec{Type: c.kind}).Show(c.value); got != c.want {
			t.Errorf("Show(%v) = %q, want %q", c.value, got, c.want)
		}
	}
}

func TestResolve(t *testing.T) {
	specs := []Spec{
		{Name: "zone", Required: true},
		{Name: "dry_run", Type: Boolean},
		{Name: "month", Type: Month, Default: "last month"},
		{Name: "note"},
		{Name: "count", Type: Number, Default: 1},
		{Name: "host", Required: true},
		{Name: "user"},
	}
	given := map[string]any{"Dry-Run": "yes", "month": "", "host": nil, "count": "many", "hots": "a", "user": "a", "USER": "b"}
	values, missing, problems := Resolve(specs, given, here)
	if want := (map[string]any{"dry_run": true, "month": "2026-03", "note": nil}); !reflect.DeepEqual(values, want) {
		t.Errorf("values = %v, want %v", values, want)
	}
	if !slices.Equal(missing, []string{"zone", "host"}) {
		t.Errorf("missing = %v", missing)
	}
	want := []Problem{
		{"hots", `There is no input called "hots". The inputs are: zone, dry_run, month, note, count, host, user.`},
		{"count", `I can't use "many" here. Give a number.`},
		{"user", "USER and user name the same input. Give it once."},
	}
	if !slices.Equal(problems, want) {
		t.Errorf("problems = %v, want %v", problems, want)
	}
}

func TestCanonicalValuesParseToThemselves(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		day := time.Unix(rapid.Int64Range(0, 1e11).Draw(t, "day"), 0).UTC()
		for kind, value := range map[Type]any{
			Text:     rapid.StringMatching(`[^\x00]*`).Draw(t, "text"),
			Number:   rapid.OneOf(rapid.Int().AsAny(), rapid.Float64Range(-1e9, 1e9).Filter(fractional).AsAny()).Draw(t, "number"),
			Choice:   rapid.SampledFrom(options).Draw(t, "option"),
			Date:     day.Format(time.DateOnly),
			Month:    day.Format(monthLayout),
			Duration: FormatDuration(time.Duration(rapid.Int64Min(0).Draw(t, "duration"))),
		} {
			s := Spec{Type: kind, Options: options}
			for _, raw := range []any{value, s.Show(value)} {
				if got, err := s.Parse(raw, here); err != nil || got != value {
					t.Fatalf("%s %#v = %#v, %v; want %#v", kind, raw, got, err, value)
				}
			}
		}
	})
}

func fractional(f float64) bool { return f != math.Trunc(f) }

func FuzzParse(f *testing.F) {
	for _, cases := range examples {
		for raw := range cases {
			if text, ok := raw.(string); ok {
				f.Add(text, strings.Contains(text, ","))
			}
		}
	}
	f.Fuzz(func(t *testing.T, text string, multiple bool) {
		for _, kind := range Types {
			s := Spec{Type: kind, Options: options, Multiple: multiple}
			if value, err := s.Parse(text, here); err == nil {
				check(t, s, value, value)
			}
		}
	})
}
