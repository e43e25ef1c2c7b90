package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"

	"hubbub/bot/web"
	"hubbub/examples"
)

type demoCommand struct {
	Port int `help:"The port on 127.0.0.1. By default 8080, or any that is free."`
}

const demoConfig = `
timezone: Local
groups:
  admins: ["web:ben"]
`

func (d demoCommand) Run(ctx context.Context) error {
	dir, err := os.MkdirTemp("", "hubbub-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	config := filepath.Join(dir, "hubbub.yaml")
	if err := errors.Join(os.CopyFS(dir, examples.Automations), os.WriteFile(config, []byte(demoConfig), 0o600)); err != nil {
		return err
	}
	setup, err := globals{config}.load()
	if err != nil {
		return err
	}
	listener, err := d.listen()
	if err != nil {
		return err
	}
	fmt.Printf("The demo is at http://%s\nIts examples work in %s, which goes when you press Ctrl-C.\n", listener.Addr(), dir)
	users := []web.User{{ID: "ana", Name: "Ana", Role: "requester"}, {ID: "ben", Name: "Ben", Role: "approver"}}
	return serve(ctx, setup, listener, web.New(users, examples.Requests), nil)
}

func (d demoCommand) listen() (net.Listener, error) {
	if d.Port == 0 {
		if listener, err := net.Listen("tcp", "127.0.0.1:8080"); err == nil {
			return listener, nil
		}
	}
	return net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(d.Port))
}
