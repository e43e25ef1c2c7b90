package cron

import (
	"reflect"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"
)

func TestOccurrences(t *testing.T) {
	for _, c := range []struct{ cron, zone, after, want string }{
		{"30 2 * * *", "America/New_York", "2027-03-13T12:00:00Z", "14 03:00 -04, 15 02:30 -04"},
		{"0,30 2,3 * * *", "America/New_York", "2027-03-13T12:00:00Z", "14 03:00 -04, 14 03:30 -04, 15 02:00 -04"},
		{"30 1 * * *", "America/New_York", "2027-11-06T12:00:00Z", "07 01:30 -04, 08 01:30 -05"},
		{"30 1 * * *", "America/New_York", "2027-11-07T06:10:00Z", "08 01:30 -05"},
		{"30 * * * *", "America/New_York", "2027-11-07T05:00:00Z", "07 01:30 -04, 07 01:30 -05, 07 02:30 -05"},
		{"30 2 * * *", "Europe/Berlin", "2027-03-27T12:00:00Z", "28 03:00 +02, 29 02:30 +02"},
		{"30 2 * * *", "Europe/Berlin", "2027-10-30T12:00:00Z", "31 02:30 +02, 01 02:30 +01"},
		{"0 9 * * 7", "UTC", "2027-03-01T00:00:00Z", "07 09:00 +00, 14 09:00 +00"},
		{"0  9 * * 1,6-7", "Asia/Tokyo", "2027-03-02T00:00:00Z", "06 09:00 +09, 07 09:00 +09, 08 09:00 +09"},
		{"@Daily", "UTC", "2027-03-01T00:00:00Z", "02 00:00 +00"},
	} {
		parsed, err := Parse(c.cron)
		zone, zoneErr := time.LoadLocation(c.zone)
		at, timeErr := time.Parse(time.RFC3339, c.after)
		if err != nil || zoneErr != nil || timeErr != nil {
			t.Fatal(err, zoneErr, timeErr)
		}
		for want := range strings.SplitSeq(c.want, ", ") {
			if at = parsed.Next(at, zone); at.Format("02 15:04 -07") != want {
				t.Errorf("%s in %s: got %v, want %s", c.cron, c.zone, at, want)
			}
		}
	}
}

func TestFaults(t *testing.T) {
	for source, want := range map[string]string{
		"TZ=": "timezone", "CRON_TZ=UTC": "timezone", "0 0 30 2 *": "never comes", "": "not a cron", "61 * * * *": "not a cron", "0 9 * * 17": "not a cron",
		"*/90 * * * *": "60 at most", "@every 0s": "a second or more", "@every -5m": "negative",
	} {
		if _, err := Parse(source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", source, err, want)
		}
	}
}

func TestOtherSpellings(t *testing.T) {
	for written, clean := range map[string]string{
		"0 9 * * Monday–Friday": "0 9 * * 1-5", "0 9 * * sat-sun": "0 9 * * 0,6", "0 9 * * sun-tue": "0 9 * * 0-2",
		"0 9, 17 1 January *": "0 9,17 1 1 *", "@every 1 day": "@every 24h",
	} {
		got, err := Parse(written)
		if want, _ := Parse(clean); err != nil || !reflect.DeepEqual(got.times, want.times) {
			t.Errorf("%q is not %q: %v", written, clean, err)
		}
	}
}

func FuzzOccurrencesMoveOn(f *testing.F) {
	for _, seed := range []string{"30 2 * * *", "*/20 * * * sat-sun", "0 0 29 feb *", "@weekly", "@every 90m", "0 1-3 8-14 3,11 5-7/2"} {
		f.Add(seed, uint32(1805000000))
	}
	zone, err := time.LoadLocation("America/New_York")
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, source string, seconds uint32) {
		c, err := Parse(source)
		if err != nil {
			return
		}
		after := time.Unix(int64(seconds%3_900_000_000), 0) // short of 2100, which is no leap year
		again, err := Parse(c.String())
		if next := c.Next(after, zone); err != nil || !next.After(after) || !next.Equal(again.Next(after, zone)) {
			t.Errorf("%q: after %v comes %v, %v", source, after, next, err)
		}
	})
}
