package template

import (
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"hubbub/guardrails"
)

var (
	hostPart   = regexp.MustCompile(`^[\w.-]*(:\d+)?$`)
	origin     = regexp.MustCompile(`^[^/?#]*(//[^/?#]*)?`)
	dotSegment = regexp.MustCompile(`(?i)^[^?#]*/(\.|%2e){1,2}([/?#]|$)`)
)

// RenderURL fills in the holes, escaping each value for its place. A hole at the
// very start is the URL, or its base.
func (t *Text) RenderURL(facts map[string]any) (string, error) {
	return t.render(facts, func(ahead, value string) (string, error) {
		switch {
		case ahead == "":
			return value, nil
		case strings.ContainsAny(ahead, "?#"):
			return url.QueryEscape(value), nil
		case inHost(ahead) && !hostPart.MatchString(value):
			return "", fmt.Errorf("%q cannot be part of a host name", value)
		case inHost(ahead):
			return value, nil
		case strings.HasSuffix(ahead, "/") && (value == "." || value == ".."):
			return "", fmt.Errorf("%q cannot be part of a URL's path", value)
		}
		return url.PathEscape(value), nil
	})
}

// CouldYieldURL reports whether address differs from the template only in its
// holes, with each value kept within its place.
func (t *Text) CouldYieldURL(address string) bool {
	return !dotSegment.MatchString(address) && t.fits(address, func(ahead string) string {
		switch {
		case ahead == "":
			return ".*"
		case strings.ContainsAny(ahead, "?#"):
			return "[^&#]*"
		}
		return "[^/?#]*"
	})
}

// Origin returns all of a URL that comes before its path.
func Origin(address string) string { return origin.FindString(address) }

func inHost(ahead string) bool {
	return !strings.ContainsAny(strings.Replace(ahead, "://", "", 1), "/?#")
}

// HostExpressions returns the holes that can decide which host a URL names.
func (t *Text) HostExpressions() []*guardrails.Expression {
	n, ahead := 0, t.fixed[0]
	for n < len(t.holes) && inHost(ahead) {
		n++
		ahead += t.fixed[n]
	}
	return t.holes[:n]
}
