package remote

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net"
	"net/http"
	"net/url"
	"time"

	"hubbub/hub/action"
	"hubbub/hub/builtin"
	"hubbub/hub/data"
	"hubbub/store"
)

// Web is one connection's way to its server.
type Web struct {
	*Credentials
	// Client adds no credentials, and follows no redirect to another origin.
	Client *http.Client
	http   action.Action
}

// NewWeb opens nothing. A nil dial is the machine's network.
func NewWeb(auth Auth, dial builtin.Dial) *Web {
	// Without reuse, no request is lost on a connection that the server had
	// dropped, which would leave its outcome unknown.
	transport := &http.Transport{DialContext: OrMachine(dial), DisableKeepAlives: true, ForceAttemptHTTP2: true}
	if dial == nil {
		transport.Proxy = http.ProxyFromEnvironment
	}
	client := &http.Client{Transport: transport, CheckRedirect: func(next *http.Request, via []*http.Request) error {
		if first := via[0]; len(via) > 5 || next.Method != first.Method || !SameOrigin(next.URL, first.URL) {
			return http.ErrUseLastResponse
		}
		return nil
	}}
	return &Web{&Credentials{auth: auth, client: client}, client, builtin.Actions(dial)["http"]}
}

// OrMachine returns dial, or the machine's network if that is nil.
func OrMachine(dial builtin.Dial) builtin.Dial {
	if dial == nil {
		return (&net.Dialer{Timeout: 30 * time.Second}).DialContext
	}
	return dial
}

// Request is a call of the `http` action, before its credentials are added.
type Request struct {
	Method, URL, Body string
	Header            http.Header
	Key               KeyPlace
}

// Do gives the output and the errors of the `http` action.
func (w *Web) Do(ctx context.Context, r Request) (data.Object, error) {
	output, err := w.send(ctx, r)
	if output["status"] == http.StatusUnauthorized && w.Renew() {
		return w.send(ctx, r)
	}
	return output, err
}

func (w *Web) send(ctx context.Context, r Request) (data.Object, error) {
	own, key, err := w.For(ctx, r.Key)
	if err = cmp.Or(err, store.LeaseOf(ctx).Err()); err != nil { // the node may have stalled while it fetched a token
		return nil, err
	}
	headers, query := map[string]any{}, map[string]any{}
	for _, header := range []http.Header{r.Header, own} {
		for name := range header {
			headers[name] = header.Get(name)
		}
	}
	for name := range key {
		query[name] = key.Get(name)
	}
	result, err := w.http.Run(ctx, action.Call{With: data.Object{"method": r.Method, "url": r.URL, "query": query, "headers": headers, "body": r.Body}})
	return result.Output, err
}

// Sign returns a copy of r with the credentials on it.
func (w *Web) Sign(r *http.Request) (*http.Request, error) {
	header, key, err := w.For(r.Context(), KeyPlace{})
	signed := r.Clone(r.Context())
	maps.Copy(signed.Header, header)
	if len(key) > 0 {
		query := signed.URL.Query()
		maps.Copy(query, key)
		signed.URL.RawQuery = query.Encode()
	}
	return signed, err
}

// SameOrigin reports whether credentials meant for one URL may go to the other.
func SameOrigin(a, b *url.URL) bool { return a.Scheme == b.Scheme && a.Host == b.Host }

// Cause returns err without the URL that net/http puts in it, which may hold a key.
func Cause(err error) error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		return wrapped.Err
	}
	return err
}

// IsURL reports whether address is an absolute http or https URL.
func IsURL(address string) bool {
	parsed, err := url.Parse(address)
	return err == nil && parsed.Host != "" && (parsed.Scheme == "http" || parsed.Scheme == "https")
}
