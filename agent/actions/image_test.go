package actions_test

import (
	"os"
	"path/filepath"
	"testing"

	"hubbub/guardrails"
	"hubbub/hub/action"
	"hubbub/testutil/fakemodel"
)

var (
	painters = []string{"compatible", "openai"}
	picture  = fakemodel.Picture([]byte(png))
)

func TestImage(t *testing.T) {
	on(t, painters, func(r *rig) {
		result, err := r.try("ai.image", object{"prompt": "A fox", "model": "gpt-image-1"}, picture)
		r.must(err)
		r.same(r.sent().Messages, []fakemodel.Message{{Role: "user", Text: "A fox"}})
		r.same(r.sent().Edit, false)
		fox := result.Output["file"].(string)
		r.same([]string{filepath.Dir(fox), filepath.Ext(fox)}, []string{r.call.Scratch, ".png"})
		r.same(result.Post.Files, []action.File{{Name: filepath.Base(fox), Content: []byte(png)}})

		r.run("ai.image", object{"prompt": "Vary it", "images": fox, "model": "dall-e-2"}, picture)
		r.same(r.sent().Edit, true)
		r.holds(string(r.sent().Body), "b64_json")

		merged := r.run("ai.image", object{"prompt": "Merge", "images": []any{fox, r.write("hat", jpeg)}}, fakemodel.Picture([]byte(png+"2")))
		r.same(r.sent().Messages, []fakemodel.Message{{Role: "user", Text: "Merge", Files: []fakemodel.File{
			{MediaType: "image/png", Content: []byte(png)}, {MediaType: "image/jpeg", Content: []byte(jpeg)},
		}}})
		for path, want := range map[string]string{fox: png, merged["file"].(string): png + "2"} {
			content, err := os.ReadFile(path)
			r.must(err)
			r.same(string(content), want)
		}
	})
}

func TestNoImage(t *testing.T) {
	with := object{"prompt": "A fox", "model": "Wordy"}
	on(t, painters, func(r *rig) {
		r.fails(guardrails.UpstreamLLM, "no image", "ai.image", with, fakemodel.Picture([]byte("<html>")))
		r.fails(guardrails.Configuration, "set model", "ai.image", with, fakemodel.Raw(400, `{"error":{"message":"Invalid value: 'Wordy'."}}`))
		r.fails(guardrails.Validation, "not a PNG, JPEG or WebP", "ai.image", object{"prompt": "p", "images": r.write("a.pdf", pdf)})
	})
	on(t, []string{"anthropic"}, func(r *rig) { r.fails(guardrails.Configuration, "ai.image", "ai.image", with) })
}
