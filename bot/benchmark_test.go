package bot_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"hubbub/testutil/fakeslack"
	"hubbub/testutil/faketeams"
	"hubbub/testutil/harness"
)

// Each desk is a person with a channel of their own. There are enough to stay under Teams' send limits.
const (
	desks       = 400
	tasksAtOnce = 16
	// messagesPerTask lets a task skip the messages of those that ended before it began.
	messagesPerTask = 2
)

// A workload sets a platform up for a bot at botURL. A task is a request, its card, Ben's approval and the report.
type workload func(b *testing.B, botURL string, client *http.Client) (config string, task func(ctx context.Context, desk string) error)

// BenchmarkTask runs the built binary in a process of its own, so that cpu-ms/task is the bot's alone,
// less what it takes to start and stop. ns/op includes the fakes. Run it with -benchtime 1200x.
func BenchmarkTask(b *testing.B) {
	binary := filepath.Join(b.TempDir(), "hubbub")
	if output, err := exec.CommandContext(b.Context(), "go", "build", "-o", binary, "hubbub/cmd/hubbub").CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, output)
	}
	b.Run("slack-http", func(b *testing.B) { measureTasks(b, binary, slackTasks(true)) })
	b.Run("slack-socket", func(b *testing.B) { measureTasks(b, binary, slackTasks(false)) })
	b.Run("teams", func(b *testing.B) { measureTasks(b, binary, teamsTasks) })
	b.Run("rest", func(b *testing.B) { measureTasks(b, binary, restTasks) })
}

func measureTasks(b *testing.B, binary string, load workload) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	mustWork(b, err)
	address, dir := listener.Addr().String(), b.TempDir()
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 2 * tasksAtOnce}}
	config, task := load(b, "http://"+address, client)
	config += "\nlisten: " + address + "\ngroups: {admins: [ben]}\npolicies: {default: {maxRunsPerHour: 1000000}}\n" +
		"people:\n  ana: {token: ana-token}\n  ben: {email: ben@example.com, token: ben-token}\n"
	target := serveOnLoopback(b, harness.Answer(http.StatusOK, `{"result": "ok"}`))
	mustWork(b, errors.Join(
		listener.Close(),
		os.WriteFile(filepath.Join(dir, "hubbub.yaml"), []byte(config), 0o600),
		os.Mkdir(filepath.Join(dir, "automations"), 0o700),
		os.WriteFile(filepath.Join(dir, "automations", "restart-web.yaml"), []byte(strings.NewReplacer("http://target.test", target, "dan", "ben").Replace(restart)), 0o600)))

	// cpuOf gives the bot's CPU time over one whole life.
	cpuOf := func(work func()) time.Duration {
		var log strings.Builder
		bot := exec.CommandContext(b.Context(), binary, "serve", "--config", filepath.Join(dir, "hubbub.yaml"))
		bot.Stderr = &log
		mustWork(b, bot.Start())
		err := eventually(b.Context(), func() bool { return callBot(b.Context(), client, "", "GET http://"+address+"/readyz", "", nil) == nil })
		if err == nil {
			work()
		}
		client.CloseIdleConnections()
		if err := errors.Join(err, bot.Process.Signal(os.Interrupt), bot.Wait()); err != nil || b.Failed() {
			b.Fatalf("%v; the bot's log:\n%s", err, &log)
		}
		return bot.ProcessState.UserTime() + bot.ProcessState.SystemTime()
	}
	idle := cpuOf(func() {})
	busy := cpuOf(func() {
		tasks, ctx := errgroup.WithContext(b.Context())
		tasks.SetLimit(tasksAtOnce)
		for i := 0; b.Loop(); i++ {
			tasks.Go(func() error { return task(ctx, deskName(i%desks)) })
		}
		if err := tasks.Wait(); err != nil {
			b.Error(err)
		}
	})
	b.ReportMetric((busy-idle).Seconds()*1000/float64(b.N), "cpu-ms/task")
}

func deskName(n int) string { return fmt.Sprint("desk", n) }

