// Command hubbub is a chat-ops bot for Slack and Microsoft Teams.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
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
	Schema   schemaCommand   `cmd:"" help:"Print a JSON Schema of the config or of an automation, for editors."`
	Start    runCommand      `cmd:"" name:"run" group:"server" help:"Start an automation, and follow it to its end."`
	Runs     runsCommand     `cmd:"" group:"server" help:"List runs, or show one."`
	Approve  approveCommand  `cmd:"" group:"server" help:"Show what a run waits for, and approve it."`
	Reject   rejectCommand   `cmd:"" group:"server" help:"Show what a run waits for, and reject it."`
	Audit    auditCommand    `cmd:"" group:"server" help:"Print the audit log, newest first."`
	Backup   backupCommand   `cmd:"" group:"server" help:"Copy the store to a file, whether or not hubbub is serving."`
	Migrate  migrateCommand  `cmd:"" group:"server" help:"Move the store from its file to PostgreSQL, while hubbub is stopped."`
	Version  versionCommand  `cmd:"" help:"Print the version."`
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal does not wait for steps to finish
	if len(os.Args) == 1 || os.Args[1] == "help" {
		os.Args = append(slices.Delete(os.Args, 1, min(2, len(os.Args))), "--help")
	}
	var cli commands
	command := kong.Parse(&cli, kong.Name("hubbub"), kong.Description("A chat-ops bot for Slack and Microsoft Teams."),
		kong.Groups{"server": "Operating a server:"}, kong.ShortUsageOnError(), kong.BindTo(ctx, (*context.Context)(nil)))
	if err := command.Run(cli.globals); err != nil {
		if _, located := errors.AsType[yamlfile.Faults](err); !located {
			fmt.Fprint(os.Stderr, "hubbub: ")
		}
		fmt.Fprintln(stderr, err)
		if exit, ok := errors.AsType[exitError](err); ok {
			os.Exit(exit.code)
		}
		os.Exit(1)
	}
}

// exitError ends the process with a code other than 1.
type exitError struct {
	error
	code int
}

// load refuses a set-up with any fault: half a catalog would be a wrong one.
func (g globals) load() (app.Setup, error) {
	setup, faults := app.Load(g.Config, nil)
	if setup.Config != nil {
		faults = setup.Shorten(faults)
	}
	return setup, faults.Err()
}

// version is stamped by a release build.
var version string

type versionCommand struct{}

func (versionCommand) Run() error {
	info, _ := debug.ReadBuildInfo() // every module build has it
	_, err := fmt.Println("hubbub", cmp.Or(version, info.Main.Version))
	return err
}
