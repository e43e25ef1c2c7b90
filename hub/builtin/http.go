package builtin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"regexp"
	"strings"
	"sync/atomic"
	"time"

	"code.dny.dev/ssrf"
	"golang.org/x/net/html/charset"

	"hubbub/guardrails"
	"hubbub/hub/action"
	"hubbub/hub/data"
)

// web is the `http` action. Its guarded transport reaches only public addresses.
type web struct{ open, guarded http.RoundTripper }

// route picks a transport for each request of a call, since a redirect can lead anywhere.
type route struct {
	web
	call action.Call
}

func (r route) RoundTrip(request *http.Request) (*http.Response, error) {
	if r.call.OpenHost && !action.HostAllowed(r.call.List("allowHosts"), request.URL) {
		return r.guarded.RoundTrip(request)
	}
	return r.open.RoundTrip(request)
}

func newWeb(dial Dial) web {
	open := &net.Dialer{Timeout: 30 * time.Second}
	guarded := &net.Dialer{Timeout: 30 * time.Second, Control: ssrf.New(ssrf.WithAnyPort()).Safe}
	if dial != nil {
		return web{newTransport(dial, nil), newTransport(dial, nil)}
	}
	return web{newTransport(open.DialContext, http.ProxyFromEnvironment), newTransport(guarded.DialContext, nil)}
}

type proxyFunc = func(*http.Request) (*url.URL, error)

func newTransport(dial Dial, proxy proxyFunc) *http.Transport {
	return &http.Transport{
		DialContext: dial, Proxy: sendOnce(proxy), ForceAttemptHTTP2: true, MaxIdleConnsPerHost: 64,
		// A request sent just as the server drops an idle connection has an unknown
		// outcome, so let go before the commonest server time-out, 5 s.
		IdleConnTimeout: 4 * time.Second,
	}
}

// sentKey is the context key of a flag that says the request has gone out.
type sentKey struct{}

// sendOnce keeps net/http from repeating a GET whose reused connection broke,
// which is for the engine to decide. Proxy is the one hook that can refuse a try.
func sendOnce(proxy proxyFunc) proxyFunc {
	return func(r *http.Request) (*url.URL, error) {
		switch redirected := r.Response != nil; {
		case !redirected && r.Context().Value(sentKey{}).(*atomic.Bool).Load():
			return nil, errors.New("the connection broke")
		case proxy == nil:
			return nil, nil
		}
		return proxy(r)
	}
}

// checkRedirect follows only reads, since a redirected POST becomes a GET that
// succeeds without doing anything. No header goes to another origin.
func checkRedirect(next *http.Request, via []*http.Request) error {
	first := via[0]
	if first.Method != http.MethodGet && first.Method != http.MethodHead || len(via) > 5 {
		return http.ErrUseLastResponse
	}
	if next.URL.Host != first.URL.Host || next.URL.Scheme != first.URL.Scheme {
		clear(next.Header)
	}
	return nil
}

func (web) Describe() action.Description {
	return action.Description{
		Summary: "Makes an HTTP request.", Family: "http",
		Risk: func(with data.Object) action.Risk {
			method := strings.ToUpper(cmp.Or(data.Text(with["method"]), http.MethodGet))
			if (method == http.MethodGet || method == http.MethodHead) && with["json"] == nil && with["body"] == nil {
				return action.Read
			}
			return action.Destructive
		},
		Params: []action.Param{
			{Name: "method", Pinned: true, About: "GET by default, or POST if there is a body"},
			{Name: "url", Kind: action.URL, Required: true, Pinned: true, Target: true},
			{Name: "query", Kind: action.Object},
			{Name: "headers", Kind: action.Object, Pinned: true},
			{Name: "json", Kind: action.JSON},
			{Name: "body"},
			{Name: "okStatus", Kind: action.List},
			{Name: "allowHosts", Kind: action.List, Pinned: true, AuthorOnly: true},
		},
		Outputs: []string{"status", "headers", "body", "json", "truncated"},
		Gist:    "body",
		Check:   checkHTTP,
	}
}

func checkHTTP(with data.Object, written bool) error {
	address := strings.ToLower(data.Text(with["url"]))
	switch {
	case with["json"] != nil && with["body"] != nil:
		return errors.New("give json or body, not both")
	case written && strings.HasPrefix(address, "{{"):
	case !strings.HasPrefix(address, "http://") && !strings.HasPrefix(address, "https://"):
		return errors.New("url must start with https:// or http://")
	}
	return checkCodes(with, "okStatus")
}

