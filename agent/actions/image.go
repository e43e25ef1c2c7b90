package actions

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path/filepath"

	"hubbub/agent/llm"
	"hubbub/agent/models"
	"hubbub/guardrails"
	"hubbub/hub/action"
	"hubbub/hub/data"
)

var imageDescription = action.Description{
	Summary: "Make an image, or edit, merge or vary given ones, and show it in the thread.",
	Params: []action.Param{
		{Name: "prompt", Required: true, About: "What the image is to show, or what to change."},
		{Name: "images", Kind: action.List, About: "Paths of PNG, JPEG or WebP files in the run's folder to start from."},
	},
	Scratch: true,
	Outputs: []string{"file"},
}

func editable(f llm.File) bool { return f.MediaType != llm.PDF && f.MediaType != "image/gif" }

func paint(ctx context.Context, session *models.Session, call action.Call) (action.Result, error) {
	prompt, err := needed(call, "prompt")
	if err != nil {
		return action.Result{}, err
	}
	originals, err := readFiles(call, "images", "PNG, JPEG or WebP", editable)
	if err != nil {
		return action.Result{}, err
	}
	image, err := session.Paint(ctx, prompt, originals)
	if err != nil {
		return action.Result{}, err
	}
	// Another attempt replaces the file, and another step does not.
	name := fmt.Sprintf("image-%.6x%s", sha256.Sum256([]byte(call.ID)), image.Extension())
	if err := writeWithin(call.Scratch, name, image.Content); err != nil {
		return action.Result{}, guardrails.Errorf(guardrails.Internal, "The image cannot be saved in run.dir: %v.", err)
	}
	return action.Result{
		Output: data.Object{"file": filepath.Join(call.Scratch, name)},
		Post:   &action.Post{Text: "Here is the image.", Files: []action.File{{Name: name, Content: image.Content}}},
	}, nil
}
