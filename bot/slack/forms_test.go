package slack_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"hubbub/testutil/harness"
)

func TestEveryKindOfFieldGoesThereAndBack(t *testing.T) {
	var many []string
	for i := range 101 {
		many = append(many, fmt.Sprint("rack-", i))
	}
	setup := harness.Setup{Automations: map[string]string{"order": `
name: Order a Server With a Name Too Long for a Title
description: For <!channel> & *friends*
risk: write
inputs:
  - {name: label}
  - {name: notes, default: "one\ntwo"}
  - {name: count, type: number, max: 9}
  - {name: urgent, type: boolean}
  - {name: team, type: choice, options: [R&D, Sales]}
  - {name: zones, type: choice, multiple: true, options: [east, west, north]}
  - {name: rack, type: choice, options: [` + strings.Join(many, ", ") + `]}
  - {name: due, type: date}
  - {name: contact, type: person}
  - {name: site, type: url, required: false}
steps: [{id: call, action: http, with: {url: "http://target.test/order", method: POST, json: "{{ inputs }}"}}]`}}
	controls := map[string]string{
		"label": "plain_text_input", "notes": "plain_text_input", "count": "plain_text_input", "urgent": "static_select",
		"team": "static_select", "zones": "multi_static_select", "rack": "plain_text_input", "due": "datepicker",
		"contact": "users_select", "site": "plain_text_input",
	}
	inBothModes(t, setup, func(t *testing.T, c *harness.Chat) {
		c.Say("ana", "run order")
		question := c.Want()
		c.Click("ana", question, question.Buttons[0])
		view, _ := c.Slack().Modal("UANA")
		got := map[string]string{}
		for _, field := range view.Fields {
			got[field.Label] = field.Type
		}
		if !maps.Equal(got, controls) || !strings.Contains(view.Raw, `"multiline":true`) {
			t.Fatalf("the form has %v, want %v with a box of several lines", got, controls)
		}
		values := map[string]string{
			"label": "a<b", "notes": "three\nfour", "count": "12", "urgent": "yes", "team": "R&D", "zones": "east, north",
			"rack": "rack-100", "due": "2027-03-31", "contact": "UBEN",
		}
		if faults := c.Submit("ana", values); len(faults) != 1 || faults["count"] == "" {
			t.Fatalf("got the faults %v, want one for count", faults)
		}
		values["count"] = "3"
		c.Submit("ana", values)
		confirmation := c.Want("R&D", "rack-100")

		c.Click("ana", confirmation, "Edit")
		if values["contact"], values["site"] = "ben", ""; !maps.Equal(c.Form("ana"), values) {
			t.Fatalf("the form opens again with %q, want %q", c.Form("ana"), values)
		}
		c.Click("ana", confirmation, "Run")
		c.Want("finished")
		c.Target.WantCalls(`/order {"contact":"ben","count":3,"due":"2027-03-31","label":"a<b","notes":"three\nfour",` +
			`"rack":"rack-100","site":null,"team":"R&D","urgent":true,"zones":["east","north"]}`)
	})
}

func TestAFormThatDoesNotOpenIsExplained(t *testing.T) {
	inBothModes(t, automations, func(_ *testing.T, c *harness.Chat) {
		c.Say("ana", "run restart-web host=web-3")
		c.Slack().Fail("views.open", 1, "expired_trigger_id")
		c.Click("ben", c.Want("Approval needed"), "Edit")
		c.WantNotice("ben", "did not open")
	})
}
