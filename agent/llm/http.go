package llm

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"strings"
)

// Doer carries a vendor SDK's HTTP requests.
type Doer interface {
	Do(*http.Request) (*http.Response, error)
}

// SetBody replaces what an SDK was about to send.
func SetBody(req *http.Request, body []byte) {
	req.ContentLength = int64(len(body))
	req.Body = io.NopCloser(bytes.NewReader(body))
	req.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
}

// unescapeHTML undoes Go's six-byte spelling of <, > and &. An escaped backslash
// is matched too, so that its second half cannot start an escape.
var unescapeHTML = strings.NewReplacer(`\\`, `\\`, `\u003c`, "<", `\u003e`, ">", `\u0026`, "&")

// Items is one or more items of a JSON list, with commas between them.
type Items struct {
	// Before and After open and close something that holds several Items.
	Before, After string

	json string
	err  error
}

// Encode returns the values as Items.
func Encode[T any](values ...T) Items {
	list, err := json.Marshal(values)
	if err != nil {
		return Items{err: err}
	}
	return Items{json: unescapeHTML.Replace(string(list[1 : len(list)-1]))}
}

// History adds the conversation to the JSON object that an SDK sends. The SDK
// itself would encode all of it again for every request.
type History struct {
	Next  Doer
	Field string
	Items []Items
}

// Do implements Doer.
func (h History) Do(req *http.Request) (*http.Response, error) {
	rest, err := io.ReadAll(req.Body)
	if err != nil {
		return nil, err
	}
	start := unescapeHTML.Replace(string(bytes.TrimSuffix(bytes.TrimSpace(rest), []byte("}")))) + `,"` + h.Field + `":[`
	size := len(start) + len("]}")
	for _, items := range h.Items {
		size += len(items.Before) + len(items.json) + len(items.After) + len(",")
	}
	body := append(make([]byte, 0, size), start...)
	for i, items := range h.Items {
		if items.err != nil {
			return nil, items.err
		}
		if i > 0 {
			body = append(body, ',')
		}
		body = append(append(append(body, items.Before...), items.json...), items.After...)
	}
	SetBody(req, append(body, "]}"...))
	return h.Next.Do(req)
}
