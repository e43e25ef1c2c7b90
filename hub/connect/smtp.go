package connect

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/textproto"
	"strconv"
	"strings"
	"time"

	"github.com/wneessen/go-mail"

	"hubbub/guardrails"
	"hubbub/hub/builtin"
	"hubbub/store"
)

// The values of `tls`.
const (
	startTLS    = "starttls"
	implicitTLS = "implicit"
	noTLS       = "none"
)

const (
	submissionPort = 587
	implicitPort   = 465
	smtpLimit      = 2 * time.Minute
)

// mailer is an SMTP connection. It connects for each message.
type mailer struct {
	name string
	Config
	dial builtin.Dial
}

func (m mailer) security() string {
	switch {
	case m.TLS != "":
		return strings.ToLower(m.TLS)
	case m.Port == implicitPort:
		return implicitTLS
	case strings.EqualFold(m.Host, "localhost") || net.ParseIP(m.Host).IsLoopback():
		return noTLS
	}
	return startTLS
}

// send with no message only connects and signs in.
func (m mailer) send(ctx context.Context, messages ...*mail.Msg) error {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	client, err := mail.NewClient(m.Host, m.options(ctx)...)
	if err != nil {
		return guardrails.Errorf(guardrails.Configuration, "The connection %s cannot be used: %v.", m.name, err)
	}
	if err := client.DialWithContext(ctx); err != nil {
		return m.unopened(err)
	}
	defer client.Close()
	if err := store.LeaseOf(ctx).Err(); err != nil { // the node may have stalled while it dialled
		return err
	}
	err = client.Send(messages...)
	refusal, ok := errors.AsType[*mail.SendError](err)
	switch {
	case err == nil || ok && refusal.Reason == mail.ErrSMTPReset: // which follows delivery
		return nil
	case ok && refusal.ErrorCode() >= 500:
		return guardrails.Errorf(guardrails.Validation, "%s refused the email, and nobody got it: %v.", m.Host, err)
	case ok && refusal.ErrorCode() == 0 && refusal.Reason == mail.ErrSMTPDataClose:
		return guardrails.Errorf(guardrails.OutcomeUnknown, "%s got the email, but its answer was lost (%v).", m.Host, err)
	}
	return guardrails.Errorf(guardrails.UpstreamTool, "%s did not take the email: %v.", m.Host, err)
}

func (m mailer) unopened(err error) error {
	reply, replied := errors.AsType[*textproto.Error](err)
	_, broke := errors.AsType[net.Error](err)
	switch {
	case replied && reply.Code >= 500:
		return guardrails.Errorf(guardrails.Forbidden, "%s refused the connection %s: %v.", m.Host, m.name, err)
	case replied || broke || errors.Is(err, io.EOF):
		return guardrails.Errorf(guardrails.UpstreamTool, "%s could not be reached: %v.", m.Host, err)
	}
	return guardrails.Errorf(guardrails.Configuration, "%s cannot be used: %v. Check the port, tls and username of the connection %s.", m.Host, err, m.name)
}

// options gives a client whose connection is closed when ctx ends, which the library would not do.
func (m mailer) options(ctx context.Context) []mail.Option {
	security, policy, port := m.security(), mail.NoTLS, submissionPort
	signIn := mail.WithOpportunisticSMTPAuth(mail.SMTPAuthPlain, mail.SMTPAuthLogin)
	switch security {
	case startTLS:
		policy = mail.TLSMandatory
	case implicitTLS:
		port = implicitPort
	case noTLS:
		signIn = mail.WithOpportunisticSMTPAuth(mail.SMTPAuthPlainNoEnc, mail.SMTPAuthLoginNoEnc)
	}
	port = cmp.Or(int(m.Port), port)
	dial := func(dialing context.Context, network, _ string) (net.Conn, error) {
		conn, err := m.dial(dialing, network, net.JoinHostPort(m.Host, strconv.Itoa(port)))
		if err != nil {
			return nil, err
		}
		context.AfterFunc(ctx, func() { conn.Close() })
		if security == implicitTLS {
			return tls.Client(conn, &tls.Config{ServerName: m.Host}), nil
		}
		return conn, nil
	}
	options := []mail.Option{mail.WithTLSPolicy(policy), mail.WithTimeout(smtpLimit), mail.WithDialContextFunc(dial)}
	if m.Username != "" {
		options = append(options, signIn, mail.WithUsername(m.Username), mail.WithPassword(m.Password))
	}
	return options
}
