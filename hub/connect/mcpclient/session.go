package mcpclient

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"

	"hubbub/guardrails"
)

const (
	handshakeLimit = time.Minute // npx may have to fetch the server first
	relistenPause  = 5 * time.Second
)

// session is one connection to a server, or one run of its process.
type session struct {
	*client.Client
	child    *child // nil over HTTP
	end      context.CancelFunc
	requests sync.WaitGroup
}

func (s *session) close() {
	_ = s.Close() // it is of no more use either way
	s.end()
	if s.child != nil {
		s.child.stop()
	}
}

// open makes a session that outlives ctx, which bounds only the handshake.
func (c *Client) open(ctx context.Context) (*session, error) {
	life, end := context.WithCancel(c.life)
	s := &session{end: end}
	wire, err := c.transport(s)
	if err != nil {
		end()
		return nil, guardrails.Errorf(guardrails.Configuration, "%s could not be started: %v.", c.Name, err)
	}
	s.Client = client.NewClient(wire)
	s.OnConnectionLost(func(error) { _ = s.Close() }) // or calls would wait for answers that cannot come
	s.OnNotification(func(n mcp.JSONRPCNotification) {
		if n.Method == mcp.MethodNotificationToolsListChanged || n.Method == mcp.MethodNotificationSubscriptionsAcknowledged {
			c.Changed()
		}
	})

	ctx, cancel := context.WithTimeout(ctx, handshakeLimit)
	defer cancel()
	spare := context.AfterFunc(ctx, end)
	x := s.handshake(life)
	if !spare() {
		x.err = errors.New("it did not answer in time")
	}
	if x.err != nil {
		s.close()
		if x.status == http.StatusUnauthorized {
			c.Web.Renew()
		}
		return nil, c.refusal(x, s.child)
	}
	return s, nil
}

// handshake offers `initialize` first, because some older servers crash on the
// request that replaced it.
func (s *session) handshake(ctx context.Context) exchange {
	if x := s.watch(ctx, s.Start); x.err != nil {
		return x
	}
	offer := func(version string) exchange {
		return s.watch(ctx, func(ctx context.Context) error {
			_, err := s.Initialize(ctx, mcp.InitializeRequest{Params: mcp.InitializeParams{
				ProtocolVersion: version, ClientInfo: mcp.Implementation{Name: "hubbub", Version: "1"},
			}})
			return err
		})
	}
	x := offer(mcp.LATEST_LEGACY_PROTOCOL_VERSION)
	if x.err != nil && (x.answered() || x.status == http.StatusBadRequest) {
		if modern := offer(mcp.LATEST_PROTOCOL_VERSION); modern.err == nil {
			go s.listen(ctx)
			return modern
		}
	}
	return x
}

// listen subscribes to changes, which the newer protocol does not send unasked.
func (s *session) listen(ctx context.Context) {
	for tools := s.GetServerCapabilities().Tools; tools != nil && tools.ListChanged; {
		_ = s.Listen(ctx, mcp.SubscriptionFilter{ToolsListChanged: true}) // however it ends, try again
		select {
		case <-ctx.Done():
			return
		case <-time.After(relistenPause):
		}
	}
}

func (c *Client) refusal(x exchange, child *child) error {
	switch {
	case child != nil:
		return guardrails.Errorf(guardrails.UpstreamTool, "%s did not start as an MCP server: %v.\n%s", c.Name, x.err, child.stderr.text)
	case x.status == http.StatusBadRequest, x.status == http.StatusNotFound, x.status == http.StatusMethodNotAllowed:
		return guardrails.Errorf(guardrails.Configuration, "%s answered %d %s. Check its url, and that its protocol is %s.",
			c.Name, x.status, http.StatusText(x.status), c.Protocol)
	}
	x.sent = false // a handshake changes nothing
	return x.failure(c.Name)
}

func (c *Client) transport(s *session) (_ transport.Interface, err error) {
	if c.Protocol == Stdio {
		if s.child, err = start(c.Config); err != nil {
			return nil, err
		}
		return transport.NewIO(&boundedLines{Reader: s.child.stdout}, s.child, nil), nil
	}
	quiet := slog.New(slog.DiscardHandler) // its messages hold URLs, and so keys
	web := &http.Client{Transport: witness{c.Web}, CheckRedirect: c.Web.Client.CheckRedirect}
	if c.Protocol == SSE {
		const neverFirst = 365 * 24 * time.Hour // the step's own time limit applies
		return transport.NewSSE(c.URL, transport.WithHTTPClient(web), transport.WithSSELogger(quiet), transport.WithResponseTimeout(neverFirst))
	}
	options := []transport.StreamableHTTPCOption{transport.WithHTTPBasicClient(web), transport.WithHTTPLogger(quiet)}
	if c.Protocol == Streamable {
		//nolint:staticcheck // deprecated with the older protocol, whose servers announce changes in no other way
		options = append(options, transport.WithContinuousListening(), transport.WithContinuousListeningBackoff(time.Second, time.Minute))
	}
	wire, err := transport.NewStreamableHTTP(c.URL, options...)
	return anyVersion{wire}, err
}

// anyVersion lets a transport that listens for changes speak the newer protocol too.
type anyVersion struct{ *transport.StreamableHTTP }

func (anyVersion) RequiresLegacyProtocol() bool { return false }
