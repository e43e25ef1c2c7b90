package app

import (
	"context"
	"net/http"
	"runtime/debug"

	"hubbub/agent/assistant"
	"hubbub/bot"
	"hubbub/conversation"
	"hubbub/guardrails"
	"hubbub/hub/mcpserver"
	"hubbub/store"
)

// startMCP serves the hub to other assistants.
func (a *App) startMCP(mux *http.ServeMux) {
	remote := assistant.Remote{Assistant: a.inbox.Assistant, Tell: a.tellDirectly}
	server := mcpserver.Server{Hub: a.hub, AskToControl: remote.AskToControl}
	if info, ok := debug.ReadBuildInfo(); ok {
		server.Version = info.Main.Version
	}
	mux.Handle("/mcp", server.Handler())
}

func (a *App) tellDirectly(ctx context.Context, account string, card conversation.Card) (conversation.Key, error) {
	var sent conversation.Sent
	if err := a.inbox.Deliverer.Put(ctx, &sent, bot.Outgoing{To: bot.Destination{Account: account}, Card: card, Tag: store.NewID()}); err != nil {
		return "", guardrails.Errorf(guardrails.UpstreamTool, "Nothing has changed: hubbub could not write to %s (%v).", account, err)
	}
	return sent.Thread, nil
}
