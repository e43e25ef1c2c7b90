package remote

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"hubbub/guardrails"
	"hubbub/hub/builtin"
)

// Auth is how a connection proves who it is.
type Auth struct {
	Token   string            `yaml:"token"`
	Headers map[string]string `yaml:"headers"`

	APIKey       string `yaml:"apiKey"`
	APIKeyHeader string `yaml:"apiKeyHeader"`
	APIKeyQuery  string `yaml:"apiKeyQuery"`

	ClientID     string   `yaml:"clientId"`
	ClientSecret string   `yaml:"clientSecret"`
	TokenURL     string   `yaml:"tokenUrl"`
	Scopes       []string `yaml:"scopes"`
	Audience     string   `yaml:"audience"`
}

// KeyPlace names the header, or else the query parameter, that carries an API key.
type KeyPlace struct{ Header, Query string }

// Credentials puts an Auth on requests, and keeps its OAuth token.
type Credentials struct {
	auth   Auth
	client *http.Client
	token  atomic.Pointer[oauth2.Token]
}

// For returns what to add to a request. The API key goes where the config says,
// or else in its usual place for this server, or else in X-API-Key.
func (c *Credentials) For(ctx context.Context, usual KeyPlace) (http.Header, url.Values, error) {
	header, query := http.Header{}, url.Values{}
	switch place, key := c.keyPlace(usual), strings.TrimSpace(c.auth.APIKey); {
	case key == "":
	case place.Query != "":
		query.Set(place.Query, key)
	default:
		header.Set(place.Header, key)
	}
	token, err := c.bearer(ctx)
	if token != "" {
		header.Set("Authorization", "Bearer "+token)
	}
	for name, value := range c.auth.Headers {
		header.Set(name, strings.TrimSpace(value))
	}
	return header, query, err
}

// Supplies reports whether For sets the named header or query parameter.
func (c *Credentials) Supplies(name string, usual KeyPlace) bool {
	for header := range c.auth.Headers {
		if strings.EqualFold(header, name) {
			return true
		}
	}
	place := c.keyPlace(usual)
	return c.auth.APIKey != "" && strings.EqualFold(name, cmp.Or(place.Query, place.Header))
}

func (c *Credentials) keyPlace(usual KeyPlace) KeyPlace {
	return cmp.Or(KeyPlace{c.auth.APIKeyHeader, c.auth.APIKeyQuery}, usual, KeyPlace{Header: "X-API-Key"})
}

func (c *Credentials) bearer(ctx context.Context) (string, error) {
	if c.auth.ClientID == "" {
		return strings.TrimPrefix(strings.TrimSpace(c.auth.Token), "Bearer "), nil
	}
	if token := c.token.Load(); token.Valid() {
		return token.AccessToken, nil
	}
	grant := clientcredentials.Config{ClientID: c.auth.ClientID, ClientSecret: c.auth.ClientSecret, TokenURL: c.auth.TokenURL, Scopes: c.auth.Scopes}
	if c.auth.Audience != "" {
		grant.EndpointParams = url.Values{"audience": {c.auth.Audience}}
	}
	token, err := grant.Token(context.WithValue(ctx, oauth2.HTTPClient, c.client))
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		kind := guardrails.Configuration
		if builtin.ErrorType(refusal.Response.StatusCode) == guardrails.UpstreamTool {
			kind = guardrails.UpstreamTool
		}
		return "", guardrails.Errorf(kind, "The OAuth server gave no token (%s). Check auth's clientId, clientSecret, tokenUrl and scopes.",
			cmp.Or(refusal.ErrorCode, refusal.Response.Status))
	}
	if err != nil {
		return "", guardrails.Errorf(guardrails.UpstreamTool, "The OAuth server could not be reached: %v.", Cause(err))
	}
	c.token.Store(token)
	return token.AccessToken, nil
}

// Renew forgets an OAuth token that a server has refused, and reports whether there was one.
func (c *Credentials) Renew() bool { return c.token.Swap(nil) != nil }

// Hide masks the OAuth token, which is in no config and so unknown to the hub's masker.
func (c *Credentials) Hide(text string) string {
	if token := c.token.Load(); token != nil {
		return strings.ReplaceAll(text, token.AccessToken, "[token]")
	}
	return text
}
