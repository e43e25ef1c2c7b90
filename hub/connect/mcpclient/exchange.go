package mcpclient

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptrace"
	"regexp"
	"sync/atomic"

	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"

	"hubbub/guardrails"
	"hubbub/hub/builtin"
	"hubbub/hub/connect/remote"
)

// exchange is what became of a request. The library's errors tell neither the
// status nor whether the request went out.
type exchange struct {
	err    error
	sent   bool
	status int
}

// watch makes a request and observes it.
func (s *session) watch(ctx context.Context, request func(context.Context) error) exchange {
	if s.child != nil {
		before := s.child.written.Load()
		err := request(ctx)
		return exchange{err: err, sent: s.child.written.Load() != before}
	}
	var seen sighting
	err := request(context.WithValue(ctx, sightingKey{}, &seen))
	return exchange{err, seen.sent.Load(), int(seen.status.Load())}
}

// answered reports whether the error is the server's own, in JSON-RPC.
func (x exchange) answered() bool {
	_, broke := errors.AsType[*transport.Error](x.err)
	return x.sent && !broke
}

func (x exchange) hadNoEffect() bool { return !x.sent || x.status/100 == 4 }

// unknownSession matches the servers that answer 400 where the protocol says 404.
var unknownSession = regexp.MustCompile(`(?i)session|not initiali[sz]ed`)

func (x exchange) sessionLost() bool {
	return errors.Is(x.err, transport.ErrSessionTerminated) || errors.Is(x.err, transport.ErrTransportClosed) ||
		x.status == http.StatusNotFound || x.status == http.StatusBadRequest && unknownSession.MatchString(x.err.Error())
}

func (x exchange) failure(server string) error {
	if known, ok := guardrails.AsError(x.err); ok { // from the OAuth server
		return known
	}
	cause := remote.Cause(x.err)
	if wrapped, ok := errors.AsType[*transport.Error](cause); ok {
		cause = wrapped.Err
	}
	switch {
	case x.status >= 300:
		return guardrails.Errorf(builtin.ErrorType(x.status), "%s answered %d %s.\n%v", server, x.status, http.StatusText(x.status), cause)
	case !x.sent:
		return unreachable(server, cause)
	case !x.answered():
		return guardrails.Errorf(guardrails.OutcomeUnknown, "%s got the request, but its answer was lost (%v).", server, cause)
	case errors.Is(cause, mcp.ErrInvalidParams):
		return guardrails.Errorf(guardrails.Validation, "%s refused the request: %v.", server, cause)
	}
	return guardrails.Errorf(guardrails.UpstreamTool, "%s answered with an error: %v.", server, cause)
}

func unreachable(server string, cause error) error {
	return guardrails.Errorf(guardrails.UpstreamTool, "%s could not be reached: %v.", server, cause)
}

type sightingKey struct{}

// sighting follows the first HTTP request made with a context. Later ones only
// resume its stream or answer the server's pings.
type sighting struct {
	begun, sent atomic.Bool
	status      atomic.Int32
}

// witness signs requests and fills in their sightings.
type witness struct{ web *remote.Web }

func (w witness) RoundTrip(r *http.Request) (*http.Response, error) {
	r, err := w.web.Sign(r)
	if err != nil {
		return nil, err
	}
	seen, _ := r.Context().Value(sightingKey{}).(*sighting)
	if redirected := r.Response != nil; seen == nil || seen.begun.Swap(true) && !redirected {
		return w.web.Client.Transport.RoundTrip(r)
	}
	seen.status.Store(0)
	trace := &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { seen.sent.Store(true) }}
	response, err := w.web.Client.Transport.RoundTrip(r.WithContext(httptrace.WithClientTrace(r.Context(), trace)))
	if err == nil {
		seen.status.Store(int32(response.StatusCode))
	}
	return response, err
}
