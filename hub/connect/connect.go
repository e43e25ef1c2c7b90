// Package connect reaches other systems: MCP servers, OpenAPI services, mail and search.
package connect

import (
	"context"

	"hubbub/hub/action"
	"hubbub/hub/builtin"
	"hubbub/hub/spec"
)

type Set struct{}
type Searx struct{}
type SearchResult struct{ URL, Title, Snippet string }
type Trial struct {
	Name      string
	Err       error
	Tools     []TrialTool
	Published []spec.Source
}
type TrialTool struct {
	Name string
	Risk action.Risk
}

func Secrets(configs map[string]Config) []string                        { return nil }
func New(configs map[string]Config, dir string, dial builtin.Dial) *Set { return &Set{} }
func (s *Set) Actions() action.Set                                      { return action.Set{} }
func (s *Set) Searcher() *Searx                                         { return nil }
func (s *Set) Run(ctx context.Context, published func(connection string, sources []spec.Source)) {
	<-ctx.Done()
}
func (s *Set) Await(ctx context.Context, connection string) error { return nil }
func (s *Set) Try(ctx context.Context) []Trial                    { return nil }
func (s *Searx) Search(ctx context.Context, query string, domains []string) ([]SearchResult, error) {
	return nil, nil
}
