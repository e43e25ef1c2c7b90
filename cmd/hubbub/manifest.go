package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"hubbub/bot/slack"
	"hubbub/bot/teams"
	"hubbub/cmd/hubbub/app"
)

type manifestCommand struct {
	Platform string `arg:"" enum:"slack,teams" help:"slack or teams."`
	URL      string `name:"url" help:"The bot's public address. For Slack, it chooses HTTP over Socket Mode. By default the config's publicUrl."`
	AppID    string `name:"app-id" help:"For Teams: the bot's app id. By default the config's teams.appId."`
	Output   string `short:"o" placeholder:"FILE" help:"Where to write it, or - for standard output. By default that for Slack, and hubbub-teams.zip for Teams."`
}

func (c manifestCommand) Run(g globals) error {
	// The manifest comes before the tokens do, so a config may be absent or unfinished.
	config, _ := app.LoadConfig(g.Config)
	config = cmp.Or(config, &app.Config{})
	if c.Platform == "slack" {
		if config.Slack == nil || config.Slack.SigningSecret == "" || config.Slack.AppToken != "" {
			config.PublicURL = ""
		}
		return write(cmp.Or(c.Output, "-"), slack.Manifest(cmp.Or(c.URL, config.PublicURL)))
	}
	appID := cmp.Or(c.AppID, cmp.Or(config.Teams, &teams.Config{}).AppID)
	if appID == "" {
		return errors.New("the package needs the bot's app id: set teams.appId in the config, or pass --app-id")
	}
	archive, err := teams.Package(appID, cmp.Or(c.URL, config.PublicURL))
	if err != nil {
		return err
	}
	return write(cmp.Or(c.Output, "hubbub-teams.zip"), archive)
}

func write(path string, content []byte) (err error) {
	if path == "-" {
		_, err = os.Stdout.Write(content)
	} else if err = os.WriteFile(path, content, 0o644); err == nil {
		fmt.Println("Wrote", path)
	}
	return err
}
