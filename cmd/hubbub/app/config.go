package app

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // a container may have no zone files

	"hubbub/agent/assistant"
	"hubbub/agent/llm/provider"
	"hubbub/bot/slack"
	"hubbub/bot/teams"
	"hubbub/guardrails"
	"hubbub/hub"
	"hubbub/hub/connect"
	"hubbub/hub/yamlfile"
)

// Config is hubbub.yaml. Each package owns the type of its own section.
type Config struct {
	Listen        string           `yaml:"listen"`
	PublicURL     string           `yaml:"publicUrl"`
	Store         string           `yaml:"store"`
	StoreKey      string           `yaml:"storeKey"`
	Automations   string           `yaml:"automations"`
	RetentionDays guardrails.Limit `yaml:"retentionDays"`
	Timezone      string           `yaml:"timezone"`
	Log           LogConfig        `yaml:"log"`
	MetricsToken  string           `yaml:"metricsToken"`

	Slack *slack.Config `yaml:"slack"`
	Teams *teams.Config `yaml:"teams"`
	hub.Config
	Connections map[string]connect.Config    `yaml:"connections"`
	Providers   map[string]provider.Config   `yaml:"providers"`
	Assistant   *assistant.Config            `yaml:"assistant"`
	Channels    map[string]assistant.Channel `yaml:"channels"`

	Zone *time.Location
	// Database is set if `store` is PostgreSQL's URL. Store is then the default file, which names the node's own folders.
	Database         string
	databasePassword string
	// mayLackAutomations is set if the folder is only the default one.
	mayLackAutomations bool
}

// LoadConfig reads the file at path. The config is nil if the file cannot be
// parsed, and otherwise as good as its faults allow.
func LoadConfig(path string) (*Config, yamlfile.Faults) { return loadConfig(path, expandEnv) }

// PeekConfig reads what it can of a config that may be absent or unfinished. A
// value that needs an unset variable stays as it is written.
func PeekConfig(path string) *Config {
	config, _ := loadConfig(path, func(text string) (string, error) {
		expanded, err := expandEnv(text)
		if err != nil {
			expanded = text
		}
		return expanded, nil
	})
	return cmp.Or(config, &Config{})
}

func loadConfig(path string, expand func(string) (string, error)) (*Config, yamlfile.Faults) {
	source, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		err = errors.New("there is no such file: `hubbub init` writes one, and --config names another")
	}
	if err != nil {
		return nil, yamlfile.Faults{{File: path, Message: err.Error()}}
	}
	c, file := &Config{}, yamlfile.File{Name: path, Expand: expand}
	if !file.Decode(source, c) {
		return nil, file.Faults
	}
	c.Listen, c.RetentionDays = cmp.Or(c.Listen, "127.0.0.1:8080"), cmp.Or(c.RetentionDays, 90)
	c.mayLackAutomations = c.Automations == ""
	c.check(file.Root())
	beside := func(name string) string {
		if filepath.IsAbs(name) {
			return name
		}
		return filepath.Join(filepath.Dir(path), name)
	}
	c.Store, c.Automations = beside(cmp.Or(c.Store, "data/hubbub.db")), beside(cmp.Or(c.Automations, "automations"))
	return c, file.Faults
}

var variable = regexp.MustCompile(`\$?\$\{[^{}]*\}`)

// expandEnv reads ${NAME} from the environment. $${NAME} stands for those very characters.
func expandEnv(text string) (string, error) {
	var unset []string
	text = variable.ReplaceAllStringFunc(text, func(reference string) string {
		if strings.HasPrefix(reference, "$$") {
			return reference[1:]
		}
		name := reference[2 : len(reference)-1]
		value, ok := os.LookupEnv(name)
		if !ok {
			unset = append(unset, name)
		}
		return strings.TrimRight(value, "\r\n") // as left by an env file with CRLF
	})
	if unset != nil {
		return "", fmt.Errorf("the environment variable %s is not set", strings.Join(unset, " and "))
	}
	return text, nil
}

