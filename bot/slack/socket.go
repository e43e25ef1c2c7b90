package slack

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"github.com/gorilla/websocket"
	"golang.org/x/sync/errgroup"

	"hubbub/bot"
	"hubbub/store"
)

// silence is how long a socket may go without a frame or a ping before it counts as dead.
const silence = 30 * time.Second

// Listen holds a Socket Mode connection if there is an app token, and follows the
// other nodes' pauses if they are shared. It does either until ctx ends.
func (a *Adapter) Listen(ctx context.Context, sink bot.Sink) error {
	work, ctx := errgroup.WithContext(ctx)
	work.Go(func() error { return a.holdSocket(ctx, sink) })
	a.limits.follow(ctx)
	return work.Wait()
}

// holdSocket does not use slack-go's loop, which drops a socket before it opens
// the next, and leaves events of unknown kinds unacknowledged.
func (a *Adapter) holdSocket(ctx context.Context, sink bot.Sink) error {
	var sockets sync.WaitGroup
	defer sockets.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	connected := false
	for failures := 0; a.config.AppToken != "" && ctx.Err() == nil; {
		began := time.Now()
		conn, err := a.dial(ctx)
		if errors.Is(err, ErrBadToken) && !connected {
			return fmt.Errorf("slack.appToken: %w", err)
		}
		if err == nil {
			connected = true
			s := &socket{Adapter: a, conn: conn, sink: sink, ending: make(chan error, 2)}
			sockets.Go(func() { s.serve(ctx) })
			err = <-s.ending
		}
		if failures++; time.Since(began) > silence {
			failures = 0
		}
		if err == nil && failures < 3 || ctx.Err() != nil {
			continue // Slack asked for a successor, and the old socket drains meanwhile
		}
		pause := min(store.Backoff(failures+1), 15*time.Second)
		if limited, ok := errors.AsType[*bot.RateLimited](err); ok {
			pause = time.Until(limited.Until)
		}
		slog.Warn("the Slack socket is down", "error", err, "retryIn", pause)
		select {
		case <-ctx.Done():
		case <-time.After(pause):
		}
	}
	return nil
}

func (a *Adapter) dial(ctx context.Context) (*websocket.Conn, error) {
	address, err := a.call(ctx, "apps.connections.open", func() (string, error) {
		_, address, err := a.api.StartSocketModeContext(ctx)
		return address, err
	})
	if err != nil {
		return nil, err
	}
	dialer := websocket.Dialer{HandshakeTimeout: 10 * time.Second}
	if transport, ok := a.client.Transport.(*http.Transport); ok {
		dialer.NetDialContext, dialer.Proxy = transport.DialContext, transport.Proxy
	}
	conn, _, err := dialer.DialContext(ctx, address, nil) //nolint:bodyclose // the dialer owns that body
	return conn, err
}

type envelope struct {
	ID      string `json:"envelope_id"`
	Type    string
	Payload json.RawMessage
}

type socket struct {
	*Adapter
	conn    *websocket.Conn
	sink    bot.Sink
	ending  chan error // nil if Slack has announced the end
	writing sync.Mutex
	// Events of one channel take the same lane, so they are stored in order.
	lanes    [16]chan struct{}
	handlers sync.WaitGroup
}

func (s *socket) serve(ctx context.Context) {
	s.sockets.Add(1)
	defer s.conn.Close()
	defer s.handlers.Wait()
	defer s.sockets.Add(-1)
	// At shutdown only reading stops: what has been read is still acknowledged.
	defer context.AfterFunc(ctx, func() { _ = s.conn.NetConn().SetReadDeadline(time.Now()) })()

	heard := func() error {
		err := s.conn.SetReadDeadline(time.Now().Add(silence))
		return errors.Join(err, ctx.Err())
	}
	s.conn.SetReadLimit(maxPayload)
	s.conn.SetPingHandler(func(data string) error {
		return errors.Join(heard(), s.conn.WriteControl(websocket.PongMessage, []byte(data), time.Now().Add(silence)))
	})
	for announced := false; ; {
		var frame []byte
		err := heard()
		if err == nil {
			_, frame, err = s.conn.ReadMessage()
		}
		if err != nil {
			s.ending <- err
			return
		}
		var e envelope
		switch err := json.Unmarshal(frame, &e); {
		case e.Type == "disconnect" && !announced:
			announced = true
			s.ending <- nil
		case err == nil && e.ID != "":
			s.take(context.WithoutCancel(ctx), e)
		}
	}
}

// take handles an envelope beside the others. A payload that does not decode
// never will, so it is acknowledged like any other that hubbub has no use for.
func (s *socket) take(ctx context.Context, e envelope) {
	var (
		event       eventPayload
		interaction interactionPayload
		command     commandPayload
	)
	switch {
	case e.Type == "events_api" && json.Unmarshal(e.Payload, &event) == nil:
		lane := &s.lanes[crc32.ChecksumIEEE([]byte(event.Event.Channel))%uint32(len(s.lanes))]
		ahead, stored := *lane, make(chan struct{})
		*lane = stored
		s.handlers.Go(func() {
			if ahead != nil {
				<-ahead
			}
			afterAck, err := s.onEvent(ctx, s.sink, event)
			if close(stored); err != nil {
				slog.Error("an event could not be stored, so Slack will send it again", "error", err)
				return
			}
			s.acknowledge(ctx, e, nil, afterAck)
		})
	case e.Type == "interactive" && json.Unmarshal(e.Payload, &interaction) == nil:
		s.handlers.Go(func() {
			if answer, afterAck, err := s.onInteraction(ctx, s.sink, interaction); err == nil {
				s.acknowledge(ctx, e, answer, afterAck)
			} else if afterAck != nil {
				afterAck(ctx)
			}
		})
	case e.Type == "slash_commands" && json.Unmarshal(e.Payload, &command) == nil && command.UserID != "" && command.ChannelID != "":
		s.handlers.Go(func() { s.acknowledge(ctx, e, s.onCommand(ctx, s.sink, command), nil) })
	default:
		s.acknowledge(ctx, e, nil, nil)
	}
}

func (s *socket) acknowledge(ctx context.Context, e envelope, answer *ack, afterAck func(context.Context)) {
	s.writing.Lock()
	err := errors.Join(s.conn.SetWriteDeadline(time.Now().Add(silence)), s.conn.WriteJSON(struct {
		ID      string `json:"envelope_id"`
		Payload *ack   `json:"payload,omitempty"`
	}{e.ID, answer}))
	s.writing.Unlock()
	if err != nil {
		slog.Warn("an envelope could not be acknowledged", "error", err)
	}
	if afterAck != nil {
		afterAck(ctx)
	}
}
