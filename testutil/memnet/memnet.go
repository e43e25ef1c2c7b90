// Package memnet is an in-memory network. Waiting on a real socket stops the clock of a
// testing/synctest bubble; waiting on one of these connections does not.
package memnet

import (
	"context"
	"net"
	"net/http"
	"sync"
	"syscall"
	"testing"
)

// backlog is how many connections may wait for Accept before more are refused.
const backlog = 4096

// Network joins dialers to listeners by address. Create it inside the bubble that uses it.
type Network struct {
	mu        sync.Mutex
	listeners map[string]*listener
}

// New returns a network on which nothing listens.
func New() *Network {
	return &Network{listeners: map[string]*listener{}}
}

// Listen claims an address such as "slack.test:80" until the listener is closed.
// It panics if the address is taken.
func (n *Network) Listen(addr string) net.Listener {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.listeners[addr] != nil {
		panic("memnet: " + addr + " is in use; close its listener first")
	}
	l := &listener{network: n, addr: address(addr), waiting: make(chan net.Conn, backlog)}
	n.listeners[addr] = l
	return l
}

// DialContext connects to the listener at addr, or fails as a refused TCP connection does.
func (n *Network) DialContext(ctx context.Context, network, addr string) (net.Conn, error) {
	if err := ctx.Err(); err != nil {
		return nil, &net.OpError{Op: "dial", Net: network, Addr: address(addr), Err: err}
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	if l := n.listeners[addr]; l != nil && len(l.waiting) < backlog {
		client, server := connect("client.test:49152", l.addr)
		l.waiting <- server
		return client, nil
	}
	return nil, &net.OpError{Op: "dial", Net: network, Addr: address(addr), Err: syscall.ECONNREFUSED}
}

// Client returns an HTTP client that reaches this network and nothing else.
func (n *Network) Client() *http.Client {
	return &http.Client{Transport: &http.Transport{DialContext: n.DialContext}}
}

// Serve answers HTTP at addr until the test ends. It then closes every connection,
// websockets included, and waits for the handlers.
func (n *Network) Serve(t testing.TB, addr string, h http.Handler) {
	var (
		running  sync.WaitGroup
		hijacked sync.Map // http.Server forgets these connections
	)
	server := &http.Server{
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			running.Add(1)
			defer running.Done()
			h.ServeHTTP(w, r)
		}),
		ConnState: func(c net.Conn, state http.ConnState) {
			switch state {
			case http.StateNew:
				running.Add(1)
			case http.StateHijacked:
				hijacked.Store(c, nil)
				running.Done()
			case http.StateClosed:
				running.Done()
			}
		},
	}
	l := n.Listen(addr)
	running.Go(func() { _ = server.Serve(l) })
	t.Cleanup(func() {
		_ = server.Close()
		for c := range hijacked.Range {
			_ = c.(net.Conn).Close()
		}
		running.Wait()
	})
}

type listener struct {
	network *Network
	addr    address
	waiting chan net.Conn
}

func (l *listener) Addr() net.Addr { return l.addr }

func (l *listener) Accept() (net.Conn, error) {
	if c, ok := <-l.waiting; ok {
		return c, nil
	}
	return nil, &net.OpError{Op: "accept", Net: l.addr.Network(), Addr: l.addr, Err: net.ErrClosed}
}

func (l *listener) Close() error {
	l.network.mu.Lock()
	defer l.network.mu.Unlock()
	if l.network.listeners[l.addr.String()] != l {
		return net.ErrClosed
	}
	delete(l.network.listeners, l.addr.String())
	close(l.waiting)
	for c := range l.waiting {
		_ = c.Close()
	}
	return nil
}

type address string

func (address) Network() string  { return "tcp" }
func (a address) String() string { return string(a) }
