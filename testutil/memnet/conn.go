package memnet

import (
	"bytes"
	"io"
	"net"
	"os"
	"sync"
	"syscall"
	"time"
)

// conn is one end of a connection. Unlike net.Pipe's, its writes never wait for the reader:
// a writer that blocked while holding a mutex would stop a bubble's clock.
type conn struct {
	addr address
	peer *conn

	changed       *sync.Cond // shared with peer; its lock guards the fields below
	unread        bytes.Buffer
	closed        bool
	readDeadline  time.Time
	writeDeadline time.Time
}

func connect(from, to address) (client, server *conn) {
	changed := sync.NewCond(new(sync.Mutex))
	client = &conn{addr: from, changed: changed}
	server = &conn{addr: to, changed: changed, peer: client}
	client.peer = server
	return client, server
}

func (c *conn) Read(p []byte) (int, error) {
	c.changed.L.Lock()
	defer c.changed.L.Unlock()
	for {
		switch {
		case c.closed:
			return 0, c.failure("read", net.ErrClosed)
		case passed(c.readDeadline):
			return 0, c.failure("read", os.ErrDeadlineExceeded)
		case c.unread.Len() > 0 || len(p) == 0:
			return c.unread.Read(p)
		case c.peer.closed:
			return 0, io.EOF
		}
		c.awaitChange()
	}
}

func (c *conn) awaitChange() {
	if !c.readDeadline.IsZero() {
		alarm := time.AfterFunc(time.Until(c.readDeadline), func() { _ = c.change(func() {}) })
		defer alarm.Stop()
	}
	c.changed.Wait()
}

func (c *conn) Write(p []byte) (int, error) {
	c.changed.L.Lock()
	defer c.changed.L.Unlock()
	switch {
	case c.closed:
		return 0, c.failure("write", net.ErrClosed)
	case passed(c.writeDeadline):
		return 0, c.failure("write", os.ErrDeadlineExceeded)
	case c.peer.closed:
		return 0, c.failure("write", syscall.EPIPE)
	}
	c.changed.Broadcast()
	return c.peer.unread.Write(p)
}

func (c *conn) Close() error         { return c.change(func() { c.closed = true }) }
func (c *conn) LocalAddr() net.Addr  { return c.addr }
func (c *conn) RemoteAddr() net.Addr { return c.peer.addr }

func (c *conn) SetDeadline(t time.Time) error {
	return c.change(func() { c.readDeadline, c.writeDeadline = t, t })
}

func (c *conn) SetReadDeadline(t time.Time) error {
	return c.change(func() { c.readDeadline = t })
}

func (c *conn) SetWriteDeadline(t time.Time) error {
	return c.change(func() { c.writeDeadline = t })
}

// change applies a change to an open connection and wakes the readers at both ends.
func (c *conn) change(apply func()) error {
	c.changed.L.Lock()
	defer c.changed.L.Unlock()
	if c.closed {
		return net.ErrClosed
	}
	apply()
	c.changed.Broadcast()
	return nil
}

func (c *conn) failure(op string, err error) error {
	return &net.OpError{Op: op, Net: c.addr.Network(), Source: c.addr, Addr: c.peer.addr, Err: err}
}

func passed(deadline time.Time) bool {
	return !deadline.IsZero() && !time.Now().Before(deadline)
}
