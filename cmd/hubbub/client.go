package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"hubbub/cmd/hubbub/app"
	"hubbub/guardrails"
)

// remote is the flags of the commands that talk to a server.
type remote struct {
	URL   string `help:"The server. By default the config's listen address." env:"HUBBUB_URL"`
	Token string `help:"Your token, from the config's people." env:"HUBBUB_TOKEN"`
	JSON  bool   `name:"json" help:"Print JSON, one object a line."`
}

// client calls the REST API.
type client struct{ base, token string }

var errUnreachable = errors.New("no answer from hubbub")

func (r remote) connect(g globals) (client, error) {
	address := strings.TrimSpace(r.URL)
	if address == "" {
		host, port, err := net.SplitHostPort(app.PeekConfig(g.Config).Listen)
		if err != nil {
			return client{}, fmt.Errorf("%s does not say where hubbub listens: name the server with --url or HUBBUB_URL, or its config with --config", g.Config)
		}
		if host == "" || net.ParseIP(host).IsUnspecified() {
			host = "127.0.0.1"
		}
		address = "http://" + net.JoinHostPort(host, port)
	}
	base, err := url.Parse(address)
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
		return client{}, fmt.Errorf("%q is not a server's URL: write it as in https://hubbub.example.com or http://127.0.0.1:8080", address)
	}
	token := strings.TrimSpace(r.Token)
	if token == "" {
		return client{}, errors.New("the server needs to know who you are: set HUBBUB_TOKEN or --token to your token from the config's people")
	}
	return client{strings.TrimSuffix(strings.TrimRight(address, "/"), "/api/v2"), token}, nil
}

// A redirect would turn a POST into a GET, whose answer would pass for success.
var httpClient = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

// send returns the body of a successful answer of the wanted media type.
func (c client) send(ctx context.Context, method, path string, body []byte, want string) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, method, c.base+"/api/v2"+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+c.token)
	request.Header.Set("Content-Type", "application/json")
	response, err := httpClient.Do(request)
	if err != nil {
		return nil, fmt.Errorf("%w at %s (%w): start it with `hubbub serve`, or name another server with --url", errUnreachable, c.base, errors.Unwrap(err))
	}
	if response.StatusCode/100 == 2 && strings.HasPrefix(response.Header.Get("Content-Type"), want) {
		return response.Body, nil
	}
	defer response.Body.Close()
	var answer struct{ Error *guardrails.Error }
	switch {
	case json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(&answer) != nil || answer.Error == nil:
		return nil, fmt.Errorf("%w at %s, but %q from something else: check --url", errUnreachable, c.base, response.Status)
	case response.StatusCode == http.StatusUnauthorized:
		return nil, fmt.Errorf("%s does not know that token: use the `token` of someone in its config's people", c.base)
	}
	return nil, answer.Error
}

// received is a value, with the JSON that it came as for --json to pass on.
type received[T any] struct {
	value T
	raw   []byte
}

func (r *received[T]) UnmarshalJSON(text []byte) error {
	r.raw = bytes.Clone(text)
	return json.Unmarshal(text, &r.value)
}

func (r received[T]) printJSON() { fmt.Fprintf(stdout, "%s\n", r.raw) }

func (c client) call[T any](ctx context.Context, method, path string, body []byte) (answer received[T], err error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	text, err := c.send(ctx, method, path, body, "application/json")
	if err != nil {
		return answer, err
	}
	defer text.Close()
	if err := json.NewDecoder(text).Decode(&answer); err != nil {
		return answer, fmt.Errorf("%w at %s that can be read: %w", errUnreachable, c.base, err)
	}
	return answer, nil
}

// list shows visit the first limit items of a paged list, or with 0 all of them.
func (c client) list[T any](ctx context.Context, path string, query url.Values, limit uint, visit func(received[T])) error {
	const maxPage = 500
	type page struct {
		Items []received[T]
		Next  string
	}
	for seen := uint(0); limit == 0 || seen < limit; {
		query.Set("limit", strconv.Itoa(int(min(cmp.Or(limit, seen+maxPage)-seen, maxPage))))
		answer, err := c.call[page](ctx, http.MethodGet, path+"?"+query.Encode(), nil)
		for _, item := range answer.value.Items {
			visit(item)
			seen++
		}
		if err != nil || answer.value.Next == "" {
			return err
		}
		query.Set("cursor", answer.value.Next)
	}
	return nil
}
