package fill

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"hubbub/hub/input"
)

// It is Wednesday 15 April 2026.
var here = input.Context{
	Now: time.Date(2026, 4, 15, 12, 0, 0, 0, time.UTC),
	Person: func(text string) (string, error) {
		people := map[string]string{"dana": "dana", "slack:u123": "dana", "me": "ana", "ben": "ben", "finance": "finance"}
		if name, ok := people[strings.ToLower(strings.TrimPrefix(text, "@"))]; ok {
			return name, nil
		}
		return "", errors.New("I don't know that person.")
	},
}

// job builds a request from "Known words | name:type ...". A name ends in ? if optional and in + if a list;
// a type is a list of options if it has commas, and a pattern if it starts with ^.
func job(description, text string) Request {
	known, inputs, _ := strings.Cut(description, "|")
	r := Request{Text: text, Known: known, Context: here}
	for word := range strings.FieldsSeq(inputs) {
		name, kind, _ := strings.Cut(word, ":")
		s := input.Spec{Name: strings.TrimRight(name, "?+"), Required: !strings.Contains(name, "?"), Multiple: strings.Contains(name, "+")}
		switch {
		case strings.HasPrefix(kind, "^"):
			s.Pattern = regexp.MustCompile(kind)
		case strings.Contains(kind, ","):
			s.Type, s.Options = input.Choice, strings.Split(kind, ",")
		default:
			s.Type = input.Type(kind)
		}
		r.Inputs = append(r.Inputs, s)
	}
	return r
}

// summary writes a result as "name=value !problem ~unused".
func summary(r Result) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(r.Values)) {
		parts = append(parts, fmt.Sprintf("%s=%v", name, r.Values[name]))
	}
	for _, p := range r.Problems {
		parts = append(parts, "!"+p.Name)
	}
	for _, text := range r.Unused {
		parts = append(parts, "~"+text)
	}
	return strings.Join(parts, " ")
}

const (
	report  = "send monthly sales report | month:month recipient?:finance,legal"
	restart = "restart host | host"
	scale   = "scale service | service replicas:number"
	deploy  = "deploy | version env:prod,staging dry_run?:boolean cache?:boolean"
	notify  = "notify | text channel?"
)

