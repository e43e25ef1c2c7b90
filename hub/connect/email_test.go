package connect_test

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/mail"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"

	"hubbub/guardrails"
	"hubbub/hub/action"
	"hubbub/hub/data"
)

// letter is an SMTP session, and what it has received.
type letter struct {
	conn      *smtp.Conn
	inbox     chan<- letter
	user      string
	to        []string
	text      string
	encrypted bool
}

func (l *letter) Reset()                               {}
func (l *letter) Logout() error                        { return nil }
func (l *letter) Mail(string, *smtp.MailOptions) error { return nil }
func (l *letter) AuthMechanisms() []string             { return []string{sasl.Plain} }

func (l *letter) Auth(string) (sasl.Server, error) {
	return sasl.NewPlainServer(func(_, user, password string) error {
		if l.user = user; password != "hush-hush" {
			return smtp.ErrAuthFailed
		}
		return nil
	}), nil
}

func (l *letter) Rcpt(to string, _ *smtp.RcptOptions) error {
	if code := map[string]int{"nobody@example.com": 550, "busy@example.com": 451}[to]; code != 0 {
		return &smtp.SMTPError{Code: code, Message: "not this one"}
	}
	l.to = append(l.to, to)
	return nil
}

func (l *letter) Data(r io.Reader) error {
	text, err := io.ReadAll(r)
	l.text = string(text)
	_, l.encrypted = l.conn.TLSConnectionState()
	if l.inbox <- *l; l.to[0] == "drop@example.com" {
		return l.conn.Conn().Close()
	}
	return err
}

// postOffice runs a mail server that offers the given security. Every host name leads to it.
func postOffice(t *testing.T, offers, config string) (*rig, <-chan letter) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	inbox, secure := make(chan letter, 10), &tls.Config{Certificates: []tls.Certificate{certificate}}
	office := smtp.NewServer(smtp.BackendFunc(func(c *smtp.Conn) (smtp.Session, error) { return &letter{conn: c, inbox: inbox}, nil }))
	office.AllowInsecureAuth = true
	switch offers {
	case "starttls":
		office.TLSConfig = secure
	case "implicit":
		listener = tls.NewListener(listener, secure)
	}
	go func() { _ = office.Serve(listener) }()
	t.Cleanup(func() { listener.Close() })
	dial := func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, listener.Addr().String())
	}
	return openIn(t, t.TempDir(), dial, fmt.Sprintf("mail: {type: smtp, from: Hubbub <bot@example.com>, %s}", config)), inbox
}

func TestMailArrivesWithItsFilesAndNoHeaderOfAnInputsMaking(t *testing.T) {
	r, inbox := postOffice(t, "none", "host: 127.0.0.1")
	scratch := t.TempDir()
	if err := os.WriteFile(filepath.Join(scratch, "march.csv"), []byte("a,b"), 0o600); err != nil {
		t.Fatal(err)
	}
	result, err := r.find("email.send").Run(t.Context(), action.Call{Scratch: scratch, With: data.Object{
		"to": "Dana <dana@example.com>,\u00a0ben@example.com", "cc": []any{"cy@example.com"},
		"subject": "Sales\r\nBcc: eve@example.com", "body": "One\n.\nTwo", "files": filepath.Join(scratch, "march.csv"),
	}})
	if err != nil {
		t.Fatal(err)
	}
	got := <-inbox
	message, err := mail.ReadMessage(strings.NewReader(got.text))
	if err != nil {
		t.Fatal(err)
	}
	wantJSON(t, []any{got.to, message.Header["Subject"], message.Header["Bcc"], message.Header["Cc"], message.Header.Get("Message-Id") == result.Output["messageId"]},
		`[["dana@example.com","ben@example.com","cy@example.com"],["Sales Bcc: eve@example.com"],null,["<cy@example.com>"],true]`)
	for _, part := range []string{"One\r\n.\r\nTwo", `filename="march.csv"`, "YSxi"} {
		if !strings.Contains(got.text, part) {
			t.Errorf("there is no %q in %s", part, got.text)
		}
	}
}

func TestMailIsEncryptedUnlessItIsLocalOrTheConfigSaysOtherwise(t *testing.T) {
	const account = "username: bot, password: hush-hush, "
	note := data.Object{"to": "dana@example.com", "subject": "Hi"}
	for config, offers := range map[string]string{
		"host: example.com": "starttls", "host: example.com, port: 465": "implicit", "host: example.com, tls: none": "none", "host: localhost": "none",
	} {
		r, inbox := postOffice(t, offers, account+config)
		if err := r.Try(t.Context())[0].Err; err != nil || len(inbox) > 0 {
			t.Errorf("%s: the trial gave %v and sent %d", config, err, len(inbox))
		}
		r.must("email.send", note)
		if got := <-inbox; got.user != "bot" || got.encrypted != (offers != "none") {
			t.Errorf("%s: from %q, encrypted %t", config, got.user, got.encrypted)
		}
	}
	for _, c := range []struct {
		offers, config, want string
		kind                 guardrails.ErrorType
	}{
		{"none", account + "host: example.com", "STARTTLS", guardrails.Configuration},
		{"starttls", account + "host: mail.invalid", "certificate", guardrails.Configuration},
		{"starttls", "host: example.com, username: bot, password: wrong", "535", guardrails.Forbidden},
	} {
		r, inbox := postOffice(t, c.offers, c.config)
		_, err := r.call("email.send", note)
		if wantError(t, err, c.kind, c.want); len(inbox) > 0 {
			t.Errorf("%s: it was sent", c.config)
		}
	}
}

func TestMailThatFailsSaysWhetherItWent(t *testing.T) {
	r, inbox := postOffice(t, "none", "host: localhost")
	dir := t.TempDir()
	scratch := filepath.Join(dir, "run")
	if err := errors.Join(os.Mkdir(scratch, 0o700), os.WriteFile(dir+"/private", nil, 0o600), os.Symlink("../private", scratch+"/link")); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		with, want string
		kind       guardrails.ErrorType
		sent       int
	}{
		{`{"to": "a@example.com\r\nBcc: eve@example.com"}`, "not an address", guardrails.Validation, 0},
		{`{"to": []}`, "needs an address", guardrails.Validation, 0},
		{`{"to": "a@example.com", "files": ["../private"]}`, "cannot be read", guardrails.Validation, 0},
		{`{"to": "a@example.com", "files": ["link"]}`, "cannot be read", guardrails.Validation, 0},
		{`{"to": "a@example.com", "connection": "mial"}`, `"mail"`, guardrails.Configuration, 0},
		{`{"to": ["a@example.com", "nobody@example.com"]}`, "nobody got it", guardrails.Validation, 0},
		{`{"to": "busy@example.com"}`, "451", guardrails.UpstreamTool, 0},
		{`{"to": "drop@example.com"}`, "answer was lost", guardrails.OutcomeUnknown, 1},
	} {
		_, err := r.find("email.send").Run(t.Context(), action.Call{With: object(t, c.with), Scratch: scratch})
		if wantError(t, err, c.kind, c.want); len(inbox) != c.sent {
			t.Errorf("%s sent %d", c.with, len(inbox))
		}
	}
}
