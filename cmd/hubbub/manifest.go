package main

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"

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
	config := app.PeekConfig(g.Config) // the manifest comes before the tokens do
	if c.Platform == "slack" {
		return c.writeSlack(config)
	}
	appID := cmp.Or(c.AppID, cmp.Or(config.Teams, &teams.Config{}).AppID)
	if appID == "" || strings.Contains(appID, "${") {
		return errors.New("the package needs the bot's app id: set teams.appId in the config, or pass --app-id")
	}
	archive, err := teams.Package(appID, cmp.Or(c.URL, config.PublicURL))
	if err != nil {
		return err
	}
	return write(cmp.Or(c.Output, "hubbub-teams.zip"), archive)
}

func (c manifestCommand) writeSlack(config *app.Config) error {
	address := c.URL
	if overHTTP := config.Slack != nil && config.Slack.SigningSecret != "" && config.Slack.AppToken == ""; overHTTP || address != "" {
		address = cmp.Or(address, config.PublicURL)
		if u, err := url.Parse(address); err != nil || u.Host == "" {
			return errors.New("over HTTP, Slack needs the bot's address, such as https://hubbub.example.com: set publicUrl in the config, or pass --url")
		}
	}
	return write(cmp.Or(c.Output, "-"), slack.Manifest(address))
}

func write(path string, content []byte) (err error) {
	if path == "-" {
		_, err = os.Stdout.Write(content)
	} else if err = os.WriteFile(path, content, 0o644); err == nil {
		fmt.Println("Wrote", path)
	}
	return err
}
