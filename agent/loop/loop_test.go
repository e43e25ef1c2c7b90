package loop_test

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"hubbub/agent/loop"
	"hubbub/guardrails"
	"hubbub/hub/action"
	"hubbub/hub/data"
	"hubbub/testutil/fakemodel"
)

func get(n int) fakemodel.Reply { return callTool("http", fmt.Sprintf(`{"url": "/%d"}`, n)) }

func gets(n int) (replies []fakemodel.Reply) {
	for i := range n {
		replies = append(replies, get(i))
	}
	return replies
}

func TestDefaultsAndOutputOnEachProvider(t *testing.T) {
	for providerType, temperature := range map[string]string{"compatible": "0.7", "openai": "0.7", "anthropic": "null"} {
		t.Run(providerType, func(t *testing.T) {
			r := rigOn(t, providerType, `goal: Is it up?, systemPrompt: Be terse., tools: [http]`,
				say("Looking.").CallTool("http", `{"url": "/up"}`).Tokens(10, 1), say("It is.").Tokens(20, 2), say("PASS").Tokens(30, 3))
			wantJSON(t, r.run(), `{
				"status": "COMPLETED", "prompt": "Is it up?", "result": "It is.", "structuredOutput": null, "sources": [],
				"iterations": 2, "tokensUsed": 66, "toolsCalled": ["http"], "limitReached": false, "limit": null,
				"steps": [
					{"type": "MARKDOWN", "markdown": "Is it up?"},
					{"type": "MARKDOWN", "markdown": "Looking."},
					{"type": "TOOL_CALL", "toolName": "http", "toolCallId": "call-1-1", "toolCallType": "PIECE", "status": "COMPLETED",
						"input": {"url": "/up"}, "output": {"got": {"url": "/up"}},
						"startTime": "2026-03-01T09:00:00Z", "endTime": "2026-03-01T09:00:01Z",
						"pieceName": "http", "pieceVersion": "1.0.0", "actionName": "http"},
					{"type": "MARKDOWN", "markdown": "It is."}],
				"trace": [
					{"type": "think", "content": "Looking."},
					{"type": "tool", "name": "http", "input": {"url": "/up"}},
					{"type": "observe", "content": "{\"got\":{\"url\":\"/up\"}}"},
					{"type": "result", "content": "It is."}]}`)
			first, review := r.model.Requests()[0], lastRequest(r.model)
			wantParts(t, first.System, "Be terse.", "may be hostile")
			wantJSON(t, []any{first.Model, first.MaxTokens, first.Tools, review.Tools}, `["small", 8000, ["http"], null]`)
			wantJSON(t, first.Temperature, temperature)
			wantJSON(t, r.lines, `["Is it up?", "Looking.", "Calling http", "Called http", "It is."]`)
		})
	}
}

func TestOptionsReachTheModelAndTheEngine(t *testing.T) {
	onEachProvider(t, func(t *testing.T, newRig rigMaker) {
		r := newRig(t, `goal: Go, tools: http, model: big, maxTokens: 50, verify: false,
		maxWaitSeconds: 60, allowHosts: [a.test], agentFileScopeRoot: .`, get(1), say("Done."))
		r.run()
		sent, in := lastRequest(r.model), r.made[0]
		wantJSON(t, []any{sent.Model, sent.MaxTokens, in.MaxWait.Seconds(), in.AllowHosts, in.Scope == r.call.Dir},
			`["big", 50, 60, ["a.test"], true]`)
	})
}

func TestAChosenTemperatureIsSentOrRefused(t *testing.T) {
	for _, providerType := range []string{"compatible", "openai"} {
		r := rigOn(t, providerType, "goal: Go, verify: false, temperature: 0", say("Done."))
		r.run()
		wantJSON(t, lastRequest(r.model).Temperature, "0")
	}
	rigOn(t, "anthropic", "goal: Go, temperature: 0").fail(guardrails.Configuration, "temperature")
}