var sentences = map[string]map[string]string{
	report: {
		"Send the March sales report to finance":      "month=2026-03 recipient=finance",
		"send\u00a0the march sales report to FINANCE": "month=2026-03 recipient=finance",
		"Send the monthly sales report":               "",
		"last month's report please":                  "month=2026-03",
		"May I have the sales report?":                "",
		"this may take a while, send the report":      "",
		"you may send the report":                     "",
		"let's march on with the report":              "",
		"send may sales report":                       "month=2025-05",
		"the report for may please":                   "month=2025-05",
		"the report for March or April":               "~March ~April",
		"the report for April, not March":             "month=2026-04 ~March",
		"the March report for 2024":                   "~March ~2024",
		"the report for March, 2024":                  "month=2024-03",
		"month=last month recipient=legal":            "month=2026-03 recipient=legal",
		"month=Smarch mnth=March":                     "!mnth !month",
		"last year's March report":                    "~March",
		"the report for March '24":                    "~March ~24",
		"no need to send it to legal":                 "~legal",
		"to anyone but legal":                         "~legal",
	},
	"send sales report | month:month recipient": {
		"Send the March sales report to finance": "month=2026-03 recipient=finance",
		"I want to email the report":             "",
		"send the report to check the totals":    "",
		"send it to the finance team":            "",
	},
	"send sales report | month:month recipient:person": {
		"Send the March sales report to finance": "month=2026-03 recipient=finance",
		"send it to @slack:U123":                 "recipient=dana",
		"send it to me":                          "recipient=ana",
		"show me the report":                     "",
		"send it to @nobody":                     "!recipient",
		"send the report from @dana":             "~@dana",
	},
	"send sales report | month:month recipient:email": {
		"Send the March sales report to finance": "month=2026-03 ~finance",
		"send it to bob@example.com.":            "recipient=bob@example.com",
	},
	restart: {
		"restart host web-3":              "host=web-3",
		"restart host alpha please":       "host=alpha",
		"bounce db.example.test!":         "host=db.example.test",
		"restart `web 3`":                 "host=web 3",
		"`restart host=web-3`":            "host=web-3",
		"restart HOST = web-3, thanks":    "host=web-3",
		"restart host:web-3":              "host=web-3",
		"restart payments-api":            "host=payments-api",
		"restart the host please":         "",
		"restart host quickly":            "",
		"restart host 3 times":            "~3",
		"the host is down":                "",
		"check host status":               "",
		"re-run the restart, e.g. now":    "",
		"restart as T1 replaces X2":       "~T1 ~X2",
		"restart host web-3 or web-4":     "~web-3 ~web-4",
		"restart web-4 instead of web-3":  "host=web-4 ~web-3",
		"restart all except web-1, web-2": "~web-1 ~web-2",
		"don't restart host web-3":        "~web-3",
		"host=a host=b":                   "!host ~a ~b",
		"restart the host for INC-42":     "~INC-42",
		"restart the k8s host":            "~k8s",
		"restart the web-3 host":          "host=web-3",
		"restart the Apollo host":         "host=Apollo",
		"restart web-3,web-4":             "~web-3,web-4",
		"the self-made or red-hot box":    "~red-hot",
		"restart host anyway":             "",
		"restart it at 3pm":               "~3pm",
	},
	"restart | hosts+": {
		"restart hosts web-1, web-2 and web-3": "hosts=[web-1 web-2 web-3]",
		"restart web-1 and web-2":              "hosts=[web-1 web-2]",
		"restart web-1 or web-2":               "~web-1 ~web-2",
		"hosts=a,b hosts=c":                    "hosts=[a b c]",
	},
	scale: {
		"scale service api to 5 replicas": "replicas=5 service=api",
		"set replicas to five for web-3":  "replicas=5 service=web-3",
		"scale the service to 5":          "replicas=5",
		"scale web-3 from 3 to 5":         "service=web-3 ~3 ~5",
		"scale web-3 up by 2":             "service=web-3 ~2",
		"scale web-3 for 20 customers":    "service=web-3 ~20",
		"scale web-3 in 10 minutes":       "service=web-3 ~10 minutes",
		"scale web-3 to 3 or 4 replicas":  "service=web-3 ~3 ~4",
		"scale web-3 to 1 000 replicas":   "service=web-3 ~1 ~000",
		"add 2 replicas to web-3":         "service=web-3 ~2",
		"scale web-3 at 5":                "service=web-3 ~5",
		"replicas: 1,5":                   "!replicas",
		"service: api\nreplicas: 2":       "replicas=2 service=api",
	},
	"resize | replicas:number shards:number retentionDays?:number": {
		"3 replicas 5 shards":         "replicas=3 shards=5",
		"replicas 3 shards 5":         "replicas=3 shards=5",
		"resize to 4":                 "~4",
		"with retention days 7":       "retentionDays=7",
		"keep for 30 days, 2 shards":  "retentionDays=30 shards=2",
		"with a retention of 2 weeks": "~2 weeks",
	},
	deploy: {
		"deploy v1.2.3 to staging with dry run": "dry_run=true env=staging version=v1.2.3",
		"deploy without cache to prod":          "cache=false env=prod",
		"deploy to staging, not prod":           "env=staging ~prod",
		"deploy, but not a dry run":             "dry_run=false",
		"deploy --dry-run, cache off":           "cache=false dry_run=true",
		"deploy and flush the cache":            "",
		"don't skip the cache":                  "~cache",
		"deploy --no-cache":                     "cache=false",
		"deploy version 7 env qa":               "version=7 !env",
		"deploy staging prod":                   "~staging ~prod",
	},
	notify: {
		"run notify text=“disk is full”":             "text=disk is full",
		`text="say \"hi\"" channel='#ops'`:           `channel=#ops text=say "hi"`,
		"notify with the text 'it’s “fine”'":         "text=it’s “fine”",
		"notify text: disk is full! channel: #ops":   "channel=#ops text=disk is full!",
		"notify text=disk is full":                   "!text",
		`notify text="disk is full`:                  "!text",
		`notify "disk is full"`:                      "~disk is full",
		"notify about web-3":                         "~web-3",
		"text dana":                                  "",
		"text=https://example.test/?a=b channel=ops": "channel=ops text=https://example.test/?a=b",
	},
	`link | ticket:^T-\d+$ page:url owner?:person`: {
		"link T-1042 to https://example.test/a_(b).": "page=https://example.test/a_(b) ticket=T-1042",
		"link the ticket for billing":                "",
		"link ticket X-1":                            "!ticket",
		"assign T-1 to dana":                         "owner=dana ticket=T-1",
	},
	"export | start_date:date end_date:date": {
		"from 3 March to next Friday":            "end_date=2026-04-17 start_date=2026-03-03",
		"between 2026-01-01 and March 3rd, 2026": "end_date=2026-03-03 start_date=2026-01-01",
		"since yesterday":                        "start_date=2026-04-14",
		"export tomorrow":                        "~tomorrow",
		"from 3 March to 9 March 2024":           "~3 March ~9 March 2024",
		"until 03/04":                            "!end_date",
	},
	"copy | source target": {
		"copy from db-1 to db-2":       "source=db-1 target=db-2",
		"copy from New York to Boston": "source=New York target=Boston",
		"copy db-1":                    "~db-1",
	},
	"silence s3 alerts | alert length:duration day?:date": {
		"silence s3 alert A-1 for an hour and a half": "alert=A-1 length=1h30m",
		"silence s3 alerts for 2h on 30 February":     "length=2h !day",
		"silence it Friday next week":                 "~Friday",
		"silence with length 30":                      "!length",
		"wait a second, silence it":                   "",
	},
	"power start or stop | action:start,stop upload:file": {
		"stop it, upload=a.csv": "action=stop",
	},
	"open ticket | title priority?:low,high": {
		"open a high priority ticket titled 'Disk full'": "priority=high title=Disk full",
		"a ticket about low disk space":                  "~low",
	},
	"refund | order amount:number": {
		"refund 1042":                     "~1042",
		"refund order 1042 with amount 5": "amount=5 order=1042",
	},
	"weekly digest | period:weekly,daily": {
		"send the weekly digest": "",
		"period weekly":          "period=weekly",
	},
}

