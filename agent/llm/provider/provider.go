// Package provider makes a model from its entry in hubbub.yaml. The adapters
// only translate: whatever must hold for all of them is done here, once.
package provider

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"hubbub/agent/llm"
	"hubbub/agent/llm/anthropic"
	"hubbub/agent/llm/compatible"
	"hubbub/agent/llm/openai"
	"hubbub/guardrails"
)

// Config is one entry under providers.
type Config struct {
	Type    string `yaml:"type"`    // compatible, openai or anthropic
	BaseURL string `yaml:"baseUrl"` // required for compatible; the others default to their vendor
	APIKey  string `yaml:"apiKey"`  // optional for compatible
	Prices  Prices `yaml:"prices"`
}

// Prices are for a million tokens, in the currency of costBudget.
type Prices struct {
	Input  float64 `yaml:"input"`
	Output float64 `yaml:"output"`
}

// Cost is what the usage comes to.
func (p Prices) Cost(u llm.Usage) float64 {
	return (float64(u.Input)*p.Input + float64(u.Output)*p.Output) / 1e6
}

func (p Prices) fault() string {
	if p.Input >= 0 && p.Output >= 0 {
		return ""
	}
	return "prices must be zero or more, as in {input: 3, output: 15} for a million tokens."
}

// vendorURLs holds each type and its default base URL.
var vendorURLs = map[string]string{
	"compatible": "",
	"openai":     "https://api.openai.com/v1",
	"anthropic":  "https://api.anthropic.com",
}

// resolved forgives letter case and the white space of a pasted value, and fills in the default URL.
func (c Config) resolved() Config {
	c.Type = strings.ToLower(strings.TrimSpace(c.Type))
	c.BaseURL = strings.TrimRight(cmp.Or(strings.TrimSpace(c.BaseURL), vendorURLs[c.Type]), "/")
	c.APIKey = strings.TrimSpace(c.APIKey)
	return c
}

// Validate reports the entry's faults, all in one Configuration error.
func (c Config) Validate() error {
	c = c.resolved()
	if _, known := vendorURLs[c.Type]; !known {
		return guardrails.Errorf(guardrails.Configuration,
			"type is %q: use openai, anthropic, or compatible (Ollama, vLLM, Gemini, Azure, gateways).", c.Type)
	}
	if faults := strings.Join(strings.Fields(c.urlFault()+" "+c.keyFault()+" "+c.Prices.fault()), " "); faults != "" {
		return guardrails.Errorf(guardrails.Configuration, "%s", faults)
	}
	return nil
}

// urlFault does not quote the URL, which may hold a secret.
func (c Config) urlFault() string {
	u, err := url.Parse(c.BaseURL)
	switch {
	case err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https":
		return "baseUrl must be an http or https address, such as http://127.0.0.1:11434/v1."
	case c.Type == "openai" && u.Scheme != "https": // its SDK would refuse every call
		return "baseUrl must be https for type openai. For a server on plain http, use type compatible."
	case u.User != nil || strings.ContainsAny(c.BaseURL, "?#"):
		return "baseUrl must have no user, password, query or fragment: a key belongs in apiKey."
	}
	for _, endpoint := range []string{"/chat/completions", "/responses", "/messages"} {
		if strings.HasSuffix(u.Path, endpoint) {
			return "baseUrl must not name the endpoint: remove " + endpoint + " from its end."
		}
	}
	return ""
}

func (c Config) keyFault() string {
	switch {
	case c.APIKey == "" && c.Type != "compatible":
		return "apiKey is missing: set it, or use the type compatible for a server that needs no key."
	case strings.ContainsFunc(c.APIKey, func(r rune) bool { return r <= ' ' || r > '~' }):
		return "apiKey has a space, a line break or a character that is not ASCII: copy the key again."
	}
	return ""
}

// New returns the model that c describes, without contacting it. It is also
// an llm.Painter. It uses a copy of client that follows no redirects; nil means http.DefaultClient.
func New(c Config, client *http.Client) (llm.Model, error) {
	if err := c.Validate(); err != nil {
		return nil, err
	}
	c = c.resolved()
	m := &model{config: c, server: newServer(c, cmp.Or(client, http.DefaultClient))}
	switch c.Type {
	case "openai":
		m.adapter = openai.New(c.BaseURL, c.APIKey, m.server)
	case "anthropic":
		m.adapter = anthropic.New(c.BaseURL, c.APIKey, m.server)
	default:
		m.adapter = compatible.New(c.BaseURL, c.APIKey, m.server)
	}
	return m, nil
}

type model struct {
	config  Config
	adapter llm.Model
	server  *server
	// fixedTemperature holds the names of the models that have refused one.
	fixedTemperature sync.Map
}

func (m *model) Complete(ctx context.Context, r llm.Request) (llm.Reply, error) {
	reader := m.config.Type + " " + m.server.host + " " + strings.TrimSpace(r.Model)
	r, err := prepare(r, reader)
	if err != nil {
		return llm.Reply{}, err
	}
	if r, err = m.fit(r); err != nil {
		return llm.Reply{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, llm.MaxWait)
	defer cancel()
	reply, err := m.adapter.Complete(ctx, r)
	if r.Temperature != nil && r.Temperature.Option == "" && objectsTo(err, "temperature") {
		m.fixedTemperature.Store(r.Model, true)
		r.Temperature = nil
		reply, err = m.adapter.Complete(ctx, r)
	}
	if err != nil {
		return llm.Reply{}, blame(r, m.server.typed(ctx, err))
	}
	return settle(r, reply, reader), nil
}
