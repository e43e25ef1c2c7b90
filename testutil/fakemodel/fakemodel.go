// Package fakemodel is a scripted model server. It speaks the Chat Completions,
// Responses, Messages and Images APIs, shares no types with their SDKs, and refuses
// what the real services refuse. It also refuses any field that hubbub has no
// reason to send, such as top_p.
package fakemodel

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"time"
)

// URL is a base URL for use with Server.Client. It resolves nowhere.
const URL = "https://model.invalid/v1"

// Server is an http.Handler that gives scripted replies in order. It starts no goroutines.
type Server struct {
	key string

	mu         sync.Mutex
	script     []Reply
	requests   []Request
	violations []string
	calls      int
}

// New returns a server that demands the key. With an empty one it is open to all, as Ollama is.
func New(key string) *Server { return &Server{key: key} }

// Script queues replies after those still waiting.
func (s *Server) Script(replies ...Reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.script = append(s.script, replies...)
}

// Unused counts the replies that nobody has asked for.
func (s *Server) Unused() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.script)
}

// Requests returns what was sent to the APIs so far, refused or not.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Violations describes each request that was refused, or that found nothing scripted.
func (s *Server) Violations() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.violations)
}

// Client reaches the server in memory, whatever the host, and so works in a synctest bubble.
func (s *Server) Client() *http.Client { return &http.Client{Transport: inMemory{s}} }

type inMemory struct{ handler http.Handler }

func (m inMemory) RoundTrip(req *http.Request) (*http.Response, error) {
	served := req.Clone(req.Context())
	served.Body = cmp.Or[io.ReadCloser](req.Body, http.NoBody)
	defer served.Body.Close()
	recorder := httptest.NewRecorder()
	m.handler.ServeHTTP(recorder, served)
	if err := req.Context().Err(); err != nil {
		return nil, err
	}
	return recorder.Result(), nil
}

// An api is one service's wire format.
type api struct {
	key     func(http.Header) string
	read    func(*Request) error // fills in the request from its header and body
	answer  func(Request, Reply) object
	failure func(message string) object
}

// An object is JSON on its way out.
type object = map[string]any

var apis = map[string]api{
	"/v1/chat/completions":   {bearer, readChat, answerChat, openAIFailure},
	"/v1/responses":          {bearer, readResponses, answerResponses, openAIFailure},
	"/v1/messages":           {anthropicKey, readMessages, answerMessages, anthropicFailure},
	"/v1/images/generations": {bearer, readGeneration, answerImage, openAIFailure},
	"/v1/images/edits":       {bearer, readEdit, answerImage, openAIFailure},
}

func bearer(h http.Header) string {
	if key, ok := strings.CutPrefix(h.Get("Authorization"), "Bearer "); ok {
		return key
	}
	return ""
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	api, known := apis[r.URL.Path]
	if !known || r.Method != http.MethodPost {
		s.refuse(w, r, http.StatusNotFound, openAIFailure, errors.New("no such endpoint"))
		return
	}
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return // the client has gone
	}
	req := Request{Header: r.Header.Clone(), Body: body}
	err = cmp.Or(api.read(&req), req.check())
	s.mu.Lock()
	s.requests = append(s.requests, req)
	s.mu.Unlock()

	if s.key != "" && api.key(r.Header) != s.key {
		s.refuse(w, r, http.StatusUnauthorized, api.failure, errors.New("the API key is missing or wrong"))
		return
	}
	var reply Reply
	if err == nil {
		reply, err = s.next(req)
	}
	if err != nil {
		s.refuse(w, r, http.StatusBadRequest, api.failure, err)
		return
	}
	play(w, r, api, req, reply)
}

func (s *Server) refuse(w http.ResponseWriter, r *http.Request, status int, failure func(string) object, why error) {
	s.mu.Lock()
	s.violations = append(s.violations, fmt.Sprintf("%s %s: %v", r.Method, r.URL.Path, why))
	s.mu.Unlock()
	send(w, status, encode(failure(why.Error())))
}

// next takes the first reply off the script, numbers its calls and counts its tokens.
func (s *Server) next(req Request) (Reply, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.script) == 0 {
		return Reply{}, fmt.Errorf("no reply is scripted for %.200q", req.Messages[len(req.Messages)-1].Text)
	}
	reply := s.script[0]
	s.script = s.script[1:]
	written := len(reply.text)
	reply.calls = slices.Clone(reply.calls)
	for i, c := range reply.calls {
		s.calls++
		reply.calls[i].ID = fmt.Sprintf("call_%d", s.calls)
		written += len(c.Name) + len(c.Arguments)
	}
	reply.usage = cmp.Or(reply.usage, &usage{len(req.Body)/4 + 1, written/4 + 1})
	return reply, nil
}

func play(w http.ResponseWriter, r *http.Request, api api, req Request, reply Reply) {
	var due <-chan time.Time
	if !reply.hang {
		due = time.After(reply.delay)
	}
	select {
	case <-due:
	case <-r.Context().Done():
		return
	}
	switch {
	case reply.body != "":
		send(w, reply.status, reply.body)
	case reply.status != 0:
		send(w, reply.status, encode(api.failure(cmp.Or(reply.text, "scripted failure"))))
	default:
		send(w, http.StatusOK, encode(api.answer(req, reply)))
	}
}

func encode(o object) string {
	body, err := json.Marshal(o)
	if err != nil {
		panic(err)
	}
	return string(body)
}

func send(w http.ResponseWriter, status int, body string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = io.WriteString(w, body) // the client may have gone
}
