package provider

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"mime/multipart"
	"net/http"
	"net/textproto"
	"strings"

	"hubbub/agent/llm"
	"hubbub/guardrails"
)

const maxImageAnswerBytes = 32 << 20

// Paint speaks OpenAI's Images API, which compatible servers share. The SDK
// has it only in its root package, along with every other service.
func (m *model) Paint(ctx context.Context, r llm.ImageRequest) (llm.Image, error) {
	if m.config.Type == "anthropic" {
		return llm.Image{}, cannot(m.config.Type, "ai.image", "Choose a provider of type openai or compatible.")
	}
	ctx, cancel := context.WithTimeout(ctx, llm.MaxWait)
	defer cancel()
	image, err := m.paint(ctx, r)
	if err == nil {
		return image, nil
	}
	if objectsTo(err, strings.ToLower(r.Model)) {
		return llm.Image{}, guardrails.Errorf(guardrails.Configuration, "ai.image needs a model that makes such images: set model. %v", err)
	}
	return llm.Image{}, m.server.typed(ctx, err)
}

func (m *model) paint(ctx context.Context, r llm.ImageRequest) (llm.Image, error) {
	req, err := m.imageRequest(ctx, r)
	if err != nil {
		return llm.Image{}, err
	}
	roomy := *m.server
	roomy.maxAnswer = maxImageAnswerBytes
	res, err := roomy.Do(req)
	if err != nil {
		return llm.Image{}, err
	}
	defer res.Body.Close()
	var answer struct {
		Data []struct {
			Content []byte `json:"b64_json"`
		}
		Usage struct {
			Input  int `json:"input_tokens"`
			Output int `json:"output_tokens"`
		}
	}
	if err := json.NewDecoder(res.Body).Decode(&answer); err != nil {
		return llm.Image{}, err
	}
	for _, image := range answer.Data {
		if file, ok := llm.NewFile("", image.Content); ok && file.MediaType != llm.PDF {
			answer.Usage.Input = cmp.Or(answer.Usage.Input, len(r.Prompt)/bytesPerToken)
			return llm.Image{File: file, Usage: llm.Usage(answer.Usage)}, nil
		}
	}
	return llm.Image{}, errors.New("no image")
}

func (m *model) imageRequest(ctx context.Context, r llm.ImageRequest) (*http.Request, error) {
	fields := map[string]string{"model": r.Model, "prompt": r.Prompt}
	// GPT image models refuse the field. Without it, the others answer with a link.
	if strings.HasPrefix(r.Model, "dall-e") || m.config.Type == "compatible" && !strings.Contains(r.Model, "gpt-image") {
		fields["response_format"] = "b64_json"
	}
	var body bytes.Buffer
	var err error
	path, contentType := "/images/generations", "application/json"
	if len(r.Images) == 0 {
		err = json.NewEncoder(&body).Encode(fields)
	} else {
		form := multipart.NewWriter(&body)
		path, contentType, err = "/images/edits", form.FormDataContentType(), writeForm(form, fields, r.Images)
	}
	if err != nil {
		return nil, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, m.config.BaseURL+path, &body)
	if err != nil {
		return nil, err
	}
	req.Header.Set("Content-Type", contentType)
	if m.config.APIKey != "" {
		req.Header.Set("Authorization", "Bearer "+m.config.APIKey)
	}
	return req, nil
}

func writeForm(form *multipart.Writer, fields map[string]string, images []llm.File) error {
	for name, value := range fields {
		if err := form.WriteField(name, value); err != nil {
			return err
		}
	}
	field := "image"
	if len(images) > 1 {
		field = "image[]"
	}
	for i, image := range images {
		part, err := form.CreatePart(textproto.MIMEHeader{
			"Content-Disposition": {multipart.FileContentDisposition(field, fmt.Sprintf("image-%d%s", i+1, image.Extension()))},
			"Content-Type":        {image.MediaType},
		})
		if err != nil {
			return err
		}
		if _, err := part.Write(image.Content); err != nil {
			return err
		}
	}
	return form.Close()
}
