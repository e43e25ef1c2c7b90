package webfetch

import (
	"net/http"
	"regexp"
	"strings"

	"hubbub/guardrails"
)

const maxHTML = 2 << 20

// page is a response as text.
type page struct {
	text, mediaType string
	partial         bool
}

var textType = regexp.MustCompile(`^text/|[/+](json|xml|yaml|toml|javascript|x-ndjson|x-yaml|x-sh)$`)

func readPage(address, contentType, body string) (page, error) {
	mediaType := mediaTypeOf(contentType)
	if mediaType == "" || mediaType == "application/octet-stream" {
		mediaType = mediaTypeOf(http.DetectContentType([]byte(start(body, 512))))
	}
	text := strings.TrimPrefix(body, "\uFEFF")
	if !textType.MatchString(mediaType) || strings.ContainsRune(text, 0) {
		return page{}, guardrails.Errorf(guardrails.Validation, "That address gives binary data (%.100s). web.fetch reads only web pages and text.", mediaType)
	}
	if mediaType != "text/html" && mediaType != "application/xhtml+xml" {
		return page{text: text, mediaType: mediaType}, nil
	}
	converted, cut, err := markdown(start(text, maxHTML), address)
	if err != nil {
		return page{}, guardrails.Errorf(guardrails.Validation, "The page cannot be read as HTML: %v.", err)
	}
	return page{converted, mediaType, cut || len(text) > maxHTML}, nil
}

func mediaTypeOf(contentType string) string {
	mediaType, _, _ := strings.Cut(contentType, ";")
	return strings.ToLower(strings.TrimSpace(mediaType))
}