func (w web) Run(ctx context.Context, call action.Call) (action.Result, error) {
	var sent atomic.Bool
	ctx = context.WithValue(ctx, sentKey{}, &sent)
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{WroteHeaders: func() { sent.Store(true) }})
	request, err := newRequest(ctx, call)
	if err != nil {
		return action.Result{}, guardrails.Errorf(guardrails.Validation, "The request could not be built: %v.", err)
	}
	client, host := http.Client{Transport: route{w, call}, CheckRedirect: checkRedirect}, request.URL.Hostname()

	var body capture
	response, err := client.Do(request)
	if err == nil {
		defer response.Body.Close()
		_, err = io.CopyBuffer(&body, asUTF8(response), make([]byte, 4<<10)) // the size of the transport's own
	}
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err // without the URL, whose query may hold a key
	}
	switch {
	case errors.Is(err, ssrf.ErrProhibitedIP):
		return action.Result{}, guardrails.Errorf(guardrails.Forbidden,
			"%s is or leads to a private address, and an input or a model chose it. To permit that, list the host in the step's allowHosts.", host)
	case err != nil && sent.Load():
		return action.Result{}, guardrails.Errorf(guardrails.OutcomeUnknown, "%s got the request, but its answer was lost (%v).", host, err)
	case err != nil:
		return action.Result{}, guardrails.Errorf(guardrails.UpstreamTool, "%s could not be reached: %v.", host, err)
	}

	headers := map[string]any{}
	for name, values := range response.Header {
		headers[strings.ToLower(name)] = strings.Join(values, ", ")
	}
	text, status := body.String(), response.StatusCode
	result := action.Result{Output: data.Object{
		"status": status, "headers": headers, "body": text, "json": asJSON(text), "truncated": body.truncated(),
	}}
	if !accepted(call, "okStatus", status, status/100 == 2) {
		return result, guardrails.Errorf(ErrorType(status), "%s answered %d %s.\n%s", host, status, http.StatusText(status), text)
	}
	return result, nil
}

// unescaped matches what authors write in a URL but HTTP cannot carry, such as é or a space.
var unescaped = regexp.MustCompile(`[^\w.~!$&'()*+,;=:@/?%\[\]-]`)

// asUTF8 decodes the body from the charset that the response names, if it names one.
func asUTF8(response *http.Response) io.Reader {
	_, params, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
	if decoded, err := charset.NewReaderLabel(params["charset"], response.Body); err == nil {
		return decoded
	}
	return response.Body
}

func newRequest(ctx context.Context, call action.Call) (*http.Request, error) {
	method, body := http.MethodGet, call.Text("body")
	if call.With["json"] != nil {
		body = data.JSON(call.With["json"])
	}
	if body != "" {
		method = http.MethodPost
	}
	method = strings.ToUpper(cmp.Or(call.Text("method"), method))
	request, err := http.NewRequestWithContext(ctx, method, call.Text("url"), strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	// With one such character left in the path, net/url would undo the escaping of its values.
	request.URL.RawPath = unescaped.ReplaceAllStringFunc(request.URL.RawPath, url.PathEscape)
	request.URL.RawQuery = unescaped.ReplaceAllStringFunc(request.URL.RawQuery, url.PathEscape)
	query := url.Values{}
	for name := range call.Object("query") {
		query[name] = action.Call{With: call.Object("query")}.List(name)
	}
	if extra := query.Encode(); extra != "" {
		request.URL.RawQuery = strings.TrimPrefix(request.URL.RawQuery+"&"+extra, "&")
	}
	request.Header.Set("User-Agent", "hubbub")
	if call.With["json"] != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	for name, value := range call.Object("headers") {
		if strings.ContainsAny(data.Text(value), "\r\n\x00") {
			return nil, fmt.Errorf("the value of the header %s has a line break in it", name)
		}
		request.Header.Set(name, data.Text(value))
	}
	request.Host = cmp.Or(request.Header.Get("Host"), request.Host)
	return request, nil
}

// ErrorType classifies a status that is no success.
func ErrorType(status int) guardrails.ErrorType {
	switch {
	case status >= 500, status == http.StatusRequestTimeout, status == http.StatusTooManyRequests:
		return guardrails.UpstreamTool
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return guardrails.Forbidden
	case status == http.StatusNotFound, status == http.StatusGone:
		return guardrails.NotFound
	case status == http.StatusConflict:
		return guardrails.Conflict
	case status >= 400:
		return guardrails.Validation
	}
	return guardrails.Configuration
}
