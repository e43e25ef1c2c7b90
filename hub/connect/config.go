package connect

import (
	"maps"
	"net/mail"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"hubbub/guardrails"
	"hubbub/hub/action"
	"hubbub/hub/connect/mcpclient"
	"hubbub/hub/connect/remote"
	"hubbub/hub/yamlfile"
)

// The types of connection.
const (
	typeMCP     = "mcp"
	typeOpenAPI = "openapi"
	typeSMTP    = "smtp"
	typeSearXNG = "searxng"
)

// Config is one entry of `connections`.
type Config struct {
	Type string      `yaml:"type"`
	URL  string      `yaml:"url"`
	Auth remote.Auth `yaml:"auth"`

	// An MCP server is reached at URL, or started with Command.
	Protocol string            `yaml:"protocol"`
	Command  []string          `yaml:"command"`
	Env      map[string]string `yaml:"env"`
	// Spec is the path or URL of an OpenAPI document.
	Spec string `yaml:"spec"`

	Tools []string               `yaml:"tools"`
	Risk  map[string]action.Risk `yaml:"risk"`

	// Publish makes each tool an automation, with the keys that follow.
	Publish   bool      `yaml:"publish"`
	Allow     []string  `yaml:"allow"`
	Owner     string    `yaml:"owner"`
	Workspace string    `yaml:"workspace"`
	Approval  *Approval `yaml:"approval"`

	Host     string           `yaml:"host"`
	Port     guardrails.Limit `yaml:"port"`
	From     string           `yaml:"from"`
	Username string           `yaml:"username"`
	Password string           `yaml:"password"`
	TLS      string           `yaml:"tls"`
}

// Approval says who approves a connection's published destructive tools.
type Approval struct {
	By      []string         `yaml:"by"      json:"by,omitempty"`
	Count   guardrails.Limit `yaml:"count"   json:"count,omitempty"`
	Channel string           `yaml:"channel" json:"channel,omitempty"`
}

func (c Config) kind() string { return strings.ToLower(c.Type) }

func (c Config) protocol() string {
	switch {
	case c.Protocol != "":
		return strings.ToLower(c.Protocol)
	case c.Command != nil:
		return mcpclient.Stdio
	}
	return mcpclient.Streamable
}

var (
	toolKeys = []string{"url", "auth", "tools", "risk", "publish", "allow", "owner", "workspace", "approval"}
	keysOf   = map[string][]string{
		typeMCP:     append([]string{"protocol", "command", "env"}, toolKeys...),
		typeOpenAPI: append([]string{"spec"}, toolKeys...),
		typeSMTP:    {"host", "port", "from", "username", "password", "tls"},
		typeSearXNG: {"url", "auth"},
	}
	protocols = []string{mcpclient.Streamable, mcpclient.SSE, mcpclient.PlainHTTP, mcpclient.Stdio}
	tlsModes  = []string{startTLS, implicitTLS, noTLS}
	reserved  = []string{"shell", "http", "wait", "chat", "email", "file", "ai", "automation", "web", "code", "git"}
	validName = regexp.MustCompile(`^[A-Za-z][\w-]{0,39}$`)
)

// Check records the faults of the `connections` section, which is at the given place.
func Check(configs map[string]Config, at yamlfile.Place) {
	seen := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(configs)) {
		at, folded := at.Key(name), strings.ToLower(name)
		switch {
		case !validName.MatchString(name):
			at.Faultf("%q cannot be a connection's name: start with a letter, and use up to 40 letters, digits, - and _", name)
		case slices.Contains(reserved, folded) && configs[name].hasTools():
			at.Faultf("%q is how the names of built-in actions start: choose another name for the connection", name)
		case seen[folded] != "":
			at.Faultf("%q and %q differ only in letter case: rename one", seen[folded], name)
		}
		seen[folded] = name
		configs[name].check(at)
	}
}

func (c Config) hasTools() bool { return c.kind() == typeMCP || c.kind() == typeOpenAPI }

