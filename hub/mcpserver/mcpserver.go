// Package mcpserver serves the hub at /mcp, to assistants that act for a person.
// They can find, read and request. Confirming and approving stay with people.
package mcpserver

import (
	"context"
	"log/slog"
	"net/http"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"hubbub/guardrails"
	"hubbub/hub"
	"hubbub/hub/data"
	"hubbub/hub/engine"
	"hubbub/hub/tools"
	"hubbub/hub/wire"
)

const instructions = "hubbub runs a team's automations. You act for one person, and see what they may see. " +
	"Find an automation with search_automations, request it with run_automation, and follow it with get_run. " +
	"No tool confirms or approves: when a result says that it waits for someone, tell the user so."

// Server is the hub's tools over MCP.
type Server struct {
	Hub     *hub.Hub
	Version string
	// AskToControl asks the holder of a chat account whether to apply a verb to a run.
	AskToControl func(ctx context.Context, account string, verb engine.Verb, v hub.View) error
}

// call is one use of a tool.
type call struct {
	tools.Arguments
	by engine.Caller
}

type personKey struct{}

// Handler speaks streamable HTTP. It keeps no sessions, so each request needs the mcpToken.
func (s Server) Handler() http.Handler {
	offered := server.NewMCPServer("hubbub", s.Version, server.WithInstructions(instructions), server.WithToolCapabilities(false),
		server.WithInputSchemaValidation(), server.WithToolResultSizeLimit(maxResult), server.WithRecovery())
	offered.AddTools(
		s.serve(tools.SearchAutomations, s.searchAutomations),
		s.serve(tools.GetAutomation, s.getAutomation),
		s.serve(tools.RunAutomation, s.runAutomation),
		s.serve(tools.GetRun, s.getRun),
		s.serve(tools.ListRuns, s.listRuns),
		s.serve(tools.ControlRun, s.controlRun),
	)
	transport := server.NewStreamableHTTPServer(offered, server.WithStateLess(true), server.WithDisableStreaming(true),
		server.WithMaxRequestBodyBytes(wire.MaxBody), server.WithStreamableHTTPLogger(slog.Default()),
		// That check of Host would refuse a reverse proxy on this machine, and a page that rebinds DNS has no token.
		server.WithDisableLocalhostProtection(true))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if who, ok := wire.Authenticate(w, r, "mcpToken", s.Hub.People.ByMCPToken); ok {
			transport.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), personKey{}, who)))
		}
	})
}

// serve offers a tool, whose answer is a body and a sentence about it.
func (s Server) serve[T any](t tools.Tool, answer func(context.Context, call) (T, string, error)) server.ServerTool {
	tool := mcp.NewToolWithRawSchema(t.Name, t.Summary+" "+t.Guidance, t.Schema())
	tool.Title = t.Title
	// What a run does is up to its automation, so requesting one claims the worst.
	acts := t.Name == tools.RunAutomation.Name
	tool.Annotations = mcp.ToolAnnotation{
		Title: t.Title, ReadOnlyHint: &t.ReadOnly, DestructiveHint: &acts, IdempotentHint: new(!acts), OpenWorldHint: &acts,
	}
	return server.ServerTool{Tool: tool, Handler: func(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		c := call{by: engine.Caller{Person: ctx.Value(personKey{}).(guardrails.Person), Where: "mcp"}}
		if err := request.BindArguments(&c.Arguments); err != nil {
			return s.failed(t, guardrails.Errorf(guardrails.Validation, "The arguments do not fit the tool's schema: %v.", err))
		}
		body, message, err := answer(ctx, c)
		if err != nil {
			return s.failed(t, err)
		}
		return result(s.Hub.Masker, body, message)
	}}
}

func (s Server) failed(t tools.Tool, cause error) (*mcp.CallToolResult, error) {
	failure := wire.NewFailure(s.Hub.Masker, t.Name, cause)
	failure.Error.Message = clip(failure.Error.Message, maxValues)
	answer := mcp.NewToolResultError(failure.Error.Message)
	answer.StructuredContent = failure
	return answer, nil
}

// result says it all twice, as many clients show their model only the text or only the structure.
func result[T any](masker *guardrails.Masker, body T, message string) (*mcp.CallToolResult, error) {
	var structured data.Object
	if err := structured.UnmarshalJSON([]byte(data.JSON(body))); err != nil {
		return nil, err
	}
	structured, message = structured.Masked(masker.Text), masker.Text(message)
	text := []mcp.Content{mcp.NewTextContent(message), mcp.NewTextContent(data.JSON(structured))}
	structured["message"] = message
	return &mcp.CallToolResult{Content: text, StructuredContent: structured}, nil
}
