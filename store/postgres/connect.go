package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"hubbub/store"
)

const (
	defaultConns = 10
	riverConns   = 4
	// tryLimit gives up on a connection that has gone silent.
	tryLimit = 30 * time.Second
)

// Every query has an index, which a plan made while its table was small would
// not use. Every join is of a few rows, but River's fetch would be planned to merge
// with every ticket. The time-outs free the locks of a node that has stalled inside River.
const settings = `
	SET enable_seqscan = off; SET enable_mergejoin = off; SET enable_hashjoin = off;
	SET jit = off; SET plan_cache_mode = force_generic_plan;
	SET default_transaction_isolation = 'read committed';
	SET idle_in_transaction_session_timeout = '3s'; SET tcp_user_timeout = '3s';`

const (
	synced   = `SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'`
	unsynced = `SET synchronous_commit = off` // for River, whose tickets may be lost
)

// Password returns the one that a connection to url would use, or an error if url is not PostgreSQL's.
func Password(url string) (string, error) {
	config, err := parse(url)
	if err != nil {
		return "", err
	}
	return config.ConnConfig.Password, nil
}

func parse(url string) (*pgxpool.Config, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil { // its text may quote the password
		return nil, errors.New("store must be a URL such as postgres://hubbub:PASSWORD@db.example.com/hubbub?sslmode=verify-full, with any of @ / : # ? % in the password percent-encoded")
	}
	if !strings.Contains(url, "pool_max_conns=") {
		config.MaxConns = defaultConns
	}
	node := config.ConnConfig
	node.ConnectTimeout = cmp.Or(node.ConnectTimeout, 5*time.Second)
	node.RuntimeParams["application_name"] = cmp.Or(node.RuntimeParams["application_name"], "hubbub")
	return config, nil
}

func name(config *pgxpool.Config) string {
	return fmt.Sprintf("%s on %s:%d", config.ConnConfig.Database, config.ConnConfig.Host, config.ConnConfig.Port)
}

// connect returns a pool that dials when it is first used.
func connect(ctx context.Context, config *pgxpool.Config, size int32, durability string) (*pgxpool.Pool, error) {
	config = config.Copy()
	config.MaxConns, config.MinConns = size, min(config.MinConns, size)
	config.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, settings+durability)
		return err
	}
	return pgxpool.NewWithConfig(ctx, config)
}

// persist calls try until the database answers, for as long as the lease lasts.
// So a restart or a failover of the database is only a pause.
func persist(ctx context.Context, lease *store.Lease, try func(context.Context) error) error {
	for pause := 10 * time.Millisecond; ; pause = min(2*pause, beat) {
		if err := cmp.Or(lease.Err(), ctx.Err()); err != nil {
			return err
		}
		trying, cancel := context.WithTimeout(lease.Context(), tryLimit)
		err := try(trying)
		cancel()
		if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.Code == "HB001" {
			lease.End()
		} else if !passing(err) {
			return err
		}
		select {
		case <-time.After(pause):
		case <-lease.Context().Done():
		}
	}
}

// passing reports whether err is no answer of the database's, or says to try again.
func passing(err error) bool {
	if _, ok := errors.AsType[*pgconn.ConnectError](err); ok {
		return true
	}
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		const lostConnection, rolledBack, shutDown = "08", "40", "57"
		return slices.Contains([]string{lostConnection, rolledBack, shutDown}, refusal.Code[:2])
	}
	_, network := errors.AsType[net.Error](err)
	return network || pgconn.SafeToRetry(err) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) || errors.Is(err, context.Canceled)
}
