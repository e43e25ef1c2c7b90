package builtin

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"hubbub/guardrails"
	"hubbub/hub/action"
	"hubbub/hub/data"
)

// site is a server on loopback, and an `http` action with connections of its own.
type site struct {
	*httptest.Server
	t      *testing.T
	action action.Action
	calls  atomic.Int32
}

func newSite(t *testing.T) *site {
	s, mux := &site{t: t, action: newWeb(nil)}, http.NewServeMux()
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		fmt.Fprint(w, strings.Join(strings.Fields(fmt.Sprintln(r.Method, r.RequestURI, r.Header.Get("X-Key"), string(body))), " "))
	})
	mux.HandleFunc("/status/{code}", func(w http.ResponseWriter, r *http.Request) {
		code, _ := strconv.Atoi(r.PathValue("code"))
		w.WriteHeader(code)
	})
	mux.HandleFunc("/moved", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, r.URL.Query().Get("to"), http.StatusFound)
	})
	mux.HandleFunc("/loop", func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/loop", http.StatusFound) })
	mux.HandleFunc("/drop", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.calls.Add(1)
		mux.ServeHTTP(w, r)
	}))
	t.Cleanup(s.Close)
	return s
}

func (s *site) call(path string, call action.Call) (body string, failure guardrails.ErrorType) {
	with := data.Object{"url": s.URL + path}
	maps.Copy(with, call.With)
	call.With = with
	result, err := s.action.Run(s.t.Context(), call)
	return data.Text(result.Output["body"]), errorTypeOf(err)
}

func TestHTTPSendsWhatWasMeant(t *testing.T) {
	s, other, key := newSite(t), newSite(t), map[string]any{"X-Key": "k"}
	for _, c := range []struct {
		path string
		with data.Object
		want string
	}{
		{"/a?x=1", data.Object{"query": map[string]any{"q": "a&b c", "n": []any{1, 2}, "none": nil}}, "GET /a?x=1&n=1&n=2&q=a%26b+c"},
		{"/a", data.Object{"json": map[string]any{"text": `", "admin": true`}}, `POST /a {"text":"\", \"admin\": true"}`},
		{"/a", data.Object{"method": "put", "body": "x"}, "PUT /a x"},
		{"/café menu/a%2Fb?q=a b", nil, "GET /caf%C3%A9%20menu/a%2Fb?q=a%20b"},
		{"/moved?to=/a", data.Object{"headers": key}, "GET /a k"},
		{"/moved?to=" + other.URL + "/a", data.Object{"headers": key}, "GET /a"},
	} {
		if got, failure := s.call(c.path, action.Call{With: c.with}); got != c.want || failure != "" {
			t.Errorf("%s with %v sent %q (%s), want %q", c.path, c.with, got, failure, c.want)
		}
	}
}

func TestHTTPErrorTypes(t *testing.T) {
	s := newSite(t)
	for _, c := range []struct {
		path string
		with data.Object
		want guardrails.ErrorType
	}{
		{"/status/204", nil, ""},
		{"/status/400", nil, guardrails.Validation},
		{"/status/401", nil, guardrails.Forbidden},
		{"/status/404", nil, guardrails.NotFound},
		{"/status/404", data.Object{"okStatus": []any{200, 404}}, ""},
		{"/status/409", nil, guardrails.Conflict},
		{"/status/429", nil, guardrails.UpstreamTool},
		{"/status/503", nil, guardrails.UpstreamTool},
		{"/moved?to=/a", data.Object{"method": "POST"}, guardrails.Configuration},
		{"/loop", nil, guardrails.Configuration},
		{"/drop", data.Object{"method": "POST"}, guardrails.OutcomeUnknown},
		{"/a", data.Object{"headers": map[string]any{"X-Key": "k\r\nX-Admin: 1"}}, guardrails.Validation},
	} {
		if _, got := s.call(c.path, action.Call{With: c.with}); got != c.want {
			t.Errorf("%s with %v fails with %q, want %q", c.path, c.with, got, c.want)
		}
	}
}

func TestALostReplyOnAReusedConnectionIsNotSentAgain(t *testing.T) {
	s := newSite(t)
	s.call("/a", action.Call{})
	if _, failure := s.call("/drop", action.Call{}); failure != guardrails.OutcomeUnknown || s.calls.Load() != 2 {
		t.Errorf("got %q after %d calls, want an unknown outcome after 2", failure, s.calls.Load())
	}
}

func TestAnInputCannotChooseAPrivateAddress(t *testing.T) {
	s := newSite(t)
	if _, failure := s.call("/a", action.Call{OpenHost: true}); failure != guardrails.Forbidden || s.calls.Load() != 0 {
		t.Errorf("got %q after %d calls", failure, s.calls.Load())
	}
	if _, failure := s.call("/a", action.Call{OpenHost: true, With: data.Object{"allowHosts": "127.0.0.1"}}); failure != "" {
		t.Errorf("a host that the author lists fails with %q", failure)
	}
	if _, failure := s.call("/a", action.Call{OpenHost: true}); failure != guardrails.Forbidden {
		t.Errorf("with a connection to it open, got %q", failure)
	}
}