func (c *Config) check(root yamlfile.Place) {
	_, port, _ := net.SplitHostPort(c.Listen) // empty if it is malformed
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		root.Key("listen").Faultf("listen must be a host and a port, such as 127.0.0.1:8080, or :8080 for every interface")
	}
	if u, err := url.Parse(c.PublicURL); c.PublicURL != "" && (err != nil || u.Host == "") {
		root.Key("publicUrl").Faultf("publicUrl must be a URL, such as https://hubbub.example.com")
	}
	c.checkStore(root)
	if c.RetentionDays < 2 || c.RetentionDays > 36500 {
		root.Key("retentionDays").Faultf("retentionDays must be from 2 to 36500, as Slack can deliver an event again a day later")
	}
	var err error
	if c.Zone, err = time.LoadLocation(c.Timezone); err != nil {
		root.Key("timezone").Faultf("%q is not a time zone: use a name such as Europe/Berlin or UTC, spelt as here", c.Timezone)
	}
	c.Log.check(root.Key("log"))
	if at := root.Key("metricsToken"); at.Written() && !at.Faulty() && len(c.MetricsToken) < 8 {
		at.Faultf("metricsToken needs 8 characters or more: `openssl rand -hex 16` makes one")
	}
	if c.Slack != nil {
		c.Slack.Check(root.Key("slack"))
	}
	if c.Teams != nil {
		c.Teams.Check(root.Key("teams"))
		if !strings.HasPrefix(c.PublicURL, "https://") {
			root.Key("teams").Warnf("Teams delivers only to HTTPS: set publicUrl to the https:// address at which it reaches hubbub")
		}
	}
	c.Check(root)
	c.checkAssistant(root)
	connect.Check(c.Connections, root.Key("connections"))
	for name, connection := range c.Connections {
		for _, person := range slices.Concat(connection.Allow, cmp.Or(connection.Approval, &connect.Approval{}).By) {
			if err := c.CheckName(person); err != nil {
				root.Key("connections", name).Faultf("%v", err)
			}
		}
	}
}

func (c *Config) checkAssistant(root yamlfile.Place) {
	for name, p := range c.Providers {
		if err := p.Validate(); err != nil {
			root.Key("providers", name).Faultf("%v", err)
		}
	}
	for name := range c.Channels {
		if err := guardrails.CheckChannel(name); err != nil {
			root.Key("channels", name).Faultf("%v", err)
		}
	}
	if c.Assistant == nil {
		return
	}
	if _, ok := c.Providers[c.Assistant.Provider]; !ok {
		root.Key("assistant", "provider").Faultf("providers has no entry %q: %s",
			c.Assistant.Provider, yamlfile.Suggest(c.Assistant.Provider, slices.Collect(maps.Keys(c.Providers))))
	}
	if c.Assistant.Model == "" && !root.Key("assistant", "model").Faulty() {
		root.Key("assistant").Faultf("assistant needs a model; leave the section out to work without one")
	}
}

// Shorten names the automations' files as the config leads to them. A fault that
// is found after loading knows only the absolute path.
func (c *Config) Shorten(faults yamlfile.Faults) yamlfile.Faults {
	folder, err := filepath.Abs(c.Automations)
	for i, fault := range faults {
		if name, inside := strings.CutPrefix(fault.File, folder+"/"); inside && err == nil {
			faults[i].File = filepath.Join(c.Automations, name)
		}
	}
	return faults
}

// Masker hides the config's secrets, and its own tokens.
func (c *Config) Masker() *guardrails.Masker {
	tokens := append(connect.Secrets(c.Connections), c.MetricsToken, c.StoreKey, c.databasePassword)
	for _, person := range c.People {
		tokens = append(tokens, person.Token, person.MCPToken)
	}
	for _, p := range c.Providers {
		tokens = append(tokens, p.APIKey)
	}
	if c.Slack != nil {
		tokens = append(tokens, c.Slack.BotToken, c.Slack.AppToken, c.Slack.SigningSecret)
	}
	if c.Teams != nil {
		tokens = append(tokens, c.Teams.AppPassword)
	}
	// A short one is a placeholder such as "ollama", and masking it would garble ordinary words.
	tokens = slices.DeleteFunc(tokens, func(token string) bool { return len(token) < 8 })
	return guardrails.NewMasker(slices.AppendSeq(tokens, maps.Values(c.Secrets))...)
}