func TestSentence(t *testing.T) {
	for description, cases := range sentences {
		for text, want := range cases {
			if got := summary(Sentence(job(description, text))); got != want {
				t.Errorf("%q\n got %q\nwant %q", text, got, want)
			}
		}
	}
}

func TestDefaultMailboxNeedsNoMention(t *testing.T) {
	r := job("send report | recipient:email", "send the report to Finance")
	r.Inputs[0].Default = "finance@example.com"
	if got := summary(Sentence(r)); got != "" {
		t.Errorf("got %q, want nothing", got)
	}
}

func TestAnswer(t *testing.T) {
	for _, c := range []struct{ job, asked, text, want string }{
		{report, "month", "for March please", "month=2026-03"},
		{report, "month", "may", "month=2025-05"},
		{report, "month", "I think March, to legal", "month=2026-03 recipient=legal"},
		{report, "month", "recipient=legal", "recipient=legal"},
		{report, "month", "not March", "!month ~March"},
		{report, "month", "March or April", "!month ~March ~April"},
		{report, "month", "soon", "!month"},
		{restart, "host", "it's web-3, thanks", "host=web-3"},
		{restart, "host", "host alpha", "host=alpha"},
		{restart, "host", "the big one", "host=the big one"},
		{notify, "text", "“disk is full”", "text=disk is full"},
		{notify, "text", "set x=1 on web-3, please.", "text=set x=1 on web-3, please."},
		{notify, "text", "wrong channel: sorry", "text=wrong channel: sorry"},
		{scale, "replicas", "make it five", "replicas=5"},
		{deploy, "cache", "no thanks", "cache=false"},
		{deploy, "cache", "Yes, please!", "cache=true"},
		{"| day:date", "day", "03/04", "!day"},
		{"| wait:duration", "wait", "30", "!wait ~30"},
		{"| owner:person", "owner", "for dana please", "owner=dana"},
	} {
		if got := summary(Answer(job(c.job, c.text), c.asked)); got != c.want {
			t.Errorf("%q\n got %q\nwant %q", c.text, got, c.want)
		}
	}
}

