package bot_test

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"hubbub/testutil/harness"
)

func TestAPublishedToolIsFoundFilledApprovedAndRun(t *testing.T) {
	setup := harness.Setup{Config: `connections: {tickets: {type: mcp, url: "http://tickets.test/mcp", protocol: http, publish: true}}`}
	harness.OnEachPlatform(t, setup, func(t *testing.T, c *harness.Chat) {
		c.Wait(3 * time.Second)
		c.Say("ana", "close a ticket") // the bot has started though its connection is down
		c.Want("I found no automation")

		var closed []int
		tickets := server.NewMCPServer("tickets", "1")
		tickets.AddTool(mcp.NewTool("close_ticket", mcp.WithDescription("Closes a support ticket."), mcp.WithNumber("number", mcp.Required())),
			func(_ context.Context, call mcp.CallToolRequest) (*mcp.CallToolResult, error) {
				closed = append(closed, call.GetInt("number", 0))
				return mcp.NewToolResultText("It is closed."), nil
			})
		c.Network.Serve(t, "tickets.test:80", server.NewStreamableHTTPServer(tickets, server.WithStateLess(true), server.WithDisableLocalhostProtection(true)))
		c.Wait(time.Minute)

		c.Say("ana", "close a ticket")
		c.Want("number")
		c.Say("ana", "42")
		card := c.Want("Approval needed", "number 42")
		c.Restart()
		if closed != nil {
			t.Fatal("the tool ran before its approval")
		}
		c.Click("ben", card, "Approve")
		c.Want("It is closed.")
		if !slices.Equal(closed, []int{42}) {
			t.Errorf("the tool closed %v, want 42 once", closed)
		}
	})
}
