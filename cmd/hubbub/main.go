// Command hubbub is a chat-ops bot for Slack and Microsoft Teams.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/alecthomas/kong"

	"hubbub/cmd/hubbub/app"
	"hubbub/hub/yamlfile"
)

type globals struct {
	Config string `help:"The config file." default:"hubbub.yaml" placeholder:"FILE"`
}

type commands struct {
	globals
	Demo     demoCommand     `cmd:"" help:"Try hubbub in a local web chat. Needs no account, key or file."`
	Init     initCommand     `cmd:"" help:"Write a commented hubbub.yaml and starter automations."`
	Check    checkCommand    `cmd:"" help:"Find every fault in the config and the automations."`
	Serve    serveCommand    `cmd:"" help:"Run the bot."`
	Explain  explainCommand  `cmd:"" help:"Show how a request is understood. Runs nothing."`
	Manifest manifestCommand `cmd:"" help:"Write the Slack app manifest or the Teams app package."`
	Version  versionCommand  `cmd:"" help:"Print the version."`
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal does not wait for steps to finish
	if len(os.Args) == 1 {
		os.Args = append(os.Args, "--help")
	}
	var cli commands
	command := kong.Parse(&cli, kong.Name("hubbub"), kong.Description("A chat-ops bot for Slack and Microsoft Teams."),
		kong.ShortUsageOnError(), kong.BindTo(ctx, (*context.Context)(nil)))
	if err := command.Run(cli.globals); err != nil {
		if _, located := errors.AsType[yamlfile.Faults](err); !located {
			fmt.Fprint(os.Stderr, "hubbub: ")
		}
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// load refuses a set-up with any fault: half a catalog would be a wrong one.
func (g globals) load() (app.Setup, error) {
	setup, faults := app.Load(g.Config, nil)
	return setup, faults.Err()
}

type versionCommand struct{}

func (versionCommand) Run() error {
	info, _ := debug.ReadBuildInfo() // every module build has it
	_, err := fmt.Println("hubbub", info.Main.Version)
	return err
}
