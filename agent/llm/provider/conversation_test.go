package provider_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"hubbub/agent/llm"
	"hubbub/testutil/fakemodel"
)

var find = llm.Tool{Name: "find", Description: "Search.", Parameters: []byte(`{
	"type": "object", "properties": {"q": {"type": "string"}, "limit": {"type": "integer"}}
}`)}

func TestText(t *testing.T) {
	const awkward = "<@U1> & “März”\n\t\"\\u003c\" \\< 🎉"
	onEach(t, func(r rig) {
		req := ask(awkward)
		req.System, req.MaxTokens = "Be brief.", 100_000
		same(r.T, r.complete(req, fakemodel.Say(awkward).Tokens(12, 3)), llm.Reply{
			Message: llm.Message{Role: llm.Assistant, Text: awkward}, Stop: llm.Done, Usage: llm.Usage{Input: 12, Output: 3},
		})
		sent := r.sent()
		sent.Header, sent.Body = nil, nil
		same(r.T, sent, fakemodel.Request{
			Model: "m", System: "Be brief.", MaxTokens: 100_000, Messages: []fakemodel.Message{{Role: "user", Text: awkward}},
		})
	})
}

func TestBodiesHoldNothingNeedless(t *testing.T) {
	const schema = `{"properties":{"q":{"type":"string"},"limit":{"type":"integer"}},"type":"object"}`
	want := map[string]string{
		"compatible": `{"model":"m","tools":[{"type":"function","function":{"name":"find","description":"Search.","parameters":` + schema + `}}],` +
			`"messages":[{"role":"user","content":"<a&b>"}]}`,
		"openai": `{"store":false,"model":"m","tools":[{"strict":false,"name":"find","description":"Search.","type":"function","parameters":` + schema + `}],` +
			`"input":[{"content":"<a&b>","role":"user"}]}`,
		"anthropic": `{"max_tokens":4096,"model":"m","tools":[{"input_schema":` + schema + `,"name":"find","description":"Search."}],` +
			`"messages":[{"role":"user","content":"<a&b>"}]}`,
	}
	onEach(t, func(r rig) {
		req := ask("<a&b>")
		req.Tools = []llm.Tool{find}
		r.complete(req, fakemodel.Say("hello"))
		same(r.T, string(r.sent().Body), want[r.kind])
	})
}

func TestAChangedMessageIsEncodedAgain(t *testing.T) {
	onEach(t, func(r rig) {
		req := ask("one")
		req.Encoded = new(llm.Memo[llm.Items])
		r.complete(req, fakemodel.Say("a"))
		req.Messages[0].Text = "two"
		r.complete(req, fakemodel.Say("b"))
		same(r.T, r.sent().Messages, []fakemodel.Message{{Role: "user", Text: "two"}})
	})
}

func TestAnAnthropicGatewayFindsTheKeyInEitherHeader(t *testing.T) {
	onEach(t, func(r rig) {
		r.complete(ask("hi"), fakemodel.Say("hello"))
		header := r.sent().Header
		same(r.T, "Bearer "+header.Get("X-Api-Key") == header.Get("Authorization"), r.kind == "anthropic")
	})
}

func TestCallsAndResults(t *testing.T) {
	onEach(t, func(r rig) {
		req := ask("back up")
		req.Tools = []llm.Tool{find, {Name: "list"}, {Name: "ping", Parameters: []byte(`{"type":"object"}`)}}
		reply := r.complete(req, fakemodel.Say("Looking.").CallTool("find", `{"q": "db", "limit": 9007199254740993}`).CallTool("list", ""))
		same(r.T, reply.Stop, llm.Calling)

		req = r.answered(req, reply)
		req.Messages[3].Text, req.Messages[3].Failed = "denied", true
		req = r.answered(req, r.complete(req, fakemodel.Say("One worked.")))
		req.Messages = append(req.Messages, llm.Message{Role: llm.User, Text: "thanks"})
		r.complete(req, fakemodel.Say("Welcome."))
		same(r.T, r.sent().Tools, []string{"find", "list", "ping"})
		same(r.T, r.sent().Messages, []fakemodel.Message{
			{Role: "user", Text: "back up"},
			{Role: "assistant", Text: "Looking.", Calls: []fakemodel.Call{
				{ID: "call_1", Name: "find", Arguments: `{"q":"db","limit":9007199254740993}`},
				{ID: "call_2", Name: "list", Arguments: `{}`},
			}},
			{Role: "tool", CallID: "call_1", Text: "ok"},
			{Role: "tool", CallID: "call_2", Text: "Error: denied"},
			{Role: "assistant", Text: "One worked."},
			{Role: "user", Text: "thanks"},
		})
	})
}