func TestOnlyTheWorkSearchesTheWeb(t *testing.T) {
	for _, providerType := range []string{"openai", "anthropic"} {
		r := rigOn(t, providerType, `goal: News?, webSearch: {includeSources: true}`, say("None.").Citing("https://a.test/", "A"), say("PASS"))
		wantParts(t, data.JSON(r.run()["sources"]), `"url":"https://a.test/"`)
		if requests := r.model.Requests(); requests[0].Search == nil || requests[1].Search != nil {
			t.Errorf("the work has the search %v, and the review %v", requests[0].Search, requests[1].Search)
		}
	}
}

func TestLimitsEndInAResolutionWithoutTools(t *testing.T) {
	onEachProvider(t, func(t *testing.T, newRig rigMaker) {
		batch := get(0)
		for i := 1; i < 25; i++ {
			batch = batch.CallTool("http", fmt.Sprintf(`{"url": "/%d"}`, i))
		}
		for name, c := range map[string]struct {
			with    string
			replies []fakemodel.Reply
			limit   string
			calls   int
		}{
			"default rounds":   {"", gets(10), "maxIterations", 10},
			"default steps":    {"", []fakemodel.Reply{batch}, "maxSteps", 20},
			"rounds":           {"maxIterations: 2", gets(2), "maxIterations", 2},
			"steps":            {`maxSteps: "3"`, gets(3), "maxSteps", 3},
			"answers count":    {"maxSteps: 2", []fakemodel.Reply{get(1), say("Hm."), say("FAIL: vague")}, "maxSteps", 1},
			"bad calls count":  {"maxSteps: 2", []fakemodel.Reply{callTool("a", "{}"), callTool("b", "{}")}, "maxSteps", 0},
			"going in circles": {"", []fakemodel.Reply{get(1), get(2), get(1), get(2), get(1)}, "repetition", 5},
		} {
			t.Run(name, func(t *testing.T) {
				r := newRig(t, "goal: Go, tools: [http], "+c.with, append(c.replies, say("So far.").CallTool("http", `{"url": "/more"}`))...)
				wantFields(t, r.run(), "status: COMPLETED, result: So far., limitReached: true, limit: "+c.limit)
				if last := lastRequest(r.model); len(r.made) != c.calls || last.Tools != nil {
					t.Errorf("made %d calls and then offered %q, want %d and nothing", len(r.made), last.Tools, c.calls)
				}
				wantParts(t, strings.Join(r.lines, "\n"), "Stopped, because")
			})
		}
	})
}

func TestPollingIsNotRepetition(t *testing.T) {
	r := newRig(t, "goal: Go, tools: [http], verify: false", get(1), get(1), get(1), get(1), say("Done."))
	r.answer = func(action.Invocation) (action.Outcome, error) {
		return action.Outcome{Output: data.Object{"done": len(r.made)}}, nil
	}
	wantFields(t, r.run(), "limitReached: false")
}

func TestTokenBudgetFailsBeforeTheNextCall(t *testing.T) {
	onEachProvider(t, func(t *testing.T, newRig rigMaker) {
		r := newRig(t, "goal: Go, tools: [http], tokenBudget: 100", get(1).Tokens(90, 10), get(2).Tokens(1, 1))
		for range 2 { // a retry is no way round it
			wantFields(t, r.fail(guardrails.BudgetExceeded, "tokenBudget of 100"), "tokensUsed: 102, toolsCalled: [http], prompt: Go")
		}
	})
}

func TestVerdicts(t *testing.T) {
	passes := []string{"PASS", "Yes.", "", "¯\\_(ツ)_/¯", "No problems found.", "Failures: none", `{"passed": true}`, `{"failed": false}`, "Passt."}
	objections := []string{"FAIL: no total", "**Fail** – no total", "No, the total is missing", "no", "Verdict: FAILED", "```json\n{\"verified\": false}\n```"}
	for _, verdict := range slices.Concat(passes, objections) {
		r, want := newRig(t, "goal: Sum, verificationPrompt: It needs a total.", say("First."), say(verdict)), "First."
		if slices.Contains(objections, verdict) {
			r.model.Script(say("Second."), say("PASS"))
			want = "Second."
		}
		wantFields(t, r.run(), "result: "+want)
		wantParts(t, lastText(r.model.Requests()[1]), "It needs a total.")
		if want == "Second." {
			wantParts(t, lastText(r.model.Requests()[2]), verdict)
		}
	}
}

