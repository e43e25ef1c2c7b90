package actions_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"hubbub/agent/actions"
	"hubbub/guardrails"
	"hubbub/hub/action"
	"hubbub/testutil/fakemodel"
)

// eachAction runs a test with the least that each action needs, and a good answer to it.
func eachAction(t *testing.T, test func(r *rig, name string, with object, answer fakemodel.Reply)) {
	text := "the key is " + secret
	for name, step := range map[string]struct {
		kinds  []string
		with   object
		answer fakemodel.Reply
	}{
		"ai.ask":       {everyKind, object{"prompt": text}, fakemodel.Say("Yes.")},
		"ai.summarize": {everyKind, object{"text": text, "prompt": text}, fakemodel.Say("Short.")},
		"ai.classify":  {everyKind, object{"text": text, "categories": []any{"a", text}}, fakemodel.Say("a")},
		"ai.extract":   {everyKind, object{"text": text, "fields": []any{object{"name": "a", "description": text}}}, fakemodel.Say("{}")},
		"ai.image":     {painters, object{"prompt": text}, fakemodel.Picture([]byte(png))},
	} {
		t.Run(name, func(t *testing.T) {
			on(t, step.kinds, func(r *rig) { test(r, name, maps.Clone(step.with), step.answer) })
		})
	}
}

func TestProviderAndModel(t *testing.T) {
	eachAction(t, func(r *rig, name string, with object, answer fakemodel.Reply) {
		r.run(name, with, answer)
		r.same(r.sent().Model, "m")

		r.set.DefaultProvider, r.set.DefaultModel = "", ""
		r.fails(guardrails.Configuration, "Give it a provider and a model", name, with)
		with["provider"], with["model"] = r.kind+"x", "large"
		r.fails(guardrails.Configuration, `did you mean "`+r.kind, name, with)
		with["provider"] = r.kind
		r.run(name, with, answer)
		r.same(r.sent().Model, "large")
	})
}

func TestSecretsAreMasked(t *testing.T) {
	eachAction(t, func(r *rig, name string, with object, answer fakemodel.Reply) {
		r.run(name, with, answer)
		r.holds(string(r.sent().Body), "the key is [secret]")
		r.same(strings.Contains(string(r.sent().Body), secret), false)
	})
}

func TestBudget(t *testing.T) {
	eachAction(t, func(r *rig, name string, with object, answer fakemodel.Reply) {
		r.host.budget = 2000
		r.run(name, with, answer.Tokens(1000, 200))
		r.same([]any{r.host.tokens, r.host.cost}, []any{1200, 0.004})
		r.fails(guardrails.BudgetExceeded, "over budget", name, with, answer.Tokens(1000, 200))
		r.fails(guardrails.BudgetExceeded, "over budget", name, with)
	})
}

func TestMaxTokens(t *testing.T) {
	eachAction(t, func(r *rig, name string, with object, answer fakemodel.Reply) {
		if name == "ai.image" {
			return
		}
		r.run(name, with, answer)
		r.same(r.sent().MaxTokens, 2000)
		if name != "ai.classify" {
			with["maxTokens"] = "3,000"
			r.run(name, with, answer)
			r.same(r.sent().MaxTokens, 3000)
		}
		r.host.allowance = 500
		r.run(name, with, answer)
		r.same(r.sent().MaxTokens, 500)
	})
}

func TestFailuresOfTheModel(t *testing.T) {
	eachAction(t, func(r *rig, name string, with object, _ fakemodel.Reply) {
		r.same(r.fails(guardrails.UpstreamLLM, "503", name, with, fakemodel.Status(503)), true)
		if name == "ai.image" {
			return
		}
		r.same(r.fails(guardrails.UpstreamLLM, `declined`, name, with, fakemodel.Refuse("a")), false)
		r.fails(guardrails.BudgetExceeded, "Raise maxTokens", name, with, fakemodel.Say("").Truncated())
		r.fails(guardrails.UpstreamLLM, "The model", name, with, fakemodel.Say(""))
	})
}

