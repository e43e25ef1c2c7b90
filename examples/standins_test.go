package examples_test

import (
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/emersion/go-smtp"

	"hubbub/testutil/harness"
)

// bearer is how the target records a call that carries a secret.
const bearer = " Bearer " + harness.Secret

var (
	serviceURL = regexp.MustCompile(`https://\w+\.example\.com`)
	secretName = regexp.MustCompile(`\b[A-Z]+_(TOKEN|KEY)\b`)
)

// operation is a bot with one file of operations/, and that folder's groups,
// connections and policies. Only addresses and secrets are the harness's own.
func operation(t *testing.T, id string) harness.Setup {
	automation := serviceURL.ReplaceAllString(readFile(t, "operations/automations/"+id+".yaml"), "http://target.test")
	_, config, _ := strings.Cut(readFile(t, "operations/hubbub.yaml"), "\ngroups:")
	return harness.Setup{
		Automations: map[string]string{id: secretName.ReplaceAllString(automation, "KEY")},
		Config:      "groups:" + strings.Replace(config, "smtp.example.com, tls: starttls", "mail.test, tls: none", 1),
	}
}

func operate(t *testing.T, id string, test func(*testing.T, *harness.Chat)) {
	harness.Run(t, operation(t, id), test, harness.Slack)
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	must(t, err)
	return string(text)
}

// program stands in for a command on PATH, and records how it is called.
type program struct {
	t   *testing.T
	log string
}

func standIn(t *testing.T, name, script string) program {
	path := filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(path, []byte("#!/bin/sh\necho \"$*\" >>\"$0.log\"\n"+script), 0o700))
	must(t, os.WriteFile(path+".log", nil, 0o600))
	t.Setenv("PATH", filepath.Dir(path)+":"+os.Getenv("PATH"))
	return program{t, path + ".log"}
}

// wantCalls checks all the calls since the last check. Each holds one of the parts, in turn.
func (p program) wantCalls(parts ...string) {
	p.t.Helper()
	calls := slices.Collect(strings.Lines(readFile(p.t, p.log)))
	if !slices.EqualFunc(calls, parts, strings.Contains) {
		p.t.Errorf("the program got %q, want %q", calls, parts)
	}
	must(p.t, os.Truncate(p.log, 0))
}

// mailbox is a mail server's session, which takes every message.
type mailbox chan string

func serveMail(t *testing.T, c *harness.Chat) mailbox {
	box := make(mailbox, 10)
	server := smtp.NewServer(smtp.BackendFunc(func(*smtp.Conn) (smtp.Session, error) { return box, nil }))
	listener := c.Network.Listen("mail.test:587")
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { _ = listener.Close() })
	return box
}

func (mailbox) Mail(string, *smtp.MailOptions) error { return nil }
func (mailbox) Rcpt(string, *smtp.RcptOptions) error { return nil }
func (mailbox) Reset()                               {}
func (mailbox) Logout() error                        { return nil }

func (m mailbox) Data(r io.Reader) error {
	message, err := io.ReadAll(r)
	m <- string(message)
	return err
}
