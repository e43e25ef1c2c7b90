package assistant_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"hubbub/store"
	"hubbub/testutil/fakemodel"
	"hubbub/testutil/harness"
)

const token = "tok-hunter2x"

var secretive = harness.Setup{Model: true, Automations: map[string]string{"rotate-key": `
name: Rotate Key
risk: write
inputs:
  - {name: vault, options: [prod, staging]}
  - {name: token, secret: true, pattern: "tok-.*"}
steps: [{action: http, with: {url: "http://target.test/{{ inputs.vault }}", headers: {Authorization: "{{ inputs.token }}"}}}]
report: The key is rotated.`}}

// wantNoToken looks in all that the bot has said, logged and stored, which takes in the audit log and the model's memory.
func wantNoToken(t *testing.T, c *harness.Chat) {
	t.Helper()
	records, err := c.Store().Scan(t.Context(), store.Range{})
	if err != nil || len(records) == 0 {
		t.Fatalf("got %d records, %v", len(records), err)
	}
	places := map[string]string{"the transcript": c.Transcript(), "the log": c.Log.String()}
	for _, record := range records {
		places[record.Key] = string(record.Value)
	}
	for place, text := range places {
		if strings.Contains(text, "hunter2") {
			t.Errorf("the secret is in %s: %s", place, text)
		}
	}
}

func TestASecretIsEnteredInAFormOnly(t *testing.T) {
	harness.OnEachPlatform(t, secretive, func(t *testing.T, c *harness.Chat) {
		c.Say("ana", "run rotate-key token="+token+" vault=prod")
		c.Want("only in a form", "change the secret")
		question := c.Want("token is a secret", "prod")
		c.WantButtons(question, "Fill in", "Cancel")
		c.Say("ana", token)
		c.Want("only in a form")
		wantNoToken(t, c)

		c.Click("ana", question, "Fill in")
		for _, wrong := range []string{"hunter2", "abc"} {
			if fault := c.Submit("ana", map[string]string{"token": wrong})["token"]; fault == "" || strings.Contains(fault, wrong) {
				t.Errorf("%q got the fault %q", wrong, fault)
			}
		}
		c.Submit("ana", map[string]string{"token": token})
		c.Click("ana", c.Want("vault prod and token ••••••?"), "Edit")
		if shown := c.Form("ana")["token"]; shown != "" {
			t.Errorf("the form is filled with %q", shown)
		}
		c.Submit("ana", map[string]string{"vault": "staging"})
		confirmation := c.Want("vault staging and token ••••••?")
		wantNoToken(t, c)

		c.Wait(time.Minute) // a restart forgets how much Teams has just been sent
		c.Restart()
		c.Target.Next(harness.Answer(http.StatusOK, "welcome, "+token))
		c.Say("ana", "yes")
		c.Want("The key is rotated.")
		c.WantClosed(confirmation, "Confirmed")
		c.Target.WantCalls("/staging " + token)
		wantNoToken(t, c)
	})
}

func TestATypedSecretIsKeptNowhere(t *testing.T) {
	for _, messages := range [][]string{
		{"rotate the prod key, the token is " + token},
		{`run rotate-key vault=prod token="my hunter2 phrase"`},
		{"run rotate-key vault=prod token=my hunter2 phrase!"},
		{"run rotate-key vault=prod Token: hunter2"},
		{"run rotate-key", "vault=prod token=" + token},
	} {
		t.Run(strings.Join(messages, "; "), func(t *testing.T) {
			setup := secretive
			setup.Model = false
			harness.Run(t, setup, func(t *testing.T, c *harness.Chat) {
				for _, text := range messages[:len(messages)-1] {
					c.Say("ana", text)
					c.Want("Which vault?")
				}
				c.Say("ana", messages[len(messages)-1])
				c.Want("only in a form")
				c.Want("token is a secret", "prod")
				wantNoToken(t, c)
			}, harness.Web)
		})
	}
}

func TestAModelNeitherSeesNorProposesASecret(t *testing.T) {
	harness.Run(t, secretive, func(t *testing.T, c *harness.Chat) {
		c.Model.Script(fakemodel.CallTool("run_automation", `{"automation": "rotate-key", "inputs": {"vault": "prod", "token": "tok-invented"}}`))
		c.Say("ana", "run rotate-key on the live one, token="+token)
		c.Want("only in a form")
		c.Want("token is a secret", "prod")
		for _, request := range c.Model.Requests() {
			if strings.Contains(string(request.Body), "hunter2") {
				t.Errorf("the model was sent the secret: %s", request.Body)
			}
		}
		wantNoToken(t, c)
	}, harness.Slack)
}

func TestAnApproverNeitherSeesNorEditsASecret(t *testing.T) {
	setup := harness.Setup{Automations: map[string]string{"rotate-key": strings.Replace(secretive.Automations["rotate-key"], "write", "destructive", 1)}}
	harness.Run(t, setup, func(t *testing.T, c *harness.Chat) {
		c.Say("ana", "run rotate-key vault=prod")
		c.Click("ana", c.Want("token is a secret"), "Fill in")
		c.Submit("ana", map[string]string{"token": token})
		c.Click("ben", c.Want("••••••"), "Edit")
		if _, offered := c.Form("ben")["token"]; offered {
			t.Error("the approver's form has a field for the secret")
		}
		wantNoToken(t, c)
		c.Submit("ben", map[string]string{"vault": "staging"})
		c.Want("The key is rotated.")
		c.Target.WantCalls("/staging " + token)
		wantNoToken(t, c)
	}, harness.Slack)
}

func TestASecretIsNotKeptWhileTheHourIsAskedFor(t *testing.T) {
	harness.Run(t, secretive, func(t *testing.T, c *harness.Chat) {
		c.Say("ana", "run rotate-key token="+token+" vault=prod every Monday")
		c.Want("only in a form")
		c.Want("At what time?")
		wantNoToken(t, c)
	}, harness.Slack)
}
