package hooks_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"strings"
	"testing"

	"hubbub/testutil/harness"
)

const (
	alert = `
name: Alert
risk: write
owner: dan
inputs: [{name: text}, {name: via}]
steps: [{action: http, with: {url: "http://target.test/{{ requester.id }}", method: POST, body: "{{ inputs.text }} {{ inputs.via }}"}}]
report: Noted.
`
	hook = `
webhook:
  secret: KEY
  inputs: {text: "{{ body.text }}", via: '{{ headers["X-GitHub-Event"] ?? query.via ?? "none" }}'}
`
	bearer = "Bearer " + harness.Secret
)

func with(source string) harness.Setup {
	return harness.Setup{Automations: map[string]string{"alert": source, "plain": strings.Replace(alert, "Alert", "Plain", 1)}}
}

func post(c *harness.Chat, body string, headers ...string) harness.Reply {
	reply := c.Request(http.MethodPost, "/hooks/alert", body, append(headers, "Authorization", bearer)...)
	c.Settle()
	return reply
}

func sign(secret, body string) string {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte(body))
	return "sha256=" + hex.EncodeToString(mac.Sum(nil))
}

func TestOnlyTheSecretStartsARun(t *testing.T) {
	harness.Run(t, with(alert+hook), func(t *testing.T, c *harness.Chat) {
		const body, signature = `{"text": "disk"}`, "X-Hub-Signature-256"
		refused := c.Request(http.MethodPost, "/hooks/alert", body).Want(http.StatusUnauthorized, `"errorType":"FORBIDDEN"`)
		for _, try := range [][3]string{
			{"alert", "Authorization", "Bearer dan-token"}, {"alert", signature, sign(harness.Secret, "other")},
			{"absent", "Authorization", bearer}, {"plain", "Authorization", "Bearer "}, {"plain", signature, sign("", body)},
		} {
			if got := c.Request(http.MethodPost, "/hooks/"+try[0], body, try[1:]...); got.Status != refused.Status || got.Body != refused.Body {
				t.Errorf("%q got %d %s, unlike a missing secret", try, got.Status, got.Body)
			}
		}
		c.Request(http.MethodGet, "/hooks/alert", "", "Authorization", bearer).Want(http.StatusMethodNotAllowed)
		c.Target.WantCalls()

		c.Request(http.MethodPost, "/hooks/alert?via=ci", body, signature, sign(harness.Secret, body)).Want(http.StatusAccepted)
		c.Settle()
		c.Target.WantCalls("/dan disk ci")
	})
}

func TestBodies(t *testing.T) {
	harness.Run(t, with(alert+hook), func(_ *testing.T, c *harness.Chat) {
		const form = "application/x-www-form-urlencoded"
		post(c, `{"text": "{{ secrets.KEY }}"}`, "x-github-event", "push").Want(http.StatusAccepted)
		post(c, "text=a+b", "Content-Type", form).Want(http.StatusAccepted)
		post(c, `{"text": "curl"}`, "Content-Type", form).Want(http.StatusAccepted)
		post(c, "\xff\xfe"+strings.Join(strings.Split(`{"text": "wide"}`, ""), "\x00")+"\x00").Want(http.StatusAccepted)
		c.Target.WantCalls("/dan {{ secrets.KEY }} push", "/dan a b none", "/dan curl none", "/dan wide none")

		post(c, `{"text": `).Want(http.StatusBadRequest, "one JSON value")
		post(c, "{\"text\": \"caf\xe9\"}").Want(http.StatusBadRequest, "UTF-8")
		post(c, `{}`).Want(http.StatusBadRequest, "there is no body.text")
		post(c, strings.Repeat(" ", 1<<20+1)).Want(http.StatusRequestEntityTooLarge, "1048576")
	})
}

func TestADeliveryIsStoredOnceBeforeItIsAccepted(t *testing.T) {
	for _, header := range []string{"Idempotency-Key", "X-GitHub-Delivery"} {
		harness.Run(t, with(alert+hook), func(t *testing.T, c *harness.Chat) {
			c.BreakStore(true)
			post(c, `{"text": "disk"}`, header, "1").Want(http.StatusInternalServerError)
			c.BreakStore(false)
			first := post(c, `{"text": "disk"}`, header, "1").Want(http.StatusAccepted).Run()
			c.Crash()
			if again := post(c, `{"text": "disk"}`, header, "1").Want(http.StatusAccepted).Run(); again.Path() != first.Path() {
				t.Errorf("the repeat started %s beside %s", again.Path(), first.Path())
			}
			post(c, `{"text": "load"}`, header, "1").Want(http.StatusConflict)
			c.Target.WantCalls("/dan disk none")
		})
	}
}

func TestRunsWithOneThreadKeyShareAThread(t *testing.T) {
	harness.Run(t, with(alert+hook+"  channel: slack:C0OPS\n  threadKey: '{{ body.text }}'"), func(t *testing.T, c *harness.Chat) {
		post(c, `{"text": "disk"}`).Want(http.StatusAccepted)
		c.Want("Alert")
		c.Want("Noted.")
		post(c, `{"text": "disk"}`).Want(http.StatusAccepted)
		c.Want("Alert")
		c.Want("Noted.")
		post(c, `{"text": "load"}`).Want(http.StatusAccepted)
		other := c.In("")
		if other.Want("Alert"); other.Thread == c.Thread {
			t.Error("another key went to the same thread")
		}
		other.Want("Noted.")
		c.Target.WantCalls("/dan disk none", "/dan disk none", "/dan load none")
	}, harness.Slack)
}

func TestADisarmedOrPausedWebhookStartsNothing(t *testing.T) {
	harness.Run(t, with(strings.Replace(alert, "owner: dan", "allow: [ana]", 1)+hook), func(_ *testing.T, c *harness.Chat) {
		c.In(harness.Direct("ben")).Want("webhook of Alert is disarmed")
		c.In(harness.Direct("cy")).Want("webhook of Alert is disarmed")
		post(c, `{"text": "early"}`).Want(http.StatusConflict, "disarmed")
		c.Say("ben", "arm the webhook of alert")
		c.Click("ben", c.Want("Arm the webhook"), "Arm")
		c.Want("not allowed to run it")
		c.Say("ana", "arm the webhook of alert")
		c.Click("ana", c.Want("Arm the webhook"), "Arm")
		c.Want("is armed")
		post(c, `{"text": "disk"}`).Want(http.StatusAccepted)
		c.Target.WantCalls("/ana disk none")
		c.Say("ben", "pause the alert webhook")
		c.Click("ben", c.Want("Pause the webhook"), "Pause")
		c.Want("is paused")
		post(c, `{"text": "late"}`).Want(http.StatusConflict, "paused")
	}, harness.Slack)
}
