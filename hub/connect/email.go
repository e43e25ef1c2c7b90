package connect

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	netmail "net/mail"
	"slices"
	"strings"

	"github.com/wneessen/go-mail"

	"hubbub/guardrails"
	"hubbub/hub/action"
	"hubbub/hub/data"
	"hubbub/hub/yamlfile"
)

const (
	maxRecipients = 100 // what every server must take
	maxSubject    = 900
	maxAttached   = 8 << 20
)

// email is `email.send`, over the SMTP connections by name.
type email map[string]mailer

func (e email) Describe() action.Description {
	return action.Description{
		Summary: "Sends a plain-text email.",
		Family:  "email",
		Params: []action.Param{
			{Name: "connection", Pinned: true, AuthorOnly: true},
			{Name: "to", Kind: action.List, Required: true, Target: true, About: "The recipients' addresses"},
			{Name: "cc", Kind: action.List, Target: true, About: "Addresses that get a copy"},
			{Name: "subject", Required: true, About: "The subject line"},
			{Name: "body", About: "The message, as plain text"},
			{Name: "files", Kind: action.List, Pinned: true, About: "Paths of files in the run's folder to attach"},
		},
		Risk:    action.Destructive.Always,
		Scratch: true,
		Outputs: []string{"messageId"},
		Check:   e.check,
	}
}

func (e email) check(with data.Object, written bool) error {
	call := action.Call{With: with}
	filled := func(name string) bool { return !written || !strings.Contains(call.Text(name), "{{") }
	if _, err := e.mailer(call.Text("connection")); err != nil && filled("connection") {
		return err
	}
	for _, field := range []string{"to", "cc"} {
		if _, err := recipients(call, field); err != nil && filled(field) {
			return err
		}
	}
	return nil
}

func (e email) mailer(connection string) (mailer, error) {
	names := slices.Sorted(maps.Keys(e))
	for _, name := range names {
		if strings.EqualFold(name, connection) || connection == "" && len(names) == 1 {
			return e[name], nil
		}
	}
	switch {
	case len(names) == 0:
		return mailer{}, errors.New("email.send needs a connection with `type: smtp` in the config")
	case connection == "":
		return mailer{}, fmt.Errorf("connection must say which mail server to use: %s", strings.Join(names, " or "))
	}
	return mailer{}, fmt.Errorf("no smtp connection is called %q: %s", connection, yamlfile.Suggest(connection, names))
}

func recipients(call action.Call, field string) (all []*netmail.Address, err error) {
	for _, text := range call.List(field) {
		if text = strings.TrimSpace(strings.ReplaceAll(text, "\u00a0", " ")); text == "" {
			continue
		}
		addresses, err := netmail.ParseAddressList(text)
		if err != nil || strings.ContainsAny(text, "\r\n") {
			return nil, fmt.Errorf("%s has %.80q, which is not an address such as dana@example.com, or several with commas between", field, text)
		}
		all = append(all, addresses...)
	}
	switch {
	case len(all) == 0 && field == "to":
		return nil, errors.New("to needs an address")
	case len(all) > maxRecipients:
		return nil, fmt.Errorf("%s may have %d addresses at most", field, maxRecipients)
	}
	return all, nil
}

func (e email) Run(ctx context.Context, call action.Call) (action.Result, error) {
	server, err := e.mailer(call.Text("connection"))
	if err != nil {
		return action.Result{}, guardrails.Errorf(guardrails.Configuration, "The email was not sent: %v.", err)
	}
	message, err := compose(server.From, call)
	if err != nil {
		return action.Result{}, guardrails.Errorf(guardrails.Validation, "The email was not sent: %s.", strings.TrimSuffix(err.Error(), "."))
	}
	if err := server.send(ctx, message); err != nil {
		return action.Result{}, err
	}
	return action.Result{Output: data.Object{"messageId": message.GetMessageID()}}, nil
}

func compose(from string, call action.Call) (*mail.Msg, error) {
	message := mail.NewMsg(mail.WithNoDefaultUserAgent())
	to, toErr := recipients(call, "to")
	cc, ccErr := recipients(call, "cc")
	if err := errors.Join(toErr, ccErr, message.From(from)); err != nil {
		return nil, err
	}
	message.ToMailAddress(to...)
	message.CcMailAddress(cc...)
	message.Subject(prose(call.Text("subject"), maxSubject))
	message.SetBodyString(mail.TypeTextPlain, call.Text("body"))

	files, err := call.Files("files", maxAttached)
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		message.AttachReadSeeker(prose(file.Name, maxTitle), bytes.NewReader(file.Content))
	}
	return message, nil
}