func mustWork(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func serveOnLoopback(b *testing.B, handler http.Handler) (url string) {
	server := httptest.NewServer(handler)
	b.Cleanup(server.Close)
	return server.URL
}

func wantNoViolations(b *testing.B, violations func() []string) {
	b.Cleanup(func() {
		if found := violations(); len(found) > 0 {
			b.Errorf("the fake objects: %q", found)
		}
	})
}

func eventually(ctx context.Context, done func() bool) error {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	for ctx.Err() == nil && !done() {
		time.Sleep(10 * time.Millisecond)
	}
	return ctx.Err()
}

// approveInChat sees a request through, until its report is there and its card has lost its buttons.
func approveInChat[M any](ctx context.Context, find func(text string) (M, bool), approve func(M) error) error {
	var card M
	await := func(text string) error {
		return eventually(ctx, func() (found bool) { card, found = find(text); return found })
	}
	if err := await("Approval needed"); err != nil {
		return fmt.Errorf("no card came: %w", err)
	}
	return errors.Join(approve(card), await("Restarted web-3."), await("Approved by Ben"))
}

func firstWhere[M any](messages []M, matches func(M) bool) (m M, found bool) {
	if i := slices.IndexFunc(messages, matches); i >= 0 {
		return messages[i], true
	}
	return m, false
}

func slackTasks(overHTTP bool) workload {
	return func(b *testing.B, botURL string, client *http.Client) (string, func(context.Context, string) error) {
		fake, ben := harness.NewSlack(), harness.SlackID("ben")
		url := serveOnLoopback(b, fake)
		b.Cleanup(fake.Close)
		wantNoViolations(b, fake.Violations)
		if fake.SetBaseURL(url); overHTTP {
			fake.DeliverTo(botURL+"/slack/events", client)
		}
		for n := range desks {
			desk := deskName(n)
			fake.AddUser(fakeslack.User{ID: harness.SlackID(desk), Name: desk, Email: desk + "@example.com", TZ: "UTC"})
			fake.AddChannel(fakeslack.Channel{ID: "C" + harness.SlackID(desk), Name: desk, Members: []string{harness.SlackID(desk), ben}})
		}
		var reported atomic.Int64
		return harness.SlackConfig(url, overHTTP), func(ctx context.Context, desk string) error {
			defer reported.Add(1)
			earlier := messagesPerTask * int(reported.Load())
			asked, err := fake.Say(harness.SlackID(desk), "C"+harness.SlackID(desk), "", "<@"+fakeslack.BotUserID+"> run restart-web host=web-3")
			if err != nil {
				return err
			}
			return approveInChat(ctx, func(text string) (fakeslack.Message, bool) {
				return firstWhere(fake.MessagesFrom(earlier), func(m fakeslack.Message) bool { return m.ThreadTS == asked.TS && strings.Contains(m.Text, text) })
			}, func(card fakeslack.Message) error { return fake.Click(ben, card, "Approve") })
		}
	}
}

func teamsTasks(b *testing.B, botURL string, client *http.Client) (string, func(context.Context, string) error) {
	fake, ben := harness.NewTeams(), harness.TeamsID("ben")
	fake.SetBaseURL(serveOnLoopback(b, fake))
	fake.DeliverTo(botURL+"/teams/messages", client)
	wantNoViolations(b, fake.Violations)
	channel := func(desk string) string { return "19:" + desk + "@thread.tacv2" }
	for n := range desks {
		desk := deskName(n)
		fake.AddUser(faketeams.User{ID: harness.TeamsID(desk), Name: desk, Email: desk + "@example.com", TZ: "UTC"})
		fake.AddChannel(faketeams.Channel{ID: channel(desk), Name: desk, Members: []string{harness.TeamsID(desk), ben}})
	}
	var reported atomic.Int64
	return harness.TeamsConfig(fake), func(ctx context.Context, desk string) error {
		defer reported.Add(1)
		earlier := messagesPerTask * int(reported.Load())
		asked, err := fake.Say(harness.TeamsID(desk), channel(desk), "", faketeams.Mention+" run restart-web host=web-3")
		if err != nil {
			return err
		}
		return approveInChat(ctx, func(text string) (faketeams.Message, bool) {
			return firstWhere(fake.MessagesFrom(earlier), func(m faketeams.Message) bool { return m.ThreadID == asked.ID && strings.Contains(m.Text, text) })
		}, func(card faketeams.Message) error { return fake.Click(ben, card, "Approve") })
	}
}

// restTasks reads the run until it has completed, and those reads count towards the bot's CPU.
func restTasks(_ *testing.B, botURL string, client *http.Client) (string, func(context.Context, string) error) {
	api := botURL + "/api/v2"
	return "", func(ctx context.Context, _ string) error {
		var run struct {
			harness.RunRef
			Status string
		}
		err := callBot(ctx, client, "ana", "POST "+api+"/runs", `{"automation": "restart-web", "inputs": {"host": "web-3"}}`, &run)
		if err == nil {
			err = callBot(ctx, client, "ben", "POST "+api+run.ApprovalPath(), `{"decision": "approve"}`, &run)
		}
		for err == nil && run.Status != "completed" {
			if time.Sleep(20 * time.Millisecond); run.Status == "failed" {
				return errors.New("the run failed")
			}
			err = callBot(ctx, client, "ana", "GET "+api+run.Path(), "", &run)
		}
		return err
	}
}

func callBot(ctx context.Context, client *http.Client, person, call, body string, reply any) error {
	method, url, _ := strings.Cut(call, " ")
	request, err := http.NewRequestWithContext(ctx, method, url, strings.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+person+"-token")
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	switch {
	case response.StatusCode/100 != 2:
		return fmt.Errorf("%s: %s %s", call, response.Status, text)
	case err != nil || reply == nil:
		return err
	}
	return json.Unmarshal(text, reply)
}
