package webfetch

import (
	"net/http"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"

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
	text, warning := decode(body, contentType)
	if !textType.MatchString(mediaType) || strings.ContainsRune(text, 0) {
		return page{}, guardrails.Errorf(guardrails.Validation, "That address gives binary data (%.100s). web.fetch reads only web pages and text.", mediaType)
	}
	if mediaType != "text/html" && mediaType != "application/xhtml+xml" {
		return page{text: warning + text, mediaType: mediaType}, nil
	}
	converted, cut, err := markdown(start(text, maxHTML), address)
	if err != nil {
		return page{}, guardrails.Errorf(guardrails.Validation, "The page cannot be read as HTML: %v.", err)
	}
	return page{warning + converted, mediaType, cut || len(text) > maxHTML}, nil
}

func mediaTypeOf(contentType string) string {
	mediaType, _, _ := strings.Cut(contentType, ";")
	return strings.ToLower(strings.TrimSpace(mediaType))
}

// decode does what it can with a body in which the `http` action has already
// replaced the bytes that are not UTF-8: only seven-bit encodings come through whole.
func decode(body, contentType string) (text, warning string) {
	encoding, name, _ := charset.DetermineEncoding([]byte(start(body, 1024)), contentType)
	if utf8.RuneCountInString(body) == len(body) {
		if decoded, err := encoding.NewDecoder().String(body); err == nil {
			return decoded, ""
		}
	}
	if name != "utf-8" && strings.Contains(body, "\uFFFD") {
		warning = "[This page is not in UTF-8, and \uFFFD stands for characters that were lost.]\n\n"
	}
	return strings.TrimPrefix(body, "\uFEFF"), warning
}
