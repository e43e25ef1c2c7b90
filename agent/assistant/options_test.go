package assistant_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"hubbub/testutil/harness"
)

var live = harness.Setup{Automations: map[string]string{"restart-service": `
name: Restart Service
risk: write
inputs:
  - name: service
    optionsFrom: {action: http, with: {url: "http://target.test/services", headers: {Authorization: "{{ secrets.KEY }}"}}}
steps: [{action: http, with: {url: "http://target.test/restart/{{ inputs.service }}"}}]
report: Restarted {{ inputs.service }}.`,
	"drain-node": `
name: Drain Node
risk: write
inputs:
  - {name: cluster, options: [prod, staging]}
  - name: node
    optionsFrom: {action: http, with: {url: "http://target.test/{{ inputs.cluster }}/nodes"}, pick: output.json.items}
steps: [{action: http, with: {url: "http://target.test/drain/{{ inputs.node }}"}}]
report: Drained {{ inputs.node }}.`,
}}

const (
	listServices = "/services " + harness.Secret
	services     = "api\nbilling\nsearch\nweb-eu\nweb-us\nworker\n\napi\n"
)

func lists(c *harness.Chat, body string) { c.Target.Next(harness.Answer(http.StatusOK, body)) }

func TestTakesALiveOptionFromTheSentence(t *testing.T) {
	harness.OnEachPlatform(t, live, func(t *testing.T, c *harness.Chat) {
		lists(c, services)
		c.Say("ana", "restart the Billing service")
		c.Click("ana", c.Want("Run Restart Service with service billing?"), "Run")
		c.Want("Restarted billing.")
		c.Target.WantCalls(listServices, "/restart/billing")
		log := c.Request(http.MethodGet, "/api/v2/audit", "", "Authorization", "Bearer ben-token").Body
		if strings.Count(log, "to list the options for service") != 1 || strings.Contains(log, harness.Secret) {
			t.Errorf("want the one listing in the audit log, masked: %s", log)
		}
	})
}

func TestAFragmentNarrowsALongList(t *testing.T) {
	harness.OnEachPlatform(t, live, func(_ *testing.T, c *harness.Chat) {
		lists(c, services)
		c.Say("ana", "run restart-service")
		c.WantButtons(c.Want("Which service?", "api, billing", "part of a name"), "Fill in", "Cancel")
		c.Say("ana", "mail")
		c.Want(`can't use "mail"`)
		c.Say("ana", "WEB")
		narrowed := c.Want("is in 2 of 6")
		c.WantButtons(narrowed, "web-eu", "web-us", "Fill in", "Cancel")
		c.Click("ana", narrowed, "web-us")
		c.Click("ana", c.Want("service web-us?"), "Edit")
		c.Submit("ana", map[string]string{"service": "worker"})
		c.Want("service worker?")
		c.Say("ana", "no, search")
		c.Want("service search?")
		c.Target.WantCalls(listServices)
	})
}

func TestAListTooLongForASelectIsTyped(t *testing.T) {
	var many strings.Builder
	for i := range 2000 {
		fmt.Fprintf(&many, "service-%d\n", i)
	}
	harness.OnEachPlatform(t, live, func(_ *testing.T, c *harness.Chat) {
		lists(c, many.String())
		c.Say("ana", "run restart-service")
		c.Click("ana", c.Want("and 1980 more"), "Fill in")
		c.Submit("ana", map[string]string{"service": "service-1999"})
		c.Want("service service-1999?")
		c.Target.WantCalls(listServices)
	})
}

