package postgres

import (
	"context"
	"log/slog"
	"time"

	"golang.org/x/time/rate"
)

// riverLog passes on River's warnings, one a minute: while the database is
// down, each queue has ten a second.
type riverLog struct {
	slog.Handler
	seldom *rate.Sometimes
}

func newRiverLog() riverLog {
	return riverLog{slog.Default().Handler(), &rate.Sometimes{Interval: time.Minute}}
}

func (riverLog) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelWarn }

func (l riverLog) Handle(ctx context.Context, record slog.Record) (err error) {
	l.seldom.Do(func() { err = l.Handler.Handle(ctx, record) })
	return err
}
