package app

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"hubbub/agent/models"
	"hubbub/hub/connect"
	"hubbub/hub/spec"
)

// publish puts a connection's tools into the catalog. One that makes no valid
// automation is left out, and keeps none of the others out.
func (s Setup) publish(connection string, sources []spec.Source) {
	var automations []*spec.Automation
	for _, source := range sources {
		a, faults := spec.Parse(source, source.ID(), s.World)
		if err := faults.Err(); err != nil {
			slog.Warn("a tool could not be published", "connection", connection, "error", err)
			continue
		}
		automations = append(automations, a)
	}
	s.Catalog.Publish(connection, automations)
}

// PublishOnce is for commands that need the whole catalog but do not serve.
func (s Setup) PublishOnce(ctx context.Context) {
	for _, connection := range s.Connections {
		if connection.Publish {
			for _, trial := range s.connections.Try(ctx) {
				s.publish(trial.Name, trial.Published)
			}
			return
		}
	}
}

// keepConnected runs the connections until ctx ends. It closes ready once the
// published tools are in the catalog, or have had a fair chance to get there.
func (s Setup) keepConnected(ctx context.Context, ready chan<- struct{}) {
	const patience = 2 * time.Second
	starting, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var awaited sync.WaitGroup
	arrived := map[string]context.CancelFunc{}
	for name, connection := range s.Connections {
		if connection.Publish {
			pending, done := context.WithCancel(starting)
			arrived[name] = done
			awaited.Go(func() {
				if s.connections.Await(pending, name) == nil {
					<-pending.Done()
				}
			})
		}
	}
	go func() { awaited.Wait(); close(ready) }()
	s.connections.Run(ctx, func(name string, sources []spec.Source) {
		s.publish(name, sources)
		arrived[name]()
	})
}

// searcher is a SearXNG connection as the models know one.
type searcher struct{ *connect.Searx }

func (s searcher) Search(ctx context.Context, query string, domains []string) (results []models.SearchResult, err error) {
	found, err := s.Searx.Search(ctx, query, domains)
	for _, result := range found {
		results = append(results, models.SearchResult(result))
	}
	return results, err
}
