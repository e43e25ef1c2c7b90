package llm

import (
	"bytes"
	"io"
	"net/http"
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