func TestCorrection(t *testing.T) {
	const everything = "send report | month:month to:email host ticket count:number"
	current := map[string]any{"month": "2026-03", "to": "a@example.com", "host": "web-3", "ticket": "T-1", "count": 3}
	for text, want := range map[string]string{
		"no, April":                  "month=2026-04",
		"no April":                   "month=2026-04",
		"make it 5":                  "count=5",
		"actually host web-4":        "host=web-4",
		"to bob@example.com instead": "to=bob@example.com",
		"sorry, I meant web-4":       "host=web-4",
		"not March, April":           "month=2026-04 ~March",
		"change March to April":      "month=2026-04",
		"change the host to alpha":   "host=alpha",
		"no, X9":                     "~X9",
		"no":                         "",
		"yes, March":                 "",
		"why did April fail?":        "",
		"restart web-4":              "",
	} {
		if got := summary(Correction(job(everything, text), current)); got != want {
			t.Errorf("%q\n got %q\nwant %q", text, got, want)
		}
	}
}

func TestClean(t *testing.T) {
	for text, want := range map[string]string{
		" run\u00a0no\u200btify ": "run notify",
		"`run notify`":            "run notify",
		"```sh\nrun a=`b`\n```":   "run a=`b`",
		"`a` and `b`":             "`a` and `b`",
		"text=“as typed”":         "text=“as typed”",
		"`":                       "`",
	} {
		if got := Clean(text); got != want {
			t.Errorf("Clean(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestWithoutValues(t *testing.T) {
	got := WithoutValues(`don't mail “two words” to a@example.com host=web-3 note="a b" about https://example.test/?a=b web-4`)
	if want := "don't mail to about web-4"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTooLong(t *testing.T) {
	if got := summary(Sentence(job(restart, "host=a "+strings.Repeat("x", maxCharacters)))); got != "!" {
		t.Errorf("got %q, want one problem and no values", got)
	}
}

const wide = `run | host text? hosts?+ env:prod,staging count:number month:month start:date end:date wait:duration to:email
	owner:person dry_run:boolean ticket:^T-\d+$`

func FuzzValuesAreCanonical(f *testing.F) {
	for _, cases := range sentences {
		for text := range cases {
			f.Add(text)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		r := job(wide, text)
		r.Context.Person = nil
		WithoutValues(text)
		for _, result := range []Result{Sentence(r), Answer(r, "host"), Answer(r, "month"), Answer(r, "owner"), Correction(r, nil)} {
			for name, value := range result.Values {
				spec, _ := input.Find(r.Inputs, name)
				if again, err := spec.Parse(value, r.Context); err != nil || !reflect.DeepEqual(again, value) {
					t.Errorf("%s = %#v, which parses to %#v, %v", name, value, again, err)
				}
				// Quotes lose their backslashes, and a command its backticks.
				if typed, ok := value.(string); ok && cmp.Or(spec.Type, input.Text) == input.Text && !strings.ContainsAny(text, "\\`") && !strings.Contains(Clean(text), typed) {
					t.Errorf("%s = %q, which is not in the text", name, typed)
				}
			}
		}
	})
}

func FuzzANamedSecretIsRedacted(f *testing.F) {
	f.Add("rotate host=web-3", " please")
	f.Add(`run "curl`, ` -v" now`)
	f.Add("it's 'ok', so", "!x host=a")
	f.Fuzz(func(t *testing.T, before, after string) {
		const secret = "Zq81xk42"
		if strings.Contains(Clean(before+after), secret) {
			return
		}
		r := Request{Text: before + " token=" + secret + after, Inputs: []input.Spec{{Name: "host"}, {Name: "token", Secret: true}}}
		if got := Redact(r); strings.Contains(got, secret) {
			t.Errorf("%q is redacted as %q", r.Text, got)
		}
	})
}

func BenchmarkSentence(b *testing.B) {
	for _, unit := range []string{"send the March report to web-3 ", "1 ", "'a ", "a=", "x=1 ", "host a1, ", "1 day ", "(", "to A ", "host:", "a.", "text: "} {
		for _, size := range []int{maxCharacters / 10, maxCharacters} {
			r := job(wide, strings.Repeat(unit, size/len(unit)))
			b.Run(fmt.Sprintf("%q/%d", unit, size), func(b *testing.B) {
				for b.Loop() {
					Sentence(r)
				}
			})
		}
	}
}
