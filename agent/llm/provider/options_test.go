package provider_test

import (
	"testing"

	"hubbub/agent/llm"
	"hubbub/guardrails"
	"hubbub/testutil/fakemodel"
)

func withTool(req llm.Request) llm.Request {
	req.Tools = []llm.Tool{{Name: "look"}}
	return req
}

func searching() llm.Request {
	req := withTool(ask("news?"))
	req.WebSearch, req.MaxTokens = &llm.WebSearch{MaxUses: 3}, 100
	return req
}

func TestReasoningGoesBackToItsOwnModelOnly(t *testing.T) {
	onEach(t, func(r rig) {
		req := withTool(ask("go"))
		req.System = "Be brief."
		req = r.answered(req, r.complete(req, fakemodel.Say("Looking.").CallTool("look", `{"at":"sky"}`).Thinking()))
		for model, want := range map[string][]string{"m": {"thinking"}, "other": nil} {
			req.Model = model
			r.complete(req, fakemodel.Say("Done."))
			same(r.T, r.sent().Echoed, want)
			same(r.T, r.sent().Messages[1], fakemodel.Message{
				Role: "assistant", Text: "Looking.", Calls: []fakemodel.Call{{ID: "call_1", Name: "look", Arguments: `{"at":"sky"}`}},
			})
		}
	})
}

func TestAMendedOrCutReplyIsNotEchoed(t *testing.T) {
	onEach(t, func(r rig) {
		for _, answer := range []fakemodel.Reply{
			fakemodel.CallTool("look", `{"at":`), fakemodel.CallTool("no such", "{}"), fakemodel.Say("So").CallTool("look", "{}").Truncated(),
		} {
			req := withTool(ask("go"))
			r.complete(r.answered(req, r.complete(req, answer.Thinking())), fakemodel.Say("Done."))
			same(r.T, r.sent().Echoed, nil)
		}
	})
}

func TestSearchesGoBackInAToolLoop(t *testing.T) {
	for _, kind := range []string{"openai", "anthropic"} {
		on(t, kind, func(r rig) {
			reply := r.complete(searching(), fakemodel.Say("Rain.").Citing("https://a.example/", "A").CallTool("look", "{}").Thinking())
			r.complete(r.answered(searching(), reply), fakemodel.Say("Done."))
			same(t, r.sent().Echoed, []string{"thinking", "search"})
		})
	}
}

func TestAPausedTurnIsContinued(t *testing.T) {
	on(t, "anthropic", func(r rig) {
		r.fake.Script(fakemodel.Say("First.").Citing("https://a.example/", "A").Paused().Tokens(10, 30))
		reply := r.complete(searching(), fakemodel.Say("Second.").Citing("https://b.example/", "B").Tokens(50, 5))
		same(t, reply.Message.Text, "First.\n\nSecond.")
		same(t, reply.Stop, llm.Done)
		same(t, reply.Usage, llm.Usage{Input: 60, Output: 35})
		same(t, len(reply.Sources), 2)

		sent := r.sent()
		same(t, sent.Messages, []fakemodel.Message{{Role: "user", Text: "news?"}, {Role: "assistant", Text: "First."}})
		same(t, sent.Echoed, []string{"search"})
		same(t, []int{sent.MaxTokens, sent.Search.MaxUses}, []int{70, 2})
	})
}

func TestPausesAreBounded(t *testing.T) {
	on(t, "anthropic", func(r rig) {
		paused := fakemodel.Say("Still going.").Paused().Tokens(1, 1)
		r.fake.Script(paused, paused, paused, paused, paused)
		same(t, r.complete(searching(), paused).Stop, llm.Truncated)
		same(t, r.complete(searching(), paused.Tokens(1, 100)).Stop, llm.Truncated)
	})
}

func TestAFailedSearchIsNoSource(t *testing.T) {
	on(t, "anthropic", func(r rig) {
		reply := r.complete(searching(), fakemodel.Raw(200, `{"stop_reason":"end_turn","content":[
			{"type":"web_search_tool_result","tool_use_id":"s","content":{"type":"web_search_tool_result_error","error_code":"unavailable"}},
			{"type":"text","text":"I could not search."}]}`))
		same(t, reply.Message.Text, "I could not search.")
		same(t, len(reply.Sources), 0)
	})
}

func TestAModelThatRefusesATemperature(t *testing.T) {
	for _, kind := range []string{"compatible", "openai"} {
		on(t, kind, func(r rig) {
			req := ask("hi")
			req.Temperature = &llm.Temperature{Value: 0.7}
			r.fake.Script(fakemodel.Unsupported("temperature"))
			r.complete(req, fakemodel.Say("hello"))
			r.complete(req, fakemodel.Say("hello again"))
			sent := r.fake.Requests()
			same(t, []*float64{sent[0].Temperature, sent[1].Temperature, sent[2].Temperature}, []*float64{new(0.7), nil, nil})

			req.Temperature.Option = "warmth"
			r.fake.Script(fakemodel.Unsupported("temperature"))
			r.fails(req, guardrails.Configuration, "cannot honour warmth")
		})
	}
}
