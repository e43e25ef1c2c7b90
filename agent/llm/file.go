package llm

import (
	"context"
	"encoding/base64"
	"net/http"
)

// PDF is the media type of the only files that are not images.
const PDF = "application/pdf"

// extensions holds the media types that models read.
var extensions = map[string]string{PDF: ".pdf", "image/png": ".png", "image/jpeg": ".jpg", "image/webp": ".webp", "image/gif": ".gif"}

// File is a PDF or an image.
type File struct {
	Name      string `json:"name"`
	MediaType string `json:"mediaType"`
	Content   []byte `json:"content"`
}

// NewFile tells a file's type from its content, and reports whether models read that type.
func NewFile(name string, content []byte) (File, bool) {
	f := File{Name: name, MediaType: http.DetectContentType(content), Content: content}
	return f, f.Extension() != ""
}

// Extension is the usual ending, with its dot, of a name for this type of file.
func (f File) Extension() string { return extensions[f.MediaType] }

// Base64 is the content without line breaks.
func (f File) Base64() string { return base64.StdEncoding.EncodeToString(f.Content) }

// DataURL is the file as an address.
func (f File) DataURL() string { return "data:" + f.MediaType + ";base64," + f.Base64() }

// Painter is a Model that can be asked for images. It fails as Complete does.
type Painter interface {
	Paint(ctx context.Context, r ImageRequest) (Image, error)
}

// ImageRequest describes a picture.
type ImageRequest struct {
	Model  string
	Prompt string
	Images []File // to edit, merge or vary
}

// Image is a picture that a model made. Its file has no name yet.
type Image struct {
	File  File
	Usage Usage
}
