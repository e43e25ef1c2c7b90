package provider

import (
	"bytes"
	"io"
	"net/http"
	"strings"
)

const maxAnswerBytes = 8 << 20

// server carries the requests of every SDK. It hands back only a whole answer
// with the status 200, so no SDK gets to interpret a failure.
type server struct {
	client    http.Client
	host      string
	apiKey    string
	maxAnswer int // bytes
}

func newServer(c Config, client *http.Client) *server {
	// Errors name only the host, since the path of a gateway can identify an account.
	_, address, _ := strings.Cut(c.BaseURL, "://")
	host, _, _ := strings.Cut(address, "/")
	s := &server{client: *client, host: host, apiKey: c.APIKey, maxAnswer: maxAnswerBytes}
	// A redirect would take the key and the conversation somewhere nobody configured.
	s.client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return s
}

func (s *server) Do(req *http.Request) (*http.Response, error) {
	res, err := s.client.Do(req)
	if err != nil {
		return nil, s.unreachable(err)
	}
	defer res.Body.Close()
	answer, err := io.ReadAll(io.LimitReader(res.Body, int64(s.maxAnswer)+1))
	switch {
	case res.StatusCode != http.StatusOK:
		return nil, s.refused(res.StatusCode, answer)
	case err != nil:
		return nil, s.unreachable(err)
	case len(answer) > s.maxAnswer:
		return nil, s.oversized()
	}
	res.Body = io.NopCloser(bytes.NewReader(answer))
	return res, nil
}
