package actions_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"hubbub/guardrails"
	"hubbub/hub/data"
	"hubbub/testutil/fakemodel"
)

func TestClassify(t *testing.T) {
	on(t, everyKind, func(r *rig) {
		with := object{"text": "It crashed.", "categories": []any{"Bug Report", "urgent", 404, "urgent"}}
		for _, answer := range []fakemodel.Reply{
			fakemodel.CallTool("classify", `{"category":"Bug Report"}`),
			fakemodel.Say(`{"category": "bug_report"}`),
			fakemodel.Say("Sure:\n```json\n{\"category\": \"Bug Report\"}\n```"),
			fakemodel.Say("“bug\u00a0report”.\n"),
		} {
			r.same(r.run("ai.classify", with, answer), data.Object{"category": "Bug Report"})
		}
		r.same(r.said(), []string{"It crashed."})
		r.holds(string(r.sent().Body), `"enum":["Bug Report","urgent","404"]`)

		for _, answer := range []fakemodel.Reply{fakemodel.Say("not urgent"), fakemodel.CallTool("classify", `{"category":"spam"}`)} {
			r.fails(guardrails.UpstreamLLM, "not one of the categories", "ai.classify", with, answer)
		}
		r.fails(guardrails.BudgetExceeded, "ran out of tokens", "ai.classify", with, fakemodel.Say("urgent").Truncated())
		r.fails(guardrails.UpstreamLLM, "2 answers that differ", "ai.classify", with,
			fakemodel.CallTool("classify", `{"category":"urgent"}`).CallTool("classify", `{"category":"404"}`))
	})
}

func invoice(more object) object {
	more["fields"] = []any{
		object{"name": "total", "type": "number", "required": true, "description": "With tax"},
		object{"name": "Due Date"},
		object{"name": "paid", "type": "boolean"},
	}
	return more
}

var total = fakemodel.CallTool("extract", `{"total":1}`)

func TestExtract(t *testing.T) {
	on(t, everyKind, func(r *rig) {
		with := invoice(object{"text": "Pay $576 by May."})
		for _, answer := range []fakemodel.Reply{
			fakemodel.CallTool("extract", `{"total":"$576","Due_Date":"May","extra":1}`),
			fakemodel.Say("```json\n{\"total\": 576.0, \"Due Date\": \"May\", \"paid\": null}\n```"),
		} {
			r.same(r.run("ai.extract", with, answer), data.Object{"total": 576, "Due Date": "May", "paid": nil})
		}
		r.same(r.said(), []string{"Pay $576 by May."})
		r.holds(r.sent().System, "Extract the fields")
		r.holds(string(r.sent().Body), `"properties":{"total":{"description":"With tax","type":["number","null"]},`+
			`"Due_Date":{"title":"Due Date","type":"string"},"paid":{"type":"boolean"}},"required":["total"]`)

		r.fails(guardrails.Validation, `required "total"`, "ai.extract", with, fakemodel.CallTool("extract", `{"paid":true}`))
		r.fails(guardrails.BudgetExceeded, "ran out of tokens", "ai.extract", with, fakemodel.Say(`{"total":5}`).Truncated())

		r.run("ai.extract", invoice(object{"text": "t", "prompt": "Amounts in euros."}), total)
		r.holds(r.sent().System, "Amounts in euros.")
	})
}

func TestExtractFromFiles(t *testing.T) {
	on(t, everyKind, func(r *rig) {
		r.write("scan", png)
		r.run("ai.extract", invoice(object{"text": "See these.", "files": []any{"scan", "", r.write("photo.png", jpeg)}}), total)
		r.same(r.sent().Messages, []fakemodel.Message{{Role: "user", Text: "See these.", Files: []fakemodel.File{
			{MediaType: "image/png", Content: []byte(png)}, {MediaType: "image/jpeg", Content: []byte(jpeg)},
		}}})
		r.fails(guardrails.Configuration, "cannot honour files", "ai.extract", invoice(object{"files": "scan"}), fakemodel.Unsupported("image_url"))

		with := invoice(object{"files": r.write("INVOICE", pdf)})
		if r.kind == "compatible" {
			r.fails(guardrails.Configuration, "a PDF in files", "ai.extract", with)
			return
		}
		r.run("ai.extract", with, total)
		r.same(r.sent().Messages[0].Files, []fakemodel.File{{MediaType: "application/pdf", Content: []byte(pdf)}})
	})
}

func TestFilesThatAreRefused(t *testing.T) {
	on(t, []string{"openai"}, func(r *rig) {
		outside := r.call.Scratch + "-evil.png"
		r.must(os.WriteFile(outside, []byte(png), 0o600))
		r.must(os.Symlink(outside, filepath.Join(r.call.Scratch, "link.png")))
		large := r.write("large.png", png+strings.Repeat(" ", 11<<20))
		for _, c := range []struct {
			files any
			words string
		}{
			{outside, "escapes"},
			{"../" + filepath.Base(outside), "escapes"},
			{"link.png", "escapes"},
			{"absent.png", "no such file"},
			{".", "not a file"},
			{r.write("notes.png", "plain text"), "notes.png is not a"},
			{[]any{large, large}, "20 MiB in all"},
			{slices.Repeat([]any{"a.png"}, 17), "the limit is 16"},
		} {
			r.fails(guardrails.Validation, c.words, "ai.extract", invoice(object{"files": c.files}))
			r.fails(guardrails.Validation, c.words, "ai.image", object{"prompt": "p", "images": c.files})
		}
	})
}
