package main

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

// newBrowser passes --no-sandbox only as root, which chromedp does by itself.
func newBrowser(t *testing.T) context.Context {
	path, err := exec.LookPath("chromium")
	if err != nil && os.Getenv("HUBBUB_REQUIRE_BROWSER") == "" {
		t.Skip("there is no chromium on PATH; set HUBBUB_REQUIRE_BROWSER to make that a failure")
	}
	must(t, err)
	ctx, cancel := chromedp.NewExecAllocator(t.Context(), append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.WindowSize(1200, 800),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	must(t, chromedp.Do(ctx))
	return ctx
}

func freePort(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	return fmt.Sprint(listener.Addr().(*net.TCPAddr).Port)
}

func TestTheDemoInABrowser(t *testing.T) {
	browser := newBrowser(t)
	demo := start(t, t.TempDir(), "demo", "--port", freePort(t))
	type step = chromedp.Action[chromedp.Void]
	do := func(what string, steps ...step) {
		t.Helper()
		ctx, cancel := context.WithTimeout(browser, 20*time.Second)
		defer cancel()
		if err := chromedp.Do(ctx, steps...); err != nil {
			page, _ := chromedp.Run(browser, chromedp.Evaluate[string]("document.body.innerText"))
			t.Fatalf("%s: %v; the page reads:\n%s", what, err, page)
		}
	}
	say := func(text string) step { return chromedp.SendKeys("#text", text+"\r") }
	see := func(text string) step { return chromedp.WaitVisible(fmt.Sprintf("//article[contains(., %q)]", text)) }
	press := func(label string) step { return chromedp.Click(fmt.Sprintf("//button[. = %q]", label)) }

	do("open", chromedp.Navigate(demo.url), chromedp.WaitVisible("#suggestions button"))
	do("ask", say("Build the sales report"), press("Fill in"))
	do("fill", chromedp.SendKeys("#field-0", "March 2026"), press("Continue"), chromedp.WaitNotPresent("//dialog"))
	do("confirm", press("Run"), see("In 2026-03,"), chromedp.WaitVisible("a.file"))

	do("ask again", press("+ New thread"), say("Restart the checkout service"), see("Approval needed"))
	do("approve one's own", press("Approve"), see("your own request"))
	do("approve", press("Switch to Ben"), press("Approve"), see("Approved by Ben"))
	do("report", see("The checkout service was restarted"), chromedp.WaitNotPresent(`//button[. = "Approve"]`))
}
