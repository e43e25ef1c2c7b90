package main

import (
	"context"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"testing"
	"testing/fstest"
	"time"

	"github.com/chromedp/chromedp"

	"hubbub/testutil/fakeslack"
	"hubbub/testutil/harness"
)

const consoleConfig = `
listen: 127.0.0.1:%s
people:
  ana: {email: ana@example.com, token: %s, mcpToken: ana-mcp-token}
  ben: {email: ben@example.com, token: ben-token}
groups: {admins: [ben]}
%s
`

// The second step holds on while there is a file "hold".
const deployWeb = `
name: Deploy Web
inputs: [{name: version}]
steps:
  - {id: build, name: Build it, action: shell, with: {run: 'echo "<img src=x id=planted><b>built</b>"'}}
  - {id: ship, name: Ship it, action: shell, with: {run: 'while [ -e ../hold ]; do sleep 0.05; done'}}
report: Deployed {{ inputs.version }}.
`

func TestTheConsoleInABrowser(t *testing.T) {
	browser, dir, port := newBrowser(t), t.TempDir(), freePort(t)
	must(t, os.CopyFS(dir, fstest.MapFS{"automations/deploy-web.yaml": {Data: []byte(deployWeb)}, "hold": {}}))
	slack := &site{Slack: harness.NewSlack(), t: t}
	api := httptest.NewServer(slack.Slack)
	t.Cleanup(api.Close)
	t.Cleanup(slack.Close)
	serveWith := func(anasToken string) *process {
		must(t, os.WriteFile(filepath.Join(dir, "hubbub.yaml"), fmt.Appendf(nil, consoleConfig, port, anasToken, harness.SlackConfig(api.URL, false)), 0o600))
		return serveIn(t, dir)
	}
	server := serveWith("ana-token")

	type step = chromedp.Action[chromedp.Void]
	do := func(what string, steps ...step) {
		t.Helper()
		ctx, cancel := context.WithTimeout(browser, 30*time.Second)
		defer cancel()
		if err := chromedp.Do(ctx, steps...); err != nil {
			page, _ := chromedp.Run(browser, chromedp.Evaluate[string]("document.body.innerText"))
			t.Fatalf("%s: %v; the page reads:\n%s", what, err, page)
		}
	}
	see := func(text string) step { return chromedp.WaitVisible(fmt.Sprintf("//body[contains(., %q)]", text)) }
	press := func(label string) step {
		return chromedp.Click(fmt.Sprintf("//*[self::button or self::a or self::summary][. = %q]", label))
	}
	signIn := func(token string) step { return chromedp.SendKeys("#token", token+"\r") }
	stands := func(title, status string) step {
		return chromedp.WaitVisible(fmt.Sprintf("//li[@class = %q]//h3[. = %q]", status, title))
	}

	do("refuse an mcpToken", chromedp.Navigate(server.url), signIn("ana-mcp-token"), see("not the API token"))
	do("ask", signIn("ana-token"), press("Deploy Web"), chromedp.SendKeys("#field-0", "1.4"), press("Run"), see("your own request"))
	_, err := slack.Say("UBEN", harness.SlackChannel, "", "<@"+fakeslack.BotUserID+"> console")
	must(t, err)
	link := regexp.MustCompile(`http://[\w.:/]+`).FindString(slack.await("", "/console/signin/").Text)
	do("sign in by link", chromedp.Navigate(link), press("Sign in as Ben"), see("Sign out"))
	do("approve", press("Approvals"), see("Waiting for you"), see("1.4"), press("Approve"))
	do("follow", stands("Build it", "completed"), stands("Ship it", "running"), press("Output"))
	must(t, os.Remove(filepath.Join(dir, "hold")))
	do("see it end with no reload, and the output still unfolded", stands("Ship it", "completed"), see("Deployed 1.4."),
		chromedp.WaitVisible(`//details[@open]//pre[contains(., "<img src=x id=planted><b>built</b>")]`), chromedp.WaitNotPresent("#planted"))

	do("sign in again", press("Sign out"), signIn("ana-token"), see("Sign out"))
	server.kill()
	server = serveWith("ana-token")
	do("outlive a restart", chromedp.Navigate(server.url), see("Sign out"))
	server.kill()
	server = serveWith("ana-new-token")
	do("end with the token", chromedp.Navigate(server.url), chromedp.WaitVisible("#token"))
}
