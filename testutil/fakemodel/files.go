package fakemodel

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"slices"
	"strings"
)

const pdf = "application/pdf"

// File is a PDF or an image in a request.
type File struct {
	MediaType string
	Content   []byte
}

// content is a message of OpenAI's two APIs: a string, or a list of text, image and file parts.
type content struct {
	text  string
	files []File
}

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return json.Unmarshal(data, &c.text)
	}
	var parts []struct {
		Type, Text, Detail, Filename string
		FileData                     string          `json:"file_data"`
		ImageURL                     json.RawMessage `json:"image_url"`
		Annotations                  json.RawMessage
	}
	if err := decode(data, &parts); err != nil {
		return err
	}
	for _, p := range parts {
		var image struct{ URL string }
		var err error
		switch {
		case slices.Contains([]string{"text", "input_text", "output_text"}, p.Type) && p.Text != "":
			c.text += p.Text
		case p.Type == "input_file" && strings.HasSuffix(p.Filename, ".pdf"):
			err = c.attach(p.FileData, pdf)
		case p.Type == "image_url" && decode(p.ImageURL, &image) == nil, p.Type == "input_image" && decode(p.ImageURL, &image.URL) == nil:
			err = c.attach(image.URL, "image/")
		default:
			err = fmt.Errorf("a content part of type %q is unknown or empty", p.Type)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *content) attach(dataURL, wantType string) error {
	head, encoded, _ := strings.Cut(dataURL, ";base64,")
	decoded, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil || !strings.HasPrefix(head, "data:"+wantType) {
		return fmt.Errorf("%.40q is not a data URL of %s", dataURL, wantType)
	}
	c.files = append(c.files, File{strings.TrimPrefix(head, "data:"), decoded})
	return nil
}

// readGeneration and readEdit record the prompt and the images as one message.
func readGeneration(r *Request) error {
	var body struct {
		Model, Prompt string
		Format        string `json:"response_format"`
	}
	if err := decode(r.Body, &body); err != nil {
		return err
	}
	return r.paint(body.Model, body.Format, Message{Role: "user", Text: body.Prompt})
}

func readEdit(r *Request) error {
	r.Edit = true
	_, parameters, err := mime.ParseMediaType(r.Header.Get("Content-Type"))
	if err != nil {
		return err
	}
	form, err := multipart.NewReader(bytes.NewReader(r.Body), parameters["boundary"]).ReadForm(int64(len(r.Body)))
	if err != nil {
		return err
	}
	value := func(name string) string { return strings.Join(form.Value[name], "") }
	asked := Message{Role: "user", Text: value("prompt")}
	for _, header := range append(form.File["image"], form.File["image[]"]...) {
		file := File{MediaType: header.Header.Get("Content-Type")}
		if !slices.Contains([]string{"image/png", "image/jpeg", "image/webp"}, file.MediaType) {
			return fmt.Errorf("an image of type %q cannot be edited", file.MediaType)
		}
		opened, err := header.Open()
		if err != nil {
			return err
		}
		if file.Content, err = io.ReadAll(opened); err != nil {
			return err
		}
		asked.Files = append(asked.Files, file)
	}
	if len(asked.Files) == 0 || len(asked.Files) > 16 || len(form.File["image"]) > 1 {
		return errors.New("an edit takes one image, or up to 16 as image[]")
	}
	return r.paint(value("model"), value("response_format"), asked)
}

func (r *Request) paint(model, format string, asked Message) error {
	r.Model, r.Messages = model, []Message{asked}
	if format != "" && strings.HasPrefix(model, "gpt-image") {
		return errors.New("unknown parameter: response_format")
	}
	return nil
}

func answerImage(_ Request, r Reply) object {
	return object{
		"data":  []object{{"b64_json": r.picture}},
		"usage": object{"input_tokens": r.usage.input, "output_tokens": r.usage.output},
	}
}
