package loop_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"hubbub/conversation"
	"hubbub/testutil/harness"
)

func runExample(t *testing.T, id string, test func(*testing.T, *harness.Chat)) {
	source, err := os.ReadFile(filepath.Join("..", "..", "examples", "ai", "automations", id+".yaml"))
	must(t, err)
	automation := strings.ReplaceAll(string(source), "status.example.com", "target.test")
	harness.Run(t, harness.Setup{Model: true, Automations: map[string]string{id: automation}}, test, harness.Slack)
}

func TestTheInvoiceExample(t *testing.T) {
	runExample(t, "read-invoice", func(t *testing.T, c *harness.Chat) {
		photo := conversation.File{Name: "invoice.png", Content: []byte("\x89PNG\r\n\x1a\nan invoice")}
		c.Model.Script(callTool("extract", `{"supplier": "Acme", "total": "$576", "currency": "USD"}`))
		c.Say("ana", "run read-invoice", photo)
		c.Want("Acme asks for 576 USD, due on no stated date.")
		if files := lastRequest(c.Model).Messages[0].Files; len(files) != 1 || string(files[0].Content) != string(photo.Content) {
			t.Errorf("the model got %q, want the photo", files)
		}
	})
}

func TestTheTicketExample(t *testing.T) {
	runExample(t, "classify-ticket", func(t *testing.T, c *harness.Chat) {
		c.Model.Script(callTool("classify", `{"category": "billing"}`), callTool("classify", `{"category": "outage"}`))
		c.Say("ana", `run classify-ticket ticket="I was charged twice"`)
		c.Want("belongs under billing")
		c.Say("ana", `run classify-ticket ticket="Nothing loads"`)
		c.Want("Page the engineer")
		c.Want("belongs under outage")
		wantParts(t, lastText(lastRequest(c.Model)), "Nothing loads")
	})
}

func TestTheTriageExample(t *testing.T) {
	runExample(t, "triage-alert", func(t *testing.T, c *harness.Chat) {
		c.Target.Next(harness.Answer(http.StatusOK, `{"checkout": "out of memory"}`))
		c.Model.Script(callTool("http", `{}`), callTool("http_2", `{"json": {"service": "checkout"}}`),
			say("Checkout ran out of memory, so I restarted it."), say("PASS"), say(`{"severity": "high"}`))
		c.Say("ana", `run triage-alert alert="Orders are failing"`)
		card := c.Want("Approval needed", "checkout")
		c.Target.WantCalls("/services")
		c.Click("ben", card, "Approve")
		c.Want("Severity high. Checkout ran out of memory")
		c.Target.WantCalls(`/restart {"service":"checkout"}`)
	})
}
