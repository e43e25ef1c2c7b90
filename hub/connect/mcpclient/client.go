// Package mcpclient calls the tools of an MCP server.
package mcpclient

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/http"
	"strings"
	"sync"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/mcp"

	"hubbub/guardrails"
	"hubbub/hub/action"
	"hubbub/hub/connect/remote"
	"hubbub/hub/connect/schema"
	"hubbub/hub/data"
	"hubbub/store"
)

// The protocols, as the config spells them.
const (
	Streamable = "streamable"
	SSE        = "sse"
	PlainHTTP  = "http"
	Stdio      = "stdio"
)

// Config says how to reach a server.
type Config struct {
	Name, Protocol string
	URL            string
	Web            *remote.Web
	Command        []string
	Env            map[string]string
	Dir            string
	// Changed is called when the tools may have changed. It must not block.
	Changed func()
}

// Client holds at most one session, and opens another when that is lost.
type Client struct {
	Config
	life context.Context
	end  context.CancelFunc
	// held has the session, or nil, for whoever takes it. Unlike a mutex, a wait for it can be given up.
	held     chan *session
	retiring sync.WaitGroup
}

// New connects to nothing yet.
func New(config Config) *Client {
	c := &Client{Config: config, held: make(chan *session, 1)}
	c.life, c.end = context.WithCancel(context.Background())
	c.held <- nil
	return c
}

// Close ends the session for good.
func (c *Client) Close() {
	c.end()
	if s := <-c.held; s != nil {
		s.close()
	}
	c.held <- nil
	c.retiring.Wait()
}

// List implements remote.Server.
func (c *Client) List(ctx context.Context) ([]remote.Tool, error) {
	var listed *mcp.ListToolsResult
	err := c.do(ctx, func(ctx context.Context, server *client.Client) (err error) {
		listed, err = server.ListTools(ctx, mcp.ListToolsRequest{})
		return err
	})
	if guardrails.IsType(err, guardrails.OutcomeUnknown) { // nothing can have changed
		err = guardrails.Errorf(guardrails.UpstreamTool, "%v", err)
	}
	if err != nil {
		return nil, err
	}
	tools := make([]remote.Tool, len(listed.Tools))
	for i, tool := range listed.Tools {
		root, _ := plain(tool.InputSchema).(schema.Node)
		tools[i] = remote.Tool{
			Name: tool.Name, Title: cmp.Or(tool.Title, tool.Annotations.Title), Description: tool.Description,
			Arguments: schema.New(root), Risk: action.Destructive,
			Call: func(ctx context.Context, arguments data.Object) (data.Object, error) {
				return c.call(ctx, tool.Name, arguments)
			},
		}
		if hint := tool.Annotations.ReadOnlyHint; hint != nil && *hint {
			tools[i].Risk = action.Read
		}
	}
	return tools, nil
}

func (c *Client) call(ctx context.Context, tool string, arguments data.Object) (data.Object, error) {
	var result *mcp.CallToolResult
	err := c.do(ctx, func(ctx context.Context, server *client.Client) (err error) {
		if err := store.LeaseOf(ctx).Err(); err != nil { // the node may have stalled during the handshake
			return err
		}
		result, err = server.CallTool(ctx, mcp.CallToolRequest{Params: mcp.CallToolParams{Name: tool, Arguments: arguments}})
		return err
	})
	if err != nil {
		return nil, err
	}
	output := outputOf(result)
	if result.IsError {
		return output, guardrails.Errorf(guardrails.UpstreamTool, "%s reported that %s failed.\n%s", c.Name, tool, output["text"])
	}
	return output, nil
}

// do makes a request, and makes it a second time only if the first had no effect.
func (c *Client) do(ctx context.Context, request func(context.Context, *client.Client) error) error {
	for again := false; ; again = true {
		s, err := c.session(ctx)
		if err != nil {
			return err
		}
		x := s.watch(ctx, func(ctx context.Context) error { return request(ctx, s.Client) })
		s.requests.Done()
		if x.err == nil {
			return nil
		}
		if x.sessionLost() {
			c.drop(s)
		}
		mendable := x.sessionLost() && x.hadNoEffect() || x.status == http.StatusUnauthorized && c.Web.Renew()
		if again || !mendable {
			return x.failure(c.Name)
		}
	}
}

// session returns the open session, and counts a request on it.
func (c *Client) session(ctx context.Context) (s *session, err error) {
	select {
	case s = <-c.held:
		defer func() { c.held <- s }()
	case <-ctx.Done():
		return nil, unreachable(c.Name, ctx.Err())
	}
	if c.life.Err() != nil {
		return s, unreachable(c.Name, errors.New("the connection is closed"))
	}
	if s == nil {
		if s, err = c.open(ctx); err != nil {
			return nil, err
		}
	}
	s.requests.Add(1)
	return s, nil
}

// drop retires a session, unless another call has already replaced it. Requests
// still on it get to hear their own refusal, or their outcome would be unknown.
func (c *Client) drop(lost *session) {
	s := <-c.held
	if s == lost {
		c.retiring.Go(func() {
			defer context.AfterFunc(c.life, func() { _ = lost.Close() })()
			lost.requests.Wait()
			lost.close()
		})
		s = nil
		c.Changed() // a server that has restarted may be a new version
	}
	c.held <- s
}

func outputOf(result *mcp.CallToolResult) data.Object {
	var texts []string
	for _, content := range result.Content {
		switch content := content.(type) {
		case mcp.TextContent:
			texts = append(texts, content.Text)
		case mcp.EmbeddedResource:
			if resource, ok := content.Resource.(mcp.TextResourceContents); ok {
				texts = append(texts, resource.Text)
			}
		}
	}
	text := strings.Join(texts, "\n")
	structured, _ := data.Decode(result.RawStructuredContent)
	output := data.Object{}
	if fields, ok := structured.(map[string]any); ok {
		maps.Copy(output, fields)
	}
	if structured == nil {
		structured, _ = data.Decode([]byte(text))
	}
	output["text"], output["json"], output["content"] = cmp.Or(text, data.Text(structured)), structured, plain(result.Content)
	return output
}

// plain turns one of the library's types, which came from JSON, into users' JSON.
func plain(value any) any {
	decoded, _ := data.Decode([]byte(data.JSON(value)))
	return decoded
}