func TestEmptyInputAsksNoModel(t *testing.T) {
	eachAction(t, func(r *rig, name string, with object, _ fakemodel.Reply) {
		with["text"], with["prompt"] = " \u00a0", " "
		r.fails(guardrails.Validation, "The step", name, with)
	})
}

func TestDescriptions(t *testing.T) {
	authorOnly := []string{"provider", "model", "conversationKey", "shareConversation", "webSearch"}
	for name, a := range actions.New(nil) {
		d := a.Describe()
		if d.Summary == "" || !d.Harmless || d.RiskOf(nil) != action.Read || d.Scratch != (name == "ai.extract" || name == "ai.image") {
			t.Errorf("%s: %+v", name, d)
		}
		for _, p := range d.Params {
			if p.About == "" || p.AuthorOnly != slices.Contains(authorOnly, p.Name) {
				t.Errorf("%s: %+v", name, p)
			}
		}
	}
}

func TestCheck(t *testing.T) {
	const hole = "{{ inputs.x }}"
	search := func(name string, value any) object { return object{"webSearch": object{name: value}} }
	fields := func(items ...any) object { return object{"text": "t", "fields": items} }
	for _, c := range []struct {
		name  string
		with  object
		fault string
	}{
		{"ai.ask", object{"creativity": hole, "maxTokens": hole, "webSearch": hole}, ""},
		{"ai.ask", object{"webSearch": object{"maxUses": hole, "allowedDomains": []any{hole}, "location": object{"country": hole}}}, ""},
		{"ai.ask", object{"creativity": 0.7}, "creativity must be a whole number from 0 to 200"},
		{"ai.ask", object{"maxTokens": 0}, "maxTokens must be"},
		{"ai.ask", object{"webSearch": "maybe"}, "webSearch must be"},
		{"ai.ask", search("maxUse", 2), `did you mean "maxUses"`},
		{"ai.ask", search("maxUses", 0), "webSearch.maxUses must be"},
		{"ai.ask", search("includeSources", 7), "true or false"},
		{"ai.ask", search("allowedDomains", []any{"https://a.example"}), "no scheme"},
		{"ai.ask", search("blockedDomains", "*.a.example"), "webSearch.blockedDomains"},
		{"ai.ask", search("location", "Paris"), "names with values"},
		{"ai.ask", search("location", object{"country": "France"}), "two-letter"},
		{"ai.ask", search("location", object{"timezone": "Paris"}), "IANA"},
		{"ai.summarize", object{"maxTokens": "lots"}, "maxTokens must be"},
		{"ai.classify", object{"categories": hole}, ""},
		{"ai.classify", object{"categories": []any{}}, "1 to 500"},
		{"ai.classify", object{"categories": []any{"a", " "}}, "is empty"},
		{"ai.extract", object{"files": hole, "fields": hole}, ""},
		{"ai.extract", fields(hole, object{"name": hole, "type": hole}, object{"name": hole}), ""},
		{"ai.extract", object{"fields": hole}, "give text, files, or both"},
		{"ai.extract", fields(), "1 to 200 fields"},
		{"ai.extract", fields("total"), "names with values"},
		{"ai.extract", fields(object{"type": "text"}), "field 1: it needs a name"},
		{"ai.extract", fields(object{"name": "a"}, object{"name": "a"}), `two fields are named "a"`},
		{"ai.extract", fields(object{"name": hole, "type": "date"}), "use text, number or boolean"},
	} {
		err := actions.New(nil)[c.name].Describe().Check(c.with, true)
		if (err == nil) != (c.fault == "") || err != nil && !strings.Contains(err.Error(), c.fault) {
			t.Errorf("%s %v: got %v, want %q", c.name, c.with, err, c.fault)
		}
	}
}
