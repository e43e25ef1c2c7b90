package main

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"testing/fstest"
	"time"

	"hubbub/testutil/fakeslack"
	"hubbub/testutil/harness"
)

// The step notes each start in "ran", and holds on while there is a file "hold".
const restartWeb = `
name: Restart Web
inputs: [{name: host}]
steps:
  - id: restart
    action: shell
    with: {run: 'echo "$HOST" >> ../ran; while [ -e ../hold ]; do sleep 0.05; done', env: {HOST: "{{ inputs.host }}"}}
report: Restarted {{ inputs.host }}.
`

// site is a folder from which hubbub serves a fake Slack on loopback, in real time.
type site struct {
	*fakeslack.Slack
	t        *testing.T
	dir      string
	overHTTP bool
}

func inBothModes(t *testing.T, test func(*testing.T, *site)) {
	for mode, overHTTP := range map[string]bool{"socket": false, "http": true} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			s := &site{Slack: harness.NewSlack(), t: t, dir: t.TempDir(), overHTTP: overHTTP}
			server := httptest.NewServer(s.Slack)
			t.Cleanup(server.Close)
			t.Cleanup(s.Close)
			config := "listen: 127.0.0.1:0\ngroups: {admins: [ben@example.com]}\n" + harness.SlackConfig(server.URL, overHTTP)
			must(t, os.CopyFS(s.dir, fstest.MapFS{"hubbub.yaml": {Data: []byte(config)}, "automations/restart-web.yaml": {Data: []byte(restartWeb)}}))
			test(t, s)
			if faults := s.Violations(); len(faults) > 0 {
				t.Errorf("Slack objects: %q", faults)
			}
		})
	}
}

func serveIn(t *testing.T, dir string) *process {
	p := start(t, dir, "serve")
	eventually(t, "readiness", func() bool {
		response, err := http.Get(p.url + "/readyz")
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
	})
	return p
}

func (s *site) serve() *process {
	eventually(s.t, "Slack to miss the old socket", func() bool { return s.Sockets() == 0 })
	p := serveIn(s.t, s.dir)
	if s.overHTTP {
		s.DeliverTo(p.url+"/slack/events", nil)
	}
	return p
}

// await returns the first message with this text, for one user or with "" for all.
func (s *site) await(user, text string) (found fakeslack.Message) {
	s.t.Helper()
	eventually(s.t, text, func() bool {
		return slices.ContainsFunc(s.Messages(), func(m fakeslack.Message) bool {
			found = m
			return m.EphemeralTo == user && strings.Contains(m.Text, text)
		})
	})
	return found
}

func (s *site) ask() (thread string, card fakeslack.Message) {
	m, err := s.Say("UANA", harness.SlackChannel, "", "<@"+fakeslack.BotUserID+"> run restart-web host=web-3")
	must(s.t, err)
	return m.TS, s.await("", "Approval needed")
}

func (s *site) ran() string {
	text, _ := os.ReadFile(filepath.Join(s.dir, "ran")) // absent until the step starts
	return string(text)
}

// wantOnce checks that the step ran once, and that the thread has one card and one report.
func (s *site) wantOnce(thread string) {
	s.t.Helper()
	cards, reports := 0, 0
	for _, m := range s.Messages() {
		if strings.Contains(m.Text, "Approval needed") || strings.Contains(m.Text, "Approved by Ben") {
			cards++
		}
		if reports += strings.Count(m.Text, "Restarted web-3."); m.ThreadTS != thread {
			s.t.Errorf("%q is outside the thread", m.Text)
		}
	}
	if cards != 1 || reports != 1 || s.ran() != "web-3\n" {
		s.t.Errorf("got %d cards, %d reports and the runs %q, want one of each", cards, reports, s.ran())
	}
}

func TestAnApprovalSurvivesSIGKILL(t *testing.T) {
	inBothModes(t, func(t *testing.T, s *site) {
		bot := s.serve()
		thread, card := s.ask()
		for user, refusal := range map[string]string{"UANA": "your own request", "UDAN": "not an approver"} {
			must(t, s.Click(user, card, "Approve"))
			s.await(user, refusal)
		}
		bot.kill()
		if bot = s.serve(); s.ran() != "" {
			t.Fatal("the step ran without approval")
		}

		must(t, s.Click("UBEN", card, "Approve"))
		must(t, s.Click("UBEN", card, "Approve"))
		s.await("UBEN", "already approved by Ben")
		s.await("", "Restarted web-3.")
		if closed := s.await("", "Approved by Ben"); closed.TS != card.TS || len(closed.Buttons) > 0 {
			t.Errorf("the card is now %+v", closed)
		}
		must(t, bot.Process.Signal(syscall.SIGTERM))
		must(t, bot.Wait())
		s.wantOnce(thread)
	})
}

func TestSIGTERMLetsAStepFinishAndReport(t *testing.T) {
	inBothModes(t, func(t *testing.T, s *site) {
		hold := filepath.Join(s.dir, "hold")
		must(t, os.WriteFile(hold, nil, 0o600))
		bot := s.serve()
		thread, card := s.ask()
		// The card's edit is still under way when the step ends, and the report is behind it.
		s.Delay("chat.update", time.Second)
		must(t, s.Click("UBEN", card, "Approve"))
		eventually(t, "the step", func() bool { return s.ran() != "" })

		must(t, bot.Process.Signal(syscall.SIGTERM))
		eventually(t, "the shutdown", func() bool { return strings.Contains(bot.output.String(), "stopping") })
		must(t, os.Remove(hold))
		must(t, bot.Wait())
		s.wantOnce(thread)
	})
}

func TestInitThenCheckThenServe(t *testing.T) {
	dir := t.TempDir()
	config := filepath.Join(dir, "hubbub.yaml")
	for _, command := range []string{"init", "check"} {
		if output, err := exec.Command("hubbub", command, "--config", config).CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", command, err, output)
		}
	}
	text, err := os.ReadFile(config)
	must(t, err)
	must(t, os.WriteFile(config, []byte(strings.Replace(string(text), ":8080", ":0", 1)), 0o600)) // any free port
	bot := serveIn(t, dir)
	must(t, bot.Process.Signal(os.Interrupt))
	must(t, bot.Wait())
}
