package openapi

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"

	"hubbub/guardrails"
	"hubbub/hub/builtin"
	"hubbub/hub/connect/remote"
)

const maxDocument = 32 << 20

// Service is an API. Its document is read once, so List is for one caller at a time.
type Service struct {
	// Spec is the document's file or URL. URL, if set, replaces the document's server.
	Spec, URL string
	Web       *remote.Web
	tools     []remote.Tool
}

// Close implements remote.Server. Nothing stays open.
func (*Service) Close() {}

// List implements remote.Server.
func (s *Service) List(ctx context.Context) (_ []remote.Tool, err error) {
	if s.tools == nil {
		s.tools, err = s.load(ctx)
	}
	if _, typed := guardrails.AsError(err); err != nil && !typed {
		err = guardrails.Errorf(guardrails.Configuration, "The OpenAPI document cannot be used: %v.", err)
	}
	return s.tools, err
}

func (s *Service) load(ctx context.Context) ([]remote.Tool, error) {
	source, err := s.open(ctx)
	if err != nil {
		return nil, err
	}
	defer source.Close()
	text, err := io.ReadAll(io.LimitReader(source, maxDocument+1))
	if err != nil {
		return nil, unfetched(guardrails.UpstreamTool, err)
	}
	if len(text) > maxDocument {
		return nil, fmt.Errorf("it is over the limit of %d MiB", maxDocument>>20)
	}
	d, err := parse(text)
	if err != nil {
		return nil, err
	}
	base := s.URL
	if base == "" {
		if base, err = d.server(s.Spec); err != nil {
			return nil, err
		}
	}
	return d.tools(s.Web, base)
}

func (s *Service) open(ctx context.Context) (io.ReadCloser, error) {
	if !remote.IsURL(s.Spec) {
		return os.Open(s.Spec)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.Spec, nil)
	if err != nil {
		return nil, err
	}
	client := &http.Client{Transport: s.Web.Client.Transport}
	// A document is often kept elsewhere than its API, and the credentials are for the API alone.
	if api, _ := url.Parse(s.URL); api != nil && remote.SameOrigin(api, request.URL) {
		if request, err = s.Web.Sign(request); err != nil {
			return nil, err
		}
		client = s.Web.Client
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, unfetched(guardrails.UpstreamTool, remote.Cause(err))
	}
	if response.StatusCode != http.StatusOK {
		response.Body.Close()
		return nil, unfetched(builtin.ErrorType(response.StatusCode), fmt.Errorf("%s answered %s", request.URL.Host, response.Status))
	}
	return response.Body, nil
}

func unfetched(kind guardrails.ErrorType, cause error) error {
	return guardrails.Errorf(kind, "The OpenAPI document could not be read: %v.", cause)
}