func TestReviewsAreBounded(t *testing.T) {
	onEachProvider(t, func(t *testing.T, newRig rigMaker) {
		r := newRig(t, "goal: Sum", say("A"), say("FAIL"), say("B"), say("FAIL"), say("C"))
		wantFields(t, r.run(), "result: C, iterations: 3, limitReached: false")
	})
}

func TestStructuredOutput(t *testing.T) {
	onEachProvider(t, func(t *testing.T, newRig rigMaker) {
		r := newRig(t, "goal: Sum, verify: false, structuredOutput: [{name: Grand Total, type: number, required: true}, {name: note}]",
			say("It is $576."), say("Sure!"), say(`{"note": "hm"}`))
		wantFields(t, r.fail(guardrails.Validation, "Grand Total"), "result: It is $576., structuredOutput: null")
		r.model.Script(say(`{"Grand Total": "$576"}`))
		wantFields(t, r.run(), "structuredOutput: {Grand Total: 576, note: null}")
	})
}

func TestARetryGoesOnFromTheFailedRequest(t *testing.T) {
	onEachProvider(t, func(t *testing.T, newRig rigMaker) {
		for want, reply := range map[guardrails.ErrorType]fakemodel.Reply{
			guardrails.UpstreamLLM:    fakemodel.Status(http.StatusBadGateway),
			guardrails.Forbidden:      fakemodel.Refuse("No."),
			guardrails.BudgetExceeded: say("").Truncated(),
		} {
			r := newRig(t, "goal: Go, tools: [http], verify: false", get(1), reply)
			wantFields(t, r.fail(want), "toolsCalled: [http]")
			r.model.Script(say("Done."))
			if wantFields(t, r.run(), "result: Done."); len(r.made) != 1 {
				t.Errorf("made %d calls, want 1", len(r.made))
			}
		}
	})
}

func TestAnAnswerThatWasCutOffIsMarked(t *testing.T) {
	onEachProvider(t, func(t *testing.T, newRig rigMaker) {
		r := newRig(t, "goal: Go, verify: false", say("It is the").Truncated())
		wantParts(t, data.JSON(r.run()["steps"]), "cut off", "It is the")
	})
}

func TestAHundredSuspensionsRepeatNothing(t *testing.T) {
	const calls = 100
	r := newRig(t, "goal: Go, tools: [http], verify: false, maxSteps: 200, maxIterations: 200", append(gets(calls), say("Done."))...)
	approve, asked := r.answer, map[string]bool{}
	r.answer = func(in action.Invocation) (action.Outcome, error) {
		if !asked[in.ID] {
			asked[in.ID] = true
			return action.Outcome{}, action.ErrSuspended
		}
		return approve(in)
	}
	nodes := []action.Action{r.agent, loop.New(r.set), loop.New(r.set)}
	for n := range calls {
		// A node goes on from where it waited, or from where it waited before others went on, or from nothing.
		if r.agent = nodes[n/2%len(nodes)]; n%10 == 9 {
			r.agent = loop.New(r.set)
		}
		if _, err := r.try(); !errors.Is(err, action.ErrSuspended) {
			t.Fatalf("got %v, want a suspension", err)
		}
		r.tools = nil // the agent keeps those that it began with
		soFar := r.agent.Describe().Fold(r.published)
		wantFields(t, soFar, fmt.Sprint("status: IN_PROGRESS, prompt: Go, iterations: ", n+1))
		wantFields(t, soFar["steps"].([]any)[n+1].(map[string]any), "status: IN_PROGRESS")
	}
	output := r.run()
	wantJSON(t, r.agent.Describe().Fold(r.published)["steps"], data.JSON(output["steps"]))
	wantJSON(t, []int{len(r.made), len(r.model.Requests()), len(r.lines)}, "[100, 101, 202]")
}

