package rest

import (
	"strings"

	"hubbub/hub/action"
	"hubbub/hub/engine"
)

type uploadBody struct {
	// File is what to give as the value of a `file` input.
	File string `json:"file"`
	Size int    `json:"size"`
}

func (a api) upload(c call) (uploadBody, error) {
	name := strings.TrimSpace(c.URL.Query().Get("name"))
	switch {
	case name == "":
		return uploadBody{}, invalid("name is required: give the file's name, as in /files?name=hosts.csv.")
	case strings.HasPrefix(strings.ToLower(c.Header.Get("Content-Type")), "multipart/form-data"):
		return uploadBody{}, invalid("The body must be the file itself, and not a form: with curl, use --data-binary @FILE.")
	}
	content, err := c.content(engine.MaxUpload)
	if err != nil {
		return uploadBody{}, err
	}
	reference, err := a.hub.Upload(c.Context(), c.by.Person, action.File{Name: name, Content: content})
	return uploadBody{reference, len(content)}, err
}
