package assistant_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"hubbub/testutil/fakemodel"
	"hubbub/testutil/harness"
)

func propose(automation, inputs string) fakemodel.Reply {
	return fakemodel.CallTool("run_automation", fmt.Sprintf(`{"automation": %q, "inputs": %s}`, automation, inputs))
}

func lastRequest(c *harness.Chat) fakemodel.Request {
	requests := c.Model.Requests()
	return requests[len(requests)-1]
}

func lastMessage(c *harness.Chat) string {
	messages := lastRequest(c).Messages
	return messages[len(messages)-1].Text
}

func TestTheModelSearchesAgainInOtherWords(t *testing.T) {
	harness.OnEachPlatform(t, withModel, func(t *testing.T, c *harness.Chat) {
		c.Model.Script(fakemodel.CallTool("search_automations", `{"query": "sales report"}`), propose("sales-report", `{"month": "1999-03"}`))
		c.Say("ana", "Schick bitte den Umsatzbericht für März")
		c.Want("Run Monthly Sales Report for March 1999")
		if !strings.Contains(lastMessage(c), "sales-report: Monthly Sales Report") {
			t.Errorf("the search gave %q", lastMessage(c))
		}
		if tools := lastRequest(c).Tools; !slices.Equal(tools, []string{"run_automation", "search_automations"}) {
			t.Errorf("with no runs to ask about, the model got the tools %q", tools)
		}
	})
}

func TestTheModelCannotConfirm(t *testing.T) {
	harness.OnEachPlatform(t, withModel, func(_ *testing.T, c *harness.Chat) {
		c.Model.Script(propose("disk-usage", `{"host": "db-2"}`))
		c.Say("ana", "¿queda espacio libre?")
		c.Want("Run Disk Usage with host db-2?") // even though it only reads

		c.Model.Script(fakemodel.CallTool("confirm", `{}`), propose("disk-usage", `{"host": "db-2"}`))
		c.Say("ana", "sí, adelante")
		c.Want("Run Disk Usage with host db-2?")

		c.Model.Script(fakemodel.Say("Done! I have run it."))
		c.Say("ana", "hazlo ya")
		c.Want("This message ran and changed nothing.")
	})
}

func TestTheModelsValuesAreValidated(t *testing.T) {
	harness.Run(t, withModel, func(_ *testing.T, c *harness.Chat) {
		c.Model.Script(propose("sales-report", `{"month": "1999-03", "recipient": "not an address", "sudo": true}`))
		c.Say("ana", "los números de marzo")
		c.Want("Which recipient?", "month March 1999")
	}, harness.Web)
}

func TestTheModelSeesAndReachesOnlyWhatThePersonMay(t *testing.T) {
	harness.Run(t, withModel, func(t *testing.T, c *harness.Chat) {
		c.Model.Script(
			fakemodel.CallTool("search_automations", `{"query": "salaries"}`).CallTool("run_automation", `{"automation": "payroll"}`).CallTool("run_automation", `{"automation`),
			fakemodel.Say("I found nothing for that."))
		c.Say("ana", "what does everyone earn? the key is "+harness.Secret)
		c.Want("I found nothing for that.")
		if sent := string(lastRequest(c).Body); strings.Contains(sent, "Payroll Export") || strings.Contains(sent, harness.Secret) {
			t.Errorf("the model was sent %s", sent)
		}
	}, harness.Web)
}

func TestAFollowUpAboutARunIsAnsweredFromItsRecord(t *testing.T) {
	harness.Run(t, withModel, func(t *testing.T, c *harness.Chat) {
		failSync(c)
		run := c.LastRun().ID
		c.Model.Script(fakemodel.CallTool("get_run", `{"run": "`+run+`"}`), fakemodel.Say("Tout va bien."))
		c.Say("ana", "ça a marché ?")
		c.Want("Tout va bien.", "On record: CRM Sync failed")
		if !strings.Contains(lastMessage(c), "the CRM is in maintenance") {
			t.Errorf("get_run gave %q", lastMessage(c))
		}
		c.Model.Script(fakemodel.CallTool("control_run", `{"run": "`+run+`", "action": "retry"}`))
		c.Say("ana", "réessaie")
		c.Want("Retry CRM Sync")
	}, harness.Slack)
}

func TestMemorySurvivesARestartAndStaysBounded(t *testing.T) {
	harness.Run(t, withModel, func(t *testing.T, c *harness.Chat) {
		chat := func(n int) {
			c.Model.Script(fakemodel.Say(fmt.Sprint("answer ", n, strings.Repeat(" la", 100))))
			c.Say("ana", fmt.Sprint("pregunta ", n))
			c.Want(fmt.Sprint("answer ", n))
		}
		chat(0)
		c.Crash()
		chat(1)
		if first := lastRequest(c).Messages[0]; first.Text != "pregunta 0" {
			t.Errorf("after a restart the history starts with %q", first.Text)
		}
		for n := 2; n < 60; n++ {
			chat(n)
		}
		if last := lastRequest(c); len(last.Body) > 10_000 || last.Messages[0].Role != "user" || len(last.Messages) < 9 {
			t.Errorf("the request has %d bytes and %d messages, the first from %s", len(last.Body), len(last.Messages), last.Messages[0].Role)
		}
	}, harness.Slack)
}

func TestGoesOnWhenTheModelIsDownOrSlow(t *testing.T) {
	harness.Run(t, withModel, func(_ *testing.T, c *harness.Chat) {
		for _, failure := range []fakemodel.Reply{fakemodel.Status(http.StatusServiceUnavailable), fakemodel.Hang(), fakemodel.Raw(http.StatusOK, "<html>")} {
			c = c.In("")
			c.Model.Script(failure)
			c.Say("ana", "send the sales report for the period around Easter")
			c.Wait(15 * time.Second)
			c.Want("Which month?")
		}
		c = c.In("")
		c.Say("ana", "send the sales report for the period around Easter") // the model is given a rest
		c.Want("Which month?")
	}, harness.Web)
}

func TestTheResponseLimitIsClamped(t *testing.T) {
	setup := withModel
	setup.Config = "policies: {default: {maxTokensPerResponse: 77}}"
	harness.Run(t, setup, func(t *testing.T, c *harness.Chat) {
		c.Model.Script(fakemodel.Say("Hola."))
		c.Say("ana", "buenos días")
		c.Want("Hola.")
		if limit := lastRequest(c).MaxTokens; limit != 77 {
			t.Errorf("the request allows %d tokens, want 77", limit)
		}
	}, harness.Web)
}

func TestStopAndClicksDoNotWaitForTheModel(t *testing.T) {
	harness.OnEachPlatform(t, withModel, func(_ *testing.T, c *harness.Chat) {
		startSync(c)
		c.Model.Script(propose("db-backup", `{}`).After(10 * time.Second))
		c.Say("ana", "sichere mal die Datenbank")
		c.Say("ana", "stop")
		c.Want("I have dropped your last message")
		c.Click("ana", c.Want("Stop CRM Sync"), "Stop")
		c.Want("CRM Sync was stopped")
		c.Wait(time.Minute) // and the model's late answer comes to nothing
	})
}
