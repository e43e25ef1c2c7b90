package bot_test

import (
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"hubbub/store"
	"hubbub/testutil/fakemodel"
	"hubbub/testutil/harness"
)

// These are faults that chat bots are known for, each played on every platform.

const announce = `
name: Announce
risk: write
inputs: [{name: text}]
webhook: {secret: KEY, inputs: {text: "{{ body.text }}"}}
steps: [{action: http, with: {url: "http://target.test/announce", method: POST, json: {text: "{{ inputs.text }}"}}}]
report: Announced.
`

var announcer = harness.Setup{Automations: map[string]string{"announce": announce}}

func TestFetchingWhatIsOnACardDecidesNothing(t *testing.T) {
	linked := strings.Replace(restart, "a web server.", "a web server, as http://wiki.example.test/restart says.", 1)
	harness.OnEachPlatform(t, with(linked), func(t *testing.T, c *harness.Chat) {
		card, run := askToRestart(c), c.LastRun()
		paths := []string{"/api/v2" + run.ApprovalPath(), "/console" + run.ApprovalPath(), "/console" + run.Path()}
		for _, link := range regexp.MustCompile(`https?://[^/\s"]+(/[^\s"|>\\]*)`).FindAllStringSubmatch(card.Raw, -1) {
			paths = append(paths, link[1])
		}
		for _, path := range paths {
			c.Request(http.MethodGet, path, "")
			c.Request(http.MethodGet, path+"?decision=approve", "", "Authorization", "Bearer ben-token")
		}
		c.Settle()
		c.API("ben", "GET "+run.Path(), "").Want(http.StatusOK, `"status":"awaiting_approval"`)
		c.WantButtons(card, "Approve", "Edit", "Reject", "Withdraw")
	})
}

func TestACrashLeavesTheDeadlineWhereItWas(t *testing.T) {
	harness.OnEachPlatform(t, with(restart), func(t *testing.T, c *harness.Chat) {
		deadline := func() time.Time {
			var run struct{ PendingApproval struct{ ExpiresAt time.Time } }
			c.API("ben", "GET "+c.LastRun().Path(), "").Into(&run)
			return run.PendingApproval.ExpiresAt
		}
		card, before := askToRestart(c), deadline()
		c.Wait(10 * time.Minute)
		if c.Crash(); before.IsZero() || !deadline().Equal(before) {
			t.Errorf("the deadline went from %v to %v", before, deadline())
		}
		c.Click("ben", card, "Approve")
		c.Want("Restarted web-3.")
		c.Target.WantCalls("/restart/web-3")
	})
}

func TestAClickDoesNotWaitForTheModel(t *testing.T) {
	setup := with(restart)
	setup.Model = true
	harness.OnEachPlatform(t, setup, func(_ *testing.T, c *harness.Chat) {
		card := askToRestart(c)
		c.Model.Script(fakemodel.Say("It is Saturday.").After(12 * time.Second))
		c.Say("ana", "welcher Wochentag ist heute")
		c.Click("ben", card, "Approve")
		c.Target.WantCalls("/restart/web-3")
		c.Want("Restarted web-3.")
		c.Wait(12 * time.Second)
		c.Want("It is Saturday.")
	})
}

func TestEveryCopyOfACardShowsADecisionOverREST(t *testing.T) {
	harness.Run(t, with(restart), func(_ *testing.T, c *harness.Chat) {
		direct := c.In(harness.Direct("ana"))
		direct.Say("ana", "run restart-web host=web-3")
		cards := []harness.Message{direct.Want("Approval needed"), c.In("").Want("Approval needed"), c.In("").Want("Approval needed")}
		c.API("cy", "POST "+c.LastRun().ApprovalPath(), `{"decision": "reject"}`).Want(http.StatusOK)
		direct.Want("rejected the request")
		for _, card := range cards {
			c.WantClosed(card, "Rejected by cy")
		}
	}, harness.Slack)
}

func TestNoClickIsHalfDoneWhenTheStoreFails(t *testing.T) {
	for _, click := range []struct{ risk, person, label, told string }{
		{"write", "ana", "Run", "Restarted web-3."},
		{"write", "ana", "Cancel", ""},
		{"destructive", "ana", "Withdraw", "withdr"},
		{"destructive", "ben", "Reject", "rejected the request"},
	} {
		t.Run(click.label, func(t *testing.T) {
			harness.OnEachPlatform(t, with(restart+"risk: "+click.risk), func(_ *testing.T, c *harness.Chat) {
				c.Say("ana", "run restart-web host=web-3")
				card := c.Want("web-3")
				c.BreakStore(true)
				c.Click(click.person, card, click.label)
				c.WantNotice(click.person, "could not save")
				c.BreakStore(false)
				c.Wait(time.Minute)
				c.WantButtons(card, card.Buttons...)
				c.Target.WantCalls()

				if c.Click(click.person, card, click.label); click.told != "" {
					c.Want(click.told)
				}
				if c.WantClosed(card); click.label == "Run" {
					c.Target.WantCalls("/restart/web-3")
				}
			})
		})
	}
}

func TestAYesConfirmsOnlyItsOwnThread(t *testing.T) {
	harness.OnEachPlatform(t, announcer, func(_ *testing.T, first *harness.Chat) {
		second := first.In("")
		first.Say("ana", "run announce text=one")
		first.Want("text one?")
		second.Say("ana", "run announce text=two")
		open := second.Want("text two?")
		first.Say("ana", "yes")
		first.Want("Announced.")
		second.WantButtons(open, "Run", "Edit", "Cancel")
		first.Target.WantCalls(`/announce {"text":"one"}`)
	})
}