func (c Config) check(at yamlfile.Place) {
	own, known := keysOf[c.kind()]
	if !known {
		at.Key("type").Faultf("a connection needs a type: mcp, openapi, smtp or searxng")
		return
	}
	for field := range reflect.TypeFor[Config]().Fields() {
		if key := field.Tag.Get("yaml"); key != "type" && at.Key(key).Written() && !slices.Contains(own, key) {
			at.Key(key).Faultf("%s is not for a connection of type %s, whose keys are %s", key, c.kind(), strings.Join(own, ", "))
		}
	}
	checkURL(c.URL, "url", at)
	if c.kind() != typeMCP && strings.ContainsAny(c.URL, "?#") {
		at.Key("url").Faultf("url is where paths are added, so it can have no query: for a key, use auth's apiKey and apiKeyQuery")
	}
	checkAuth(c.Auth, at.Key("auth"))
	c.checkTools(at)
	switch c.kind() {
	case typeMCP:
		c.checkMCP(at)
	case typeOpenAPI:
		require(c.Spec, "spec", "the path or URL of the OpenAPI document", at)
	case typeSMTP:
		c.checkSMTP(at)
	case typeSearXNG:
		require(c.URL, "url", "the address of the SearXNG server", at)
	}
}

func (c Config) checkMCP(at yamlfile.Place) {
	switch {
	case !slices.Contains(protocols, c.protocol()):
		at.Key("protocol").Faultf("unknown protocol %q: use streamable, sse, http or stdio", c.Protocol)
	case c.protocol() != mcpclient.Stdio && (c.Command != nil || c.Env != nil):
		at.Faultf("command and env are for `protocol: stdio`")
	case c.protocol() != mcpclient.Stdio:
		require(c.URL, "url", "the address of the MCP server; or give a command that starts one", at)
	case c.URL != "" || at.Key("auth").Written():
		at.Faultf("a server that is started with a command takes no url or auth: pass its credentials in env")
	case len(c.Command) == 0:
		at.Key("command").Faultf("command is required: the program and its arguments, as in [node, server.js]")
	case len(c.Command) == 1 && strings.Contains(c.Command[0], " "):
		at.Key("command").Warnf("command is read as one program's name: list its arguments apart, as in [node, server.js]")
	}
}

func (c Config) checkSMTP(at yamlfile.Place) {
	require(c.Host, "host", "the name of the mail server", at)
	require(c.From, "from", "the sender's address", at)
	if strings.Count(c.Host, ":") == 1 {
		at.Key("host").Faultf("host is the server's name alone: give the number as port")
	}
	if c.Port > 65535 {
		at.Key("port").Faultf("port must be 65535 at most")
	}
	if _, err := mail.ParseAddress(c.From); c.From != "" && err != nil {
		at.Key("from").Faultf("from must be an address, as in bot@example.com or Hubbub <bot@example.com>")
	}
	if (c.Username == "") != (c.Password == "") {
		at.Faultf("username and password go together")
	}
	if c.TLS != "" && !slices.Contains(tlsModes, strings.ToLower(c.TLS)) {
		at.Key("tls").Faultf("tls must be starttls, implicit (as on port 465) or none")
	}
}

func (c Config) checkTools(at yamlfile.Place) {
	if at.Key("tools").Written() && len(c.Tools) == 0 {
		at.Key("tools").Faultf("tools is empty: name the tools to offer, or leave it out for all")
	}
	for i, glob := range c.Tools {
		if !guardrails.ValidGlob(glob) {
			at.Key("tools").Index(i).Faultf(`%q is not a tool's name or a glob such as "get_*"`, glob)
		}
	}
	for glob, risk := range c.Risk {
		if !guardrails.ValidGlob(glob) || risk == "" && !at.Key("risk", glob).Faulty() {
			at.Key("risk", glob).Faultf(`risk maps a tool's name or a glob to read, write or destructive, as in {"get_*": read}`)
		}
	}
	for _, key := range []string{"allow", "owner", "workspace", "approval"} {
		if at.Key(key).Written() && !c.Publish && c.hasTools() {
			at.Key(key).Faultf("%s applies only to published tools: add `publish: true`, or use a policy", key)
		}
	}
	if at.Key("allow").Written() && len(c.Allow) == 0 {
		at.Key("allow").Faultf("allow is empty: name who may run the tools, or leave it out for every full member")
	}
	if c.Approval != nil && c.Approval.Channel != "" {
		if err := guardrails.CheckChannel(c.Approval.Channel); err != nil {
			at.Key("approval", "channel").Faultf("%v", err)
		}
	}
}

func require(value, key, what string, at yamlfile.Place) {
	if value == "" && !at.Key(key).Faulty() {
		at.Key(key).Faultf("%s is required: %s", key, what)
	}
}

func checkURL(address, key string, at yamlfile.Place) {
	if address != "" && !remote.IsURL(address) {
		at.Key(key).Faultf("%s must be an address that starts with https:// or http://", key)
	}
}
