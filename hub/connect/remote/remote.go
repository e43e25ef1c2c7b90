// Package remote is what the kinds of connection share: tools, credentials and HTTP.
package remote

import (
	"context"

	"hubbub/hub/action"
	"hubbub/hub/connect/schema"
	"hubbub/hub/data"
)

// Server is another system that offers tools. Its errors are *guardrails.Error.
type Server interface {
	// List connects if need be, and returns the tools that there are now.
	List(ctx context.Context) ([]Tool, error)
	Close()
}

// Tool is an MCP tool or an OpenAPI operation, in its server's words.
type Tool struct {
	Name, Title, Description string
	Arguments                *schema.Schema
	Risk                     action.Risk
	// Call may return output beside an error.
	Call func(ctx context.Context, arguments data.Object) (data.Object, error)
	// Unusable, if set, says why the tool cannot be called.
	Unusable error
}