func TestTypedPunctuationGivesOneValueAndADoubleClickOneRun(t *testing.T) {
	harness.OnEachPlatform(t, announcer, func(_ *testing.T, c *harness.Chat) {
		for _, text := range []string{"run announce text=“disk is full”", "run\u00a0announce\u00a0text=\"disk is full\"", "`run announce` text='disk is full'"} {
			thread := c.In("")
			thread.Say("ana", text)
			card := thread.Want("text disk is full?")
			thread.Click("ana", card, "Run")
			thread.Want("Announced.")
			thread.Click("ana", card, "Run")
			thread.WantNotice("ana", "did nothing")
			c.Target.WantCalls(`/announce {"text":"disk is full"}`)
			c.Wait(time.Minute)
		}
	})
}

func TestLongOutputIsMarkedAndCanBeHadWhole(t *testing.T) {
	const dump = `{name: Dump, risk: read, report: "{{ steps.get.output.body }}", steps: [{id: get, action: http, with: {url: "http://target.test/"}}]}`
	output := "first\n" + strings.Repeat("one of many lines\n", 17_000) + "last"
	harness.OnEachPlatform(t, harness.Setup{Automations: map[string]string{"dump": dump}}, func(t *testing.T, c *harness.Chat) {
		c.Target.Next(harness.Answer(http.StatusOK, output))
		c.Say("ana", "run dump")
		if excerpt := c.Want("first", "characters left out", "last"); len(excerpt.Text) > 20_000 {
			t.Errorf("the excerpt has %d bytes", len(excerpt.Text))
		}
		c.API("ana", "GET "+c.LastRun().Path(), "").Want(http.StatusOK, strings.ReplaceAll(output, "\n", `\n`))
		c.Target.WantCalls("/")
	})
}

func TestAButtonHoldsNoValue(t *testing.T) {
	harness.OnEachPlatform(t, with(strings.Replace(restart, "method: POST", "headers: {Key: '{{ secrets.KEY }}'}", 1)), func(t *testing.T, c *harness.Chat) {
		card := askToRestart(c)
		held := regexp.MustCompile(`"(?:value|ref|Ref)":"([0-9a-z]{16}\.[^"]*)"`).FindAllStringSubmatch(card.Raw, -1)
		if len(held) < len(card.Buttons) || strings.Contains(card.Raw, harness.Secret) {
			t.Fatalf("the card is %s", card.Raw)
		}
		for _, ref := range held {
			if !regexp.MustCompile(`^[0-9a-z]{16}\.[0-9a-z]{0,16}$`).MatchString(ref[1]) {
				t.Errorf("a button holds %q", ref[1])
			}
		}
	})
}

func wantSecretNowhere(t *testing.T, c *harness.Chat, places ...string) {
	t.Helper()
	records, err := c.Store().Scan(t.Context(), store.Range{})
	if err != nil {
		t.Fatal(err)
	}
	places = append(places, c.Transcript(), c.Log.String())
	for _, record := range records {
		places = append(places, record.Key+" "+string(record.Value))
	}
	for _, request := range c.Model.Requests() {
		places = append(places, string(request.Body))
	}
	for _, text := range places {
		if strings.Contains(text, harness.Secret) {
			t.Errorf("the secret is in %s", text)
		}
	}
}

func TestAConfiguredSecretIsNoOrdinaryInput(t *testing.T) {
	setup := announcer
	setup.Model = true
	harness.OnEachPlatform(t, setup, func(t *testing.T, c *harness.Chat) {
		c.Say("ana", `run announce text="the key is `+harness.Secret+`"`)
		c.Want("has a secret in it", "Which text?")
		wantSecretNowhere(t, c)
		c.Say("ana", harness.Secret)
		c.Click("ana", c.Want("has a secret in it"), "Fill in")
		if fault := c.Submit("ana", map[string]string{"text": harness.Secret})["text"]; !strings.Contains(fault, "has a secret in it") {
			t.Errorf("the form's fault is %q", fault)
		}
		wantSecretNowhere(t, c)
		c.Submit("ana", map[string]string{"text": "hello"})
		c.Click("ana", c.Want("text hello?"), "Run")
		c.Want("Announced.")
		c.Target.WantCalls(`/announce {"text":"hello"}`)

		body := `{"text": "key ` + harness.Secret + `"}`
		wantSecretNowhere(t, c,
			c.API("ana", "POST /runs", `{"automation": "announce", "inputs": `+body+`}`).Want(http.StatusBadRequest, "text: That value has a secret").Body,
			c.API("ana", "POST /runs", `{"automation": "announce", "inputs": {"`+harness.Secret+`": 1}}`).Want(http.StatusBadRequest).Body,
			c.Request(http.MethodPost, "/hooks/announce", body, "Authorization", "Bearer "+harness.Secret, "Content-Type", "application/json").
				Want(http.StatusBadRequest, "has a secret in it").Body)
	})
}

func TestASecretThatNoInputTakesIsLeftOutOpenly(t *testing.T) {
	harness.OnEachPlatform(t, with(restart+"risk: read"), func(t *testing.T, c *harness.Chat) {
		c.Say("ana", "run restart-web host=web-3 "+harness.Secret)
		c.Want("left out the secret", "host web-3?")
		wantSecretNowhere(t, c)
	})
}
