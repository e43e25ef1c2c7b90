package fakeslack

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gorilla/websocket"
)

const (
	maxSockets   = 10
	pingInterval = 10 * time.Second
	drainTime    = 10 * time.Second
)

type socket struct {
	slack   *Slack
	conn    *websocket.Conn
	ctx     context.Context // ends with the connection
	hangUp  context.CancelFunc
	writing sync.Mutex

	// Guarded by slack.mu.
	draining bool
	pending  map[string]chan []byte // by envelope id
}

// Sockets counts the open Socket Mode connections.
func (s *Slack) Sockets() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.sockets)
}

// RefreshSocket asks the bot to replace its sockets. They carry nothing new, and close after 10 s.
func (s *Slack) RefreshSocket() {
	var old []*socket
	s.locked(func() {
		old = slices.Clone(s.sockets)
		for _, sock := range old {
			sock.draining = true
		}
	})
	for _, sock := range old {
		sock.write(object{"type": "disconnect", "reason": "refresh_requested", "debug_info": object{"host": "fake"}})
		time.AfterFunc(drainTime, sock.hangUp)
	}
}

// GoSilent stops all pings and frames without closing any socket, and fails new connections.
func (s *Slack) GoSilent() { s.locked(func() { s.silent = true }) }

// Recover ends the silence, also on the sockets that are still open.
func (s *Slack) Recover() {
	s.locked(func() {
		s.silent = false
		s.wakeDeliveries()
	})
}

func (s *Slack) isSilent() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.silent
}

func (s *Slack) wakeDeliveries() {
	close(s.usable)
	s.usable = make(chan struct{})
}

// nextSocket takes the usable sockets in turn, since Slack promises no affinity.
func (s *Slack) nextSocket() *socket {
	for range s.sockets {
		s.turn++
		if sock := s.sockets[s.turn%len(s.sockets)]; !sock.draining && !s.silent {
			return sock
		}
	}
	return nil
}

func (s *Slack) openConnection(object) (object, error) {
	if s.silent {
		return nil, httpStatus(http.StatusServiceUnavailable)
	}
	ticket := s.newID("ticket")
	s.tickets[ticket] = true
	return object{"url": strings.Replace(s.url("/socket/"+ticket), "http", "ws", 1)}, nil
}

func (s *Slack) admitSocket(ticket string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	var err error
	switch {
	case s.silent || s.ctx.Err() != nil:
		return httpStatus(http.StatusServiceUnavailable)
	case !s.tickets[ticket]:
		err = malformed("invalid_ticket", "each connection needs a new URL")
	case len(s.sockets) >= maxSockets:
		err = malformed("too_many_websockets", "%d are open", maxSockets)
	default:
		delete(s.tickets, ticket)
		s.background.Add(1)
	}
	s.noteMistake("socket", err)
	return err
}

func (s *Slack) serveSocket(w http.ResponseWriter, r *http.Request) {
	if err := s.admitSocket(r.PathValue("ticket")); err != nil {
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
		return
	}
	defer s.background.Done()
	upgrader := websocket.Upgrader{CheckOrigin: func(*http.Request) bool { return true }}
	conn, err := upgrader.Upgrade(w, r, nil)
	if err != nil {
		return
	}
	sock := &socket{slack: s, conn: conn, pending: map[string]chan []byte{}}
	sock.ctx, sock.hangUp = context.WithCancel(s.ctx)
	defer sock.hangUp()
	conn.SetPingHandler(func(data string) error {
		sock.control(websocket.PongMessage, data)
		return nil
	})
	sock.write(object{
		"type": "hello", "num_connections": s.Sockets() + 1, "connection_info": object{"app_id": AppID},
		"debug_info": object{"host": "fake", "approximate_connection_time": 18060},
	})
	s.locked(func() {
		s.sockets = append(s.sockets, sock)
		s.wakeDeliveries()
	})
	s.background.Go(sock.pingUntilHungUp)
	sock.readAcks()
	s.locked(func() { s.sockets = slices.DeleteFunc(s.sockets, func(other *socket) bool { return other == sock }) })
}

func (k *socket) pingUntilHungUp() {
	defer k.conn.Close()
	for {
		select {
		case <-time.After(pingInterval):
			k.control(websocket.PingMessage, "ping")
		case <-k.ctx.Done():
			return
		}
	}
}

func (k *socket) readAcks() {
	for {
		_, frame, err := k.conn.ReadMessage()
		if err != nil {
			return
		}
		var ack struct {
			EnvelopeID string          `json:"envelope_id"`
			Payload    json.RawMessage `json:"payload"`
		}
		err = json.Unmarshal(frame, &ack)
		k.slack.locked(func() {
			if err != nil || ack.EnvelopeID == "" {
				k.slack.violate("socket: a frame that is not an ack: %.80q", frame)
			} else if waiting := k.pending[ack.EnvelopeID]; waiting != nil {
				delete(k.pending, ack.EnvelopeID)
				waiting <- ack.Payload
			}
		})
	}
}

func (k *socket) send(ctx context.Context, d delivery) ([]byte, error) {
	var id string
	acked := make(chan []byte, 1)
	k.slack.locked(func() {
		id = k.slack.newID("envelope")
		k.pending[id] = acked
	})
	envelope := object{"envelope_id": id, "type": d.kind, "payload": d.payload, "accepts_response_payload": d.kind != "events_api"}
	if d.kind == "events_api" {
		envelope["retry_attempt"], envelope["retry_reason"] = d.retry, ""
		if d.retry > 0 {
			envelope["retry_reason"] = "timeout"
		}
	}
	k.write(envelope)
	select {
	case payload := <-acked:
		return payload, nil
	case <-k.ctx.Done():
	case <-ctx.Done():
		if !k.slack.isSilent() {
			return nil, ctx.Err()
		}
	}
	if len(acked) > 0 { // the ack came just before the close
		return <-acked, nil
	}
	return nil, errors.New("the socket was lost before the bot acknowledged")
}

func (k *socket) write(frame object) {
	if k.slack.isSilent() {
		return
	}
	k.writing.Lock()
	defer k.writing.Unlock()
	_ = k.conn.SetWriteDeadline(time.Now().Add(ackWait))
	if k.conn.WriteJSON(frame) != nil {
		k.hangUp()
	}
}

func (k *socket) control(kind int, data string) {
	if !k.slack.isSilent() {
		_ = k.conn.WriteControl(kind, []byte(data), time.Now().Add(ackWait)) // the reader notices a broken socket
	}
}