func TestAListWaitsForAnEarlierInput(t *testing.T) {
	harness.OnEachPlatform(t, live, func(_ *testing.T, c *harness.Chat) {
		c.Say("ana", "run drain-node node=n2")
		question := c.Want("Which cluster?")
		c.Target.WantCalls()
		lists(c, `{"items": [{"name": "n1"}, {"id": "n2"}]}`)
		c.Click("ana", question, "prod")
		c.Want("cluster prod and node n2?")
		lists(c, `{"items": ["s1"]}`)
		c.Say("ana", "cluster=staging")
		question = c.Want(`can't use "n2"`)
		c.WantButtons(question, "s1", "Fill in", "Cancel")
		c.Say("ana", "s1")
		c.Click("ana", c.Want("cluster staging and node s1?"), "Run")
		c.Want("Drained s1.")
		c.Target.WantCalls("/prod/nodes", "/staging/nodes", "/drain/s1")
	})
}

func TestAnOptionThatHasGoneDoesNotRun(t *testing.T) {
	harness.Run(t, live, func(_ *testing.T, c *harness.Chat) {
		lists(c, services)
		c.Say("ana", "`run restart-service` service=search")
		confirmation := c.Want("service search?")
		c.Wait(time.Minute)
		lists(c, "api")
		c.Click("ana", confirmation, "Run")
		c.Want(`can't use "search"`)
		c.Target.WantCalls(listServices, listServices)
	}, harness.Web)
}

func TestAListThatFailsIsARefusal(t *testing.T) {
	var tooMany strings.Builder
	for i := range 5001 {
		fmt.Fprintln(&tooMany, i)
	}
	for want, answer := range map[string]http.HandlerFunc{
		"503":                  harness.Answer(http.StatusServiceUnavailable, "bad key "+harness.Secret),
		"no answer within":     harness.Hang,
		"no service to choose": harness.Answer(http.StatusOK, "[]"),
		"not a list":           harness.Answer(http.StatusOK, `{"error": "sign in"}`),
		"no name, value or id": harness.Answer(http.StatusOK, `[{"title": "api"}]`),
		"more than 5000":       harness.Answer(http.StatusOK, tooMany.String()),
	} {
		t.Run(want, func(t *testing.T) {
			harness.Run(t, live, func(t *testing.T, c *harness.Chat) {
				c.Target.Next(answer)
				c.Say("ana", "run restart-service service=api")
				c.Wait(11 * time.Second)
				if m := c.Want(want); strings.Contains(m.Raw, harness.Secret) {
					t.Errorf("the refusal shows the secret: %s", m.Text)
				}
				c.Target.WantCalls(listServices)
			}, harness.Web)
		})
	}
}

func TestPolicyKeepsAListFromRunning(t *testing.T) {
	for policy, want := range map[string]string{
		`default: {rules: [{tool: http, outcome: deny}]}`:                                    "Policy denies http",
		`default: {rules: [{tool: http, when: 'inputs.url contains "serv"', outcome: ask}]}`: "a list cannot wait",
		`default: {rules: [{tool: automation.restart-service, outcome: deny}]}`:              "Policy denies Restart Service",
		`here: {appliesTo: {channels: ["web:demo"]}, rules: [{tool: http, outcome: deny}]}`:  "Policy denies http",
	} {
		t.Run(want, func(t *testing.T) {
			setup := live
			setup.Config = "policies: {" + policy + "}"
			harness.Run(t, setup, func(_ *testing.T, c *harness.Chat) {
				c.Say("ana", "run restart-service")
				c.Want(want)
				c.Target.WantCalls()
			}, harness.Web)
		})
	}
}

func TestAScriptListsOptions(t *testing.T) {
	setup := harness.Setup{Automations: map[string]string{"open-box": `
name: Open Box
risk: write
inputs: [{name: box, optionsFrom: {action: shell, with: {run: 'echo "$WHO-1"; echo "$WHO-2"', env: {WHO: "{{ requester.id }}"}}}}]
steps: [{action: http, with: {url: "http://target.test/"}}]`}}
	harness.Run(t, setup, func(_ *testing.T, c *harness.Chat) {
		for _, person := range []string{"ana", "dan"} {
			c.Say(person, "run open-box")
			c.WantButtons(c.Want("Which box?"), person+"-1", person+"-2", "Fill in", "Cancel")
		}
	}, harness.Web)
}
