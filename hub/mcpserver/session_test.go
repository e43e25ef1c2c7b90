package mcpserver_test

import (
	"net/http"
	"testing"
)

// A restarted bot knows as little of a client as another node does.
func TestAClientOutlivesTheNodeThatItGreeted(t *testing.T) {
	play(t, func(r rig) {
		r.rpc("eve-mcp", "initialize", `{"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}`).
			Want(http.StatusOK, "hubbub")
		r.Crash()
		run := r.start("eve", `{"automation": "disk"}`)
		r.Crash()
		r.Request(http.MethodPost, "/mcp", `{"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": {"name": "get_run", "arguments": `+about(run)+`}}`,
			"Authorization", "Bearer eve-mcp", "Content-Type", "application/json",
			"Mcp-Protocol-Version", "2025-11-25", "Mcp-Session-Id", "of-another-node").Want(http.StatusOK, "Disks:")
		r.Target.WantCalls("/disk")
	})
}