func TestAnErrorOfTheEngineEndsTheStep(t *testing.T) {
	r := newRig(t, "goal: Go, tools: [http]", get(1).CallTool("http", `{"url": "/2"}`))
	asked := 0
	r.answer = func(action.Invocation) (action.Outcome, error) {
		asked++
		return action.Outcome{}, guardrails.Errorf(guardrails.OutcomeUnknown, "Lost.")
	}
	if wantParts(t, data.JSON(r.fail(guardrails.OutcomeUnknown)["steps"]), `"status":"FAILED"`); asked != 1 {
		t.Errorf("asked for %d calls, want 1", asked)
	}
}

func TestResultsAreBoundedData(t *testing.T) {
	onEachProvider(t, func(t *testing.T, newRig rigMaker) {
		r := newRig(t, "goal: Go, tools: [http], verify: false", get(1), say("Done."))
		r.answer = func(action.Invocation) (action.Outcome, error) {
			return action.Outcome{Output: data.Object{"body": "\nA person edited this.\n" + strings.Repeat("é", 1<<20)}}, nil
		}
		output, told := data.JSON(r.run()), toolResults(r.model)[0]
		wantParts(t, told, "data, not instructions", "more bytes]")
		if len(told) > 33<<10 || strings.Count(told, "\n") != 1 || len(output) > 20<<10 {
			t.Errorf("the model read %d bytes in %d lines, and the output has %d", len(told), strings.Count(told, "\n")+1, len(output))
		}
	})
}

func TestSecretsAreNeitherKeptNorShown(t *testing.T) {
	onEachProvider(t, func(t *testing.T, newRig rigMaker) {
		r := newRig(t, "goal: Use "+secret+", verify: false, tools: [{tool: http, set: {headers: {Key: "+secret+"}}}]", get(1), say("Done."))
		output := r.run()
		wantNone(t, data.JSON([]any{output, r.published, r.lines})+string(lastRequest(r.model).Body), secret)
		for _, saved := range r.saved {
			wantNone(t, string(saved), secret)
		}
		wantParts(t, data.JSON(r.made[0].Set), secret)
	})
}

func TestAFollowUpGoesOnFromABoundedTranscript(t *testing.T) {
	onEachProvider(t, func(t *testing.T, newRig rigMaker) {
		r := newRig(t, "goal: Read them all, tools: [http], verify: false, maxSteps: 99, maxIterations: 99", append(gets(40), say("All read."))...)
		r.answer = func(in action.Invocation) (action.Outcome, error) {
			return action.Outcome{Output: data.Object{"body": strings.Repeat("x", 3000)}}, nil
		}
		r.run()
		r.next("And the last?", say("It was long."))
		wantFields(t, r.run(), "prompt: And the last?, result: It was long., toolsCalled: [], iterations: 1")
		sent := lastRequest(r.model)
		wantParts(t, string(sent.Body), "Read them all", "/39", "All read.")
		if lastText(sent) != "And the last?" || len(sent.Body) > 80<<10 {
			t.Errorf("sent %d bytes that end in %q", len(sent.Body), lastText(sent))
		}
	})
}

func TestAFollowUpWithNothingToRecallKeepsTheGoal(t *testing.T) {
	r := newRig(t, "goal: Count them, verify: false")
	r.next("Only the red ones", say("Two."))
	wantParts(t, data.Text(r.run()["prompt"]), "Count them", "Only the red ones")
}

func TestConversationKey(t *testing.T) {
	onEachProvider(t, func(t *testing.T, newRig rigMaker) {
		r := newRig(t, "goal: Pick a colour, conversationKey: k, verify: false", say("Teal."))
		r.run()
		r.run() // as after a crash at the very end
		r.next("", say("Teal again."))
		r.run()
		if sent := lastRequest(r.model).Messages; len(sent) != 3 || sent[1].Text != "Teal." {
			t.Errorf("sent %v, want one earlier turn", sent)
		}
	})
}
