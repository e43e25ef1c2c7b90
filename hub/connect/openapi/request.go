package openapi

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"hubbub/guardrails"
	"hubbub/hub/connect/remote"
	"hubbub/hub/data"
)

// asJSON is the style of a parameter that the document describes by `content`.
const asJSON = "json"

func (op *operation) call(ctx context.Context, with data.Object) (data.Object, error) {
	request := remote.Request{Method: op.method, Key: op.key, Header: http.Header{"Accept": {"application/json, */*;q=0.8"}}}
	path, _, _ := strings.Cut(op.path, "#") // some documents tell two operations on one path apart so
	query, fields := url.Values{}, map[string]any{}
	var body any
	for _, arg := range op.arguments {
		value, given := with[arg.name]
		if !given {
			continue
		}
		if arg.style == asJSON {
			value = data.JSON(value)
		}
		switch arg.in {
		case "path":
			parts := pieces(value, url.PathEscape)
			if text := strings.Join(parts, ","); text != "" && text != "." && text != ".." {
				path = strings.ReplaceAll(path, "{"+arg.wire+"}", text)
			} else {
				return nil, guardrails.Errorf(guardrails.Validation, "%s is part of the URL's path, so it cannot be %q.", arg.name, text)
			}
		case "query":
			arg.addTo(query, value)
		case "header":
			request.Header.Set(arg.wire, strings.Join(pieces(value, verbatim), ","))
		case inBody:
			fields[arg.wire], body = value, fields
		case wholeBody:
			body = value
		}
	}
	if body == nil && op.needsBody {
		body = fields
	}
	if body != nil {
		request.Header.Set("Content-Type", op.mediaType)
		request.Body = op.encode(body)
	}
	request.URL = op.base + path
	if len(query) > 0 {
		separator := "?"
		if strings.Contains(path, "?") {
			separator = "&"
		}
		request.URL += separator + query.Encode()
	}
	return op.web.Do(ctx, request)
}

var delimiters = map[string]string{"spaceDelimited": " ", "pipeDelimited": "|"}

// addTo writes a query parameter in its style.
func (arg argument) addTo(query url.Values, value any) {
	switch fields := object(value); {
	case arg.style == "deepObject":
		nest(query, arg.wire, value)
	case arg.explode && fields != nil:
		for name, field := range fields {
			nest(query, name, field)
		}
	case arg.explode:
		query[arg.wire] = pieces(value, verbatim)
	default:
		query.Set(arg.wire, strings.Join(pieces(value, verbatim), cmp.Or(delimiters[arg.style], ",")))
	}
}

func (op *operation) encode(body any) string {
	switch rank(op.mediaType) {
	case other:
		return data.Text(body)
	case form:
		values := url.Values{}
		for name, field := range object(body) {
			nest(values, name, field)
		}
		return values.Encode()
	}
	return data.JSON(body)
}

// nest writes an object as name[key]=value, and repeats the name for a list of plain values.
func nest(values url.Values, name string, value any) {
	switch value := value.(type) {
	case map[string]any:
		for key, field := range value {
			nest(values, name+"["+key+"]", field)
		}
	case []any:
		indexed := slices.ContainsFunc(value, func(item any) bool { return object(item) != nil })
		for i, item := range value {
			if indexed {
				nest(values, fmt.Sprintf("%s[%d]", name, i), item)
			} else {
				nest(values, name, item)
			}
		}
	default:
		values.Add(name, data.Text(value))
	}
}

// pieces lists a value, a list's items, or an object's keys and values in turn.
func pieces(value any, escape func(string) string) (texts []string) {
	items, isList := value.([]any)
	if fields := object(value); fields != nil {
		for _, name := range keys(fields) {
			items = append(items, name, fields[name])
		}
	} else if !isList {
		items = []any{value}
	}
	for _, item := range items {
		texts = append(texts, escape(data.Text(item)))
	}
	return texts
}

func verbatim(text string) string { return text }