func TestMalformedCallsPoisonNothing(t *testing.T) {
	onEach(t, func(r rig) {
		for _, arguments := range []string{`{"q": "db`, `[1]`, `{} {}`, `run it`, `7`} {
			reply := r.complete(ask("go"), fakemodel.CallTool("multi_tool.parallel", arguments))
			if len(reply.Message.Calls) != 1 || !reply.Message.Calls[0].Malformed() {
				r.Fatalf("%s came back as %+v", arguments, reply)
			}
			req := r.answered(ask("go"), reply)
			r.complete(req, fakemodel.Say("Sorry."))
			same(r.T, r.sent().Messages[1].Calls[0].Arguments, "{}")
			same(r.T, req.Messages[1], reply.Message) // the caller's copy is as it was
		}
	})
}

func TestHistoryFromAnotherProviderAndBlanksAreAccepted(t *testing.T) {
	onEach(t, func(r rig) {
		req := r.answered(ask(" "), r.complete(ask("go"), fakemodel.Say("")))
		req.Messages = append(req.Messages,
			llm.Message{Role: llm.User, Text: "well?"},
			llm.Message{Role: llm.Assistant, Text: "\n", Calls: []llm.Call{{ID: "functions.find:0", Name: "find"}}},
			llm.Message{Role: llm.ToolResult, CallID: "functions.find:0"})
		req.MaxTokens = 1
		r.complete(req, fakemodel.Say("Nothing."))
		same(r.T, len(r.sent().Messages), 4)
	})
}

func TestUnfinishedRepliesCallNothing(t *testing.T) {
	onEach(t, func(r rig) {
		for stop, answer := range map[llm.StopReason]fakemodel.Reply{
			llm.Truncated: fakemodel.Say("So").CallTool("find", `{}`).Truncated(),
			llm.Refused:   fakemodel.Refuse("So").CallTool("find", `{}`),
		} {
			reply := r.complete(ask("go"), answer)
			same(r.T, reply.Stop, stop)
			same(r.T, reply.Message, llm.Message{Role: llm.Assistant, Text: "So"})
		}
	})
}

func TestMissingUsageIsEstimated(t *testing.T) {
	onEach(t, func(r rig) {
		reply := r.complete(ask(strings.Repeat("word", 1000)), fakemodel.Say(strings.Repeat("word", 100)).Tokens(0, 0))
		same(r.T, reply.Usage, llm.Usage{Input: 1008, Output: 108})
	})
}

func TestConcurrentRequestsStayApart(t *testing.T) {
	onEach(t, func(r rig) {
		var group sync.WaitGroup
		for i := range 8 {
			group.Go(func() { r.complete(ask(fmt.Sprint(i)), fakemodel.Say("hello")) })
		}
		group.Wait()
		asked := map[string]bool{}
		for _, req := range r.fake.Requests() {
			asked[req.Messages[0].Text] = true
		}
		same(r.T, len(asked), 8)
	})
}

func TestLooseCompatibleServer(t *testing.T) {
	for _, finish := range []string{"stop", "function_call"} {
		on(t, "compatible", func(r rig) {
			loose := fakemodel.Raw(200, `{"choices":[{"finish_reason":"`+finish+`","message":{"tool_calls":[
				{"function":{"name":"find","arguments":{"q":"db"}}},
				{"id":"0","function":{"name":"list","arguments":null}},
				{"id":"0","function":{"name":"list"}}]}}, null]}`)
			req := ask("go")
			for range 2 {
				reply := r.complete(req, loose)
				same(t, reply.Stop, llm.Calling)
				same(t, string(reply.Message.Calls[0].Arguments), `{"q":"db"}`)
				req = r.answered(req, reply)
			}
			r.complete(req, fakemodel.Say("Every id was distinct."))
		})
	}
}

func TestAnthropicCachedTokensCount(t *testing.T) {
	on(t, "anthropic", func(r rig) {
		reply := r.complete(ask("go"), fakemodel.Raw(200, `{"stop_reason":"something_new",
			"content":[{"type":"thinking","thinking":"hm"},{"type":"text","text":"a"},{"type":"text","text":"b"}],
			"usage":{"input_tokens":1,"cache_read_input_tokens":20,"cache_creation_input_tokens":300,"output_tokens":4}}`))
		reply.Message.Echo = nil
		same(t, reply, llm.Reply{Message: llm.Message{Role: llm.Assistant, Text: "ab"}, Stop: llm.Done, Usage: llm.Usage{Input: 321, Output: 4}})
	})
}
