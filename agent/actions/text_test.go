package actions_test

import (
	"strings"
	"testing"

	"hubbub/agent/models"
	"hubbub/guardrails"
	"hubbub/hub/data"
	"hubbub/store"
	"hubbub/testutil/fakemodel"
)

var fine = fakemodel.Say("Fine.")

func TestAsk(t *testing.T) {
	on(t, everyKind, func(r *rig) {
		r.same(r.run("ai.ask", object{"prompt": "Wie geht’s?"}, fakemodel.Say("Gut.\n")), data.Object{"text": "Gut."})
		r.same(r.said(), []string{"Wie geht’s?"})
		r.same(r.sent().Search == nil && r.sent().Tools == nil, true)
	})
}

func TestCreativity(t *testing.T) {
	on(t, []string{"compatible", "openai"}, func(r *rig) {
		for creativity, want := range map[any]float64{nil: 1, 0: 0, "35": 0.35, 200: 2} {
			r.run("ai.ask", object{"prompt": "hi", "creativity": creativity, "model": "gpt-5"}, fine)
			r.same(r.sent().Temperature, &want)
		}
		r.fails(guardrails.Configuration, "creativity", "ai.ask", object{"prompt": "hi", "creativity": 20}, fakemodel.Unsupported("temperature"))
		r.run("ai.ask", object{"prompt": "hi"}, fakemodel.Unsupported("temperature"), fine)
	})
	on(t, []string{"anthropic"}, func(r *rig) { // the fake would refuse any temperature
		r.run("ai.ask", object{"prompt": "hi"}, fine)
		r.run("ai.ask", object{"prompt": "hi", "creativity": 100}, fine)
		r.fails(guardrails.Configuration, "creativity", "ai.ask", object{"prompt": "hi", "creativity": 20})
	})
}

func TestProseThatIsCutOffSaysSo(t *testing.T) {
	on(t, everyKind, func(r *rig) {
		for _, name := range []string{"ai.ask", "ai.summarize"} {
			output := r.run(name, object{"prompt": "Go on.", "text": "Long."}, fakemodel.Say("It began").Truncated())
			r.same(output["text"], "It began\n\n[Cut off at the token limit.]")
		}
	})
}

func TestSummarize(t *testing.T) {
	on(t, everyKind, func(r *rig) {
		r.same(r.run("ai.summarize", object{"text": object{"errors": 3}}, fine), data.Object{"text": "Fine."})
		r.same(r.said(), []string{`{"errors":3}`})
		r.holds(r.sent().System, "short summary of the key points")

		r.run("ai.summarize", object{"text": "Long.", "prompt": "En une phrase."}, fine)
		r.holds(r.sent().System, "En une phrase.")
		r.same(strings.Contains(r.sent().System, "key points"), false)
	})
}

func TestConversationKey(t *testing.T) {
	on(t, everyKind, func(r *rig) {
		// heard asks, and returns how many earlier turns the model was shown.
		heard := func(workspace, requester, key string, shared bool) int {
			r.call.Workspace, r.call.Requester = workspace, requester
			r.run("ai.ask", object{"prompt": "And?", "conversationKey": key, "shareConversation": shared}, fine)
			return len(r.said()) / 2
		}
		r.run("ai.ask", object{"prompt": "I am " + secret, "conversationKey": "k", "provider": "openai"}, fakemodel.Say("Hello.").Thinking())
		heard("ops", "dana", "k", false)
		r.same(r.said(), []string{"I am [secret]", "Hello.", "And?"})

		r.same([]int{heard("ops", "dana", "other", false), heard("ops", "eli", "k", false), heard("hr", "dana", "k", false)}, []int{0, 0, 0})
		r.same([]int{heard("ops", "dana", "k", true), heard("ops", "eli", "k", true), heard("hr", "eli", "k", true)}, []int{0, 1, 0})
		r.same([]int{heard("ops", "dana", "", false), heard("ops", "dana", "", false)}, []int{0, 0})

		records, err := r.set.Store.Scan(r.Context(), store.Range{Prefix: models.MemoryPrefix})
		r.must(err)
		r.same(len(records), 6)
		for _, record := range records {
			r.same(strings.Contains(string(record.Value), secret), false)
		}
	})
}

func TestAStepIsRememberedOnceAndOnlyIfItAnswered(t *testing.T) {
	on(t, []string{"openai"}, func(r *rig) {
		with := object{"prompt": "Q", "conversationKey": "k"}
		r.fails(guardrails.UpstreamLLM, "declined", "ai.ask", with, fakemodel.Refuse("No."))
		r.call.ID = "repeated"
		r.run("ai.ask", with, fakemodel.Say("Lost in a crash."))
		r.run("ai.ask", with, fine)
		r.same(r.said(), []string{"Q"})
		r.call.ID = "next"
		r.run("ai.ask", with, fine)
		r.same(r.said(), []string{"Q", "Fine.", "Q"})
	})
}

func TestMemoryIsTrimmedInWholeTurns(t *testing.T) {
	on(t, []string{"openai"}, func(r *rig) {
		ask := func(letter string, size int) (shown string) {
			r.run("ai.ask", object{"prompt": strings.Repeat(letter, size), "conversationKey": "k"}, fine.Tokens(1, 1))
			for _, text := range r.said() {
				shown += text[:1]
			}
			return shown
		}
		ask("a", 50_000)
		ask("b", 50_000)
		r.same(ask("c", 50_000), "aFbFc")
		r.same(ask("d", 500_000), "bFcFd")
		r.same(ask("e", 1), "bFcFdFe")
		r.same(len(r.said()[4]) < 20_000, true)
	})
}
